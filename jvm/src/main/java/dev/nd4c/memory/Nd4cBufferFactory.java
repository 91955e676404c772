package dev.nd4c.memory;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.indexer.Indexer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;

/** Creates buffers: of any type, as views, from NIO buffers and over a program's own memory. */
public final class Nd4cBufferFactory extends BuffersOfValues {
    @Override
    public void setAllocationMode(DataBuffer.AllocationMode mode) {
        // The other modes only name older file formats.
    }

    @Override
    public DataBuffer.AllocationMode allocationMode() {
        return DataBuffer.AllocationMode.MIXED_DATA_TYPES;
    }

    @Override
    public DataBuffer create(DataType type, long length, boolean initialize) {
        return Nd4cBuffer.zeros(type, length, null);
    }

    @Override
    public DataBuffer create(
            DataType type, long length, boolean initialize, MemoryWorkspace workspace) {
        return Nd4cBuffer.create(type, length, initialize, workspace);
    }

    @Override
    public DataBuffer create(DataBuffer viewed, long offset, long length) {
        return ((Nd4cBuffer) viewed).view(offset, length);
    }

    /**
     * Copies {@code length} elements, skipping {@code offset} after the position. Like stock, it
     * takes a direct buffer's bytes as they lie, whatever order it declares.
     */
    @Override
    public DataBuffer create(ByteBuffer source, DataType type, long length, long offset) {
        Nd4cBuffer buffer = Nd4cBuffer.zeros(type, length, null);
        if (offset < 0 || (offset + length) * type.width() > source.remaining()) {
            throw new IllegalArgumentException("Cannot take " + length + " elements of type " + type
                    + " at offset " + offset + " from " + source.remaining() + " bytes");
        }
        byte[] bytes = new byte[(int) length * type.width()];
        source.duplicate().position(source.position() + (int) offset * type.width()).get(bytes);
        boolean swapped = !source.isDirect() && source.order() != ByteOrder.nativeOrder();
        buffer.storeBytes(0, swapped ? buffer.swapBytes(bytes) : bytes);
        return buffer;
    }

    @Override
    public DataBuffer create(Pointer pointer, DataType type, long length, Indexer indexer) {
        return Nd4cBuffer.wrap(pointer, type, length);
    }

    @Override
    public DataBuffer create(
            Pointer pointer, Pointer devicePointer, DataType type, long length, Indexer indexer) {
        return Nd4cBuffer.wrap(pointer, type, length);
    }

    @Override
    public DataBuffer create(DoublePointer pointer, long length) {
        return Nd4cBuffer.wrap(pointer, DataType.DOUBLE, length);
    }

    @Override
    public DataBuffer create(FloatPointer pointer, long length) {
        return Nd4cBuffer.wrap(pointer, DataType.FLOAT, length);
    }

    @Override
    public DataBuffer create(IntPointer pointer, long length) {
        return Nd4cBuffer.wrap(pointer, DataType.INT32, length);
    }

    @Override
    public DataBuffer createSame(DataBuffer like, boolean initialize) {
        return createSame(like, initialize, null);
    }

    @Override
    public DataBuffer createSame(DataBuffer like, boolean initialize, MemoryWorkspace workspace) {
        return Nd4cBuffer.create(like.dataType(), like.length(), initialize, workspace);
    }

    @Override
    public DataBuffer createUtf8Buffer(byte[] data, long strings) {
        return PackedStrings.buffer(data, strings);
    }

    @Override
    public Class<? extends DataBuffer> intBufferClass() {
        return Nd4cBuffer.class;
    }

    @Override
    public Class<? extends DataBuffer> longBufferClass() {
        return Nd4cBuffer.class;
    }

    @Override
    public Class<? extends DataBuffer> halfBufferClass() {
        return Nd4cBuffer.class;
    }

    @Override
    public Class<? extends DataBuffer> floatBufferClass() {
        return Nd4cBuffer.class;
    }

    @Override
    public Class<? extends DataBuffer> doubleBufferClass() {
        return Nd4cBuffer.class;
    }
}
