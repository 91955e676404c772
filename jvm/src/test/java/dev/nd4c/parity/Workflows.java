package dev.nd4c.parity;

import static dev.nd4c.parity.Scenario.shortened;
import static dev.nd4c.parity.Templates.CLASSES;
import static dev.nd4c.parity.Templates.LENGTH;
import static dev.nd4c.parity.Templates.dense;
import static dev.nd4c.parity.Templates.flat;
import static dev.nd4c.parity.Templates.image;
import static dev.nd4c.parity.Templates.sequence;
import static org.deeplearning4j.nn.conf.CNN2DFormat.NCHW;
import static org.deeplearning4j.nn.conf.RNNFormat.NCW;
import static org.deeplearning4j.nn.conf.WorkspaceMode.ENABLED;

import java.util.List;
import java.util.stream.Stream;
import org.deeplearning4j.datasets.iterator.ExistingDataSetIterator;
import org.deeplearning4j.earlystopping.EarlyStoppingConfiguration;
import org.deeplearning4j.earlystopping.EarlyStoppingResult;
import org.deeplearning4j.earlystopping.saver.InMemoryModelSaver;
import org.deeplearning4j.earlystopping.scorecalc.DataSetLossCalculator;
import org.deeplearning4j.earlystopping.termination.MaxEpochsTerminationCondition;
import org.deeplearning4j.earlystopping.trainer.EarlyStoppingTrainer;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.conf.distribution.OrthogonalDistribution;
import org.deeplearning4j.nn.conf.layers.BatchNormalization;
import org.deeplearning4j.nn.conf.layers.SubsamplingLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.transferlearning.FineTuneConfiguration;
import org.deeplearning4j.nn.transferlearning.TransferLearning;
import org.deeplearning4j.nn.transferlearning.TransferLearningHelper;
import org.deeplearning4j.nn.weights.WeightInit;
import org.deeplearning4j.optimize.api.BaseTrainingListener;
import org.deeplearning4j.optimize.listeners.CollectScoresListener;
import org.deeplearning4j.optimize.listeners.EvaluativeListener;
import org.deeplearning4j.optimize.listeners.PerformanceListener;
import org.nd4j.evaluation.classification.Evaluation;
import org.nd4j.evaluation.classification.EvaluationBinary;
import org.nd4j.evaluation.classification.EvaluationCalibration;
import org.nd4j.evaluation.classification.ROCBinary;
import org.nd4j.evaluation.classification.ROCMultiClass;
import org.nd4j.evaluation.regression.RegressionEvaluation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.AsyncDataSetIterator;
import org.nd4j.linalg.dataset.AsyncMultiDataSetIterator;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.SplitTestAndTrain;
import org.nd4j.linalg.dataset.adapter.MultiDataSetIteratorAdapter;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.learning.config.Nesterovs;
import org.nd4j.linalg.ops.transforms.Transforms;

/** What programs do around a network: transfer, early stopping, evaluation and more. */
final class Workflows {
    private static final Setup LIST = new Setup(DataType.FLOAT, false, ENABLED, 24);
    private static final Setup GRAPH = new Setup(DataType.FLOAT, true, ENABLED, 24);

    private Workflows() {
    }

    static Stream<Program> all() {
        return Stream.of(
                workflow("transfer learning", Workflows::transfer),
                workflow("transfer learning in a graph", Workflows::transferInGraph),
                workflow("early stopping", Workflows::stopEarly),
                workflow("evaluation", Workflows::evaluate),
                workflow("evaluation of masked sequences", Workflows::evaluateSequences),
                workflow("listeners", Workflows::listen),
                workflow("asynchronous iterators", Workflows::prefetch),
                workflow("data sets", Workflows::rearrangeData),
                workflow("scores and external errors", Workflows::inspect),
                workflow("orthogonal weights", Workflows::orthogonalise));
    }

    /** A convolution, batch norm, pooling and two dense layers, with 24 examples. */
    static Network classifier(boolean graph) {
        return new Network(image("classifier", NCHW, new BatchNormalization(),
                new SubsamplingLayer.Builder(2, 2).stride(2, 2).build(), dense(5))
                .with(builder -> builder.updater(new Nesterovs(0.05, 0.9))), graph ? GRAPH : LIST);
    }

    static DataSetIterator batches(Network network) {
        return new ExistingDataSetIterator(network.dataSet().batchBy(4));
    }

    private static Program workflow(String name, Program.Body body) {
        return new Program(name, DataType.FLOAT, body);
    }

    private static void transfer(Results results) {
        Network network = classifier(false);
        network.list().fit(network.dataSet());
        MultiLayerNetwork tuned = new TransferLearning.Builder(network.list())
                .fineTuneConfiguration(fineTuning()).setFeatureExtractor(3)
                .nOutReplace(4, CLASSES, WeightInit.XAVIER).build();
        network.train(tuned, results);
        TransferLearningHelper helper = new TransferLearningHelper(tuned);
        helper.fitFeaturized(helper.featurize(network.dataSet()));
        results.add("after featurised training", tuned.params());
    }

    private static void transferInGraph(Results results) {
        Network network = classifier(true);
        network.train(new TransferLearning.GraphBuilder(network.graph())
                .fineTuneConfiguration(fineTuning()).setFeatureExtractor("1")
                .nOutReplace("3", 7, WeightInit.XAVIER).build(), results);
    }

    private static FineTuneConfiguration fineTuning() {
        return new FineTuneConfiguration.Builder().seed(3).updater(new Adam(0.01)).build();
    }

    private static void stopEarly(Results results) {
        Network network = classifier(false);
        EarlyStoppingResult<MultiLayerNetwork> result = new EarlyStoppingTrainer(
                new EarlyStoppingConfiguration.Builder<MultiLayerNetwork>()
                        .epochTerminationConditions(new MaxEpochsTerminationCondition(3))
                        .scoreCalculator(new DataSetLossCalculator(batches(network), true))
                        .modelSaver(new InMemoryModelSaver<>()).build(),
                network.list(), batches(network)).fit();
        results.add("epochs", result.getTotalEpochs(), result.getBestModelEpoch());
        results.add("best score", result.getBestModelScore());
        results.add("best output", network.output(result.getBestModel()));
    }

    private static void evaluate(Results results) {
        Network network = classifier(false);
        network.list().fit(batches(network));
        Evaluation classes = new Evaluation(null, 2);
        EvaluationBinary binary = new EvaluationBinary();
        RegressionEvaluation regression = new RegressionEvaluation();
        ROCMultiClass exact = new ROCMultiClass();
        ROCBinary stepped = new ROCBinary(20);
        EvaluationCalibration calibration = new EvaluationCalibration(4, 5);
        network.list().doEvaluation(batches(network), classes, binary, regression, exact, stepped,
                calibration);
        results.add("classes", classes.accuracy(), classes.f1(), classes.topNAccuracy());
        results.add("binary", binary.averageAccuracy(), binary.truePositives(1));
        results.add("regression", regression.averageMeanSquaredError(),
                regression.averagePearsonCorrelation(), regression.averageRSquared());
        results.add("areas", exact.calculateAverageAUC(), exact.calculateAverageAUCPR(),
                stepped.calculateAverageAuc());
        results.add("curve", exact.getRocCurve(0).getTpr());
        results.add("reliability", calibration.getReliabilityDiagram(0).getMeanPredictedValueX());
        results.add("residuals",
                Nd4j.createFromArray(calibration.getResidualPlot(1).getBinCounts()));
    }

    private static void evaluateSequences(Results results) {
        Network network = new Network(sequence("tagger", NCW).labels(Scenario::oneHot)
                .masks(shortened(LENGTH), shortened(LENGTH)).truncated(4),
                Setup.usual(DataType.FLOAT));
        Evaluation classes = new Evaluation();
        RegressionEvaluation regression = new RegressionEvaluation();
        network.list().doEvaluation(new ExistingDataSetIterator(List.of(network.dataSet())),
                classes, regression);
        results.add("classes", classes.accuracy(), classes.f1());
        results.add("regression", regression.averageMeanAbsoluteError());
    }

    /** Listeners read in the middle of a step, and one of these starts another pass there. */
    private static void listen(Results results) {
        Network network = classifier(false);
        CollectScoresListener scores = new CollectScoresListener(1);
        network.list().setListeners(scores, new PerformanceListener(2, true),
                new EvaluativeListener(batches(network), 4), new BaseTrainingListener() {
                    @Override
                    public void onForwardPass(Model model, List<INDArray> activations) {
                        results.add("activations " + network.list().getIterationCount(),
                                activations.toArray(INDArray[]::new));
                    }

                    @Override
                    public void onGradientCalculation(Model model) {
                        results.add("gradient " + network.list().getIterationCount(),
                                model.gradient().gradient());
                    }
                });
        network.list().fit(batches(network));
        results.add("scores", scores.getListScore().toDoubleArray());
    }

    private static void prefetch(Results results) {
        Network list = classifier(false);
        list.list().fit(new AsyncDataSetIterator(batches(list), 2, true), 3);
        Network graph = classifier(true);
        graph.graph().fit(new AsyncMultiDataSetIterator(
                new MultiDataSetIteratorAdapter(batches(graph)), 2, true), 3);
        results.add("parameters", list.model.params(), graph.model.params());
    }

    private static void rearrangeData(Results results) {
        DataSet data = new Network(sequence("sequences", NCW).masks(shortened(LENGTH),
                shortened(LENGTH)), Setup.usual(DataType.FLOAT)).dataSet();
        data.shuffle(5);
        SplitTestAndTrain split = data.splitTestAndTrain(3);
        DataSet shorter = new DataSet(Nd4j.rand(2, 2, 3), Nd4j.rand(2, CLASSES, 3));
        DataSet merged = DataSet.merge(List.of(split.getTest(), shorter, split.getTrain()));
        results.add("merged", merged.getFeatures(), merged.getLabels(),
                merged.getFeaturesMaskArray(), merged.getLabelsMaskArray());
    }

    private static void inspect(Results results) {
        Network network = classifier(false);
        MultiLayerNetwork model = network.list();
        DataSet data = network.dataSet();
        results.add("scores", model.scoreExamples(data, true));
        results.add("classes", Nd4j.createFromArray(model.predict(data.getFeatures())));
        results.add("layers", model.feedForward(data.getFeatures()).toArray(INDArray[]::new));
        results.add("input gradient", model.calculateGradients(data.getFeatures(), data.getLabels(),
                null, null).getSecond());
        results.add("in double", network.output(model.convertDataType(DataType.DOUBLE)));
        results.add("as a graph", network.output(model.toComputationGraph()));
    }

    /** The signs of singular vectors depend on the library, so this compares magnitudes. */
    private static void orthogonalise(Results results) {
        Network network = new Network(flat("orthogonal")
                .with(builder -> builder.weightInit(new OrthogonalDistribution(2))), LIST);
        results.add("magnitudes", Transforms.abs(network.model.getParam("0_W")));
    }
}
