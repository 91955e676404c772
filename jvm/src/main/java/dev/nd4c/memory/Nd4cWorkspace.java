package dev.nd4c.memory;

import dev.nd4c.jni.Native;
import java.lang.ref.Cleaner;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.AllocationsTracker;
import org.nd4j.linalg.api.memory.Deallocator;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.memory.abstracts.Nd4jWorkspace;
import org.nd4j.linalg.api.memory.conf.WorkspaceConfiguration;
import org.nd4j.linalg.api.memory.enums.AllocationKind;
import org.nd4j.linalg.api.memory.enums.LocationPolicy;
import org.nd4j.linalg.api.memory.enums.MemoryKind;
import org.nd4j.linalg.api.memory.pointers.PagedPointer;
import org.nd4j.linalg.api.memory.pointers.PointersPair;

/**
 * A workspace that has no memory of its own. Each array gets its own storage, and the workspace
 * tells the runtime when they die. ND4J's allocator still runs, over imaginary addresses, so that
 * sizes, offsets and policies behave as they do on stock.
 *
 * <p>Storages are released on leaving the scope. Arrays of a circular workspace outlive its scopes,
 * and are left to the garbage collector.
 *
 * <p>A workspace that maps a file is the exception: its arrays lie in the file, where stock's do.
 */
public final class Nd4cWorkspace extends Nd4jWorkspace {
    private static final Cleaner CLEANER = Cleaner.create();
    private static final Pointer NOWHERE = new Pointer();

    private final Handles handles = new Handles();
    /** The storages behind {@link #alloc}, whose callers hold only an address. */
    private final List<Storage> rawBlocks = new ArrayList<>();
    private boolean accounting;
    // No initial values: the base class's constructor calls init() before they would be assigned.
    private MappedFile file;
    private long trackedBytes;

    Nd4cWorkspace(WorkspaceConfiguration configuration, String id) {
        super(configuration, id);
        memoryManager = new ImaginaryMemory();
        // Buffers refer to their workspace, so none is left by the time that it is unreachable.
        CLEANER.register(this, handles::release);
    }

    /**
     * Enters an allocation in the books, and throws if the policies refuse it. Returns its address
     * in the workspace's file, or 0 if it has no place there.
     */
    long account(long bytes) {
        // ND4J's allocator would wrap around forever on a block larger than a circular workspace.
        long aligned = bytes + Math.floorMod(-bytes, alignmentBase);
        boolean neverFits = workspaceType == Type.CIRCULAR && currentSize.get() > 0
                && aligned > currentSize.get() && initialBlockSize.get() == 0;
        if (neverFits) {
            return 0;
        }
        accounting = true;
        try {
            long address = super.alloc(bytes, MemoryKind.HOST, DataType.INT8, false).address();
            return file == null ? 0 : address;
        } finally {
            accounting = false;
        }
    }

    /** Null unless the workspace maps a file. */
    MappedFile file() {
        return file;
    }

    boolean ownsStorages() {
        return workspaceType != Type.CIRCULAR;
    }

    void own(long handle, long bytes) {
        handles.add(handle, bytes);
    }

    @Override
    public PagedPointer alloc(long bytes, MemoryKind kind, DataType type, boolean initialize) {
        if (accounting) {
            // The allocator calls itself once a circular workspace has wrapped around.
            return super.alloc(bytes, kind, type, false);
        }
        Storage block = Storage.create(bytes, initialize, this);
        rawBlocks.add(block);
        Pointer address = new PagedPointer(Native.storagePin(block.handle()));
        return new PagedPointer(address, bytes / Math.max(1, type.width()));
    }

    /** Arrays can be made between scopes, by borrowing the workspace. */
    @Override
    public MemoryWorkspace notifyScopeEntered() {
        long generation = getGenerationId();
        super.notifyScopeEntered();
        if (getGenerationId() != generation && ownsStorages()) {
            releaseStorages();
        }
        return this;
    }

    @Override
    public void close() {
        long cycle = getCyclesCount();
        Commits.skipDuring(super::close);
        if (getCyclesCount() != cycle && ownsStorages()) {
            releaseStorages();
        }
    }

    @Override
    public void destroyWorkspace(boolean extended) {
        currentSize.set(0);
        track(0);
        file = null;
        reset();
        if (extended) {
            clearExternalAllocations();
            releaseStorages();
        }
        clearPinnedAllocations(extended);
    }

    @Override
    protected void init() {
        super.init();
        if (workspaceConfiguration.getPolicyLocation() == LocationPolicy.MMAP) {
            file = new MappedFile(tempFile);
            // Without an initial size, the workspace is as large as the file.
            currentSize.compareAndSet(0, file.bytes());
        } else if (currentSize.get() > 0) {
            isInit.set(true);
            track(currentSize.get());
        }
        workspace.setHostPointer(new PagedPointer(file == null ? 0 : file.address()));
    }

    @Override
    protected void clearPinnedAllocations(boolean all) {
        // Blocks that overflowed a circular workspace count for two more turns of it.
        for (PointersPair block = pinnedAllocations.peek(); block != null;
                block = pinnedAllocations.peek()) {
            if (!all && block.getAllocationCycle() + 2 >= stepsCount.get()) {
                return;
            }
            pinnedAllocations.remove();
            pinnedCount.decrementAndGet();
            pinnedAllocationsSize.addAndGet(-block.getRequiredMemory());
        }
    }

    @Override
    protected void clearExternalAllocations() {
        externalAllocations.clear();
        externalCount.set(0);
        spilledAllocationsSize.set(0);
    }

    @Override
    protected void resetWorkspace() {
        reset();
    }

    @Override
    public long getPrimaryOffset() {
        return getHostOffset();
    }

    @Override
    public String getUniqueId() {
        return guid;
    }

    @Override
    public Deallocator deallocator() {
        return handles::release;
    }

    @Override
    public int targetDevice() {
        return 0;
    }

    /** Tells ND4J's tracker the size of this workspace. */
    private void track(long bytes) {
        AllocationsTracker tracker = AllocationsTracker.getInstance();
        tracker.markReleased(AllocationKind.WORKSPACE, 0, trackedBytes);
        tracker.markAllocated(AllocationKind.WORKSPACE, 0, bytes);
        trackedBytes = bytes;
    }

    private void releaseStorages() {
        handles.release();
        rawBlocks.clear();
    }

    /** The storages of the current cycle, released in one native call. */
    private static final class Handles {
        private long[] values = new long[16];
        private int count;
        private long bytes;

        synchronized void add(long handle, long size) {
            if (count == values.length) {
                values = Arrays.copyOf(values, 2 * count);
            }
            values[count++] = handle;
            bytes += size;
        }

        synchronized void release() {
            if (count > 0) {
                Native.storageReleaseAll(values, count);
                Reclaimer.unreserve(bytes);
                count = 0;
                bytes = 0;
            }
        }
    }

    /** Serves the allocator's spills without allocating. */
    private static final class ImaginaryMemory extends Nd4cMemoryManager {
        @Override
        public Pointer allocate(long bytes, MemoryKind kind, boolean initialize) {
            return NOWHERE;
        }
    }
}
