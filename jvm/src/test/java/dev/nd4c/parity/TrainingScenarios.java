package dev.nd4c.parity;

import static dev.nd4c.parity.Scenario.shortened;
import static dev.nd4c.parity.Scenario.uniform;
import static dev.nd4c.parity.Templates.CLASSES;
import static dev.nd4c.parity.Templates.ending;
import static dev.nd4c.parity.Templates.flat;
import static org.deeplearning4j.nn.conf.WorkspaceMode.ENABLED;

import dev.nd4c.parity.Scenario.Filler;
import java.util.EnumSet;
import java.util.stream.Stream;
import org.deeplearning4j.nn.conf.GradientNormalization;
import org.deeplearning4j.nn.conf.constraint.MaxNormConstraint;
import org.deeplearning4j.nn.conf.constraint.MinMaxNormConstraint;
import org.deeplearning4j.nn.conf.constraint.NonNegativeConstraint;
import org.deeplearning4j.nn.conf.constraint.UnitNormConstraint;
import org.deeplearning4j.nn.conf.distribution.BinomialDistribution;
import org.deeplearning4j.nn.conf.distribution.ConstantDistribution;
import org.deeplearning4j.nn.conf.distribution.LogNormalDistribution;
import org.deeplearning4j.nn.conf.distribution.NormalDistribution;
import org.deeplearning4j.nn.conf.distribution.TruncatedNormalDistribution;
import org.deeplearning4j.nn.conf.distribution.UniformDistribution;
import org.deeplearning4j.nn.conf.dropout.AlphaDropout;
import org.deeplearning4j.nn.conf.dropout.Dropout;
import org.deeplearning4j.nn.conf.dropout.GaussianDropout;
import org.deeplearning4j.nn.conf.dropout.GaussianNoise;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.conf.weightnoise.DropConnect;
import org.deeplearning4j.nn.conf.weightnoise.IWeightNoise;
import org.deeplearning4j.nn.conf.weightnoise.WeightNoise;
import org.deeplearning4j.nn.weights.WeightInit;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.activations.IActivation;
import org.nd4j.linalg.activations.impl.ActivationELU;
import org.nd4j.linalg.activations.impl.ActivationLReLU;
import org.nd4j.linalg.activations.impl.ActivationRReLU;
import org.nd4j.linalg.activations.impl.ActivationReLU;
import org.nd4j.linalg.activations.impl.ActivationThresholdedReLU;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.AMSGrad;
import org.nd4j.linalg.learning.config.AdaDelta;
import org.nd4j.linalg.learning.config.AdaGrad;
import org.nd4j.linalg.learning.config.AdaMax;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.learning.config.Nadam;
import org.nd4j.linalg.learning.config.Nesterovs;
import org.nd4j.linalg.learning.config.NoOp;
import org.nd4j.linalg.learning.config.RmsProp;
import org.nd4j.linalg.lossfunctions.ILossFunction;
import org.nd4j.linalg.lossfunctions.impl.LossBinaryXENT;
import org.nd4j.linalg.lossfunctions.impl.LossCosineProximity;
import org.nd4j.linalg.lossfunctions.impl.LossFMeasure;
import org.nd4j.linalg.lossfunctions.impl.LossHinge;
import org.nd4j.linalg.lossfunctions.impl.LossKLD;
import org.nd4j.linalg.lossfunctions.impl.LossL1;
import org.nd4j.linalg.lossfunctions.impl.LossL2;
import org.nd4j.linalg.lossfunctions.impl.LossMAE;
import org.nd4j.linalg.lossfunctions.impl.LossMAPE;
import org.nd4j.linalg.lossfunctions.impl.LossMSE;
import org.nd4j.linalg.lossfunctions.impl.LossMSLE;
import org.nd4j.linalg.lossfunctions.impl.LossMixtureDensity;
import org.nd4j.linalg.lossfunctions.impl.LossMultiLabel;
import org.nd4j.linalg.lossfunctions.impl.LossNegativeLogLikelihood;
import org.nd4j.linalg.lossfunctions.impl.LossPoisson;
import org.nd4j.linalg.lossfunctions.impl.LossSparseMCXENT;
import org.nd4j.linalg.lossfunctions.impl.LossSquaredHinge;
import org.nd4j.linalg.lossfunctions.impl.LossWasserstein;
import org.nd4j.linalg.ops.transforms.Transforms;
import org.nd4j.linalg.schedule.ExponentialSchedule;
import org.nd4j.linalg.schedule.ISchedule;
import org.nd4j.linalg.schedule.ScheduleType;
import org.nd4j.linalg.schedule.StepSchedule;

/** Losses, activations, updaters, regularisers and the other settings of training. */
final class TrainingScenarios {
    private TrainingScenarios() {
    }

    static Stream<Scenario> all() {
        Stream<Scenario> aroundGradients = Stream.of(updaters(), limits(), starts())
                .flatMap(scenarios -> scenarios).map(Scenario::withoutGradientCheck);
        return Stream.of(losses(), activations(), noises(), aroundGradients)
                .flatMap(scenarios -> scenarios);
    }

    private static Stream<Scenario> losses() {
        INDArray weights = Nd4j.createFromArray(0.5, 1, 2).reshape(1, CLASSES);
        Filler examples = (random, shape) -> Nd4j.ones(shape[0], 1).putScalar(shape[0] / 2, 0);
        Stream<Scenario> plain = Stream.of(new LossBinaryXENT(),
                new LossHinge(), new LossSquaredHinge(), new LossL1(), new LossL2(),
                new LossMAE(), new LossMSE(), new LossMSLE(), new LossPoisson(),
                new LossMultiLabel(), new LossWasserstein()).flatMap(loss -> Stream.of(
                        loss("", loss, Activation.SIGMOID, CLASSES),
                        loss("masked ", loss, Activation.SIGMOID, CLASSES).masks(null, examples)));
        Stream<Scenario> weighted = Stream.of(new LossBinaryXENT(weights), new LossL1(weights),
                new LossMSE(weights), new LossMSLE(weights), new LossMAE(weights))
                .map(loss -> loss("weighted, masked ", loss, Activation.SIGMOID, CLASSES)
                        .masks(null, shortened(CLASSES)));
        return Stream.concat(Stream.concat(plain, weighted), Stream.of(
                loss("", new LossNegativeLogLikelihood(weights), Activation.SOFTMAX, CLASSES),
                loss("softmax ", new LossMSE(), Activation.SOFTMAX, CLASSES),
                loss("", new LossKLD(), Activation.SOFTMAX, CLASSES)
                        .labels((random, shape) -> Transforms.softmax(uniform(random, shape))),
                loss("", new LossCosineProximity(), Activation.SIGMOID, CLASSES),
                loss("masked ", new LossCosineProximity(), Activation.SIGMOID, CLASSES)
                        .masks(null, examples).failsOnStock(setup -> setup.batch == 1),
                loss("", new LossFMeasure(), Activation.SOFTMAX, 2),
                loss("", new LossMAPE(), Activation.IDENTITY, CLASSES)
                        .labels((random, shape) -> uniform(random, shape).addi(30)),
                loss("", new LossSparseMCXENT(), Activation.SOFTMAX, CLASSES)
                        .labels(Scenario::indices),
                loss("", LossMixtureDensity.builder().gaussians(2).labelWidth(2).build(),
                        Activation.IDENTITY, 8)
                        .labels((random, shape) -> uniform(random, new long[] {shape[0], 2}))));
    }

    private static Scenario loss(String kind, ILossFunction loss, Activation activation, int size) {
        return ending(kind + nameOf(loss),
                new OutputLayer.Builder(loss).activation(activation).nOut(size).build());
    }

    private static Stream<Scenario> activations() {
        Stream<Scenario> tuned = Stream.of(new ActivationReLU(0.4, 0.1, 0.2),
                new ActivationLReLU(0.3), new ActivationThresholdedReLU(0.1))
                .map(function -> activated("tuned " + nameOf(function), function));
        Stream<Scenario> named = EnumSet.complementOf(EnumSet.of(Activation.RRELU)).stream()
                .map(each -> activated(each.name(), each.getActivationFunction()));
        return Stream.concat(Stream.concat(tuned, named), Stream.of(
                activated("RRELU", new ActivationRReLU()).withoutGradientCheck(),
                activated("tuned ELU", new ActivationELU(0.5)).withoutGradientCheck()));
    }

    private static Scenario activated(String name, IActivation function) {
        return flat(name, new DenseLayer.Builder().nOut(5).activation(function).build());
    }

    private static Stream<Scenario> noises() {
        ISchedule schedule = new ExponentialSchedule(ScheduleType.ITERATION, 0.9, 0.95);
        Stream<Scenario> dropouts = Stream.of(new Dropout(0.8), new AlphaDropout(0.8),
                new GaussianDropout(0.2), new GaussianNoise(0.2))
                .map(dropout -> flat(nameOf(dropout)).with(builder -> builder.dropOut(dropout)));
        return Stream.concat(dropouts, Stream.of(
                flat("scheduled dropout").with(builder -> builder.dropOut(new Dropout(schedule))),
                flat("L1 and L2").with(builder -> builder.l1(0.01).l2(0.02).l2Bias(0.03)),
                flat("weight decay").with(builder -> builder.weightDecay(0.1, false)),
                noise("drop connect", new DropConnect(0.7, true)).withoutGradientCheck()
                        .failsOnStock(setup -> setup.graph && setup.workspaces == ENABLED),
                noise("added noise", new WeightNoise(new NormalDistribution(0, 0.1))),
                noise("multiplied noise", new WeightNoise(new UniformDistribution(0.8, 1.2), false))
                        .withoutGradientCheck()));
    }

    private static Scenario noise(String name, IWeightNoise noise) {
        return flat(name).with(builder -> builder.weightNoise(noise));
    }

    private static Stream<Scenario> updaters() {
        ISchedule rates = new StepSchedule(ScheduleType.ITERATION, 0.1, 0.5, 3);
        return Stream.concat(Stream.of(new Adam(0.01), new AdaMax(0.01), new AMSGrad(0.01),
                new Nadam(0.01), new AdaDelta(), new AdaGrad(0.05),
                new RmsProp(0.01), new Nesterovs(0.05, 0.9), new NoOp())
                .map(updater -> flat(nameOf(updater)).with(builder -> builder.updater(updater))),
                Stream.of(flat("scheduled rates").with(builder -> builder
                        .updater(new Nesterovs(rates)).biasUpdater(new Adam(0.01)))));
    }

    private static Stream<Scenario> limits() {
        Stream<Scenario> constraints = Stream.of(new MaxNormConstraint(0.5, 1),
                new MinMaxNormConstraint(0.8, 0.9, 1.0, 0), new UnitNormConstraint(1),
                new NonNegativeConstraint()).map(constraint -> flat(nameOf(constraint))
                        .with(builder -> builder.constrainWeights(constraint)));
        return Stream.concat(constraints, Stream.of(GradientNormalization.values())
                .map(kind -> flat("gradient normalisation " + kind).with(builder -> builder
                        .gradientNormalization(kind).gradientNormalizationThreshold(0.1))));
    }

    private static Stream<Scenario> starts() {
        Stream<Scenario> schemes = EnumSet.complementOf(EnumSet.of(WeightInit.DISTRIBUTION,
                WeightInit.IDENTITY)).stream()
                .map(each -> flat("weights " + each).with(builder -> builder.weightInit(each)));
        return Stream.concat(schemes, Stream.of(new BinomialDistribution(3, 0.3),
                new ConstantDistribution(0.1), new LogNormalDistribution(-2, 0.5),
                new TruncatedNormalDistribution(0, 0.5))
                .map(distribution -> flat(nameOf(distribution))
                        .with(builder -> builder.weightInit(distribution))));
    }

    private static String nameOf(Object setting) {
        return setting.getClass().getSimpleName();
    }
}
