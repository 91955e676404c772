package dev.nd4c.memory;

import java.lang.ref.WeakReference;

/**
 * Brings on a collection of the heap's young generation, where most dropped arrays lie. It takes a
 * few milliseconds, whereas {@link System#gc} takes time for everything that the program holds.
 * The JVM has no call for it, and starts one when that generation is full.
 */
final class YoungGeneration {
    /** A larger array might be placed in the old generation. */
    private static final int FILLER_BYTES = 128 << 10;
    /** More would take as long as a full collection, after which the JVM shrinks its heap. */
    private static final int MOST_BYTES = 48 << 20;

    /** Keeps the compiler from leaving the allocations out. */
    private static volatile byte[] filler;

    private YoungGeneration() {
    }

    /** Fills it with garbage if that is quickly done, and says whether it was collected. */
    static boolean collect() {
        WeakReference<Object> witness = new WeakReference<>(new Object());
        for (int bytes = 0; bytes < MOST_BYTES && witness.get() != null; bytes += FILLER_BYTES) {
            filler = new byte[FILLER_BYTES];
        }
        filler = null;
        return witness.get() == null;
    }
}
