package dev.nd4c;

import static dev.nd4c.Fixtures.assertElements;
import static dev.nd4c.Fixtures.assertRefused;
import static dev.nd4c.Fixtures.counting;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import org.deeplearning4j.datasets.iterator.ExistingDataSetIterator;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.AsyncDataSetIterator;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

/** Threads share arrays, keep their own errors, and cannot bring the JVM down by racing. */
class ThreadsTest {
    private static final int THREADS = 8;
    private static final int ROUNDS = 2000;

    private final ExecutorService pool = Executors.newFixedThreadPool(THREADS);

    @AfterEach
    void stopThreads() {
        pool.shutdownNow();
    }

    @Test
    void threadsComputeFromOneQueuedInput() throws Exception {
        INDArray shared = counting('c', 2, 2).muli(2);
        List<Future<INDArray>> results = new ArrayList<>();
        for (int thread = 0; thread < THREADS; thread++) {
            int factor = thread;
            results.add(pool.submit(() -> {
                INDArray total = Nd4j.zeros(2, 2);
                for (int round = 0; round < ROUNDS / THREADS; round++) {
                    total.addi(shared.mul(factor));
                }
                INDArray odd = Nd4j.zeros(3, factor + 3);
                assertRefused(RuntimeException.class, () -> Nd4j.gemm(shared, odd, false, false),
                        "[3," + (factor + 3) + "]");
                return total;
            }));
        }
        for (int thread = 0; thread < THREADS; thread++) {
            double scale = thread * ROUNDS / THREADS;
            assertElements(results.get(thread).get(), 2 * scale, 4 * scale, 6 * scale, 8 * scale);
        }
    }

    @Test
    void closingUnderAReaderGivesTheValueOrAnError() throws Exception {
        AtomicReference<INDArray> current = new AtomicReference<>(Nd4j.ones(64));
        Future<?> closer = pool.submit(() -> {
            for (int round = 0; round < ROUNDS; round++) {
                current.getAndSet(Nd4j.ones(64)).close();
                Nd4j.zeros(64).addi(7).close();
                Thread.yield();
            }
        });
        while (!closer.isDone()) {
            try {
                assertEquals(64, current.get().sumNumber().doubleValue());
            } catch (IllegalStateException e) {
                assertTrue(e.getMessage().contains("released"), e.getMessage());
            }
        }
        closer.get();
    }

    @Test
    void aPrefetchingThreadFeedsTraining() {
        DataSet batch = SmallNetwork.PLAIN.batch();
        List<DataSet> batches = List.of(batch, batch, batch, batch);
        MultiLayerNetwork network = SmallNetwork.PLAIN.create();
        network.fit(new AsyncDataSetIterator(new ExistingDataSetIterator(batches), 2));
        assertEquals(SmallNetwork.PLAIN.losses()[batches.size() - 1], network.score(), 1e-5);
    }
}
