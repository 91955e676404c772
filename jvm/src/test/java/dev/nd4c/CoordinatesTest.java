package dev.nd4c;

import static dev.nd4c.Fixtures.assertElements;
import static dev.nd4c.Fixtures.assertRefused;
import static dev.nd4c.Fixtures.floats;

import org.bytedeco.javacpp.LongPointer;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.NativeOps;
import org.nd4j.nativeblas.NativeOpsHolder;

/** The helpers for sparse arrays on {@code NativeOps}. */
class CoordinatesTest {
    private final INDArray array = Nd4j.create(DataType.FLOAT, 2, 3);
    private final LongPointer layout = new LongPointer(array.shapeInfoJava());
    private final NativeOps helpers = NativeOpsHolder.getInstance().getDeviceNativeOps();

    @Test
    void valuesAreSortedWithTheirCoordinates() {
        INDArray coordinates = Nd4j.createFromArray(1L, 0L, 0L, 2L, 0L, 1L);
        INDArray values = floats(7, 8, 9);
        helpers.sortCooIndices(null, longs(coordinates), values.data().addressPointer(), 3, layout);
        assertElements(coordinates, 0, 1, 0, 2, 1, 0);
        assertElements(values, 9, 8, 7);
    }

    @Test
    void coordinatesBecomeOffsetsAndBack() {
        INDArray coordinates = Nd4j.createFromArray(1L, 1L, 0L, 4L);
        INDArray offsets = Nd4j.create(DataType.INT64, 2);
        assertRefused(RuntimeException.class, () ->
                helpers.ravelMultiIndex(null, longs(coordinates), longs(offsets), 2, layout, 0));
        helpers.ravelMultiIndex(null, longs(coordinates), longs(offsets), 2, layout, 1);
        assertElements(offsets, 4, 1);
        helpers.ravelMultiIndex(null, longs(coordinates), longs(offsets), 2, layout, 2);
        assertElements(offsets, 4, 2);
        helpers.unravelIndex(null, longs(coordinates), longs(offsets), 2, layout);
        assertElements(coordinates, 1, 1, 0, 2);
    }

    private static LongPointer longs(INDArray values) {
        return (LongPointer) values.data().addressPointer();
    }
}
