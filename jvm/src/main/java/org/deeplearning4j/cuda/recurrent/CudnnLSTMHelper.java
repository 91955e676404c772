package org.deeplearning4j.cuda.recurrent;

import dev.nd4c.dl4j.DecliningHelper;
import java.util.Map;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.gradient.Gradient;
import org.deeplearning4j.nn.layers.recurrent.FwdPassReturn;
import org.deeplearning4j.nn.layers.recurrent.LSTMHelper;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.activations.IActivation;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Declines. LSTM layers run DL4J's own loop. */
public final class CudnnLSTMHelper extends DecliningHelper implements LSTMHelper {
    /** DL4J calls this by reflection. */
    public CudnnLSTMHelper(Object[] arguments) {
    }

    @Override
    public boolean checkSupported(IActivation gateActivationFn, IActivation activationFn,
            boolean hasPeepholeConnections) {
        return false;
    }

    @Override
    public Pair<Gradient, INDArray> backpropGradient(NeuralNetConfiguration conf,
            IActivation gateActivationFn, INDArray input, INDArray recurrentWeights,
            INDArray inputWeights, INDArray epsilon, boolean truncatedBPTT,
            int tbpttBackwardLength, FwdPassReturn fwdPass, boolean forwards,
            String inputWeightKey, String recurrentWeightKey, String biasWeightKey, Map<String,
            INDArray> gradientViews, INDArray maskArray, boolean hasPeepholeConnections,
            LayerWorkspaceMgr workspaceMgr) {
        throw declined();
    }

    @Override
    public FwdPassReturn activate(Layer layer, NeuralNetConfiguration conf,
            IActivation gateActivationFn, INDArray input, INDArray recurrentWeights,
            INDArray inputWeights, INDArray biases, boolean training,
            INDArray prevOutputActivations, INDArray prevMemCellState, boolean forBackprop,
            boolean forwards, String inputWeightKey, INDArray maskArray,
            boolean hasPeepholeConnections, LayerWorkspaceMgr workspaceMgr) {
        throw declined();
    }
}
