package org.deeplearning4j.cuda.convolution.subsampling;

import dev.nd4c.dl4j.DecliningHelper;
import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.layers.PoolingType;
import org.deeplearning4j.nn.gradient.Gradient;
import org.deeplearning4j.nn.layers.convolution.subsampling.SubsamplingHelper;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Declines. Pooling layers issue whole ops by themselves. */
public final class CudnnSubsamplingHelper extends DecliningHelper implements SubsamplingHelper {
    /** DL4J calls this by reflection. */
    public CudnnSubsamplingHelper(Object[] arguments) {
    }

    @Override
    public Pair<Gradient, INDArray> backpropGradient(INDArray input, INDArray epsilon,
            int[] kernel, int[] strides, int[] pad, PoolingType poolingType,
            ConvolutionMode convolutionMode, int[] dilation, CNN2DFormat format,
            LayerWorkspaceMgr workspaceMgr) {
        throw declined();
    }

    @Override
    public INDArray activate(INDArray input, boolean training, int[] kernel, int[] strides,
            int[] pad, PoolingType poolingType, ConvolutionMode convolutionMode, int[] dilation,
            CNN2DFormat format, LayerWorkspaceMgr workspaceMgr) {
        throw declined();
    }
}
