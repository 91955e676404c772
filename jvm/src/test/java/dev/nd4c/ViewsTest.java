package dev.nd4c;

import static dev.nd4c.Fixtures.assertElements;
import static dev.nd4c.Fixtures.counting;
import static dev.nd4c.Fixtures.floats;
import static dev.nd4c.Fixtures.run;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;
import static org.nd4j.linalg.indexing.NDArrayIndex.point;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;

/** Views share their elements, and results do not depend on the order in memory. */
class ViewsTest {
    @ParameterizedTest
    @ValueSource(chars = {'c', 'f'})
    void writesThroughViewsReachTheParent(char order) {
        INDArray matrix = counting(order, 3, 3);
        matrix.getRow(1).muli(10);
        matrix.getColumn(2).addi(100);
        matrix.get(interval(0, 2, 3), point(0)).assign(0);
        assertElements(matrix, 0, 2, 103, 40, 50, 160, 0, 8, 109);
    }

    @ParameterizedTest
    @ValueSource(chars = {'c', 'f'})
    void viewsOfViewsKeepTheirOffsets(char order) {
        INDArray block = counting(order, 4, 4).get(interval(1, 4), interval(1, 4));
        assertElements(block.getRow(1), 10, 11, 12);
        assertElements(block.transpose().getRow(2), 8, 12, 16);
        assertEquals(15, block.getScalar(2, 1).getDouble(0));
    }

    @ParameterizedTest
    @ValueSource(chars = {'c', 'f'})
    void subarraysAreNumberedInCOrder(char order) {
        INDArray array = counting(order, 2, 3, 2);
        assertElements(array.tensorAlongDimension(1, 1), 2, 4, 6);
        assertElements(array.tensorAlongDimension(2, 2, 0), 5, 6, 11, 12);
        assertThrows(IllegalArgumentException.class, () -> array.tensorAlongDimension(4, 1));
    }

    @ParameterizedTest
    @ValueSource(chars = {'c', 'f'})
    void rowAndColumnVectorsLieAlongTheirAxes(char order) {
        assertElements(counting(order, 2, 2).addiRowVector(counting('c', 2)), 2, 4, 4, 6);
        assertElements(counting(order, 2, 2).rsubiColumnVector(counting('c', 2, 1)), 0, -1, -1, -2);
    }

    @ParameterizedTest
    @ValueSource(chars = {'c', 'f'})
    void productsTakeAnyLayout(char order) {
        INDArray target = Nd4j.zeros(4, 4);
        INDArray corner = target.get(interval(2, 4), interval(0, 2));
        counting(order, 2, 3).mmuli(counting('c', 2, 3).transpose(), corner);
        assertElements(corner, 14, 32, 32, 77);
        assertEquals(155, target.sumNumber().doubleValue());
        assertElements(counting(order, 2, 3).mmul(counting('c', 3)), 14, 32);
    }

    @Test
    void imagesInOrderF() {
        for (String op : List.of("resize_bilinear", "resize_area")) {
            assertEquals(run(op, counting('c', 1, 4, 4, 2), 3, 2),
                    run(op, counting('f', 1, 4, 4, 2), 3, 2));
        }
        assertElements(run("space_to_depth", counting('f', 1, 2, 4, 1), 2, 1),
                1, 2, 5, 6, 3, 4, 7, 8);
    }

    @Test
    void opsTakeBlocksAndEverySecondElement() {
        INDArray block = counting('c', 3, 3).get(interval(1, 3), interval(1, 3));
        assertElements(run("split", block, 2, 1), 5, 8);
        assertElements(run("expand_dims", block, 1), 5, 6, 8, 9);
        INDArray vector = floats(1, 50, 1, 60);
        INDArray spaced = vector.get(interval(0, 2, 4));
        assertElements(run("log_softmax", spaced), -Math.log(2), -Math.log(2));
        Nd4j.exec(DynamicCustomOp.builder("range").addFloatingPointArguments(3.0, 5.0, 1.0)
                .addOutputs(spaced).build());
        assertElements(vector, 3, 50, 4, 60);
    }

    @Test
    void overlappingOperandsActAsIfCopiedFirst() {
        INDArray matrix = counting('c', 2, 2);
        assertElements(matrix.addi(matrix.transpose()), 2, 5, 5, 8);
        INDArray vector = counting('c', 4);
        vector.get(interval(1, 4)).assign(vector.get(interval(0, 3)));
        assertElements(vector, 1, 1, 2, 3);
        INDArray turned = counting('c', 2, 2);
        assertElements(turned.assign(turned.transpose()), 1, 3, 2, 4);
        INDArray ones = Nd4j.ones(50, 400);
        assertElements(ones.subi(ones.getRow(0, true)), new double[50 * 400]);
        INDArray square = counting('c', 2, 2);
        assertElements(square.mmuli(square, square), 7, 10, 15, 22);
    }

    @Test
    void anAssignedRowFillsEveryRow() {
        assertElements(Nd4j.zeros(2, 3).assign(counting('c', 1, 3)), 1, 2, 3, 1, 2, 3);
    }

    @Test
    void aQueuedOpSeesTheValuesAtItsCall() {
        INDArray source = counting('c', 3);
        INDArray doubled = source.mul(2);
        source.putScalar(0, 50);
        source.addi(1);
        assertElements(doubled, 2, 4, 6);
        assertElements(source, 51, 3, 4);
    }

    @Test
    void changingTheArrayThatShapeReturnsLeavesOpsAlone() {
        INDArray vector = counting('c', 3);
        INDArray copy = Nd4j.zeros(3);
        vector.shape()[0] = 1000;
        assertElements(copy.assign(vector), 1, 2, 3);
    }

    @Test
    void changingOneArraysShapeOrStridesLeavesItsLikesAlone() {
        INDArray changed = Nd4j.create(DataType.FLOAT, 2, 5);
        INDArray earlier = Nd4j.create(DataType.FLOAT, 2, 5);
        changed.shape()[1] = 7;
        changed.stride()[0] = 7;
        changed.shapeInfoJava()[2] = 3;
        for (INDArray other : new INDArray[] {earlier, Nd4j.create(DataType.FLOAT, 2, 5)}) {
            assertEquals(5, other.size(1));
            assertArrayEquals(new long[] {2, 5}, other.shape());
            assertArrayEquals(new long[] {5, 1}, other.stride());
            assertEquals(10, other.add(1).sumNumber().doubleValue());
        }
    }

    @Test
    void emptyArraysKeepTheirShapes() {
        assertTrue(Nd4j.empty().isEmpty());
        assertElements(Nd4j.zeros(0, 3).sum(0), 0, 0, 0);
        assertElements(Nd4j.zeros(2, 0).mmul(Nd4j.zeros(0, 2)), 0, 0, 0, 0);
    }
}
