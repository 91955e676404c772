package dev.nd4c.parity;

import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.conf.RNNFormat;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.ActivationLayer;
import org.deeplearning4j.nn.conf.layers.Cnn3DLossLayer;
import org.deeplearning4j.nn.conf.layers.Convolution3D;
import org.deeplearning4j.nn.conf.layers.Convolution3D.DataFormat;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.conf.layers.RnnOutputLayer;
import org.deeplearning4j.nn.conf.layers.recurrent.SimpleRnn;
import org.deeplearning4j.nn.conf.layers.samediff.SameDiffLayer;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.activations.impl.ActivationIdentity;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.learning.config.Sgd;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/**
 * Puts layers between a first layer with parameters and an output layer. The first layer's gradient
 * then shows whether the others pass the right gradient back.
 */
final class Templates {
    static final int FEATURES = 4;
    static final int CLASSES = 3;
    static final int LENGTH = 6;

    private Templates() {
    }

    static Scenario flat(String name, Layer... layers) {
        return between(name, InputType.feedForward(5), dense(FEATURES), layers, output());
    }

    /** Ends with the given layer, which has the loss. */
    static Scenario ending(String name, Layer last) {
        return new Scenario(name, InputType.feedForward(5), dense(CLASSES), last);
    }

    /** Starts with the given layer, for those that DL4J supports only there. */
    static Scenario starting(String name, Layer first) {
        return new Scenario(name, InputType.feedForward(FEATURES), first, output());
    }

    static Scenario sequence(String name, RNNFormat format, Layer... layers) {
        return ending(name, format, layers, sequenceOutput(format))
                .labels(Scenario::uniform);
    }

    /** The layers turn a sequence into a vector. */
    static Scenario summary(String name, RNNFormat format, Layer... layers) {
        return ending(name, format, layers, output());
    }

    static Scenario image(String name, CNN2DFormat format, Layer... layers) {
        return between(name + " " + format, InputType.convolutional(6, 4, 2, format),
                new ConvolutionLayer.Builder(1, 1).nOut(FEATURES).dataFormat(format).build(),
                layers, output());
    }

    /** Ends without a dense layer, whose size DL4J gets wrong for volumes that are not cubes. */
    static Scenario volume(String name, DataFormat format, Layer... layers) {
        return between(name + " " + format, InputType.convolutional3D(format, 3, 4, 5, 2),
                new Convolution3D.Builder(1, 1, 1).nOut(2).dataFormat(format).build(),
                layers, new Cnn3DLossLayer.Builder(format).lossFunction(LossFunction.MSE).build())
                .with(builder -> builder.updater(new Sgd(0.002)));
    }

    /** Replaces the output layer. */
    static Scenario endingWith(Scenario scenario, Layer last) {
        scenario.layers.set(scenario.layers.size() - 1, last);
        return scenario;
    }

    static Layer dense(int outputs) {
        return new DenseLayer.Builder().nOut(outputs).build();
    }

    static Layer output() {
        return new OutputLayer.Builder().activation(Activation.SOFTMAX).nOut(CLASSES).build();
    }

    static Layer sequenceOutput(RNNFormat format) {
        return new RnnOutputLayer.Builder(LossFunction.MSE).nOut(CLASSES).dataFormat(format)
                .build();
    }

    static Layer simpleRnn(RNNFormat format) {
        return new SimpleRnn.Builder().nOut(FEATURES).dataFormat(format).build();
    }

    /**
     * DL4J doubles the gradient that enters a SameDiff layer or vertex, on any backend. This layer
     * follows each of them and undoes that, so that the gradient check can judge their ops.
     */
    static Layer halvingGradient() {
        return new ActivationLayer(new HalvingGradient());
    }

    private static Scenario ending(String name, RNNFormat format, Layer[] layers, Layer last) {
        return between(name + " " + format, InputType.recurrent(2, LENGTH, format),
                simpleRnn(format), layers, last);
    }

    private static Scenario between(String name, InputType input, Layer first, Layer[] layers,
            Layer last) {
        Scenario scenario = new Scenario(name, input, first, last);
        Stream<Layer> middle = Stream.of(layers).flatMap(layer -> layer instanceof SameDiffLayer
                ? Stream.of(layer, halvingGradient()) : Stream.of(layer));
        scenario.layers.addAll(1, middle.collect(Collectors.toList()));
        return scenario;
    }

    private static final class HalvingGradient extends ActivationIdentity {
        @Override
        public Pair<INDArray, INDArray> backprop(INDArray input, INDArray gradient) {
            return new Pair<>(input.assign(gradient).muli(0.5), null);
        }
    }
}
