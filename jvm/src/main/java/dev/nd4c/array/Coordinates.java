package dev.nd4c.array;

import dev.nd4c.exec.Call;
import dev.nd4c.memory.Nd4cBuffer;
import java.util.Arrays;
import java.util.List;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.api.shape.options.ArrayOptionsHelper;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;

/**
 * The helpers for sparse arrays that programs call on {@code NativeOps}. They work in place on a
 * matrix with the coordinates of one element in each row.
 */
public final class Coordinates {
    /** What {@link #flatten} does with a coordinate that is out of range. Mode 0 refuses it. */
    private static final int WRAP = 1;
    private static final int CLIP = 2;

    private final long[] layout;
    private final INDArray rows;

    /** The shape information is that of the array which the coordinates point into. */
    public Coordinates(Pointer coordinates, long count, LongPointer shapeInformation) {
        layout = new long[Shape.shapeInfoLength((int) shapeInformation.get(0))];
        shapeInformation.get(layout);
        rows = over(coordinates, DataType.INT64, count, Shape.rank(layout));
    }

    /** Sorts the rows, and with them one value for each. */
    public void sort(Pointer values) {
        INDArray elements = over(values, ArrayOptionsHelper.dataType(layout), rows.rows());
        // The sort is stable, so the first column, sorted last, counts most.
        for (int axis = rows.columns() - 1; axis >= 0 && rows.rows() > 1; axis--) {
            INDArray order = Call.of(Rearranging.SORT).input(rows.slice(axis, 1)).flag(false)
                    .flag(true).run()[1];
            for (INDArray moved : List.of(rows, elements)) {
                Call.of(Rearranging.GATHER).input(moved).input(order).integer(0).output(moved)
                        .run();
            }
        }
    }

    /** Writes each row's offset in the array. */
    public void flatten(Pointer offsets, int mode) {
        INDArray sizes = Nd4j.createFromArray(Shape.shape(layout));
        INDArray wrapped = rows.fmod(sizes, rows.ulike());
        if (mode != WRAP && mode != CLIP && !wrapped.equals(rows)) {
            throw new ND4JIllegalStateException("ravelMultiIndex: a coordinate lies outside the "
                    + "shape " + Arrays.toString(Shape.shape(layout)));
        }
        INDArray inside = mode == CLIP ? Transforms.min(Transforms.max(rows, 0), sizes.sub(1))
                : wrapped;
        inside.mul(strides()).sum(over(offsets, DataType.INT64, rows.rows()), 1);
    }

    /** Fills each row from an offset in the array. */
    public void unflatten(Pointer offsets) {
        INDArray given = over(offsets, DataType.INT64, rows.rows(), 1);
        long length = Layouts.length(Shape.shape(layout));
        if (given.lt(0).any() || given.gte(length).any()) {
            throw new ND4JIllegalStateException(
                    "unravelIndex: an offset lies outside an array of length " + length);
        }
        given.div(strides().reshape(1, -1)).fmod(Nd4j.createFromArray(Shape.shape(layout)), rows);
    }

    private INDArray strides() {
        return Nd4j.createFromArray(Shape.stride(layout));
    }

    private static INDArray over(Pointer memory, DataType type, long... shape) {
        return Nd4cArray.dense(Nd4cBuffer.wrap(memory, type, Layouts.length(shape)), shape, 'c');
    }
}
