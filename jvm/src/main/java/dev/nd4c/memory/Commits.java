package dev.nd4c.memory;

import dev.nd4c.jni.Native;

/**
 * Decides what {@code OpExecutioner.commit()} does. A program's call runs the queue and waits.
 * ND4J also calls it before it reuses or copies memory, where the runtime keeps the order by itself
 * and a flush would only cut fusion short.
 */
public final class Commits {
    private static final ThreadLocal<int[]> SKIPPING = ThreadLocal.withInitial(() -> new int[1]);

    private Commits() {
    }

    /** Runs this thread's queued work and waits for it. */
    public static void commit() {
        if (SKIPPING.get()[0] == 0) {
            Native.synchronize();
        }
    }

    /** Runs a method of ND4J with its commits turned off. */
    public static void skipDuring(Runnable method) {
        int[] depth = SKIPPING.get();
        depth[0]++;
        try {
            method.run();
        } finally {
            depth[0]--;
        }
    }
}
