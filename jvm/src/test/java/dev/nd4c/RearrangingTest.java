package dev.nd4c;

import static dev.nd4c.Fixtures.assertElements;
import static dev.nd4c.Fixtures.assertRefused;
import static dev.nd4c.Fixtures.counting;
import static dev.nd4c.Fixtures.floats;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.common.util.ArrayUtil;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.scatter.ScatterUpdate;
import org.nd4j.linalg.factory.Nd4j;

/** The factory joins, picks, sorts and shuffles by logical position, whatever the layout. */
class RearrangingTest {
    @ParameterizedTest
    @ValueSource(chars = {'c', 'f'})
    void joining(char order) {
        INDArray block = counting(order, 3, 3).get(interval(1, 3), interval(1, 3));
        assertElements(Nd4j.concat(1, counting('c', 2, 1), block), 1, 5, 6, 2, 8, 9);
        assertElements(Nd4j.toFlattened('f', block, floats(0)), 5, 8, 6, 9, 0);
        assertElements(Nd4j.accumulate(counting('f', 2, 2), List.of(block, block)), 11, 14, 19, 22);
    }

    @Test
    void averagingPairsElementsByPosition() {
        INDArray[] arrays = {counting('c', 2, 2), counting('f', 2, 2).muli(3)};
        assertElements(Nd4j.averageAndPropagate(arrays), 2, 4, 6, 8);
        assertElements(arrays[1], 2, 4, 6, 8);
        INDArray large = Nd4j.valueArrayOf(new long[] {1}, 60000, DataType.FLOAT16);
        assertElements(Nd4j.averageAndPropagate(List.of(large, large.dup())), 60000);
        assertElements(Nd4j.averageAndPropagate(
                List.of(Nd4j.createFromArray(1), Nd4j.createFromArray(3))), 2);
    }

    @ParameterizedTest
    @ValueSource(chars = {'c', 'f'})
    void pulling(char order) {
        INDArray matrix = counting(order, 3, 2);
        assertElements(matrix.getRows(2, 0, 2), 5, 6, 1, 2, 5, 6);
        assertElements(matrix.getColumns(1), 2, 4, 6);
        assertElements(Nd4j.pullRows(matrix, matrix, 1, 2, 1, 0), 5, 6, 3, 4, 1, 2);
    }

    @ParameterizedTest
    @ValueSource(chars = {'c', 'f'})
    void sortingAlongAnAxis(char order) {
        INDArray matrix = floats(3, 1, 2, 0, 5, 4).reshape(2, 3).dup(order);
        assertElements(Nd4j.sort(matrix.dup(order), 0, true), 0, 1, 2, 3, 5, 4);
        assertElements(Nd4j.sort(matrix.dup(order), -1, false), 3, 2, 1, 5, 4, 0);
        assertElements(Nd4j.sortWithIndices(matrix.dup(order), 1, true)[0], 1, 2, 0, 0, 2, 1);
        Nd4j.sort(matrix.getColumn(0), true);
        assertElements(matrix, 0, 1, 2, 3, 5, 4);
        assertRefused(RuntimeException.class, () -> Nd4j.sort(matrix, 7, true), "7");
    }

    @ParameterizedTest
    @ValueSource(chars = {'c', 'f'})
    void aSortedArrayRisesWithItsSingleIndex(char order) {
        INDArray sorted = Nd4j.sort(counting(order, 2, 3).rsubi(6), true);
        for (int index = 0; index < 6; index++) {
            assertEquals(index, sorted.getDouble(index));
        }
        assertEquals(3.5, counting(order, 2, 3).medianNumber().doubleValue());
        assertElements(counting(order, 2, 2, 3).percentile(25, 1, 2), 1.75, 7.75);
    }

    @Test
    void nanSortsLast() {
        assertElements(Nd4j.sort(floats(3, Float.NaN, 1, 2, Float.NaN, 0), true),
                0, 1, 2, 3, Double.NaN, Double.NaN);
    }

    @ParameterizedTest
    @ValueSource(chars = {'c', 'f'})
    void shufflingMovesWholeSubarraysAlike(char order) {
        INDArray images = counting(order, 8, 2, 2);
        INDArray labels = counting('c', 8, 1);
        Nd4j.shuffle(List.of(images, labels), new java.util.Random(3),
                List.of(new int[] {1, 2}, new int[] {1}));
        assertNotEquals(counting('c', 8, 1), labels);
        for (int item = 0; item < 8; item++) {
            double last = 4 * labels.getDouble(item);
            assertElements(images.slice(item), last - 3, last - 2, last - 1, last);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 10, 101})
    void shufflingDrawsTheSwapsOfNd4j(int count) {
        INDArray rows = counting('c', count, 37);
        Nd4j.shuffle(rows, new java.util.Random(count), 1);
        int[] partners = ArrayUtil.buildInterleavedVector(new java.util.Random(count), count);
        INDArray before = counting('c', count, 37);
        for (int item = 0; item < count; item++) {
            if (partners[item] >= 0) {
                assertEquals(before.getRow(item), rows.getRow(partners[item]));
                assertEquals(before.getRow(partners[item]), rows.getRow(item));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(chars = {'c', 'f'})
    void scattering(char order) {
        INDArray matrix = counting(order, 3, 2);
        Nd4j.scatterUpdate(ScatterUpdate.UpdateOp.ADD, matrix, Nd4j.createFromArray(2, 2),
                counting('c', 2, 2), 1);
        assertElements(matrix, 1, 2, 3, 4, 9, 12);
        assertRefused(RuntimeException.class, () -> Nd4j.scatterUpdate(
                ScatterUpdate.UpdateOp.ASSIGN, matrix, Nd4j.createFromArray(0, 100_000_000),
                counting('c', 2, 2), 1), "100000000");
        assertRefused(IllegalStateException.class, () -> Nd4j.scatterUpdate(
                ScatterUpdate.UpdateOp.ADD, matrix, Nd4j.createFromArray(0, 1, 1),
                counting('c', 3, 2), 0), "3 indices", "2 updates");
        assertElements(matrix, 1, 2, 3, 4, 9, 12);
    }

    @Test
    void aResultIsInOrderFOnlyIfItsInputIs() {
        INDArray permuted = counting('c', 4, 2, 3).permute(1, 2, 0);
        assertEquals('c', permuted.ordering());
        assertEquals('c', permuted.argMax(0).ordering());
    }

    @Test
    void joiningAndRepeatingKeepOrderF() {
        INDArray column = counting('f', 2, 1);
        INDArray[] results = {Nd4j.hstack(column, column), Nd4j.tile(column, 1, 2),
            column.repeat(1, 2), Nd4j.stack(1, column, column)};
        for (INDArray result : results) {
            assertEquals('f', result.ordering());
            assertEquals(2, result.getDouble(1));
        }
    }
}
