package dev.nd4c.graph;

import static dev.nd4c.Fixtures.assertElements;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.layers.samediff.SameDiffLambdaLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.nd4j.autodiff.listeners.At;
import org.nd4j.autodiff.listeners.BaseListener;
import org.nd4j.autodiff.listeners.Operation;
import org.nd4j.autodiff.samediff.InferenceFactory;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.TrainingConfig;
import org.nd4j.autodiff.samediff.internal.InferenceSession;
import org.nd4j.autodiff.samediff.internal.SameDiffOp;
import org.nd4j.evaluation.regression.RegressionEvaluation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.ops.ScalarOp;
import org.nd4j.linalg.api.ops.impl.transforms.Assert;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.AddOp;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.adapter.SingletonDataSetIterator;
import org.nd4j.linalg.exception.ND4JOpProfilerException;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Sgd;
import org.nd4j.linalg.profiler.ProfilerConfig;

/** {@code SameDiff.output} runs in the executor, and follows every change to y = x w + 1. */
public final class SessionTest {
    private final SameDiff graph = SameDiff.create();
    private final SDVariable x = graph.placeHolder("x", DataType.FLOAT, -1, 2);
    private final SDVariable w = graph.var("w", Nd4j.createFromArray(new float[][] {{1}, {10}}));
    private final SDVariable product = x.mmul("product", w);
    private final SDVariable y = product.add("y", 1);

    /** A layer that shows the graph that DL4J makes for it. */
    public static final class Tripling extends SameDiffLambdaLayer {
        private static SameDiff defined;

        @Override
        public SDVariable defineLayer(SameDiff owner, SDVariable input) {
            defined = owner;
            return input.mul(3);
        }
    }

    /** Whether ND4J's own session has run on this thread. Only it lists the ops. */
    public static boolean ranOpByOp(SameDiff graph) {
        InferenceSession session = graph.getSessions().get(Thread.currentThread().getId());
        try {
            return !((Set<?>) FieldUtils.readField(session, "subgraphOps", true)).isEmpty();
        } catch (IllegalAccessException e) {
            throw new AssertionError(e);
        }
    }

    private static Map<String, INDArray> given(float... values) {
        return Map.of("x", Nd4j.createFromArray(values).reshape(-1, 2));
    }

    private void assertGives(SDVariable output, double... expected) {
        assertElements(output.eval(given(1, 2)), expected);
        assertFalse(ranOpByOp(graph));
    }

    @Test
    void seesWeightsThatChange() {
        for (int repeat = 0; repeat < 4; repeat++) {
            assertGives(y, 22);
        }
        w.getArr().muli(2);
        assertGives(y, 43);
        for (int value = 0; value < 100; value++) {
            IntStream.rangeClosed(0, value).forEach(each -> w.getArr().putScalar(0, each));
            assertGives(y, 41 + value);
        }
        w.getArr().data().asNioFloat().put(0, 3);
        assertGives(y, 44);
        graph.associateArrayWithVariable(Nd4j.ones(2, 1), w);
        assertGives(y, 4);
    }

    @Test
    void seesTraining() {
        assertGives(y, 22);
        y.sum().markAsLoss();
        graph.setTrainingConfig(TrainingConfig.builder().updater(new Sgd(1))
                .dataSetFeatureMapping("x").markLabelsUnused().build());
        graph.fit(new DataSet(given(1, 2).get("x"), null));
        assertGives(y, 17);
    }

    @Test
    void seesAGraphThatChanges() {
        assertGives(y, 22);
        SDVariable total = graph.concat("total", 0, y, product);
        assertGives(total, 22, 21);
        ((ScalarOp) graph.getVariableOutputOp("y")).setScalar(Nd4j.scalar(5f));
        assertGives(total, 26, 21);
        graph.getVariableOutputOp("y").replaceArg(0, product.neg());
        assertGives(total, -16, 21);
        SDVariable clipped = graph.math.clipByValue("clipped", total, 0, 10);
        assertGives(clipped, 0, 10);
        ((CustomOp) graph.getVariableOutputOp("clipped")).removeTArgument(10.0);
        ((CustomOp) graph.getVariableOutputOp("clipped")).addTArgument(15);
        assertGives(clipped, 0, 15);
    }

    @Test
    void seesAConstantThatDecidesAShape() {
        SDVariable shape = graph.constant(Nd4j.createFromArray(1L, 2L));
        SDVariable shaped = graph.reshape(x, shape);
        for (int repeat = 0; repeat < 4; repeat++) {
            assertEquals(1, shaped.eval(given(1, 2)).rows());
        }
        shape.getArr().assign(Nd4j.createFromArray(2L, 1L));
        assertEquals(2, shaped.eval(given(1, 2)).rows());
    }

    @Test
    void aReductionAlongAConstantHasItsGradientAfterARun() {
        SDVariable lastAxis = graph.constant(Nd4j.createFromArray(-1));
        SDVariable rows = graph.math.sum(w.mul(x), lastAxis, false);
        assertGives(rows, 3, 30);
        rows.mul(rows).sum().markAsLoss();
        assertElements(graph.calculateGradients(given(1, 2), "w").get("w"), 18, 180);
    }

    @Test
    void resultsAreArraysOfTheirOwn() {
        INDArray first;
        try (MemoryWorkspace scope = Nd4j.getWorkspaceManager().getAndActivateWorkspace("own")) {
            first = y.eval(given(1, 2));
        }
        assertElements(y.eval(given(0, 0, 1, 1)), 1, 12);
        assertElements(first, 22);
        graph.transpose(w).eval().assign(0);
        assertGives(y, 22);
    }

    @Test
    void convertsPlaceholdersAndGivesWeightsThemselves() {
        Map<String, INDArray> all = graph.outputAll(Map.of("x", Nd4j.ones(DataType.INT32, 1, 2)));
        assertElements(all.get("y"), 12);
        assertEquals(DataType.FLOAT, all.get("x").dataType());
        assertSame(w.getArr(), all.get("w"));
    }

    @Test
    void variablesHoldTheLatestRunsValues() {
        product.eval(given(5, 5));
        assertGives(y, 22);
        assertElements(y.getArr(), 22);
        assertElements(product.getArr(), 21);
    }

    @Test
    void servesIteratorsAndEvaluation() {
        graph.setTrainingConfig(TrainingConfig.builder().updater(new Sgd(1))
                .dataSetFeatureMapping("x").dataSetLabelMapping("y").build());
        DataSet data = new DataSet(given(1, 2).get("x"), Nd4j.zeros(1, 1));
        assertElements(graph.output(new SingletonDataSetIterator(data), "product").get("product"),
                21);
        RegressionEvaluation errors = new RegressionEvaluation();
        graph.evaluate(new SingletonDataSetIterator(data), "product", errors);
        assertEquals(21, errors.meanAbsoluteError(0));
        assertFalse(ranOpByOp(graph));
    }

    @Test
    void servesALayerOfDl4j() {
        MultiLayerNetwork network = new MultiLayerNetwork(
                new NeuralNetConfiguration.Builder().list().layer(new Tripling()).build());
        network.init();
        assertElements(network.output(given(1, 2).get("x")), 3, 6);
        assertFalse(ranOpByOp(Tripling.defined));
    }

    @Test
    void servesManyThreads() {
        IntStream.range(0, 200).parallel().forEach(index ->
                assertElements(graph.outputSingle(given(index, 0), "y"), index + 1));
    }

    @Test
    void failsAsTheSessionDoesAndGoesOn() {
        assertThrows(IllegalArgumentException.class, () -> y.eval(Map.of()));
        assertThrows(RuntimeException.class, () -> y.eval(Map.of("x", Nd4j.ones(1, 3))));
        assertElements(y.eval(given(1, 2)), 22);
    }

    @Test
    void runsAnAssertionThatMustComeFirst() {
        y.addControlDependency(new Assert(graph, x.sum().gt(0)).outputVariable());
        assertGives(y, 22);
        assertThrows(IllegalStateException.class, () -> y.eval(given(-1, -2)));
    }

    @Test
    void listenersSeeEachOp() {
        List<String> seen = new ArrayList<>();
        graph.addListeners(new BaseListener() {
            @Override
            public boolean isActive(Operation operation) {
                return true;
            }

            @Override
            public void preOpExecution(SameDiff owner, At at, SameDiffOp op, OpContext context) {
                seen.add(op.getOp().opName());
            }
        });
        assertElements(y.eval(given(1, 2)), 22);
        assertEquals(List.of("matmul", "add_scalar"), seen);
    }

    @Test
    void theProfilerSeesEachOp() {
        Nd4j.getExecutioner().setProfilingConfig(
                ProfilerConfig.builder().checkForNAN(true).build());
        try {
            assertThrows(ND4JOpProfilerException.class, () -> y.eval(given(Float.NaN, 2)));
        } finally {
            Nd4j.getExecutioner().setProfilingConfig(ProfilerConfig.builder().build());
        }
    }

    @Test
    void aProgramsOwnOpRunsInTheSession() {
        SDVariable twice = new AddOp(graph, y, y) { }.outputVariable();
        assertElements(twice.eval(given(1, 2)), 44);
        assertTrue(ranOpByOp(graph));
    }

    @Test
    void drawsAreTheSessions() {
        SDVariable noise = graph.random.exponential(1, DataType.FLOAT, 4);
        Nd4j.getRandom().setSeed(1);
        INDArray drawn = noise.eval();
        Nd4j.getRandom().setSeed(1);
        assertEquals(new InferenceSession(graph).output(List.of(noise.name()), Map.of(), null,
                List.of(), List.of(), At.defaultAt()).get(noise.name()), drawn);
    }

    @Test
    void aProgramsOwnFactoryStays() {
        InferenceFactory usual = SameDiff.getInferenceFactory();
        InferenceFactory own = InferenceSession::new;
        SameDiff.bindInferenceFactory(own);
        try {
            Sessions.bind();
            assertSame(own, SameDiff.getInferenceFactory());
        } finally {
            SameDiff.bindInferenceFactory(usual);
        }
    }
}
