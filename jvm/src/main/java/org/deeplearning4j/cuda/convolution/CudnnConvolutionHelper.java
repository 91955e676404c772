package org.deeplearning4j.cuda.convolution;

import dev.nd4c.exec.Call;
import dev.nd4c.exec.NativeOp;
import java.util.Collections;
import java.util.Map;
import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer.AlgoMode;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer.BwdDataAlgo;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer.BwdFilterAlgo;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer.FwdAlgo;
import org.deeplearning4j.nn.gradient.DefaultGradient;
import org.deeplearning4j.nn.gradient.Gradient;
import org.deeplearning4j.nn.layers.convolution.ConvolutionHelper;
import org.deeplearning4j.nn.params.ConvolutionParamInitializer;
import org.deeplearning4j.nn.workspace.ArrayType;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.deeplearning4j.util.ConvolutionUtils;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.activations.IActivation;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.executioner.OpExecutionerUtil;

/**
 * Sends DL4J's ConvolutionLayer to the ops conv2d and conv2d_bp, on either device, in place of
 * im2col and a product. DL4J finds the class by its name.
 */
public final class CudnnConvolutionHelper implements ConvolutionHelper {
    private static final NativeOp FORWARD = new NativeOp("conv2d");
    private static final NativeOp BACKWARD = new NativeOp("conv2d_bp");
    /** The ops' number for DL4J's weights: [out, in, height, width]. */
    private static final int WEIGHTS_OIHW = 1;

    /** DL4J passes the data type, which the arrays also have. */
    public CudnnConvolutionHelper(Object[] arguments) {
    }

    @Override
    public boolean checkSupported() {
        return true;
    }

    @Override
    public Map<String, Long> helperMemoryUse() {
        return Collections.emptyMap();
    }

    @Override
    public INDArray preOutput(INDArray input, INDArray weights, INDArray bias, int[] kernel,
            int[] strides, int[] padding, AlgoMode algorithms, FwdAlgo algorithm,
            ConvolutionMode mode, int[] dilation, CNN2DFormat format,
            LayerWorkspaceMgr workspaces) {
        int[] size = ConvolutionUtils.getOutputSize(
                input, kernel, strides, padding, mode, dilation, format);
        INDArray output = channelsLast(workspaces, ArrayType.ACTIVATIONS, input, format,
                size[0], size[1], weights.size(0));
        // A layer without a bias passes zeros of the default type.
        INDArray offsets = vector(bias.castTo(input.dataType()));
        Call call = Call.of(FORWARD).input(input).input(weights).input(offsets).output(output);
        withGeometry(call, kernel, strides, padding, dilation, mode, format).run();
        OpExecutionerUtil.checkForAny(output);
        return output;
    }

    /** {@code delta} is already past the activation. {@code bias} is null if there is none. */
    @Override
    public Pair<Gradient, INDArray> backpropGradient(INDArray input, INDArray weights,
            INDArray bias, INDArray delta, int[] kernel, int[] strides, int[] padding,
            INDArray biasGradient, INDArray weightGradient, IActivation activation,
            AlgoMode algorithms, BwdFilterAlgo weightAlgorithm, BwdDataAlgo inputAlgorithm,
            ConvolutionMode mode, int[] dilation, CNN2DFormat format,
            LayerWorkspaceMgr workspaces) {
        int height = format == CNN2DFormat.NCHW ? 2 : 1;
        INDArray inputGradient = channelsLast(workspaces, ArrayType.ACTIVATION_GRAD, input, format,
                input.size(height), input.size(height + 1), weights.size(1));
        Gradient gradient = new DefaultGradient();
        Call call = Call.of(BACKWARD).input(input).input(weights)
                .output(inputGradient).output(weightGradient);
        if (bias != null) {
            call.input(vector(bias)).output(vector(biasGradient));
            gradient.setGradientFor(ConvolutionParamInitializer.BIAS_KEY, biasGradient);
        }
        gradient.setGradientFor(ConvolutionParamInitializer.WEIGHT_KEY, weightGradient, 'c');
        withGeometry(call.input(delta), kernel, strides, padding, dilation, mode, format).run();
        OpExecutionerUtil.checkForAny(weightGradient);
        return new Pair<>(gradient, inputGradient);
    }

    /** Null leaves the activation to DL4J, whose op the planner fuses. */
    @Override
    public INDArray activate(INDArray preOutput, IActivation activation, boolean training) {
        return null;
    }

    /**
     * A batch of images in the layer's format, laid out as oneDNN and cuDNN want them. DL4J's own
     * convolution gives permuted arrays too.
     */
    private static INDArray channelsLast(LayerWorkspaceMgr workspaces, ArrayType kind,
            INDArray input, CNN2DFormat format, long height, long width, long channels) {
        long[] shape = {input.size(0), height, width, channels};
        INDArray images = workspaces.createUninitialized(kind, input.dataType(), shape, 'c');
        return format == CNN2DFormat.NCHW ? images.permute(0, 3, 1, 2) : images;
    }

    private static Call withGeometry(Call call, int[] kernel, int[] strides, int[] padding,
            int[] dilation, ConvolutionMode mode, CNN2DFormat format) {
        return call.integers(kernel).integers(strides).integers(padding).integers(dilation)
                .integer(mode == ConvolutionMode.Same ? 1 : 0)
                .integer(format == CNN2DFormat.NHWC ? 1 : 0)
                .integer(WEIGHTS_OIHW);
    }

    private static INDArray vector(INDArray row) {
        return row.rank() == 1 ? row : row.reshape(row.length());
    }
}
