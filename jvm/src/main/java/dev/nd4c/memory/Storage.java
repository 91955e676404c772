package dev.nd4c.memory;

import dev.nd4c.jni.Native;
import java.lang.ref.Reference;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.memory.pointers.PagedPointer;

/**
 * A block of the runtime's memory, which any number of buffers view. It is released by its
 * workspace, by {@link #close}, or once it is unreachable. The runtime refuses its handle after
 * that, so a holder must keep this object reachable while it passes the handle.
 */
public final class Storage extends StorageAccess {
    /** The runtime refuses it, as it does one that was released. */
    private static final long NO_HANDLE = -1;
    private static final AtomicIntegerFieldUpdater<Storage> BUFFERS =
            AtomicIntegerFieldUpdater.newUpdater(Storage.class, "buffers");

    private long handle;
    private volatile int buffers;
    private Reclaimer.Lease lease;
    private volatile boolean closed;
    private volatile boolean addressKnown;

    private Storage(long handle, long bytes) {
        super(bytes);
        this.handle = handle;
    }

    /**
     * Creates a storage of zeros. The workspace may be null. In one that maps a file, a storage
     * that is not to be initialized holds what the file held.
     */
    static Storage create(long bytes, boolean initialize, MemoryWorkspace workspace) {
        long address = account(bytes, workspace);
        if (address == 0 && HeapWords.suit(bytes) && !releases(workspace)) {
            Storage small = new Storage(NO_HANDLE, bytes);
            small.setWords(HeapWords.ZEROS);
            return small;
        }
        if (address == 0) {
            return new Storage(NO_HANDLE, bytes).own(Native.storageCreate(bytes), workspace);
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
        return new Storage(NO_HANDLE, bytes).own(handle, workspace);
    }

    private static long account(long bytes, MemoryWorkspace workspace) {
        return workspace instanceof Nd4cWorkspace ? ((Nd4cWorkspace) workspace).account(bytes) : 0;
    }

    private static boolean releases(MemoryWorkspace workspace) {
        return workspace instanceof Nd4cWorkspace && ((Nd4cWorkspace) workspace).ownsStorages();
    }

    private Storage own(long opened, MemoryWorkspace workspace) {
        try {
            Reclaimer.reserve(bytes());
        } catch (RuntimeException e) {
            Native.storageRelease(opened);
            throw e;
        }
        handle = opened;
        if (releases(workspace)) {
            ((Nd4cWorkspace) workspace).own(handle, bytes());
        } else {
            lease = Reclaimer.track(this, handle, bytes(), null);
        }
        return this;
    }

    /** Views memory that belongs to {@code owner}, which stays reachable until the release. */
    static Storage wrap(long address, long bytes, Object owner) {
        Storage storage = new Storage(Native.storageWrap(address, bytes), bytes);
        storage.lease = Reclaimer.track(storage, storage.handle, 0, owner);
        storage.addressKnown = true;
        return storage;
    }

    @Override
    public long handle() {
        if (words() != null) {
            leaveHeap();
        }
        return handle;
    }

    /** After a failure, the elements are still on the heap and nothing else is held. */
    private synchronized void leaveHeap() {
        int[] left = words();
        if (left == null) {
            return;
        }
        long opened = Native.storageCreate(bytes());
        if (left != HeapWords.ZEROS) {
            int word = DataType.INT.toInt();
            try {
                Native.write(opened, word, 0, left, word, left.length);
            } catch (RuntimeException e) {
                Native.storageRelease(opened);
                throw e;
            }
        }
        own(opened, null);
        setWords(null);
    }

    /** How many buffers were ever made on this storage. */
    public int buffers() {
        return buffers;
    }

    void addBuffer() {
        BUFFERS.incrementAndGet(this);
    }

    /** Whether it is open, and one buffer is the only way to its elements. */
    boolean isUnshared() {
        return buffers() == 1 && !addressKnown && !closed;
    }

    /** The address of the host's copy, which is the current one after every call from now on. */
    long pin() {
        addressKnown = true;
        long address = Native.storagePin(handle());
        Reference.reachabilityFence(this);
        return address;
    }

    boolean isClosed() {
        return closed;
    }

    synchronized void close() {
        closed = true;
        setWords(null);
        if (lease != null) {
            lease.release();
        }
    }
}
