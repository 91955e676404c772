package dev.nd4c.parity;

import static org.nd4j.linalg.indexing.NDArrayIndex.all;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;

import dev.nd4c.parity.Scenario.Filler;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import org.deeplearning4j.datasets.iterator.ExistingDataSetIterator;
import org.deeplearning4j.gradientcheck.GradientCheckUtil;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.api.NeuralNetwork;
import org.deeplearning4j.nn.conf.BackpropType;
import org.deeplearning4j.nn.conf.ComputationGraphConfiguration.GraphBuilder;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration.ListBuilder;
import org.deeplearning4j.nn.conf.RNNFormat;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.inputs.InputType.InputTypeRecurrent;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.MultiDataSet;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.INDArrayIndex;
import org.nd4j.linalg.learning.config.Sgd;

/** A scenario's network and batch, behind one face for both of DL4J's kinds of network. */
final class Network {
    private static final int STEPS = 10;
    private static final int SEED = 7;

    final Model model;
    final MultiDataSet batch = new MultiDataSet();
    private final Scenario scenario;
    private final Setup setup;

    Network(Scenario scenario, Setup setup) {
        this.scenario = scenario;
        this.setup = setup;
        NeuralNetConfiguration.Builder builder = new NeuralNetConfiguration.Builder().seed(SEED)
                .activation(Activation.TANH).updater(new Sgd(0.05))
                .trainingWorkspaceMode(setup.workspaces).inferenceWorkspaceMode(setup.workspaces);
        // The builder refuses bfloat16, though the configuration that it builds takes it.
        builder.dataType(setup.type == DataType.BFLOAT16 ? DataType.FLOAT : setup.type);
        scenario.settings.accept(builder);
        model = setup.graph || scenario.vertices != null ? buildGraph(builder) : buildList(builder);
        model.init();

        Random random = new Random(SEED);
        long[][] shapes = scenario.inputs.stream().map(this::shapeOf).toArray(long[][]::new);
        batch.setFeatures(fill(scenario.features, random, shapes));
        batch.setFeaturesMaskArrays(fill(scenario.featureMask, random, shapes));
        shapes = Arrays.stream(output(model)).map(INDArray::shape).toArray(long[][]::new);
        batch.setLabels(fill(scenario.labels, random, shapes));
        batch.setLabelsMaskArray(fill(scenario.labelMask, random, shapes));
    }

    MultiLayerNetwork list() {
        return (MultiLayerNetwork) model;
    }

    ComputationGraph graph() {
        return (ComputationGraph) model;
    }

    /** The batch's first input and output. */
    DataSet dataSet() {
        return new DataSet(batch.getFeatures(0), batch.getLabels(0), batch.getFeaturesMaskArray(0),
                batch.getLabelsMaskArray(0));
    }

    /** Adds the parameters, outputs and gradients, then trains. */
    void run(Results results) {
        results.add("first parameters", model.params());
        results.add("first output", output(model));
        if (!scenario.trainable) {
            return;
        }
        results.add("gradient", gradient());
        if (scenario.pretrained) {
            pretrain(results);
        }
        train(model, results);
        if (scenario.stepped) {
            step(results);
        }
    }

    /** Trains this model, or one like it, on the batch. Adds its losses and its final state. */
    void train(Model trained, Results results) {
        NeuralNetwork network = (NeuralNetwork) trained;
        results.add("losses", DoubleStream.generate(() -> {
            if (trained instanceof ComputationGraph) {
                network.fit(batch.copy());
            } else {
                network.fit(dataSet().copy());
            }
            return trained.score();
        }).limit(STEPS).toArray());
        results.add("last parameters", trained.params());
        results.add("last output", output(trained));
        if (network.updaterState() != null) {
            results.add("updater state", network.updaterState());
        }
    }

    INDArray[] output(Model of) {
        if (of instanceof ComputationGraph) {
            return ((ComputationGraph) of).output(false, batch.getFeatures(),
                    batch.getFeaturesMaskArrays());
        }
        return new INDArray[] {((MultiLayerNetwork) of).output(batch.getFeatures(0), false,
                batch.getFeaturesMaskArray(0), null)};
    }

    /** Runs DL4J's gradient check on every parameter but batch norm's running statistics. */
    boolean passesGradientCheck() {
        Set<String> statistics = model.paramTable().keySet().stream()
                .filter(name -> name.matches(".*_(mean|var|log10stdev)"))
                .collect(Collectors.toSet());
        if (model instanceof ComputationGraph) {
            return GradientCheckUtil.checkGradients(new GradientCheckUtil.GraphConfig().net(graph())
                    .inputs(batch.getFeatures()).inputMask(batch.getFeaturesMaskArrays())
                    .labels(batch.getLabels()).labelMask(batch.getLabelsMaskArrays())
                    .excludeParams(statistics).maxRelError(1e-5)
                    .callEachIter(network -> Nd4j.getRandom().setSeed(SEED)));
        }
        return GradientCheckUtil.checkGradients(new GradientCheckUtil.MLNConfig().net(list())
                .input(batch.getFeatures(0)).inputMask(batch.getFeaturesMaskArray(0))
                .labels(batch.getLabels(0)).labelMask(batch.getLabelsMaskArray(0))
                .excludeParams(statistics).maxRelError(1e-5)
                .callEachIter(network -> Nd4j.getRandom().setSeed(SEED)));
    }

    private INDArray gradient() {
        if (model instanceof ComputationGraph) {
            graph().setInputs(batch.getFeatures());
            graph().setLabels(batch.getLabels());
            graph().setLayerMaskArrays(batch.getFeaturesMaskArrays(), batch.getLabelsMaskArrays());
            graph().computeGradientAndScore();
            graph().clearLayerMaskArrays();
        } else {
            list().setInput(batch.getFeatures(0));
            list().setLabels(batch.getLabels(0));
            list().setLayerMaskArrays(batch.getFeaturesMaskArray(0), batch.getLabelsMaskArray(0));
            list().computeGradientAndScore();
            list().clearLayerMaskArrays();
        }
        return model.getGradientsViewArray();
    }

    private void pretrain(Results results) {
        DataSetIterator batches = new ExistingDataSetIterator(List.of(dataSet(), dataSet()));
        if (model instanceof ComputationGraph) {
            graph().pretrainLayer("0", batches);
        } else {
            list().pretrainLayer(0, batches);
        }
        results.add("pretrained parameters", model.params());
    }

    /** Feeds the sequence in pieces of one, two and all remaining steps. */
    private void step(Results results) {
        InputTypeRecurrent type = (InputTypeRecurrent) scenario.inputs.get(0);
        long[] edges = {0, 1, 3, type.getTimeSeriesLength()};
        for (int piece = 1; piece < edges.length; piece++) {
            INDArrayIndex[] indices = {all(), all(), all()};
            indices[type.getFormat() == RNNFormat.NCW ? 2 : 1] =
                    interval(edges[piece - 1], edges[piece]);
            INDArray steps = batch.getFeatures(0).get(indices);
            results.add("piece " + piece, model instanceof ComputationGraph
                    ? graph().rnnTimeStep(steps)[0] : list().rnnTimeStep(steps));
        }
    }

    private Model buildList(NeuralNetConfiguration.Builder builder) {
        ListBuilder list = builder.list(scenario.layers.toArray(Layer[]::new));
        if (scenario.truncation > 0) {
            list.backpropType(BackpropType.TruncatedBPTT).tBPTTLength(scenario.truncation);
        }
        MultiLayerConfiguration configuration = list.setInputType(scenario.inputs.get(0)).build();
        configuration.setDataType(setup.type);
        return new MultiLayerNetwork(configuration);
    }

    /** Names each layer by its index, and the inputs "input 0" and so on. */
    private Model buildGraph(NeuralNetConfiguration.Builder builder) {
        GraphBuilder graph = builder.graphBuilder();
        for (int index = 0; index < scenario.inputs.size(); index++) {
            graph.addInputs("input " + index);
        }
        String last = "input 0";
        for (int index = 0; index < scenario.layers.size(); index++) {
            graph.addLayer("" + index, scenario.layers.get(index), last);
            last = "" + index;
        }
        graph.setOutputs(last);
        if (scenario.vertices != null) {
            scenario.vertices.accept(graph);
        }
        if (scenario.truncation > 0) {
            graph.backpropType(BackpropType.TruncatedBPTT).tBPTTLength(scenario.truncation);
        }
        return new ComputationGraph(
                graph.setInputTypes(scenario.inputs.toArray(InputType[]::new)).build());
    }

    private long[] shapeOf(InputType type) {
        long[] shape = type.getShape(true);
        shape[0] = setup.batch;
        return shape;
    }

    private INDArray[] fill(Filler filler, Random random, long[][] shapes) {
        return filler == null ? null : Arrays.stream(shapes)
                .map(shape -> filler.apply(random, shape).castTo(setup.type))
                .toArray(INDArray[]::new);
    }
}
