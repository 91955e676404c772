package org.deeplearning4j.cuda.normalization;

import dev.nd4c.exec.Call;
import dev.nd4c.exec.NativeOp;
import java.util.Collections;
import java.util.Map;
import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.gradient.DefaultGradient;
import org.deeplearning4j.nn.gradient.Gradient;
import org.deeplearning4j.nn.layers.normalization.BatchNormalizationHelper;
import org.deeplearning4j.nn.params.BatchNormalizationParamInitializer;
import org.deeplearning4j.nn.workspace.ArrayType;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.executioner.OpExecutionerUtil;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Sends DL4J's BatchNormalization layer to the op batchnorm and its relatives, on either device.
 * The layer updates its running statistics itself. DL4J finds the class by its name.
 */
public final class CudnnBatchNormalizationHelper implements BatchNormalizationHelper {
    private static final NativeOp MOMENTS = new NativeOp("moments");
    private static final NativeOp TRAINING = new NativeOp("batchnorm_training");
    private static final NativeOp FORWARD = new NativeOp("batchnorm");
    private static final NativeOp BACKWARD = new NativeOp("batchnorm_bp");

    /** What the last forward pass normalised by, outside any workspace. Null if DL4J made it. */
    private INDArray mean;
    private INDArray variance;
    private boolean measured;

    /** DL4J passes the data type, which the arrays also have. */
    public CudnnBatchNormalizationHelper(Object[] arguments) {
    }

    @Override
    public boolean checkSupported() {
        return true;
    }

    /** With gamma and beta locked, DL4J passes them only for some shapes of input. */
    @Override
    public boolean checkSupported(double epsilon, boolean lockedGammaBeta) {
        return !lockedGammaBeta;
    }

    @Override
    public Map<String, Long> helperMemoryUse() {
        return Collections.emptyMap();
    }

    /** Null leaves the pass to DL4J. */
    @Override
    public INDArray preOutput(INDArray input, boolean training, long[] shape, INDArray gamma,
            INDArray beta, INDArray runningMean, INDArray runningVariance, double decay,
            double epsilon, CNN2DFormat format, LayerWorkspaceMgr workspaces) {
        // A matrix comes with its channels first whatever the format, and DL4J then fails to
        // reshape a helper's gradient.
        if (input.size(channelAxis(format)) != runningMean.length()) {
            mean = null;
            return null;
        }
        if (mean == null) {
            mean = Nd4j.createUninitializedDetached(input.dataType(), 'c', runningMean.shape());
            variance = Nd4j.createUninitializedDetached(input.dataType(), 'c', runningMean.shape());
        }
        measured = training;
        INDArray output = workspaces.createUninitialized(
                ArrayType.ACTIVATIONS, input.dataType(), input.shape(), input.ordering());
        if (training) {
            Call.of(TRAINING).input(input).input(vector(gamma)).input(vector(beta))
                    .integer(channelAxis(format)).real(epsilon)
                    .output(output).output(mean).output(variance).run();
        } else {
            mean.assign(runningMean);
            variance.assign(runningVariance);
            call(FORWARD, input, gamma, beta, epsilon, format).output(output).run();
        }
        OpExecutionerUtil.checkForAny(output);
        return output;
    }

    @Override
    public Pair<Gradient, INDArray> backpropGradient(INDArray input, INDArray outputGradient,
            long[] shape, INDArray gamma, INDArray beta, INDArray gammaGradient,
            INDArray betaGradient, double epsilon, CNN2DFormat format,
            LayerWorkspaceMgr workspaces) {
        if (mean == null || input.rank() != 4) {
            return null;
        }
        INDArray inputGradient = workspaces.createUninitialized(
                ArrayType.ACTIVATION_GRAD, input.dataType(), input.shape(), input.ordering());
        // Nothing uses the gradients of the mean and the variance.
        call(BACKWARD, input, gamma, beta, epsilon, format).input(outputGradient).flag(measured)
                .output(inputGradient).output(mean.ulike()).output(variance.ulike())
                .output(gammaGradient).output(betaGradient).run();
        OpExecutionerUtil.checkForAny(inputGradient);
        if (!measured) {
            measure(input, format);
        }
        Gradient gradient = new DefaultGradient();
        gradient.setGradientFor(BatchNormalizationParamInitializer.GAMMA, gammaGradient);
        gradient.setGradientFor(BatchNormalizationParamInitializer.BETA, betaGradient);
        return new Pair<>(gradient, inputGradient);
    }

    /** The batch's mean, which DL4J asks for after the backward pass. */
    @Override
    public INDArray getMeanCache(DataType type) {
        return mean;
    }

    /** The batch's uncorrected variance. */
    @Override
    public INDArray getVarCache(DataType type) {
        return variance;
    }

    private void measure(INDArray input, CNN2DFormat format) {
        int[] axes = format == CNN2DFormat.NCHW ? new int[] {0, 2, 3} : new int[] {0, 1, 2};
        Call.of(MOMENTS).input(input).integers(axes).output(mean).output(variance).run();
    }

    private Call call(NativeOp op, INDArray input, INDArray gamma, INDArray beta, double epsilon,
            CNN2DFormat format) {
        return Call.of(op).input(input).input(vector(mean)).input(vector(variance))
                .input(vector(gamma)).input(vector(beta))
                .integer(1).integer(1).integer(channelAxis(format)).real(epsilon);
    }

    private static INDArray vector(INDArray row) {
        return row.reshape(row.length());
    }

    private static int channelAxis(CNN2DFormat format) {
        return format == CNN2DFormat.NCHW ? 1 : 3;
    }
}
