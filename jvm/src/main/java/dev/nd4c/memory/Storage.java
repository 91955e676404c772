package dev.nd4c.memory;

import dev.nd4c.jni.Native;
import java.lang.ref.Reference;
import java.util.concurrent.atomic.AtomicInteger;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.memory.pointers.PagedPointer;

/**
 * A block of the runtime's memory, which any number of buffers view. It is released by its
 * workspace, by {@link #close}, or once it is unreachable. The runtime refuses its handle after
 * that, so a holder must keep this object reachable while it passes the handle.
 */
public final class Storage {
    /** Native accesses of single elements that repay a new window, and the opening of its gate. */
    private static final int ACCESSES_FOR_A_WINDOW = 16;
    private static final int ACCESSES_FOR_THE_GATE = 2;

    private final long handle;
    private final long bytes;
    private final AtomicInteger buffers = new AtomicInteger();
    private Reclaimer.Lease lease;
    private volatile boolean closed;
    private volatile boolean addressKnown;
    private Window window;
    /** Only paces the window, so lost updates do no harm. */
    private int accesses;

    private Storage(long handle, long bytes) {
        this.handle = handle;
        this.bytes = bytes;
    }

    /**
     * Creates a storage of zeros. The workspace may be null. In one that maps a file, a storage
     * that is not to be initialized holds what the file held.
     */
    static Storage create(long bytes, boolean initialize, MemoryWorkspace workspace) {
        long address = account(bytes, workspace);
        if (address == 0) {
            return own(Native.storageCreate(bytes), bytes, workspace);
        }
        Nd4cWorkspace mapped = (Nd4cWorkspace) workspace;
        Storage storage = wrap(address, bytes, mapped.file());
        if (initialize) {
            Pointer.memset(new PagedPointer(address), 0, bytes);
        }
        if (mapped.ownsStorages()) {
            mapped.own(storage.handle, 0);
        }
        return storage;
    }

    /** Creates a storage of zeros that the workspace counts, and never releases. */
    static Storage outliving(long bytes, MemoryWorkspace workspace) {
        account(bytes, workspace);
        return create(bytes, true, null);
    }

    /**
     * Takes over a handle from the runtime, and releases it if there is no room for it. The
     * workspace may be null, and does not map a file.
     */
    static Storage adopt(long handle, long bytes, MemoryWorkspace workspace) {
        try {
            account(bytes, workspace);
        } catch (RuntimeException e) {
            Native.storageRelease(handle);
            throw e;
        }
        return own(handle, bytes, workspace);
    }

    private static long account(long bytes, MemoryWorkspace workspace) {
        return workspace instanceof Nd4cWorkspace ? ((Nd4cWorkspace) workspace).account(bytes) : 0;
    }

    private static Storage own(long handle, long bytes, MemoryWorkspace workspace) {
        try {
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
        storage.addressKnown = true;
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

    /** Whether it is open, and one buffer is the only way to its elements. */
    boolean isUnshared() {
        return buffers() == 1 && !addressKnown && !closed;
    }

    /** The address of the host's copy, which is the current one after every call from now on. */
    long pin() {
        addressKnown = true;
        long address = Native.storagePin(handle);
        Reference.reachabilityFence(this);
        return address;
    }

    /** The window, if the element can be reached through it now. Otherwise null. */
    Window windowOn(boolean writing, DataType type, long position) {
        Window known = window;
        return known != null && known.allows(writing, type, position) ? known : null;
    }

    double getDouble(DataType type, long position) {
        double value = Native.getDouble(handle, type.toInt(), position);
        countAccess(false, type);
        return value;
    }

    void put(DataType type, long position, double value) {
        Native.putDouble(handle, type.toInt(), position, value);
        countAccess(true, type);
    }

    long getLong(DataType type, long position) {
        long value = Native.getLong(handle, type.toInt(), position);
        countAccess(false, type);
        return value;
    }

    void put(DataType type, long position, long value) {
        Native.putLong(handle, type.toInt(), position, value);
        countAccess(true, type);
    }

    private void countAccess(boolean writing, DataType type) {
        Window known = window;
        boolean usable = known != null && known.admitsThisThread();
        if (Window.serves(type)
                && ++accesses >= (usable ? ACCESSES_FOR_THE_GATE : ACCESSES_FOR_A_WINDOW)) {
            accesses = 0;
            if (usable) {
                known.openGate(writing);
            } else {
                createWindow(type);
            }
        }
    }

    /** A second thread makes it a window for all. */
    private synchronized void createWindow(DataType type) {
        if (window == null) {
            Reclaimer.trackWindow(this, handle);
        }
        Thread viewer = window == null ? Thread.currentThread() : null;
        Window created = Window.create(this, type, viewer);
        if (created == null) {
            accesses = Integer.MIN_VALUE;
        } else {
            window = created;
        }
    }

    boolean isClosed() {
        return closed;
    }

    void close() {
        closed = true;
        lease.release();
    }
}
