package dev.nd4c;

import static dev.nd4c.Fixtures.assertElements;
import static dev.nd4c.Fixtures.assertRefused;
import static dev.nd4c.Fixtures.counting;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.nd4j.linalg.indexing.NDArrayIndex.all;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;
import static org.nd4j.linalg.indexing.NDArrayIndex.point;

import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.INDArrayIndex;
import org.nd4j.linalg.indexing.NDArrayIndex;

/** Indices reach the element that they name, or are refused. */
class IndexingTest {
    private final INDArray whole = counting('c', 5, 6);
    private final INDArray block = whole.get(interval(1, 4), interval(1, 5));

    @Test
    void everyPartOfAViewCanBeSelected() {
        assertElements(block.slice(2), 20, 21, 22, 23);
        assertElements(block.get(point(2), interval(0, 2, 4)), 20, 22);
        assertArrayEquals(new long[] {3, 1}, block.get(all(), NDArrayIndex.newAxis(), point(1))
                .shape());
        assertEquals(block.dup().toString(), block.toString());
    }

    @Test
    void negativeIndicesCountFromTheEnd() {
        assertEquals(23, block.getDouble(-1));
        assertEquals(11, block.getDouble(0, -1));
        assertElements(block.slice(-1), 20, 21, 22, 23);
        assertElements(counting('c', 3).putScalar(-1, 0), 1, 2, 0);
    }

    @Test
    void anIndexPastAViewDoesNotReachItsParent() {
        assertRefused(IllegalArgumentException.class, () -> block.getRow(0).putScalar(4, 0), "4");
        INDArray cube = whole.reshape(5, 3, 2);
        assertRefused(IllegalArgumentException.class, () -> cube.putScalar(0, 3, 0, 0), "0, 3, 0");
        assertEquals(counting('c', 5, 6), whole);
    }

    @Test
    void aPointOutsideItsAxisIsRefused() {
        Class<IllegalArgumentException> refused = IllegalArgumentException.class;
        assertRefused(refused, () -> whole.get(point(0), point(6)), "6", "axis 1", "[5, 6]");
        assertRefused(refused, () -> whole.get(point(5), all()), "5", "axis 0");
        assertRefused(refused, () -> block.get(NDArrayIndex.newAxis(), point(-4)), "-4", "axis 0");
        assertRefused(refused, () -> block.put(new INDArrayIndex[] {all(), point(4)}, 0), "4");
        INDArrayIndex[] listed = {NDArrayIndex.indices(0, 5), all()};
        assertRefused(refused, () -> whole.get(listed), "5", "axis 0");
        assertRefused(refused, () -> whole.put(listed, 0), "5");
        assertRefused(refused, () -> whole.put(listed, Nd4j.zeros(2, 6)), "5");
        assertEquals(counting('c', 5, 6), whole);
    }

    @Test
    void anAxisOfSizeOneIgnoresTheIndicesThatStockIgnores() {
        INDArray column = counting('c', 3, 1);
        assertEquals(2, column.getDouble(1, 1));
        assertRefused(IllegalArgumentException.class, () -> column.getDouble(1, 5), "[1, 5]");
        assertElements(counting('c', 2, 1, 2).putScalar(0, 3, 1, 9), 1, 9, 3, 4);
    }

    @Test
    void surplusIndicesMustBeZero() {
        Class<IllegalArgumentException> refused = IllegalArgumentException.class;
        assertEquals(15, block.getDouble(1, 1, 0));
        assertRefused(refused, () -> block.getDouble(1, 1, 7), "[1, 1, 7]", "[3, 4]");
        assertRefused(refused, () -> block.getLong(1, 1, 1), "[1, 1, 1]");
        assertRefused(refused, () -> block.putScalar(new int[] {0, 1, 1, 0, 0}, 9), "[3, 4]");
        assertRefused(refused, () -> Nd4j.scalar(2.0).getInt(3), "[3]");
        assertRefused(refused, () -> counting('c', 3).putScalar(1, 1, 9.0), "[1, 1]", "[3]");
        assertEquals(counting('c', 5, 6), whole);
    }

    @Test
    void fewIndicesAreCheckedToo() {
        Class<IllegalArgumentException> refused = IllegalArgumentException.class;
        assertEquals(14, block.getInt(1));
        assertRefused(refused, () -> block.getInt(3), "[3]", "[3, 4]");
        assertRefused(refused, () -> whole.reshape(5, 3, 2).getDouble(0, 3), "[0, 3]");
        assertRefused(refused, () -> block.put(new int[] {3}, Nd4j.scalar(0f)), "[3]");
        assertEquals(counting('c', 5, 6), whole);
    }

    @Test
    void aRowOfEitherRankTakesOneIndexOrTwo() {
        INDArray vector = counting('c', 3);
        assertEquals(3, vector.getDouble(0, 2));
        assertEquals(3, vector.getDouble(2, 0));
        assertElements(vector.putScalar(0, 2, 9.0), 1, 2, 9);
        INDArray row = counting('c', 1, 3);
        assertEquals(3, row.getInt(-1));
        assertEquals(2, row.getLong(new long[] {1}));
        assertElements(row.put(new int[] {1}, Nd4j.scalar(9f)), 1, 9, 3);
    }

    @Test
    void aNumberIsPutAtListedPositions() {
        INDArrayIndex[] corners = {NDArrayIndex.indices(0, 2), all()};
        assertElements(counting('f', 3, 2).put(corners, 0), 0, 0, 3, 4, 0, 0);
        INDArrayIndex[] inRow = {point(1), NDArrayIndex.indices(2, 0)};
        assertElements(counting('c', 2, 3).put(inRow, 0), 1, 2, 3, 0, 5, 0);
    }

    @Test
    void aReshapeThatCopiesKeepsTheOrderThatItWasGiven() {
        INDArray corner = counting('f', 3, 3).get(interval(0, 2), interval(0, 3));
        assertEquals('f', corner.ordering());
        assertElements(corner.reshape('f', 3, 2), 1, 5, 4, 3, 2, 6);
    }

    @Test
    void missingIndicesOfAScalarViewAreZero() {
        assertElements(counting('f', 2, 3).getScalar(new int[] {1}), 4);
    }

    @Test
    void aWriteBeyondARowIsRefused() {
        assertRefused(IllegalArgumentException.class, () ->
                counting('c', 1, 3).putScalar(1, 0, 5.0), "[1, 0]", "[1, 3]");
    }

    @Test
    void zerosHaveRoomForTheirOffset() {
        assertElements(Nd4j.zeros(new int[] {2, 2}, new int[] {2, 1}, 3).addi(1), 1, 1, 1, 1);
    }
}
