package dev.nd4c.dl4j;

import dev.nd4c.exec.PrivateFields;
import java.util.Observable;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Closes a race in {@code ParallelInference}'s batched mode. A caller joins a batch, lets a worker
 * take it, and only then starts to listen for the answer. If the worker has already answered, the
 * caller waits for ever. The worker commits just before it answers, so it is held there. DL4J's
 * classes need not be on the class path, and the batch is private, so fields are read by name.
 */
@SuppressWarnings("deprecation") // A batch is an Observable.
public final class BatchedInference {
    private static final String WORKER =
            "org.deeplearning4j.parallelism.ParallelInference$InferenceWorker";

    private BatchedInference() {
    }

    /** On a worker's thread, waits until each caller that has joined a batch is listening. */
    public static void awaitCallers() {
        Thread thread = Thread.currentThread();
        if (!thread.getClass().getName().equals(WORKER)) {
            return;
        }
        // Callers join one at a time, and only the newest batch. Other modes have no provider.
        Object provider = PrivateFields.read(PrivateFields.read(thread, "this$0"), "provider");
        while (provider != null && lacksListener(provider)) {
            Thread.yield();
        }
    }

    private static boolean lacksListener(Object provider) {
        Object batch = PrivateFields.read(provider, "currentObservable");
        return batch != null && ((AtomicInteger) PrivateFields.read(batch, "counter")).get()
                > ((Observable) batch).countObservers();
    }
}
