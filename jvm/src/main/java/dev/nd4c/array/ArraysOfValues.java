package dev.nd4c.array;

import dev.nd4c.memory.Nd4cBuffer;
import java.lang.reflect.Array;
import org.nd4j.common.util.ArrayUtil;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** The factory's overloads that copy a Java array, whose elements are in the order of memory. */
abstract class ArraysOfValues extends ArraysOfShapes {
    ArraysOfValues(DataType type, char order) {
        super(type, order);
    }

    @Override
    public INDArray create(double[] values, long[] shape, long[] strides, char order,
            DataType type, MemoryWorkspace workspace) {
        DataBuffer buffer = bufferFor(shape, type, values.length, workspace);
        buffer.setData(values);
        return create(buffer, shape, strides, 0, order);
    }

    @Override
    public INDArray create(double[] values, long[] shape, long[] strides, DataType type,
            MemoryWorkspace workspace) {
        return create(values, shape, strides, Nd4j.order(), type, workspace);
    }

    @Override
    public INDArray create(float[] values, long[] shape, long[] strides, char order,
            DataType type, MemoryWorkspace workspace) {
        DataBuffer buffer = bufferFor(shape, type, values.length, workspace);
        buffer.setData(values);
        return create(buffer, shape, strides, 0, order);
    }

    @Override
    public INDArray create(float[] values, long[] shape, long[] strides, DataType type,
            MemoryWorkspace workspace) {
        return create(values, shape, strides, Nd4j.order(), type, workspace);
    }

    @Override
    public INDArray create(long[] values, long[] shape, long[] strides, char order, DataType type,
            MemoryWorkspace workspace) {
        DataBuffer buffer = bufferFor(shape, type, values.length, workspace);
        buffer.setData(values);
        return create(buffer, shape, strides, 0, order);
    }

    @Override
    public INDArray create(long[] values, long[] shape, long[] strides, DataType type,
            MemoryWorkspace workspace) {
        return create(values, shape, strides, Nd4j.order(), type, workspace);
    }

    @Override
    public INDArray create(int[] values, long[] shape, long[] strides, char order, DataType type,
            MemoryWorkspace workspace) {
        DataBuffer buffer = bufferFor(shape, type, values.length, workspace);
        buffer.setData(values);
        return create(buffer, shape, strides, 0, order);
    }

    @Override
    public INDArray create(int[] values, long[] shape, long[] strides, DataType type,
            MemoryWorkspace workspace) {
        return create(values, shape, strides, Nd4j.order(), type, workspace);
    }

    @Override
    public INDArray create(short[] values, long[] shape, long[] strides, char order,
            DataType type, MemoryWorkspace workspace) {
        DataBuffer buffer = bufferFor(shape, type, values.length, workspace);
        buffer.setData(values);
        return create(buffer, shape, strides, 0, order);
    }

    @Override
    public INDArray create(short[] values, long[] shape, long[] strides, DataType type,
            MemoryWorkspace workspace) {
        return create(values, shape, strides, Nd4j.order(), type, workspace);
    }

    @Override
    public INDArray create(byte[] values, long[] shape, long[] strides, char order, DataType type,
            MemoryWorkspace workspace) {
        DataBuffer buffer = bufferFor(shape, type, values.length, workspace);
        buffer.setData(values);
        return create(buffer, shape, strides, 0, order);
    }

    @Override
    public INDArray create(byte[] values, long[] shape, long[] strides, DataType type,
            MemoryWorkspace workspace) {
        return create(values, shape, strides, Nd4j.order(), type, workspace);
    }

    @Override
    public INDArray create(boolean[] values, long[] shape, long[] strides, char order,
            DataType type, MemoryWorkspace workspace) {
        DataBuffer buffer = bufferFor(shape, type, values.length, workspace);
        buffer.setData(values);
        return create(buffer, shape, strides, 0, order);
    }

    @Override
    public INDArray create(boolean[] values, long[] shape, long[] strides, DataType type,
            MemoryWorkspace workspace) {
        return create(values, shape, strides, Nd4j.order(), type, workspace);
    }

    @Override
    public INDArray create(double[] values, long[] shape, long[] strides, long offset, char order) {
        return create(Nd4j.createBuffer(values), shape, strides, offset, order);
    }

    @Override
    public INDArray create(double[] values, int[] shape, int[] strides, long offset, char order) {
        return create(values, longs(shape), longs(strides), offset, order);
    }

    @Override
    public INDArray create(double[] values, long[] shape, long[] strides, long offset) {
        return create(values, shape, strides, offset, Nd4j.order());
    }

    @Override
    public INDArray create(double[] values, int[] shape, int[] strides, long offset) {
        return create(values, shape, strides, offset, Nd4j.order());
    }

    @Override
    public INDArray create(double[] values, long[] shape, long offset, Character order) {
        return create(values, shape, Layouts.denseStrides(shape, order), offset, (char) order);
    }

    @Override
    public INDArray create(double[] values, int[] shape, long offset) {
        return create(values, shape, Nd4j.getStrides(shape), offset);
    }

    @Override
    public INDArray create(double[] values, long[] shape, char order) {
        return Nd4cArray.dense(Nd4j.createBuffer(values), shape, order);
    }

    @Override
    public INDArray create(double[] values, int[] shape, char order) {
        return create(values, longs(shape), order);
    }

    @Override
    public INDArray create(double[][] rows) {
        return create(rows, Nd4j.order());
    }

    @Override
    public INDArray create(double[][] rows, char order) {
        long[] shape = matrixShape(rows);
        double[] values = order == 'f' ? ArrayUtil.flattenF(rows) : ArrayUtil.flatten(rows);
        return create(values, shape, order);
    }

    @Override
    public INDArray create(float[] values, long[] shape, long[] strides, long offset, char order) {
        return create(Nd4j.createBuffer(values), shape, strides, offset, order);
    }

    @Override
    public INDArray create(float[] values, int[] shape, int[] strides, long offset, char order) {
        return create(values, longs(shape), longs(strides), offset, order);
    }

    @Override
    public INDArray create(float[] values, long[] shape, long[] strides, long offset) {
        return create(values, shape, strides, offset, Nd4j.order());
    }

    @Override
    public INDArray create(float[] values, int[] shape, int[] strides, long offset) {
        return create(values, shape, strides, offset, Nd4j.order());
    }

    @Override
    public INDArray create(float[] values, long[] shape, long offset, Character order) {
        return create(values, shape, Layouts.denseStrides(shape, order), offset, (char) order);
    }

    @Override
    public INDArray create(float[] values, int[] shape, long offset) {
        return create(values, shape, Nd4j.getStrides(shape), offset);
    }

    @Override
    public INDArray create(float[] values, long[] shape, char order) {
        return Nd4cArray.dense(Nd4j.createBuffer(values), shape, order);
    }

    @Override
    public INDArray create(float[] values, int[] shape, char order) {
        return create(values, longs(shape), order);
    }

    @Override
    public INDArray create(float[][] rows) {
        return create(rows, Nd4j.order());
    }

    @Override
    public INDArray create(float[][] rows, char order) {
        long[] shape = matrixShape(rows);
        float[] values = order == 'f' ? ArrayUtil.flattenF(rows) : ArrayUtil.flatten(rows);
        return create(values, shape, order);
    }

    @Override
    public INDArray create(float[] values, int[] shape, long offset, Character order) {
        return create(values, longs(shape), offset, order);
    }

    @Override
    public INDArray create(float[] values, long[] shape, long[] strides, char order, long offset) {
        return create(values, shape, strides, offset, order);
    }

    @Override
    public INDArray create(float[] values, long[] shape, long[] strides, char order,
            DataType type) {
        return create(values, shape, strides, order, type, current());
    }

    @Override
    public INDArray create(float[] values, long rows, long columns, int[] strides, long offset,
            char order) {
        return create(values, new long[] {rows, columns}, longs(strides), offset, order);
    }

    private static DataBuffer bufferFor(long[] shape, DataType type, int length,
            MemoryWorkspace workspace) {
        // SameDiff's scalar ops keep their operand, whichever workspace was open when it was made.
        return shape.length == 0 ? Nd4cBuffer.outliving(type, length, workspace)
                : Nd4cBuffer.zeros(type, length, workspace);
    }

    private static long[] matrixShape(Object[] rows) {
        int columns = Array.getLength(rows[0]);
        for (int row = 1; row < rows.length; row++) {
            if (Array.getLength(rows[row]) != columns) {
                throw new IllegalStateException("Row " + row + " has " + Array.getLength(rows[row])
                        + " values, but row 0 has " + columns);
            }
        }
        return new long[] {rows.length, columns};
    }
}
