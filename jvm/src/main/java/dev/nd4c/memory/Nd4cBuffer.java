package dev.nd4c.memory;

import dev.nd4c.array.Nd4cArray;
import dev.nd4c.exec.Call;
import dev.nd4c.exec.Callers;
import dev.nd4c.exec.Ops;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.indexer.Indexer;
import org.nd4j.common.primitives.AtomicBoolean;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.compression.CompressedDataBuffer;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.profiler.OpProfiler;

/**
 * A run of elements of any type in a {@link Storage}. A view is a plain Java
 * object, and its offset counts from the start of the storage. Asking for a pointer, an indexer or
 * an NIO buffer pins the storage, after which ops on it run at once.
 */
public final class Nd4cBuffer extends HostElements {
    private static final long serialVersionUID = 1L;
    /** Replaces the flag that the base class makes for each buffer, and never reads. */
    private static final AtomicBoolean REFERENCED = new AtomicBoolean();

    private transient Storage storage;

    private Nd4cBuffer(Storage storage, DataType type, long length, MemoryWorkspace workspace) {
        this.type = type;
        this.length = length;
        allocationMode = AllocationMode.MIXED_DATA_TYPES;
        underlyingLength = length;
        referenced = REFERENCED;
        initTypeAndSize();
        attach(storage, workspace);
    }

    /** A buffer of zeros. The workspace may be null. */
    public static Nd4cBuffer zeros(DataType type, long length, MemoryWorkspace workspace) {
        return create(type, length, true, workspace);
    }

    /** As {@link #zeros}, but over a mapped file only {@code initialize} clears the elements. */
    public static Nd4cBuffer create(
            DataType type, long length, boolean initialize, MemoryWorkspace workspace) {
        expectStrings(type);
        Storage storage = Storage.create(bytes(type, length), initialize, workspace);
        return new Nd4cBuffer(storage, type, length, workspace);
    }

    /** As {@link #zeros}, but the elements stay readable after the workspace's scope. */
    public static Nd4cBuffer outliving(DataType type, long length, MemoryWorkspace workspace) {
        Storage storage = Storage.outliving(bytes(type, length), workspace);
        return new Nd4cBuffer(storage, type, length, workspace);
    }

    /** Takes over a storage that an op made. The workspace may be null. */
    public static Nd4cBuffer adopt(
            long handle, DataType type, long length, MemoryWorkspace workspace) {
        if (workspace instanceof Nd4cWorkspace && ((Nd4cWorkspace) workspace).file() != null) {
            try (Nd4cBuffer made = adopt(handle, type, length, null)) {
                Nd4cBuffer inFile = create(type, length, false, workspace);
                inFile.copyFrom(made, length);
                return inFile;
            }
        }
        Storage storage = Storage.adopt(handle, bytes(type, length), workspace);
        expectStrings(type);
        return new Nd4cBuffer(storage, type, length, workspace);
    }

    /**
     * Shares a program's own memory. A pointer with no capacity is trusted. JavaCPP's casts do not
     * scale a capacity, so it may count the elements of either type.
     */
    public static Nd4cBuffer wrap(Pointer memory, DataType type, long length) {
        long capacity = memory.capacity();
        if (capacity > 0 && length > capacity && bytes(type, length) > capacity * memory.sizeof()) {
            throw new IllegalArgumentException("A pointer with a capacity of " + capacity
                    + " does not hold " + length + " elements of type " + type);
        }
        Storage shared = Storage.wrap(memory.address(), bytes(type, length), memory);
        return new Nd4cBuffer(shared, type, length, null);
    }

    /** Shares the bytes of a compressed buffer, as {@code length} elements of a type. */
    public static Nd4cBuffer unpack(CompressedDataBuffer source, DataType type, long length) {
        long packed = source.getCompressionDescriptor().getCompressedLength();
        if (bytes(type, length) > packed) {
            throw new IllegalArgumentException("A compressed buffer of " + packed
                    + " bytes does not hold " + length + " elements of type " + type);
        }
        return wrap(source.addressPointer(), type, length);
    }

    /** A view of {@code count} elements, from element {@code first} of the storage. */
    public Nd4cBuffer view(long first, long count) {
        if (first < 0 || count < 0) {
            throw new IllegalArgumentException(
                    "A view needs an offset and a length of at least 0, not " + first + " and "
                            + count);
        }
        if (wasClosed()) {
            throw new IllegalArgumentException("Cannot view a buffer that was closed");
        }
        Nd4cBuffer view = new Nd4cBuffer(storage, type, count, parentWorkspace);
        view.offset = first;
        view.originalOffset = first;
        view.underlyingLength = underlyingLength;
        view.workspaceGenerationId = workspaceGenerationId;
        view.originalBuffer = originalBuffer == null ? this : originalBuffer;
        // Not this, so that views of views do not keep a chain of buffers alive.
        view.wrappedDataBuffer = view.originalBuffer;
        return view;
    }

    @Override
    public Storage storage() {
        return storage;
    }

    /** Records a copy of the first {@code count} elements of another buffer. */
    public void copyFrom(Nd4cBuffer source, long count) {
        long[] shape = {count};
        long[] strides = {1};
        Call.of(Ops.COPY).input(source, shape, strides).output(this, shape, strides).run();
    }

    @Override
    public DataBuffer dup() {
        Nd4cBuffer copy = zeros(type, length, null);
        copy.copyFrom(this, length);
        return copy;
    }

    @Override
    public void assign(DataBuffer source) {
        if (source instanceof Nd4cBuffer && source.length() == length) {
            copyFrom((Nd4cBuffer) source, length);
        } else {
            super.assign(source);
        }
    }

    @Override
    public void assign(Number value, long first) {
        if (first < length) {
            Nd4cArray.dense(view(offset + first, length - first), new long[] {length - first}, 'c')
                    .assign(type == DataType.BOOL && value.doubleValue() != 0 ? 1 : value);
        }
    }

    /** Whether the elements are still on the Java heap, where the runtime does not know them. */
    public boolean isOnHeap() {
        return storage.words() != null;
    }

    /** Sets the first {@code count} elements if they are on the Java heap, or returns false. */
    public boolean fillOnHeap(int count, Number value) {
        long bits = type.isFPType() ? ElementBits.of(type, value.doubleValue())
                : ElementBits.of(type, value.longValue());
        return storage.fillWords(type, offset, count, bits);
    }

    /** Moves to a new storage. Views made before keep the old one. */
    @Override
    public DataBuffer reallocate(long newLength) {
        Nd4cBuffer resized = zeros(type, newLength, parentWorkspace);
        resized.copyFrom(this, Math.min(length, newLength));
        length = newLength;
        becomeRootOf(resized.storage);
        return this;
    }

    /**
     * Moves to a new storage before every element is overwritten, and releases the old one. It
     * stays where it is if a view, a pointer or a workspace could tell.
     */
    public void renew() {
        if (storage.isUnshared() && !isAttached() && type != DataType.UTF8) {
            Storage old = storage;
            attach(Storage.create(old.bytes(), false, null), null);
            old.close();
        }
    }

    /** Called with the type and length of a stream whose elements are about to be read. */
    @Override
    public void pointerIndexerByCurrentType(DataType streamType) {
        type = streamType;
        initTypeAndSize();
        if (storage == null || storage.bytes() < bytes(type, offset + length)) {
            becomeRootOf(Storage.create(bytes(type, length), true, parentWorkspace));
        }
    }

    @Override
    public boolean sameUnderlyingData(DataBuffer other) {
        return other instanceof Nd4cBuffer && ((Nd4cBuffer) other).storage == storage;
    }

    /** The start of the storage, as ND4J's NIO methods expect: they add the offset. */
    @Override
    public Pointer pointer() {
        return Pointers.typed(pin(), type, capacity());
    }

    /** The first element of this buffer. */
    @Override
    public Pointer addressPointer() {
        return Pointers.typed(pin() + offset * elementSize, type, capacity() - offset);
    }

    @Override
    public Indexer indexer() {
        return Pointers.indexer(addressPointer(), type);
    }

    /** ND4J's profiler only compares these, so it gets a number that pins nothing. */
    @Override
    public long platformAddress() {
        return Callers.include(OpProfiler.class.getName()) ? storage.handle() : address();
    }

    @Override
    public long capacity() {
        return storage.bytes() / elementSize;
    }

    @Override
    public boolean wasClosed() {
        return storage.isClosed();
    }

    @Override
    protected void release() {
        storage.close();
        super.release();
    }

    @Override
    public void syncToPrimary() {
        // Every access from Java brings the host's copy up to date.
    }

    @Override
    public void syncToSpecial() {
        // Every op brings the device's copy up to date.
    }

    @Override
    protected void initTypeAndSize() {
        elementSize = (byte) width(type);
    }

    @Override
    protected DataBuffer create(long count) {
        return zeros(type, count, null);
    }

    @Override
    public DataBuffer create(double[] values) {
        return Nd4j.createTypedBufferDetached(values, type);
    }

    @Override
    public DataBuffer create(float[] values) {
        return Nd4j.createTypedBufferDetached(values, type);
    }

    @Override
    public DataBuffer create(int[] values) {
        return Nd4j.createTypedBufferDetached(values, type);
    }

    private long pin() {
        if (type == DataType.UTF8) {
            throw new UnsupportedOperationException("Strings have no address; use getString()");
        }
        return storage.pin();
    }

    private void attach(Storage viewed, MemoryWorkspace workspace) {
        storage = viewed;
        viewed.addBuffer();
        if (workspace instanceof Nd4cWorkspace) {
            attached = true;
            parentWorkspace = workspace;
            workspaceGenerationId = workspace.getGenerationId();
        }
    }

    private void becomeRootOf(Storage fresh) {
        offset = 0;
        originalOffset = 0;
        underlyingLength = length;
        originalBuffer = null;
        wrappedDataBuffer = null;
        attach(fresh, parentWorkspace);
    }

    private static void expectStrings(DataType type) {
        if (type == DataType.UTF8) {
            Reclaimer.expectText(0);
        }
    }

    /** A string takes one place in its storage, however long it is. */
    private static int width(DataType type) {
        return type == DataType.UTF8 ? Long.BYTES : type.width();
    }

    private static long bytes(DataType type, long length) {
        if (width(type) <= 0) {
            throw new UnsupportedOperationException("nd4c has no buffers of type " + type);
        }
        if (length < 0) {
            throw new IllegalArgumentException("A buffer cannot have the length " + length);
        }
        if (length > Long.MAX_VALUE / width(type)) {
            throw new ND4JIllegalStateException(
                    "Failed to allocate " + length + " elements of type " + type);
        }
        return length * width(type);
    }
}
