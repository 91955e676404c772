package dev.nd4c.array;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.cache.TADManager;
import org.nd4j.linalg.factory.Nd4j;

/**
 * The sub-arrays that span some axes of an array: ND4J's "tensors along dimension". They are
 * numbered in c order over the other axes.
 */
public final class Subarrays {
    /** Serves the callers that want every offset in a buffer. */
    public static final TADManager MANAGER = new Manager();

    private final INDArray array;
    private final int[] axes;
    private final long[] shape;
    private final long[] strides;

    Subarrays(INDArray array, int[] spanned) {
        this.array = array;
        int[] sorted = Shape.normalizeAxis(array.rank(), spanned);
        axes = Shape.wholeArrayDimension(sorted) ? new int[array.rank()] : sorted;
        if (axes != sorted) {
            Arrays.setAll(axes, axis -> axis);
        }
        if (Arrays.stream(axes).distinct().count() != axes.length) {
            throw new IllegalArgumentException("The axes " + Arrays.toString(spanned) + " repeat");
        }
        shape = new long[axes.length];
        strides = new long[axes.length];
        for (int index = 0; index < axes.length; index++) {
            shape[index] = array.shape()[axes[index]];
            strides[index] = array.stride()[axes[index]];
        }
    }

    long count() {
        return array.isEmpty() ? 0 : array.length() / Layouts.length(shape);
    }

    INDArray get(long index) {
        if (index < 0 || index >= count()) {
            throw new IllegalArgumentException("There is no sub-array " + index + " of " + count());
        }
        long first = array.offset() + offset(index);
        return Nd4cArray.view(array.data(), shape, strides, first, order());
    }

    /** A view with the spanned axes last, so that in c order it lists one sub-array at a time. */
    INDArray inSequence() {
        IntStream others = IntStream.range(0, array.rank())
                .filter(axis -> Arrays.binarySearch(axes, axis) < 0);
        return array.permute(IntStream.concat(others, Arrays.stream(axes)).toArray());
    }

    /** A matrix with one sub-array in each row. It is a copy where the strides demand it. */
    INDArray asRows() {
        return inSequence().reshape('c', count(), Layouts.length(shape));
    }

    /** Whether a sub-array's elements are in f order and evenly spaced. */
    boolean runInOrderF() {
        return Shape.elementWiseStride(shape, strides, true) > 0 && order() == 'f';
    }

    int[] axes() {
        return axes;
    }

    private long offset(long index) {
        long offset = 0;
        long rest = index;
        for (int axis = array.rank() - 1; axis >= 0; axis--) {
            if (Arrays.binarySearch(axes, axis) < 0) {
                offset += rest % array.shape()[axis] * array.stride()[axis];
                rest /= array.shape()[axis];
            }
        }
        return offset;
    }

    /** The one order in which the elements are evenly spaced, or else the array's. */
    private char order() {
        boolean evenInC = Shape.elementWiseStride(shape, strides, false) > 0;
        boolean evenInF = Shape.elementWiseStride(shape, strides, true) > 0;
        if (evenInC == evenInF) {
            return array.ordering();
        }
        return evenInC ? 'c' : 'f';
    }

    private static final class Manager implements TADManager {
        @Override
        public Pair<DataBuffer, DataBuffer> getTADOnlyShapeInfo(INDArray array, int... axes) {
            Subarrays subarrays = new Subarrays(array, axes);
            long[] offsets = new long[Math.toIntExact(subarrays.count())];
            Arrays.setAll(offsets, subarrays::offset);
            return Pair.makePair(
                    subarrays.get(0).shapeInfoDataBuffer(), Nd4j.createBufferDetached(offsets));
        }

        @Override
        public void purgeBuffers() {
            // Nothing is cached.
        }

        @Override
        public long getCachedBytes() {
            return 0;
        }
    }
}
