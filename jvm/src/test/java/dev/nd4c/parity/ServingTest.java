package dev.nd4c.parity;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.Observer;
import java.util.Queue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.deeplearning4j.datasets.iterator.ExistingDataSetIterator;
import org.deeplearning4j.nn.api.NeuralNetwork;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.optimize.solvers.accumulation.encoding.threshold.FixedThresholdAlgorithm;
import org.deeplearning4j.parallelism.ParallelInference;
import org.deeplearning4j.parallelism.ParallelWrapper;
import org.deeplearning4j.parallelism.inference.InferenceMode;
import org.deeplearning4j.parallelism.inference.observers.BatchedInferenceObservable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;

/** Threads that share a model get what one thread gets, and parallel workers learn. */
@Timeout(120)
class ServingTest {
    private static final int THREADS = 16;
    private static final int ROUNDS = 5;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void threadsShareOneModel(boolean graph) throws Exception {
        Network network = trained(graph);
        assertServes(network, input -> graph ? network.graph().outputSingle(input)
                : network.list().output(input));
    }

    @Test
    void threadsCloneOneModel() throws Exception {
        Network network = trained(false);
        ThreadLocal<MultiLayerNetwork> clones = ThreadLocal.withInitial(network.list()::clone);
        assertServes(network, input -> clones.get().output(input));
    }

    @ParameterizedTest
    @EnumSource(InferenceMode.class)
    void parallelInference(InferenceMode mode) throws Exception {
        Network network = trained(false);
        ParallelInference inference = new ParallelInference.Builder(network.model)
                .inferenceMode(mode).workers(2).batchLimit(4).build();
        try {
            assertServes(network, inference::output);
        } finally {
            inference.shutdown();
        }
    }

    /** Holds the caller between joining a batch and listening to it, as a scheduler may. */
    @Test
    @SuppressWarnings({"deprecation", "unchecked"})
    void batchWaitsForLateCaller() throws Exception {
        Network network = trained(false);
        ParallelInference inference = new ParallelInference.Builder(network.model)
                .inferenceMode(InferenceMode.BATCHED).workers(1).build();
        var batches = (Queue<Object>) FieldUtils.readField(inference, "observables", true);
        CountDownLatch answered = new CountDownLatch(1);
        BatchedInferenceObservable batch = new BatchedInferenceObservable() {
            @Override
            public void addObserver(Observer caller) {
                batches.add(this);
                assertFalse(assertDoesNotThrow(() -> answered.await(1, TimeUnit.SECONDS)),
                        "The batch was answered before its caller listened");
                super.addObserver(caller);
            }

            @Override
            public void notifyObservers() {
                answered.countDown();
                super.notifyObservers();
            }
        };
        try {
            FieldUtils.writeField(FieldUtils.readField(inference, "provider", true),
                    "currentObservable", batch, true);
            INDArray input = network.dataSet().getFeatures();
            assertEquals(network.list().output(input), inference.output(input));
        } finally {
            inference.shutdown();
        }
    }

    /** Workers start at no fixed time, so the weights that they reach differ from run to run. */
    @ParameterizedTest
    @EnumSource(names = {"AVERAGING", "SHARED_GRADIENTS"})
    void workersLearn(ParallelWrapper.TrainingMode mode) throws Exception {
        // Without an updater made beforehand, ParallelWrapper's threads can deadlock in DL4J.
        Network network = trained(false);
        double before = network.list().score(network.dataSet(), true);
        try (ParallelWrapper wrapper = new ParallelWrapper.Builder<>(network.list()).workers(2)
                .trainingMode(mode).averagingFrequency(1)
                .thresholdAlgorithm(new FixedThresholdAlgorithm(1e-2)).temporaryMemory(1L << 20)
                .build()) {
            wrapper.fit(new ExistingDataSetIterator(
                    Stream.generate(network::dataSet).limit(40).collect(Collectors.toList())));
        }
        double after = network.list().score(network.dataSet(), true);
        assertTrue(after < 0.8 * before, () -> "The loss went from " + before + " to " + after);
    }

    /** Its last update is still queued when the threads start. */
    static Network trained(boolean graph) {
        Network network = Workflows.classifier(graph);
        ((NeuralNetwork) network.model).fit(network.dataSet());
        return network;
    }

    /** Sends each example alone, several times and from several threads. */
    static void assertServes(Network network, Function<INDArray, INDArray> server)
            throws Exception {
        List<DataSet> examples = network.dataSet().asList();
        ExecutorService pool = Executors.newFixedThreadPool(THREADS);
        try {
            List<Future<INDArray>> replies = new ArrayList<>();
            for (int request = 0; request < ROUNDS * examples.size(); request++) {
                INDArray input = examples.get(request % examples.size()).getFeatures();
                replies.add(pool.submit(() -> server.apply(input)));
            }
            List<float[]> outputs = new ArrayList<>();
            for (Future<INDArray> reply : replies) {
                outputs.add(reply.get(1, TimeUnit.MINUTES).toFloatVector());
            }
            float[][] expected = network.output(network.model)[0].toFloatMatrix();
            for (int request = 0; request < outputs.size(); request++) {
                assertArrayEquals(expected[request % expected.length], outputs.get(request), 1e-5f);
            }
        } finally {
            pool.shutdownNow();
        }
    }
}
