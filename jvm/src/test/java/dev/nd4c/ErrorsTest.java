package dev.nd4c;

import static dev.nd4c.Fixtures.assertElements;
import static dev.nd4c.Fixtures.assertRefused;
import static dev.nd4c.Fixtures.counting;
import static dev.nd4c.Fixtures.run;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.bytedeco.javacpp.FloatPointer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.blas.Level1;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.impl.scatter.ScatterUpdate.UpdateOp;
import org.nd4j.linalg.api.ops.impl.transforms.strict.Exp;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;

/** A mistake is an exception that says what is wrong, after which the backend works. */
class ErrorsTest {
    private static final Class<ND4JIllegalStateException> REFUSED = ND4JIllegalStateException.class;

    @Test
    void wrongShapes() {
        INDArray matrix = counting('c', 2, 3);
        INDArray nine = counting('c', 9);
        INDArray four = counting('c', 4);
        assertRefused(REFUSED, () -> Nd4j.gemm(matrix, matrix, false, false), "matmul", "[2,3]");
        assertRefused(IllegalStateException.class, () -> matrix.addi(counting('c', 2, 2)), "addi");
        assertRefused(REFUSED, () -> Nd4j.exec(new Exp(nine, four)), "[4]");
        assertRefused(REFUSED, () -> nine.distance2(four), "[4]");
        assertRefused(IllegalArgumentException.class, () -> Nd4j.getBlasWrapper().dot(nine, four),
                "dot");
        assertRefused(RuntimeException.class, () -> Transforms.cosineSim(nine, four), "4");
        Level1 blas = Nd4j.getBlasWrapper().level1();
        assertRefused(RuntimeException.class, () -> blas.axpy(9, 1, nine, four), "4");
        assertElements(four, 1, 2, 3, 4);
        assertElements(matrix, 1, 2, 3, 4, 5, 6);
    }

    @Test
    void wrongTypes() {
        INDArray flags = Nd4j.create(DataType.BOOL, 1, 1, 3, 3);
        assertRefused(REFUSED, () -> Nd4j.exec(convolution(flags, 1)), "conv2d", "bool");
        INDArray doubles = Nd4j.create(DataType.DOUBLE, 2, 2);
        assertRefused(IllegalStateException.class, () -> Nd4j.ones(2, 2).mmul(doubles), "DOUBLE");
    }

    @Test
    void wrongArguments() {
        assertRefused(REFUSED, () -> Nd4j.exec(convolution(Nd4j.zeros(1, 1, 3, 3), 0)), "conv2d");
        assertRefused(REFUSED, () -> counting('c', 2, 2).sum(7), "7");
        INDArray[] inputs = {counting('c', 2)};
        assertRefused(REFUSED, () -> Nd4j.exec(new DynamicCustomOp("no_such_op", inputs, null)),
                "no_such_op");
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 100_000_000})
    void indicesOutOfRange(int index) {
        INDArray rows = counting('c', 4, 2);
        INDArray indices = Nd4j.createFromArray(index);
        for (String op : List.of("gather", "gather_nd", "embedding_lookup")) {
            assertRefused(REFUSED, () -> run(op, new INDArray[] {rows, indices}), op, "" + index);
        }
        INDArray[] scattered = {rows, indices, counting('c', 1, 2)};
        for (String op : List.of("add", "sub", "mul", "div", "max", "min", "upd")) {
            assertRefused(REFUSED, () -> run("scatter_" + op, scattered), "" + index);
        }
        assertRefused(REFUSED, () ->
                Nd4j.scatterUpdate(UpdateOp.ADD, rows, indices, scattered[2], 1), "" + index);
        assertElements(rows, 1, 2, 3, 4, 5, 6, 7, 8);
        assertRefused(RuntimeException.class, () -> rows.getRows(0, index));
    }

    @Test
    void anIndexOfMinusOne() {
        INDArray[] inputs = {counting('c', 4, 2), Nd4j.createFromArray(-1)};
        assertElements(run("gather", inputs), 7, 8);
    }

    /** The places are those of the kernel, the stride and the dilation. */
    @ParameterizedTest
    @ValueSource(ints = {0, 2, 6})
    void windowsWithAZero(int place) {
        INDArray image = counting('c', 1, 1, 3, 3);
        int[] integers = {2, 2, 1, 1, 0, 0, 1, 1, 0, 0, 0};
        integers[place] = 0;
        for (String op : List.of("maxpool2d", "avgpool2d")) {
            assertRefused(REFUSED, () -> run(op, image, integers), op, "0");
        }
        INDArray[] inputs = {image, counting('c', 2, 2, 1, 1)};
        assertRefused(REFUSED, () -> run("conv2d", inputs, integers), "conv2d", "0");
    }

    @Test
    void countsOfZero() {
        INDArray four = counting('c', 4);
        assertRefused(REFUSED, () -> run("split", four, 0), "split");
        assertRefused(REFUSED, () -> run("histogram", four, 0), "histogram");
        assertRefused(REFUSED, () -> run("strided_slice", four, 0, 0, 0, 0, 0, 0, 4, 0), "slice");
    }

    @ParameterizedTest
    @ValueSource(ints = {7, -9})
    void axesOutOfRange(int axis) {
        INDArray matrix = counting('c', 2, 2);
        for (String op : List.of("stack", "expand_dims", "reduce_sum", "softmax")) {
            assertRefused(REFUSED, () -> run(op, matrix, axis), op, "" + axis);
        }
        assertRefused(REFUSED, () -> run("permute", matrix, 0, axis), "" + axis);
        assertRefused(REFUSED, () -> run("onehot", matrix, axis, 5), "" + axis);
        assertRefused(REFUSED, () -> run("cumsum", matrix, 0, 0, axis), "" + axis);
        assertRefused(RuntimeException.class, () -> Nd4j.sort(matrix, axis, true), "" + axis);
        assertRefused(REFUSED, () -> run("permute", matrix, 1, 1), "permute");
        assertRefused(RuntimeException.class, () -> matrix.tensorAlongDimension(0, axis));
    }

    @Test
    void viewsThatLeaveTheirMemory() {
        INDArray stray = Nd4j.create(counting('c', 4).data(), new long[] {4}, new long[] {1000}, 0);
        assertRefused(REFUSED, stray::sumNumber, "input 0");
        assertRefused(IndexOutOfBoundsException.class, () -> stray.getDouble(3), "3000");
        assertRefused(IndexOutOfBoundsException.class, () -> stray.data().put(-1, 0), "-1");
    }

    @Test
    void buffersThatLeaveTheirPointer() {
        FloatPointer two = new FloatPointer(1f, 2f);
        assertRefused(IllegalArgumentException.class, () ->
                Nd4j.createBuffer(two, 3, DataType.FLOAT), "capacity of 2", "3 elements");
        assertElements(Nd4j.create(Nd4j.createBuffer(two, 2, DataType.FLOAT), 2), 1, 2);
    }

    @Test
    void aRandomChoiceAmongNoNumbers() {
        assertRefused(IllegalArgumentException.class, () -> Nd4j.getRandom().nextInt(0), "0");
        assertRefused(IllegalArgumentException.class, () -> Nd4j.getRandom().nextInt(5, 2), "-3");
    }

    @Test
    void outputsThatCannotAllHoldAResult() {
        INDArray four = counting('c', 4);
        INDArray half = Nd4j.zeros(2);
        assertRefused(REFUSED, () -> Nd4j.exec(halves(four, half, Nd4j.zeros(2), Nd4j.zeros(2))),
                "split", "2 results", "3 outputs");
        assertRefused(REFUSED, () -> Nd4j.exec(halves(four, half, half)), "split", "same element");
        assertElements(half, 0, 0);
    }

    @Test
    void impossibleAllocations() {
        assertRefused(REFUSED, () -> Nd4j.create(DataType.FLOAT, 1L << 32, 1L << 32), "shape");
        assertRefused(REFUSED, () -> Nd4j.create(DataType.FLOAT, 1L << 45), "Failed to allocate");
    }

    @Test
    void aDotProductNeedsOneType() {
        assertRefused(ND4JIllegalStateException.class, () ->
                Nd4j.getBlasWrapper().dot(Nd4j.ones(2), Nd4j.ones(DataType.DOUBLE, 2)),
                "FLOAT", "DOUBLE");
    }

    @Test
    void useAfterClose() {
        INDArray array = counting('c', 2, 2);
        INDArray row = array.getRow(1);
        INDArray queued = array.mul(2);
        array.close();
        array.close();
        INDArray next = Nd4j.ones(2);
        assertTrue(row.wasClosed());
        assertRefused(IllegalStateException.class, () -> row.getDouble(0), "released");
        assertRefused(IllegalStateException.class, () -> next.addi(row), "add: input 1");
        assertRefused(IllegalStateException.class, () -> next.addi(next, row), "output 0");
        assertElements(queued, 2, 4, 6, 8);
    }

    private static DynamicCustomOp halves(INDArray input, INDArray... outputs) {
        return DynamicCustomOp.builder("split").addInputs(input).addOutputs(outputs)
                .addIntegerArguments(2, 0).build();
    }

    private static DynamicCustomOp convolution(INDArray input, int stride) {
        return DynamicCustomOp.builder("conv2d")
                .addInputs(input, Nd4j.create(input.dataType(), 2, 2, 1, 1))
                .addIntegerArguments(2, 2, stride, stride, 0, 0, 1, 1, 0).build();
    }
}
