package dev.nd4c.memory;

import org.nd4j.common.util.ArrayUtil;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;

/** The factory's overloads that take a Java array. They always copy it. */
abstract class BuffersOfValues extends BuffersOfZeros {
    @Override
    public DataBuffer createDouble(long offset, int[] data) {
        return from(offset, copyOf(data, DataType.DOUBLE, null));
    }

    @Override
    public DataBuffer createFloat(long offset, int[] data) {
        return from(offset, copyOf(data, DataType.FLOAT, null));
    }

    @Override
    public DataBuffer createInt(long offset, int[] data) {
        return from(offset, copyOf(data, DataType.INT32, null));
    }

    @Override
    public DataBuffer createDouble(long offset, double[] data) {
        return from(offset, copyOf(data, DataType.DOUBLE, null));
    }

    @Override
    public DataBuffer createDouble(long offset, double[] data, MemoryWorkspace workspace) {
        return from(offset, copyOf(data, DataType.DOUBLE, workspace));
    }

    @Override
    public DataBuffer createDouble(long offset, byte[] data, int length) {
        return from(offset, copyOf(ArrayUtil.toDoubleArray(data), DataType.DOUBLE, null));
    }

    @Override
    public DataBuffer createFloat(long offset, byte[] data, int length) {
        return from(offset, copyOf(ArrayUtil.toFloatArray(data), DataType.FLOAT, null));
    }

    @Override
    public DataBuffer createFloat(long offset, double[] data) {
        return from(offset, copyOf(data, DataType.FLOAT, null));
    }

    @Override
    public DataBuffer createInt(long offset, double[] data) {
        return from(offset, copyOf(data, DataType.INT32, null));
    }

    @Override
    public DataBuffer createDouble(long offset, float[] data) {
        return from(offset, copyOf(data, DataType.DOUBLE, null));
    }

    @Override
    public DataBuffer createFloat(long offset, float[] data) {
        return from(offset, copyOf(data, DataType.FLOAT, null));
    }

    @Override
    public DataBuffer createFloat(long offset, float[] data, MemoryWorkspace workspace) {
        return from(offset, copyOf(data, DataType.FLOAT, workspace));
    }

    @Override
    public DataBuffer createInt(long offset, float[] data) {
        return from(offset, copyOf(data, DataType.INT32, null));
    }

    @Override
    public DataBuffer createDouble(long offset, int[] data, boolean copy) {
        return from(offset, copyOf(data, DataType.DOUBLE, null));
    }

    @Override
    public DataBuffer createFloat(long offset, int[] data, boolean copy) {
        return from(offset, copyOf(data, DataType.FLOAT, null));
    }

    @Override
    public DataBuffer createInt(long offset, int[] data, boolean copy) {
        return from(offset, copyOf(data, DataType.INT32, null));
    }

    @Override
    public DataBuffer createDouble(long offset, double[] data, boolean copy) {
        return from(offset, copyOf(data, DataType.DOUBLE, null));
    }

    @Override
    public DataBuffer createFloat(long offset, double[] data, boolean copy) {
        return from(offset, copyOf(data, DataType.FLOAT, null));
    }

    @Override
    public DataBuffer createInt(long offset, double[] data, boolean copy) {
        return from(offset, copyOf(data, DataType.INT32, null));
    }

    @Override
    public DataBuffer createDouble(long offset, float[] data, boolean copy) {
        return from(offset, copyOf(data, DataType.DOUBLE, null));
    }

    @Override
    public DataBuffer createFloat(long offset, float[] data, boolean copy) {
        return from(offset, copyOf(data, DataType.FLOAT, null));
    }

    @Override
    public DataBuffer createInt(long offset, float[] data, boolean copy) {
        return from(offset, copyOf(data, DataType.INT32, null));
    }

    @Override
    public DataBuffer createLong(long[] data) {
        return copyOf(data, DataType.INT64, null);
    }

    @Override
    public DataBuffer createLong(long[] data, boolean copy) {
        return copyOf(data, DataType.INT64, null);
    }

    @Override
    public DataBuffer createLong(long[] data, MemoryWorkspace workspace) {
        return copyOf(data, DataType.INT64, workspace);
    }

    @Override
    public DataBuffer createDouble(int[] data) {
        return copyOf(data, DataType.DOUBLE, null);
    }

    @Override
    public DataBuffer createFloat(int[] data) {
        return copyOf(data, DataType.FLOAT, null);
    }

    @Override
    public DataBuffer createInt(int[] data) {
        return copyOf(data, DataType.INT32, null);
    }

    @Override
    public DataBuffer createInt(int[] data, MemoryWorkspace workspace) {
        return copyOf(data, DataType.INT32, workspace);
    }

    @Override
    public DataBuffer createInt(int[] data, boolean copy, MemoryWorkspace workspace) {
        return copyOf(data, DataType.INT32, workspace);
    }

    @Override
    public DataBuffer createDouble(double[] data) {
        return copyOf(data, DataType.DOUBLE, null);
    }

    @Override
    public DataBuffer createFloat(double[] data) {
        return copyOf(data, DataType.FLOAT, null);
    }

    @Override
    public DataBuffer createInt(double[] data) {
        return copyOf(data, DataType.INT32, null);
    }

    @Override
    public DataBuffer createDouble(float[] data) {
        return copyOf(data, DataType.DOUBLE, null);
    }

    @Override
    public DataBuffer createFloat(float[] data) {
        return copyOf(data, DataType.FLOAT, null);
    }

    @Override
    public DataBuffer createFloat(float[] data, MemoryWorkspace workspace) {
        return copyOf(data, DataType.FLOAT, workspace);
    }

    @Override
    public DataBuffer createInt(float[] data) {
        return copyOf(data, DataType.INT32, null);
    }

    @Override
    public DataBuffer createDouble(int[] data, boolean copy) {
        return copyOf(data, DataType.DOUBLE, null);
    }

    @Override
    public DataBuffer createFloat(int[] data, boolean copy) {
        return copyOf(data, DataType.FLOAT, null);
    }

    @Override
    public DataBuffer createInt(int[] data, boolean copy) {
        return copyOf(data, DataType.INT32, null);
    }

    @Override
    public DataBuffer createLong(int[] data, boolean copy) {
        return copyOf(data, DataType.INT64, null);
    }

    @Override
    public DataBuffer createDouble(long[] data, boolean copy) {
        return copyOf(data, DataType.DOUBLE, null);
    }

    @Override
    public DataBuffer createFloat(long[] data, boolean copy) {
        return copyOf(data, DataType.FLOAT, null);
    }

    @Override
    public DataBuffer createInt(long[] data, boolean copy) {
        return copyOf(data, DataType.INT32, null);
    }

    @Override
    public DataBuffer createDouble(double[] data, boolean copy) {
        return copyOf(data, DataType.DOUBLE, null);
    }

    @Override
    public DataBuffer createDouble(double[] data, MemoryWorkspace workspace) {
        return copyOf(data, DataType.DOUBLE, workspace);
    }

    @Override
    public DataBuffer createDouble(double[] data, boolean copy, MemoryWorkspace workspace) {
        return copyOf(data, DataType.DOUBLE, workspace);
    }

    @Override
    public DataBuffer createFloat(double[] data, boolean copy) {
        return copyOf(data, DataType.FLOAT, null);
    }

    @Override
    public DataBuffer createInt(double[] data, boolean copy) {
        return copyOf(data, DataType.INT32, null);
    }

    @Override
    public DataBuffer createDouble(float[] data, boolean copy) {
        return copyOf(data, DataType.DOUBLE, null);
    }

    @Override
    public DataBuffer createFloat(float[] data, boolean copy) {
        return copyOf(data, DataType.FLOAT, null);
    }

    @Override
    public DataBuffer createFloat(float[] data, boolean copy, MemoryWorkspace workspace) {
        return copyOf(data, DataType.FLOAT, workspace);
    }

    @Override
    public DataBuffer createInt(float[] data, boolean copy) {
        return copyOf(data, DataType.INT32, null);
    }

    @Override
    public DataBuffer createHalf(float[] data, boolean copy) {
        return copyOf(data, DataType.FLOAT16, null);
    }

    @Override
    public DataBuffer createHalf(float[] data, MemoryWorkspace workspace) {
        return copyOf(data, DataType.FLOAT16, workspace);
    }

    @Override
    public DataBuffer createHalf(float[] data, boolean copy, MemoryWorkspace workspace) {
        return copyOf(data, DataType.FLOAT16, workspace);
    }

    @Override
    public DataBuffer createHalf(double[] data, boolean copy) {
        return copyOf(data, DataType.FLOAT16, null);
    }

    @Override
    public DataBuffer createHalf(long offset, double[] data, boolean copy) {
        return from(offset, copyOf(data, DataType.FLOAT16, null));
    }

    @Override
    public DataBuffer createHalf(long offset, float[] data, boolean copy) {
        return from(offset, copyOf(data, DataType.FLOAT16, null));
    }

    @Override
    public DataBuffer createHalf(long offset, int[] data, boolean copy) {
        return from(offset, copyOf(data, DataType.FLOAT16, null));
    }

    @Override
    public DataBuffer createHalf(long offset, double[] data) {
        return from(offset, copyOf(data, DataType.FLOAT16, null));
    }

    @Override
    public DataBuffer createHalf(long offset, float[] data) {
        return from(offset, copyOf(data, DataType.FLOAT16, null));
    }

    @Override
    public DataBuffer createHalf(long offset, float[] data, MemoryWorkspace workspace) {
        return from(offset, copyOf(data, DataType.FLOAT16, workspace));
    }

    @Override
    public DataBuffer createHalf(long offset, int[] data) {
        return from(offset, copyOf(data, DataType.FLOAT16, null));
    }

    @Override
    public DataBuffer createHalf(long offset, byte[] data, boolean copy) {
        return from(offset, copyOf(ArrayUtil.toFloatArray(data), DataType.FLOAT16, null));
    }

    @Override
    public DataBuffer createHalf(int[] data, boolean copy) {
        return copyOf(data, DataType.FLOAT16, null);
    }

    @Override
    public DataBuffer createHalf(float[] data) {
        return copyOf(data, DataType.FLOAT16, null);
    }

    @Override
    public DataBuffer createHalf(double[] data) {
        return copyOf(data, DataType.FLOAT16, null);
    }

    @Override
    public DataBuffer createHalf(int[] data) {
        return copyOf(data, DataType.FLOAT16, null);
    }

    private static Nd4cBuffer copyOf(double[] data, DataType type, MemoryWorkspace workspace) {
        Nd4cBuffer buffer = Nd4cBuffer.zeros(type, data.length, workspace);
        buffer.setData(data);
        return buffer;
    }

    private static Nd4cBuffer copyOf(float[] data, DataType type, MemoryWorkspace workspace) {
        Nd4cBuffer buffer = Nd4cBuffer.zeros(type, data.length, workspace);
        buffer.setData(data);
        return buffer;
    }

    private static Nd4cBuffer copyOf(int[] data, DataType type, MemoryWorkspace workspace) {
        Nd4cBuffer buffer = Nd4cBuffer.zeros(type, data.length, workspace);
        buffer.setData(data);
        return buffer;
    }

    private static Nd4cBuffer copyOf(long[] data, DataType type, MemoryWorkspace workspace) {
        Nd4cBuffer buffer = Nd4cBuffer.zeros(type, data.length, workspace);
        buffer.setData(data);
        return buffer;
    }
}
