package dev.nd4c.array;

import dev.nd4c.memory.Nd4cBuffer;
import java.util.Arrays;
import java.util.List;
import org.nd4j.common.util.ArrayUtil;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.api.shape.options.ArrayOptionsHelper;
import org.nd4j.linalg.factory.BaseNDArrayFactory;
import org.nd4j.linalg.factory.Nd4j;

/** The factory's overloads that take a shape, alone or with a buffer to view. */
abstract class ArraysOfShapes extends BaseNDArrayFactory {
    ArraysOfShapes(DataType type, char order) {
        super(type, order);
    }

    static MemoryWorkspace current() {
        return Nd4j.getMemoryManager().getCurrentWorkspace();
    }

    static long[] longs(int[] values) {
        return ArrayUtil.toLongArray(values);
    }

    /** The length of a buffer that holds a layout. */
    private static long span(long[] shape, long[] strides) {
        if (shape.length != strides.length) {
            throw new IllegalArgumentException("The shape " + Arrays.toString(shape)
                    + " and the strides " + Arrays.toString(strides) + " differ in length");
        }
        long length = Layouts.length(shape);
        return length == 0 ? 0 : Math.max(length, Shape.lengthOfBuffer(shape, strides));
    }

    @Override
    public INDArray empty(DataType type) {
        return new Nd4cArray(null, Layouts.encode(new long[0], new long[0], 1, 'c',
                Layouts.options(type, true)));
    }

    @Override
    public INDArray create(DataType type, long[] shape, char order, MemoryWorkspace workspace) {
        return Nd4cArray.zeros(type, shape, order, workspace);
    }

    @Override
    public INDArray createUninitialized(DataType type, long[] shape, char order,
            MemoryWorkspace workspace) {
        return Nd4cArray.dense(
                Nd4cBuffer.create(type, Layouts.length(shape), false, workspace), shape, order);
    }

    @Override
    public INDArray createUninitializedDetached(DataType type, char order, long... shape) {
        return Nd4cArray.zeros(type, shape, order, null);
    }

    @Override
    public INDArray create(long[] shape, char order) {
        return Nd4cArray.zeros(Nd4j.dataType(), shape, order, current());
    }

    @Override
    public INDArray create(int[] shape, char order) {
        return create(longs(shape), order);
    }

    @Override
    public INDArray createUninitialized(long[] shape, char order) {
        return createUninitialized(Nd4j.dataType(), shape, order, current());
    }

    @Override
    public INDArray createUninitialized(int[] shape, char order) {
        return createUninitialized(longs(shape), order);
    }

    @Override
    public INDArray create(long[] shape) {
        return create(shape, Nd4j.order());
    }

    @Override
    public INDArray create(int[] shape) {
        return create(longs(shape));
    }

    @Override
    public INDArray create(DataType type, long[] shape, long[] strides, char order,
            MemoryWorkspace workspace) {
        return create(
                Nd4cBuffer.zeros(type, span(shape, strides), workspace), shape, strides, 0, order);
    }

    /** Zeros, in a buffer that is long enough for the strides and the offset. */
    @Override
    public INDArray create(long[] shape, long[] strides, long offset, char order) {
        long length = offset + span(shape, strides);
        return create(Nd4cBuffer.zeros(Nd4j.dataType(), length, current()), shape, strides, offset,
                order);
    }

    @Override
    public INDArray create(long[] shape, long[] strides, long offset) {
        return create(shape, strides, offset, Nd4j.order());
    }

    @Override
    public INDArray create(int[] shape, int[] strides, long offset, char order) {
        return create(longs(shape), longs(strides), offset, order);
    }

    @Override
    public INDArray create(int[] shape, int[] strides, long offset) {
        return create(shape, strides, offset, Nd4j.order());
    }

    @Override
    public INDArray create(long rows, long columns, int[] strides, long offset) {
        return create(rows, columns, longs(strides), offset);
    }

    @Override
    public INDArray create(long rows, long columns, long[] strides, long offset) {
        return create(new long[] {rows, columns}, strides, offset);
    }

    /** A view into an array that is larger by {@code paddings}, at {@code paddingOffsets}. */
    @Override
    public INDArray create(DataType type, long[] shape, long[] paddings, long[] paddingOffsets,
            char order, MemoryWorkspace workspace) {
        boolean shifted = paddingOffsets != null && paddingOffsets.length > 0;
        long[] corner = shifted ? paddingOffsets : new long[shape.length];
        if (paddings == null || paddings.length != shape.length || corner.length != shape.length) {
            throw new IllegalArgumentException("Paddings and their offsets need one for each axis");
        }
        long[] padded = new long[shape.length];
        Arrays.setAll(padded, axis -> shape[axis] + paddings[axis]);
        INDArray whole = create(type, padded, order, workspace);
        long offset = 0;
        for (int axis = 0; axis < shape.length; axis++) {
            if (corner[axis] < 0 || corner[axis] > paddings[axis]) {
                throw new IllegalArgumentException("The offset " + corner[axis] + " on axis " + axis
                        + " lies outside the padding " + paddings[axis]);
            }
            offset += corner[axis] * whole.stride()[axis];
        }
        if (Arrays.equals(shape, padded)) {
            return whole;
        }
        long options = Layouts.options(type, false) | ArrayOptionsHelper.HAS_PADDED_BUFFER;
        return new Nd4cArray(((Nd4cBuffer) whole.data()).view(offset, whole.length() - offset),
                Layouts.encode(shape, whole.stride(), 0, order, options));
    }

    @Override
    public INDArray create(DataBuffer buffer) {
        return create(buffer, new long[] {1, buffer.length()});
    }

    @Override
    public INDArray create(DataBuffer buffer, long[] shape) {
        return Nd4cArray.dense(buffer, shape, Nd4j.order());
    }

    @Override
    public INDArray create(DataBuffer buffer, int[] shape) {
        return create(buffer, longs(shape));
    }

    @Override
    public INDArray create(int[] shape, DataBuffer buffer) {
        return create(buffer, shape);
    }

    @Override
    public INDArray create(DataBuffer buffer, int[] shape, long offset) {
        return create(buffer, shape, Nd4j.getStrides(shape), offset);
    }

    @Override
    public INDArray create(DataBuffer buffer, long rows, long columns, int[] strides, long offset) {
        return create(buffer, new long[] {rows, columns}, longs(strides), offset);
    }

    @Override
    public INDArray create(DataBuffer buffer, int[] shape, int[] strides, long offset) {
        return create(buffer, shape, strides, offset, Nd4j.order());
    }

    @Override
    public INDArray create(DataBuffer buffer, long[] shape, long[] strides, long offset) {
        return create(buffer, shape, strides, offset, Nd4j.order());
    }

    @Override
    public INDArray create(DataBuffer buffer, int[] shape, int[] strides, long offset, char order) {
        return create(buffer, longs(shape), longs(strides), offset, order);
    }

    @Override
    public INDArray create(DataBuffer buffer, long[] shape, long[] strides, long offset,
            char order) {
        return Nd4cArray.view(buffer, shape, strides, offset, order);
    }

    @Override
    public INDArray create(DataBuffer buffer, long[] shape, long[] strides, long offset,
            long elementWiseStride, char order) {
        return Nd4cArray.view(buffer, shape, strides, offset, elementWiseStride, order, null);
    }

    @Override
    public INDArray create(DataBuffer buffer, long[] shape, long[] strides, long offset,
            char order, DataType type) {
        return Nd4cArray.view(buffer, shape, strides, offset, order, type);
    }

    @Override
    public INDArray create(List<INDArray> slices, int[] shape) {
        return create(slices, longs(shape));
    }

    @Override
    public INDArray create(List<INDArray> slices, long[] shape) {
        return create(slices, shape, Nd4j.order());
    }

    @Override
    public INDArray create(List<INDArray> slices, int[] shape, char order) {
        return create(slices, longs(shape), order);
    }

    @Override
    public INDArray create(List<INDArray> slices, long[] shape, char order) {
        INDArray array = create(slices.get(0).dataType(), shape, order, current());
        if (slices.get(0).isScalar()) {
            for (int index = 0; index < array.length(); index++) {
                array.putScalar(index, slices.get(index).getDouble(0));
            }
        } else {
            for (int index = 0; index < array.slices(); index++) {
                array.putSlice(index, slices.get(index));
            }
        }
        return array;
    }
}
