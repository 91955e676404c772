package org.deeplearning4j.cuda.recurrent;

import static org.nd4j.linalg.indexing.NDArrayIndex.interval;

import dev.nd4c.exec.Call;
import dev.nd4c.exec.NativeOp;
import java.util.Collections;
import java.util.Map;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.layers.BaseLayer;
import org.deeplearning4j.nn.gradient.DefaultGradient;
import org.deeplearning4j.nn.gradient.Gradient;
import org.deeplearning4j.nn.layers.recurrent.FwdPassReturn;
import org.deeplearning4j.nn.layers.recurrent.LSTMHelper;
import org.deeplearning4j.nn.workspace.ArrayType;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.activations.IActivation;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.executioner.OpExecutionerUtil;

/**
 * Sends DL4J's LSTM layer to the ops dl4j_lstm and dl4j_lstm_bp, on either device, in place of a
 * loop over time in Java. DL4J finds the class by its name.
 */
public final class CudnnLSTMHelper implements LSTMHelper {
    private static final NativeOp FORWARD = new NativeOp("dl4j_lstm");
    private static final NativeOp BACKWARD = new NativeOp("dl4j_lstm_bp");

    /** DL4J passes the data type, which the arrays also have. */
    public CudnnLSTMHelper(Object[] arguments) {
    }

    @Override
    public boolean checkSupported() {
        return true;
    }

    @Override
    public boolean checkSupported(IActivation gate, IActivation activation, boolean peepholes) {
        return !peepholes && CellActivation.of(gate) != null
                && CellActivation.of(activation) != null;
    }

    @Override
    public Map<String, Long> helperMemoryUse() {
        return Collections.emptyMap();
    }

    /** Null leaves the pass to DL4J. */
    @Override
    public FwdPassReturn activate(Layer layer, NeuralNetConfiguration conf, IActivation gate,
            INDArray input, INDArray recurrentWeights, INDArray inputWeights, INDArray bias,
            boolean training, INDArray previousOutput, INDArray previousCell, boolean forBackprop,
            boolean forwards, String inputWeightKey, INDArray mask, boolean peepholes,
            LayerWorkspaceMgr workspaces) {
        IActivation activation = ((BaseLayer) conf.getLayer()).getActivationFn();
        if (!forwards || input.rank() != 3 || !checkSupported(gate, activation, peepholes)
                || mask != null && !coversSteps(mask, input)) {
            return null;
        }
        Pass pass = new Pass();
        pass.gate = CellActivation.of(gate);
        pass.activation = CellActivation.of(activation);
        pass.input = timeFirst(input);
        pass.inputWeights = inputWeights;
        pass.recurrentWeights = recurrentWeights;
        pass.bias = bias.reshape(bias.length());
        pass.mask = mask == null ? null : mask.transpose();
        pass.prevAct = previousOutput;
        pass.prevMemCell = previousCell;
        long steps = input.size(2);
        pass.runForward(steps);
        pass.fwdPassOutput = workspaces.createUninitialized(ArrayType.ACTIVATIONS, input.dataType(),
                new long[] {input.size(0), recurrentWeights.size(0), steps}, 'f');
        timeFirst(pass.fwdPassOutput).assign(between(pass.results[0], 1, steps + 1));
        OpExecutionerUtil.checkForAny(pass.fwdPassOutput);
        return pass;
    }

    /** Null leaves the gradients to DL4J, which then made the forward pass too. */
    @Override
    public Pair<Gradient, INDArray> backpropGradient(NeuralNetConfiguration conf, IActivation gate,
            INDArray input, INDArray recurrentWeights, INDArray inputWeights, INDArray epsilon,
            boolean truncated, int truncatedLength, FwdPassReturn forwardPass, boolean forwards,
            String inputWeightKey, String recurrentWeightKey, String biasKey,
            Map<String, INDArray> gradientViews, INDArray mask, boolean peepholes,
            LayerWorkspaceMgr workspaces) {
        if (!(forwardPass instanceof Pass)) {
            return null;
        }
        Pass pass = (Pass) forwardPass;
        long steps = input.size(2);
        long first = truncated ? Math.max(0, steps - truncatedLength) : 0;
        if (first > 0) {
            pass.startAt(first);
        }
        INDArray inputGradient = workspaces.create(
                ArrayType.ACTIVATION_GRAD, pass.inputWeights.dataType(), input.shape(), 'f');
        INDArray given = epsilon.rank() == 2 ? epsilon.reshape(1, epsilon.size(0), epsilon.size(1))
                : between(timeFirst(epsilon), first, steps);
        INDArray target = between(timeFirst(inputGradient), first, steps);
        Call call = pass.call(BACKWARD, first, steps, given).output(target);
        if (first == 0 && pass.results.length > 2) {
            call.input(pass.results[0]).input(pass.results[2]).input(pass.results[3]);
        }
        Gradient gradient = new DefaultGradient();
        for (String key : new String[] {inputWeightKey, recurrentWeightKey, biasKey}) {
            call.output(gradientViews.get(key));
            gradient.gradientForVariable().put(key, gradientViews.get(key));
        }
        call.run();
        OpExecutionerUtil.checkForAny(gradientViews.get(recurrentWeightKey));
        return new Pair<>(gradient, inputGradient);
    }

    private static boolean coversSteps(INDArray mask, INDArray input) {
        return mask.rank() == 2 && mask.size(0) == input.size(0) && mask.size(1) == input.size(2);
    }

    /** DL4J's [batch, features, time] as the ops' [time, batch, features]. */
    private static INDArray timeFirst(INDArray series) {
        return series.permute(2, 0, 1);
    }

    private static INDArray between(INDArray sequence, long first, long end) {
        return end - first == sequence.size(0) ? sequence : sequence.get(interval(first, end));
    }

    /** A forward pass with its operands, since DL4J gives the backward pass no bias or mask. */
    private static final class Pass extends FwdPassReturn {
        private CellActivation gate;
        private CellActivation activation;
        private INDArray input;
        private INDArray inputWeights;
        private INDArray recurrentWeights;
        private INDArray bias;
        private INDArray mask;
        private INDArray[] results;

        void runForward(long steps) {
            results = call(FORWARD, 0, steps, null).run();
            lastAct = results[0].slice(steps, 0).dup();
            lastMemCell = results[1];
        }

        /** Makes the state after some steps the initial one. */
        void startAt(long step) {
            runForward(step);
            prevAct = lastAct;
            prevMemCell = lastMemCell;
        }

        /** Starts a call on a range of steps. The gradient is null for the forward op. */
        Call call(NativeOp op, long first, long end, INDArray gradient) {
            INDArray inputs = between(input, first, end).castTo(inputWeights.dataType());
            INDArray scales = mask == null ? null : between(mask, first, end);
            Call call = Call.of(op).input(inputs).input(inputWeights).input(recurrentWeights)
                    .input(bias).input(prevAct).input(prevMemCell);
            if (gradient != null) {
                call.input(gradient);
            }
            if (scales != null) {
                call.input(scales);
            }
            return activation.addTo(activation.addTo(gate.addTo(call)));
        }
    }
}
