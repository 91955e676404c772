package org.deeplearning4j.cuda.normalization;

import dev.nd4c.dl4j.DecliningHelper;
import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.gradient.Gradient;
import org.deeplearning4j.nn.layers.normalization.BatchNormalizationHelper;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Declines. Batch normalisation runs as DL4J's own chain of ops. */
public final class CudnnBatchNormalizationHelper extends DecliningHelper
        implements BatchNormalizationHelper {
    /** DL4J calls this by reflection. */
    public CudnnBatchNormalizationHelper(Object[] arguments) {
    }

    @Override
    public boolean checkSupported(double eps, boolean fixedGammaBeta) {
        return false;
    }

    @Override
    public Pair<Gradient, INDArray> backpropGradient(INDArray input, INDArray epsilon,
            long[] shape, INDArray gamma, INDArray beta, INDArray dGammaView, INDArray dBetaView,
            double eps, CNN2DFormat format, LayerWorkspaceMgr workspaceMgr) {
        throw declined();
    }

    @Override
    public INDArray preOutput(INDArray x, boolean training, long[] shape, INDArray gamma,
            INDArray beta, INDArray mean, INDArray var, double decay, double eps,
            CNN2DFormat format, LayerWorkspaceMgr workspaceMgr) {
        throw declined();
    }

    @Override
    public INDArray getMeanCache(DataType dataType) {
        throw declined();
    }

    @Override
    public INDArray getVarCache(DataType dataType) {
        throw declined();
    }
}
