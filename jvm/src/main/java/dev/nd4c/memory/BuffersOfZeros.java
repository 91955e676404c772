package dev.nd4c.memory;

import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.buffer.factory.DataBufferFactory;
import org.nd4j.linalg.api.memory.MemoryWorkspace;

/** The factory's overloads that take a length. Outside a workspace, zeros are free. */
abstract class BuffersOfZeros implements DataBufferFactory {
    /** The part of a new buffer that starts at {@code offset}. */
    static DataBuffer from(long offset, Nd4cBuffer whole) {
        return offset == 0 ? whole : whole.view(offset, whole.length() - offset);
    }

    @Override
    public DataBuffer createDouble(long offset, int length) {
        return from(offset, Nd4cBuffer.zeros(DataType.DOUBLE, length, null));
    }

    @Override
    public DataBuffer createFloat(long offset, int length) {
        return from(offset, Nd4cBuffer.zeros(DataType.FLOAT, length, null));
    }

    @Override
    public DataBuffer createInt(long offset, int length) {
        return from(offset, Nd4cBuffer.zeros(DataType.INT32, length, null));
    }

    @Override
    public DataBuffer createDouble(long length) {
        return Nd4cBuffer.zeros(DataType.DOUBLE, length, null);
    }

    @Override
    public DataBuffer createDouble(long length, boolean initialize) {
        return Nd4cBuffer.zeros(DataType.DOUBLE, length, null);
    }

    @Override
    public DataBuffer createDouble(long length, boolean initialize, MemoryWorkspace workspace) {
        return Nd4cBuffer.create(DataType.DOUBLE, length, initialize, workspace);
    }

    @Override
    public DataBuffer createFloat(long length) {
        return Nd4cBuffer.zeros(DataType.FLOAT, length, null);
    }

    @Override
    public DataBuffer createFloat(long length, boolean initialize) {
        return Nd4cBuffer.zeros(DataType.FLOAT, length, null);
    }

    @Override
    public DataBuffer createFloat(long length, boolean initialize, MemoryWorkspace workspace) {
        return Nd4cBuffer.create(DataType.FLOAT, length, initialize, workspace);
    }

    @Override
    public DataBuffer createInt(long length) {
        return Nd4cBuffer.zeros(DataType.INT32, length, null);
    }

    @Override
    public DataBuffer createBFloat16(long length) {
        return Nd4cBuffer.zeros(DataType.BFLOAT16, length, null);
    }

    @Override
    public DataBuffer createByte(long length) {
        return Nd4cBuffer.zeros(DataType.INT8, length, null);
    }

    @Override
    public DataBuffer createShort(long length) {
        return Nd4cBuffer.zeros(DataType.INT16, length, null);
    }

    @Override
    public DataBuffer createBool(long length) {
        return Nd4cBuffer.zeros(DataType.BOOL, length, null);
    }

    @Override
    public DataBuffer createUShort(long length) {
        return Nd4cBuffer.zeros(DataType.UINT16, length, null);
    }

    @Override
    public DataBuffer createUInt(long length) {
        return Nd4cBuffer.zeros(DataType.UINT32, length, null);
    }

    @Override
    public DataBuffer createUByte(long length) {
        return Nd4cBuffer.zeros(DataType.UINT8, length, null);
    }

    @Override
    public DataBuffer createULong(long length) {
        return Nd4cBuffer.zeros(DataType.UINT64, length, null);
    }

    @Override
    public DataBuffer createBFloat16(long length, boolean initialize) {
        return Nd4cBuffer.zeros(DataType.BFLOAT16, length, null);
    }

    @Override
    public DataBuffer createByte(long length, boolean initialize) {
        return Nd4cBuffer.zeros(DataType.INT8, length, null);
    }

    @Override
    public DataBuffer createShort(long length, boolean initialize) {
        return Nd4cBuffer.zeros(DataType.INT16, length, null);
    }

    @Override
    public DataBuffer createBool(long length, boolean initialize) {
        return Nd4cBuffer.zeros(DataType.BOOL, length, null);
    }

    @Override
    public DataBuffer createUShort(long length, boolean initialize) {
        return Nd4cBuffer.zeros(DataType.UINT16, length, null);
    }

    @Override
    public DataBuffer createUInt(long length, boolean initialize) {
        return Nd4cBuffer.zeros(DataType.UINT32, length, null);
    }

    @Override
    public DataBuffer createUByte(long length, boolean initialize) {
        return Nd4cBuffer.zeros(DataType.UINT8, length, null);
    }

    @Override
    public DataBuffer createULong(long length, boolean initialize) {
        return Nd4cBuffer.zeros(DataType.UINT64, length, null);
    }

    @Override
    public DataBuffer createBFloat16(long length, boolean initialize, MemoryWorkspace workspace) {
        return Nd4cBuffer.create(DataType.BFLOAT16, length, initialize, workspace);
    }

    @Override
    public DataBuffer createByte(long length, boolean initialize, MemoryWorkspace workspace) {
        return Nd4cBuffer.create(DataType.INT8, length, initialize, workspace);
    }

    @Override
    public DataBuffer createShort(long length, boolean initialize, MemoryWorkspace workspace) {
        return Nd4cBuffer.create(DataType.INT16, length, initialize, workspace);
    }

    @Override
    public DataBuffer createBool(long length, boolean initialize, MemoryWorkspace workspace) {
        return Nd4cBuffer.create(DataType.BOOL, length, initialize, workspace);
    }

    @Override
    public DataBuffer createUShort(long length, boolean initialize, MemoryWorkspace workspace) {
        return Nd4cBuffer.create(DataType.UINT16, length, initialize, workspace);
    }

    @Override
    public DataBuffer createUInt(long length, boolean initialize, MemoryWorkspace workspace) {
        return Nd4cBuffer.create(DataType.UINT32, length, initialize, workspace);
    }

    @Override
    public DataBuffer createUByte(long length, boolean initialize, MemoryWorkspace workspace) {
        return Nd4cBuffer.create(DataType.UINT8, length, initialize, workspace);
    }

    @Override
    public DataBuffer createULong(long length, boolean initialize, MemoryWorkspace workspace) {
        return Nd4cBuffer.create(DataType.UINT64, length, initialize, workspace);
    }

    @Override
    public DataBuffer createInt(long length, boolean initialize) {
        return Nd4cBuffer.zeros(DataType.INT32, length, null);
    }

    @Override
    public DataBuffer createInt(long length, boolean initialize, MemoryWorkspace workspace) {
        return Nd4cBuffer.create(DataType.INT32, length, initialize, workspace);
    }

    @Override
    public DataBuffer createLong(long length) {
        return Nd4cBuffer.zeros(DataType.INT64, length, null);
    }

    @Override
    public DataBuffer createLong(long length, boolean initialize) {
        return Nd4cBuffer.zeros(DataType.INT64, length, null);
    }

    @Override
    public DataBuffer createLong(long length, boolean initialize, MemoryWorkspace workspace) {
        return Nd4cBuffer.create(DataType.INT64, length, initialize, workspace);
    }

    @Override
    public DataBuffer createHalf(long length) {
        return Nd4cBuffer.zeros(DataType.FLOAT16, length, null);
    }

    @Override
    public DataBuffer createHalf(long length, boolean initialize) {
        return Nd4cBuffer.zeros(DataType.FLOAT16, length, null);
    }

    @Override
    public DataBuffer createHalf(long length, boolean initialize, MemoryWorkspace workspace) {
        return Nd4cBuffer.create(DataType.FLOAT16, length, initialize, workspace);
    }

    @Override
    public DataBuffer createHalf(long offset, int length) {
        return from(offset, Nd4cBuffer.zeros(DataType.FLOAT16, length, null));
    }
}
