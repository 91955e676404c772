package dev.nd4c.parity;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.deeplearning4j.nn.conf.ComputationGraphConfiguration.GraphBuilder;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.factory.Nd4j;

/** The plan of a small network and its data. DL4J alters the layers, so each is built once. */
final class Scenario {
    /** Makes seeded data of a shape. */
    interface Filler extends BiFunction<Random, long[], INDArray> {
    }

    final String name;
    final List<InputType> inputs = new ArrayList<>();
    final List<Layer> layers = new ArrayList<>();
    Consumer<GraphBuilder> vertices;
    Consumer<NeuralNetConfiguration.Builder> settings = builder -> { };
    Filler features = Scenario::uniform;
    Filler labels = Scenario::oneHot;
    Filler featureMask;
    Filler labelMask;
    int truncation;
    boolean stepped;
    boolean pretrained;
    boolean narrow;
    boolean trainable = true;
    Predicate<Setup> runsOnStock = setup -> true;
    boolean differentiable = true;

    Scenario(String name, InputType input, Layer... layers) {
        this.name = name;
        this.inputs.add(input);
        this.layers.addAll(List.of(layers));
    }

    Scenario with(Consumer<NeuralNetConfiguration.Builder> change) {
        settings = settings.andThen(change);
        return this;
    }

    Scenario features(Filler filler) {
        features = filler;
        return this;
    }

    /** The filler is given the shape of the network's output. */
    Scenario labels(Filler filler) {
        labels = filler;
        return this;
    }

    /** The fillers are given the shapes of the features and of the labels. Either may be null. */
    Scenario masks(Filler ofFeatures, Filler ofLabels) {
        featureMask = ofFeatures;
        labelMask = ofLabels;
        return this;
    }

    Scenario truncated(int steps) {
        truncation = steps;
        return this;
    }

    /** Also runs `rnnTimeStep`. */
    Scenario stepped() {
        stepped = true;
        return this;
    }

    /** Also trains the first layer without labels. */
    Scenario pretrained() {
        pretrained = true;
        return this;
    }

    /** Also runs in float16 and bfloat16. */
    Scenario narrow() {
        narrow = true;
        return this;
    }

    /** DL4J's Java throws in the backward pass, on any backend. */
    Scenario forwardOnly() {
        trainable = false;
        return withoutGradientCheck();
    }

    /** Stock fails or is wrong, so the gradient check alone judges this scenario. */
    Scenario wrongOnStock() {
        return failsOnStock(setup -> true);
    }

    /** Stock throws in these setups, so it has nothing to compare with. */
    Scenario failsOnStock(Predicate<Setup> setups) {
        runsOnStock = setups.negate();
        return this;
    }

    /** What DL4J's Java computes is not the gradient, so stock alone judges this scenario. */
    Scenario withoutGradientCheck() {
        differentiable = false;
        return this;
    }

    /** Values between -1 and 1. */
    static INDArray uniform(Random random, long[] shape) {
        return Nd4j.createFromArray(random.doubles(Shape.lengthOf(shape), -1, 1).toArray())
                .reshape(shape);
    }

    /** An index into axis 1, in that axis's place. */
    static INDArray indices(Random random, long[] shape) {
        return Nd4j.expandDims(uniform(random, shape).argMax(1), 1);
    }

    /** A single 1 along axis 1. */
    static INDArray oneHot(Random random, long[] shape) {
        INDArray values = uniform(random, shape);
        return values.eq(values.max(true, 1)).castTo(DataType.DOUBLE);
    }

    /** Masks the last steps of all but the first example. */
    static Filler shortened(int steps) {
        return (random, shape) -> {
            INDArray mask = Nd4j.ones(DataType.DOUBLE, shape[0], steps);
            for (int example = 1; example < shape[0]; example++) {
                for (int step = steps - example; step < steps; step++) {
                    mask.putScalar(example, step, 0);
                }
            }
            return mask;
        };
    }
}
