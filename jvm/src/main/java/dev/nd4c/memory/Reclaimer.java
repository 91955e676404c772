package dev.nd4c.memory;

import dev.nd4c.jni.Native;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.exception.ND4JIllegalStateException;

/**
 * Releases the storages that became unreachable, and keeps the total within the user's limit.
 *
 * <p>The Java heap does not feel native memory, so this class asks for a collection when the
 * runtime's use has grown by half or by more than the device has left, or when the limit is in the
 * way. Growth counts from the lowest use since the last collection only while unclosed arrays pile
 * up, and the last collection found garbage. Otherwise it counts from the most that a collection
 * has left, so a training step's rise and fall causes none.
 */
public final class Reclaimer {
    private static final long LEAST_GROWTH = 512L << 20;
    private static final int SHARE_OF_A_GPU = 16;
    private static final long BYTES_BETWEEN_CHECKS = 16L << 20;
    private static final int PATIENCE_MILLISECONDS = 200;
    private static final long MILLISECOND = 1_000_000;

    private static final ReferenceQueue<StorageAccess> UNREACHABLE = new ReferenceQueue<>();
    /** The head of the ring that keeps the leases reachable, and its lock. */
    private static final Lease LEASES = new Lease(null, 0, 0, null, false);
    private static final AtomicLong RESERVED = new AtomicLong();

    private static volatile long limit = configuredLimit();
    /** The bytes of the storages that only a collection may release. */
    private static volatile long leased;
    private static volatile long leastLeased;
    private static volatile long leastInUse;
    private static volatile long mostLeft;
    private static volatile boolean foundGarbage;
    /** Spares a program without strings the native call that counts their bytes. */
    private static volatile boolean holdsText;
    /** Only paces the checks, so lost updates do no harm. */
    private static long uncheckedBytes;

    static {
        LEASES.previous = LEASES;
        LEASES.next = LEASES;
        Thread thread = new Thread(Reclaimer::releaseForever, "nd4c reclaimer");
        thread.setDaemon(true);
        thread.start();
    }

    private Reclaimer() {
    }

    /** The bytes of all live storages, allocated yet or not, and of their strings. */
    public static long reserved() {
        return RESERVED.get() + text();
    }

    /** The most that may be reserved, or 0 for no limit. */
    public static long limit() {
        return limit;
    }

    public static void setLimit(long bytes) {
        limit = Math.max(0, bytes);
    }

    /** Counts a new storage, or throws if collecting garbage cannot make room for it. */
    static void reserve(long bytes) {
        RESERVED.addAndGet(bytes);
        if (isOverLimit()) {
            makeRoom(bytes);
        }
        uncheckedBytes += bytes;
        if (uncheckedBytes > BYTES_BETWEEN_CHECKS) {
            uncheckedBytes = 0;
            relievePressure();
        }
    }

    /**
     * Makes room for strings that are about to be written, or throws. Those that ops write are not
     * known beforehand, and count from the next allocation on.
     */
    static void expectText(long bytes) {
        holdsText = true;
        reserve(bytes);
        unreserve(bytes);
        relievePressure();
    }

    static void unreserve(long bytes) {
        RESERVED.addAndGet(-bytes);
    }

    /** Releases the handle once the storage is unreachable, and holds {@code owner} until then. */
    static Lease track(Storage storage, long handle, long bytes, Object owner) {
        // Threads that create storages share the work, so that they cannot outrun the releases.
        releaseUnreachable();
        return add(new Lease(storage, handle, bytes, owner, false));
    }

    /** Ends the storage's window once it is unreachable. */
    static void trackWindow(StorageAccess storage, long handle) {
        add(new Lease(storage, handle, 0, null, true));
    }

    private static Lease add(Lease lease) {
        synchronized (LEASES) {
            lease.previous = LEASES;
            lease.next = LEASES.next;
            LEASES.next.previous = lease;
            LEASES.next = lease;
            leased += lease.bytes;
        }
        return lease;
    }

    /** JavaCPP's limit defaults to the heap's size, which says nothing about arrays. */
    private static long configuredLimit() {
        boolean set = System.getProperty("org.bytedeco.javacpp.maxbytes") != null
                || System.getProperty("org.bytedeco.javacpp.maxBytes") != null;
        return set ? Math.max(0, Pointer.maxBytes()) : 0;
    }

    private static boolean isOverLimit() {
        return limit > 0 && reserved() > limit;
    }

    private static long text() {
        return holdsText ? Native.textInUse() : 0;
    }

    private static void makeRoom(long bytes) {
        if (bytes <= limit) {
            collect();
            for (int waited = 0; waited < PATIENCE_MILLISECONDS && isOverLimit(); waited++) {
                LockSupport.parkNanos(MILLISECOND);
            }
        }
        if (isOverLimit()) {
            unreserve(bytes);
            throw new ND4JIllegalStateException("Failed to allocate " + bytes + " bytes: arrays "
                    + "already hold " + reserved() + ", and the limit is " + limit
                    + " (org.bytedeco.javacpp.maxbytes)");
        }
    }

    private static void relievePressure() {
        long inUse = Native.memoryInUse() + text();
        leastInUse = Math.min(leastInUse, inUse);
        leastLeased = Math.min(leastLeased, leased);
        long start = foundGarbage && leased - leastLeased > LEAST_GROWTH ? leastInUse : mostLeft;
        if (inUse - start > Math.min(Math.max(leastGrowth(), start / 2), Native.memoryLeft())) {
            collectToBelow((start + inUse) / 2);
            leastInUse = Native.memoryInUse() + text();
            leastLeased = leased;
            foundGarbage = inUse - leastInUse > (inUse - start) / 2;
            mostLeft = Math.max(mostLeft, leastInUse);
        }
    }

    /** A GPU fills the usual amount in less time than a collection takes. */
    private static long leastGrowth() {
        return Math.max(LEAST_GROWTH, Native.gpuMemory() / SHARE_OF_A_GPU);
    }

    /** Spares the program a full collection if a young one is enough. */
    private static void collectToBelow(long bytes) {
        if (YoungGeneration.collect()) {
            awaitReleases();
        }
        if (Native.memoryInUse() + text() >= bytes) {
            collect();
        }
    }

    private static void collect() {
        System.gc();
        awaitReleases();
    }

    /** Waits for the JVM's reference thread to stop reporting storages. */
    private static void awaitReleases() {
        long before;
        do {
            before = RESERVED.get();
            LockSupport.parkNanos(MILLISECOND);
            releaseUnreachable();
        } while (RESERVED.get() < before);
    }

    private static void releaseUnreachable() {
        for (Reference<?> lease = UNREACHABLE.poll(); lease != null; lease = UNREACHABLE.poll()) {
            ((Lease) lease).release();
        }
    }

    private static void releaseForever() {
        try {
            while (true) {
                ((Lease) UNREACHABLE.remove()).release();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** The duty to release one handle, or to end its window, once. */
    static final class Lease extends PhantomReference<StorageAccess> {
        private final long handle;
        private final long bytes;
        private final Object owner;
        private final boolean ofWindow;
        private Lease previous;
        private Lease next;

        private Lease(
                StorageAccess storage, long handle, long bytes, Object owner, boolean ofWindow) {
            super(storage, UNREACHABLE);
            this.handle = handle;
            this.bytes = bytes;
            this.owner = owner;
            this.ofWindow = ofWindow;
        }

        void release() {
            synchronized (LEASES) {
                if (next == null) {
                    return;
                }
                previous.next = next;
                next.previous = previous;
                previous = null;
                next = null;
                leased -= bytes;
            }
            if (ofWindow) {
                Native.windowEnd(handle);
            } else {
                Native.storageRelease(handle);
            }
            Reference.reachabilityFence(owner);
            unreserve(bytes);
        }
    }
}
