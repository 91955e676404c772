package dev.nd4c.memory;

import dev.nd4c.jni.Native;
import java.util.concurrent.atomic.AtomicInteger;
import org.nd4j.linalg.api.memory.MemoryWorkspace;

/**
 * A block of the runtime's memory, which any number of buffers view. It is released by its
 * workspace, by {@link #close}, or once it is unreachable. The runtime refuses its handle after
 * that, so a holder must keep this object reachable while it passes the handle.
 */
public final class Storage {
    private final long handle;
    private final long bytes;
    private final AtomicInteger buffers = new AtomicInteger();
    private Reclaimer.Lease lease;
    private volatile boolean closed;

    private Storage(long handle, long bytes) {
        this.handle = handle;
        this.bytes = bytes;
    }

    /** Creates a storage of zeros. The workspace may be null. */
    static Storage create(long bytes, MemoryWorkspace workspace) {
        return adopt(Native.storageCreate(bytes), bytes, workspace);
    }

    /** Takes over a handle from the runtime, and releases it if there is no room for it. */
    static Storage adopt(long handle, long bytes, MemoryWorkspace workspace) {
        try {
            if (workspace instanceof Nd4cWorkspace) {
                ((Nd4cWorkspace) workspace).account(bytes);
            }
            Reclaimer.reserve(bytes);
        } catch (RuntimeException e) {
            Native.storageRelease(handle);
            throw e;
        }
        Storage storage = new Storage(handle, bytes);
        if (workspace instanceof Nd4cWorkspace && ((Nd4cWorkspace) workspace).ownsStorages()) {
            ((Nd4cWorkspace) workspace).own(handle, bytes);
        } else {
            storage.lease = Reclaimer.track(storage, handle, bytes, null);
        }
        return storage;
    }

    /** Views memory that belongs to {@code owner}, which stays reachable until the release. */
    static Storage wrap(long address, long bytes, Object owner) {
        Storage storage = new Storage(Native.storageWrap(address, bytes), bytes);
        storage.lease = Reclaimer.track(storage, storage.handle, 0, owner);
        return storage;
    }

    public long handle() {
        return handle;
    }

    long bytes() {
        return bytes;
    }

    /** How many buffers were ever made on this storage. */
    public int buffers() {
        return buffers.get();
    }

    void addBuffer() {
        buffers.incrementAndGet();
    }

    boolean isClosed() {
        return closed;
    }

    void close() {
        closed = true;
        lease.release();
    }
}
