package dev.nd4c.array;

import dev.nd4c.memory.Nd4cBuffer;
import java.util.Arrays;
import org.nd4j.common.util.ArrayUtil;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.BaseNDArray;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.INDArrayIndex;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.linalg.indexing.SpecifiedIndex;

/**
 * The methods of an array that take indices. Each index is checked against its axis, and a negative
 * one counts from the end. The base class gets the calls that it refuses for their number of
 * indices.
 */
abstract class IndexedArray extends BaseNDArray {
    private static final long serialVersionUID = 1L;
    /** The greatest index that stock ignores along an axis of size 1, where it reads. */
    private static final long IGNORED_BY_READS = 1;
    /** The base class passes up to this many indices on to the method for their number. */
    private static final int MOST_LISTED = 4;

    /** Every access asks, and the base class decodes the layout's options each time. */
    @Override
    public boolean isEmpty() {
        return jvmShapeInfo.getLength() == 0 && super.isEmpty();
    }

    @Override
    public double getDouble(long index) {
        long position = position(index);
        return data.getDouble(position);
    }

    @Override
    public long getLong(long index) {
        long position = position(index);
        return data.getLong(position);
    }

    @Override
    public INDArray putScalar(long index, double value) {
        return putAt(position(index), value);
    }

    @Override
    public double getDouble(long... indices) {
        if (indices.length == 1 && rank() > 1 && !isVector()) {
            return super.getDouble(indices);
        }
        long position = position(indices);
        return data.getDouble(position);
    }

    @Override
    public double getDouble(long row, long column) {
        return isInMatrix(row, column) ? data.getDouble(row * strides()[0] + column * strides()[1])
                : getDouble(new long[] {row, column});
    }

    @Override
    public double getDouble(int... indices) {
        long position = position(ArrayUtil.toLongArray(indices));
        return data.getDouble(position);
    }

    @Override
    public long getLong(long... indices) {
        long position = position(indices);
        return data.getLong(position);
    }

    @Override
    public Number getNumber(long... indices) {
        return isR() ? (Number) getDouble(indices) : (Number) getLong(indices);
    }

    @Override
    public INDArray putScalar(long[] indices, double value) {
        return indices.length == rank() || indices.length > MOST_LISTED ? putAt(indices, value)
                : super.putScalar(indices, value);
    }

    @Override
    public INDArray putScalar(int[] indices, double value) {
        return putScalar(ArrayUtil.toLongArray(indices), value);
    }

    @Override
    public INDArray putScalar(long row, long column, double value) {
        if (isInMatrix(row, column)) {
            return putAt(row * strides()[0] + column * strides()[1], value);
        }
        return rank() <= 2 ? putAt(new long[] {row, column}, value)
                : super.putScalar(row, column, value);
    }

    @Override
    public INDArray putScalar(long first, long second, long third, double value) {
        return rank() == 3 ? putAt(new long[] {first, second, third}, value)
                : super.putScalar(first, second, third, value);
    }

    @Override
    public INDArray putScalar(long first, long second, long third, long fourth, double value) {
        return rank() == 4 ? putAt(new long[] {first, second, third, fourth}, value)
                : super.putScalar(first, second, third, fourth, value);
    }

    @Override
    public INDArray put(int[] indices, INDArray element) {
        if (!element.isScalar()) {
            return super.put(indices, element);
        }
        getScalar(indices).assign(element);
        return this;
    }

    /** Listed positions are written one by one, so all are checked first. */
    @Override
    public INDArray put(INDArrayIndex[] indices, INDArray element) {
        Selection.checkPositions(this, indices);
        return super.put(indices, element);
    }

    @Override
    public INDArray put(INDArrayIndex[] indices, Number element) {
        Selection.checkPositions(this, indices);
        for (int place = 0; place < indices.length; place++) {
            if (indices[place] instanceof SpecifiedIndex) {
                // A list of positions would select a copy.
                INDArrayIndex[] single = indices.clone();
                for (long position : ((SpecifiedIndex) indices[place]).getIndexes()) {
                    single[place] = NDArrayIndex.point(position);
                    put(single, element);
                }
                return this;
            }
        }
        get(indices).assign(element);
        return this;
    }

    @Override
    public INDArray getScalar(int[] indices) {
        return getScalar(ArrayUtil.toLongArray(indices));
    }

    /** The base class forgets a view's offset. */
    @Override
    public INDArray getScalar(long... indices) {
        if (indices.length > rank()) {
            throw new ND4JIllegalStateException(
                    indices.length + " indices do not suit an array of rank " + rank());
        }
        long position = position(indices);
        return Nd4cArray.dense(((Nd4cBuffer) data).view(offset() + position, 1), new long[0], 'c');
    }

    /** The base class returns an empty array for some parts of a view. */
    @Override
    public INDArray get(INDArrayIndex... indices) {
        Nd4j.getCompressor().autoDecompress(this);
        INDArray view = Selection.view(this, indices);
        if (view != null) {
            return view;
        }
        Selection.checkPositions(this, indices);
        return super.get(indices);
    }

    @Override
    public INDArray slice(long index) {
        return super.slice(index < 0 ? index + size(0) : index);
    }

    @Override
    public INDArray slice(long index, int axis) {
        return super.slice(index < 0 ? index + size(axis) : index, axis < 0 ? axis + rank() : axis);
    }

    @Override
    public INDArray getRows(int... rows) {
        return isMatrix() && rows.length > 0 ? Nd4j.pullRows(this, 1, rows) : super.getRows(rows);
    }

    @Override
    public INDArray getColumns(int... columns) {
        return isMatrix() && !isVector() && columns.length > 0 ? Nd4j.pullRows(this, 0, columns)
                : super.getColumns(columns);
    }

    /** Finds the one offset that is wanted, where the base class lists them all. */
    @Override
    public INDArray tensorAlongDimension(long index, int... axes) {
        boolean vector = rank() == 2 && (sizes()[0] == 1 || sizes()[1] == 1);
        if (axes == null || Shape.wholeArrayDimension(axes) || axes.length >= rank() || isEmpty()
                || vector) {
            return super.tensorAlongDimension(index, axes);
        }
        Nd4j.getCompressor().autoDecompress(this);
        return new Subarrays(this, axes.length == 1 ? axes : Shape.uniquify(axes)).get(index);
    }

    /** Loops over a matrix's elements are common enough to be spared a list of indices. */
    private boolean isInMatrix(long row, long column) {
        long[] shape = sizes();
        return shape.length == 2 && row >= 0 && row < shape[0] && column >= 0 && column < shape[1]
                && data instanceof Nd4cBuffer;
    }

    /** As on stock, a write above rank 2 ignores any index along an axis of size 1. */
    private INDArray putAt(long[] indices, double value) {
        return putAt(position(indices, rank() > 2 ? Long.MAX_VALUE : 0), value);
    }

    private INDArray putAt(long position, double value) {
        DataBuffer buffer = data;
        if (buffer.dataType() == DataType.BOOL && value != 0 && value != 1) {
            throw new IllegalArgumentException("A boolean array takes 0 or 1, not " + value);
        }
        buffer.put(position, value);
        return this;
    }

    /** The place in the buffer of an element that is counted in the array's own order. */
    private long position(long index) {
        return position(index, ordering());
    }

    long position(long index, char order) {
        prepareAccess();
        long rest = index < 0 ? index + length() : index;
        if (rest < 0 || rest >= length()) {
            throw new IllegalArgumentException(
                    "The index " + index + " lies outside an array of length " + length());
        }
        long position = 0;
        for (int step = 0; rest > 0; step++) {
            int axis = order == 'c' ? rank() - 1 - step : step;
            position += rest % sizes()[axis] * strides()[axis];
            rest /= sizes()[axis];
        }
        return position;
    }

    private long position(long[] indices) {
        return position(indices, rank() > 1 ? IGNORED_BY_READS : 0);
    }

    /** Missing indices are 0, and surplus ones must be. */
    private long position(long[] given, long mostIgnored) {
        prepareAccess();
        long[] indices = given.length == rank() ? given : forRow(given);
        long position = 0;
        for (int axis = 0; axis < indices.length; axis++) {
            long size = axis < rank() ? sizes()[axis] : 1;
            long index = indices[axis] < 0 ? indices[axis] + size : indices[axis];
            if (index < 0 || index >= size && (size > 1 || axis >= rank() || index > mostIgnored)) {
                throw new IllegalArgumentException("The indices " + Arrays.toString(given)
                        + " lie outside the shape " + Arrays.toString(shape()));
            }
            position += size > 1 ? index * strides()[axis] : 0;
        }
        return position;
    }

    /** A row of either rank takes the indices of the other. */
    private long[] forRow(long[] indices) {
        if (rank() == 1 && indices.length == 2 && indices[0] == 0) {
            return new long[] {indices[1]};
        }
        return rank() == 2 && indices.length == 1 && sizes()[0] == 1 ? new long[] {0, indices[0]}
                : indices;
    }

    /** Unlike {@code shape()}, it lets the array go on sharing its layout. */
    final long[] sizes() {
        return jvmShapeInfo.getShape();
    }

    final long[] strides() {
        return jvmShapeInfo.getStride();
    }

    /** It may replace the buffer, so a position is found before the buffer is asked for. */
    private void prepareAccess() {
        if (isEmpty()) {
            throw new IllegalStateException("An empty array has no elements to get or put");
        }
        if (isCompressed()) {
            Nd4j.getCompressor().decompressi(this);
        }
    }
}
