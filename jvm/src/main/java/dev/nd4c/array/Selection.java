package dev.nd4c.array;

import java.util.Arrays;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.indexing.INDArrayIndex;
import org.nd4j.linalg.indexing.IntervalIndex;
import org.nd4j.linalg.indexing.NDArrayIndexAll;
import org.nd4j.linalg.indexing.NewAxis;
import org.nd4j.linalg.indexing.PointIndex;
import org.nd4j.linalg.indexing.SpecifiedIndex;

/** Builds the view that {@code get} means by points, intervals, whole axes and new axes. */
final class Selection {
    private final INDArray source;
    private final long[] shape;
    private final long[] strides;
    private long offset;
    private int sourceAxis;
    private int rank;

    private Selection(INDArray source, int mostAxes) {
        this.source = source;
        shape = new long[mostAxes];
        strides = new long[mostAxes];
        offset = source.offset();
    }

    /** Null where the indices are of another kind, or too many, or not simply within the array. */
    static INDArray view(INDArray source, INDArrayIndex[] indices) {
        if (source.isEmpty() || source.isS()) {
            return null;
        }
        Selection selection = new Selection(source, source.rank() + indices.length);
        for (INDArrayIndex index : indices) {
            if (!selection.apply(index)) {
                return null;
            }
        }
        while (selection.sourceAxis < source.rank()) {
            selection.keep(0, source.shape()[selection.sourceAxis], 1);
        }
        return selection.finish();
    }

    /** Refuses a point or a listed position outside its axis. The base class never looks. */
    static void checkPositions(INDArray source, INDArrayIndex[] indices) {
        int axis = 0;
        for (int place = 0; place < indices.length && axis < source.rank(); place++) {
            INDArrayIndex index = indices[place];
            if (index instanceof PointIndex) {
                checkPosition(source, axis, index.offset());
            } else if (index instanceof SpecifiedIndex) {
                for (long position : ((SpecifiedIndex) index).getIndexes()) {
                    checkPosition(source, axis, position);
                }
            }
            axis += index instanceof NewAxis ? 0 : 1;
        }
    }

    private static void checkPosition(INDArray source, int axis, long position) {
        long size = source.shape()[axis];
        if (position < -size || position >= size) {
            throw new IllegalArgumentException("The index " + position + " lies outside axis "
                    + axis + " of the shape " + Arrays.toString(source.shape()));
        }
    }

    private boolean apply(INDArrayIndex index) {
        if (index instanceof NewAxis) {
            shape[rank] = 1;
            strides[rank] = rank == 0 ? 1 : strides[rank - 1];
            rank++;
            return true;
        }
        if (sourceAxis == source.rank()) {
            return false;
        }
        long size = source.shape()[sourceAxis];
        if (index instanceof NDArrayIndexAll) {
            keep(0, size, 1);
            return true;
        }
        if (index instanceof PointIndex) {
            return applyPoint(index.offset() < 0 ? index.offset() + size : index.offset(), size);
        }
        return index instanceof IntervalIndex && applyInterval((IntervalIndex) index, size);
    }

    private boolean applyPoint(long point, long size) {
        if (point < 0 || point >= size) {
            return false;
        }
        offset += point * source.stride()[sourceAxis++];
        return true;
    }

    private boolean applyInterval(IntervalIndex interval, long size) {
        long first = interval.offset();
        long last = interval.isInclusive() ? interval.end() : interval.end() - 1;
        if (!interval.initialized() || first < 0 || last < first || last >= size
                || interval.stride() < 1) {
            return false;
        }
        keep(first, (last - first) / interval.stride() + 1, interval.stride());
        return true;
    }

    private void keep(long first, long count, long step) {
        long stride = source.stride()[sourceAxis++];
        offset += first * stride;
        shape[rank] = count;
        strides[rank++] = step * stride;
    }

    private INDArray finish() {
        long[] sizes = Arrays.copyOf(shape, rank);
        long[] steps = Arrays.copyOf(strides, rank);
        char order = Shape.getOrder(sizes, steps, -1);
        return Nd4cArray.view(source.data(), sizes, steps, offset, order);
    }
}
