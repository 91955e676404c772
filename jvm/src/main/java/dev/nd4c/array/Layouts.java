package dev.nd4c.array;

import java.util.Arrays;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.shape.options.ArrayOptionsHelper;
import org.nd4j.linalg.exception.ND4JIllegalStateException;

/** Lengths, strides and ND4J's encoding of a layout, all in 64 bits. */
public final class Layouts {
    private static final long EMPTY = ArrayOptionsHelper.ATYPE_EMPTY_BIT;

    private Layouts() {
    }

    /** The number of elements. Throws where that overflows, or a size is negative. */
    public static long length(long[] shape) {
        long length = 1;
        for (long size : shape) {
            if (size < 0 || Math.multiplyHigh(length, size) != 0 || length * size < 0) {
                throw new ND4JIllegalStateException(
                        "No array can have the shape " + Arrays.toString(shape));
            }
            length *= size;
        }
        return length;
    }

    /** Strides without gaps. As in ND4J, both strides of a row or column vector are 1. */
    public static long[] denseStrides(long[] shape, char order) {
        if (shape.length == 2 && (shape[0] == 1 || shape[1] == 1)) {
            return new long[] {1, 1};
        }
        long[] strides = new long[shape.length];
        long stride = 1;
        for (int step = 0; step < shape.length; step++) {
            int axis = order == 'f' ? step : shape.length - 1 - step;
            strides[axis] = stride;
            stride *= shape[axis];
        }
        return strides;
    }

    /** The word of a layout that holds the type and whether the array is empty. */
    public static long options(DataType type, boolean empty) {
        return ArrayOptionsHelper.setOptionBit(empty ? EMPTY : 0, type);
    }

    /** ND4J's "shape information": rank, shape, strides, options, element-wise stride and order. */
    public static long[] encode(
            long[] shape, long[] strides, long elementWiseStride, char order, long options) {
        int rank = shape.length;
        if (strides.length < rank) {
            throw new IllegalArgumentException("The shape " + Arrays.toString(shape)
                    + " needs more strides than " + Arrays.toString(strides));
        }
        long[] layout = new long[2 * rank + 4];
        layout[0] = rank;
        System.arraycopy(shape, 0, layout, 1, rank);
        if (length(shape) == 0) {
            // Its strides stay 0, as on stock.
            layout[2 * rank + 1] = options | EMPTY;
        } else {
            System.arraycopy(strides, 0, layout, 1 + rank, rank);
            layout[2 * rank + 1] = options;
            layout[2 * rank + 2] = rank == 0 ? 1 : Math.max(elementWiseStride, 0);
        }
        layout[2 * rank + 3] = rank == 0 ? 'c' : order;
        return layout;
    }
}
