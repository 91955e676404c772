package dev.nd4c;

import static dev.nd4c.Fixtures.assertElements;
import static dev.nd4c.Fixtures.counting;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.AddOp;
import org.nd4j.linalg.api.ops.impl.transforms.same.Max;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.exception.ND4JOpProfilerException;
import org.nd4j.linalg.factory.Broadcast;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.BooleanIndexing;
import org.nd4j.linalg.indexing.conditions.Conditions;
import org.nd4j.linalg.ops.transforms.Transforms;
import org.nd4j.linalg.profiler.ProfilerConfig;

/** Each kind of op reaches the runtime with its arguments. */
class ExecutionerTest {
    private final INDArray matrix = counting('f', 2, 3);

    @AfterEach
    void restoreTheProfiler() {
        Nd4j.getExecutioner().setProfilingConfig(ProfilerConfig.builder().build());
    }

    @Test
    void elementwiseKinds() {
        assertElements(Transforms.sqrt(matrix.mul(matrix)), 1, 2, 3, 4, 5, 6);
        assertElements(Nd4j.exec(new Max(matrix, matrix.rsub(7), matrix.ulike())),
                6, 5, 4, 4, 5, 6);
        assertElements(Transforms.relu(matrix.sub(3)), 0, 0, 0, 1, 2, 3);
        assertElements(matrix.gt(4), 0, 0, 0, 0, 1, 1);
        assertElements(matrix.eps(matrix.rsub(4)), 0, 1, 0, 0, 0, 0);
        INDArray scaledRows = Broadcast.mul(matrix, counting('c', 2), matrix.ulike(), 0);
        assertElements(scaledRows, 1, 2, 3, 8, 10, 12);
        BooleanIndexing.replaceWhere(matrix, 0, Conditions.greaterThan(3));
        assertElements(matrix, 1, 2, 3, 0, 0, 0);
    }

    @Test
    void reducingKinds() {
        assertElements(matrix.sum(-1), 6, 15);
        assertArrayEquals(new long[] {1, 3}, matrix.mean(true, 0).shape());
        assertElements(matrix.sum(Nd4j.zeros(1, 3), 0), 5, 7, 9);
        assertEquals(3.5, matrix.varNumber().doubleValue(), 1e-6);
        assertElements(matrix.var(false, 0), 2.25, 2.25, 2.25);
        assertEquals(2, matrix.scan(Conditions.greaterThan(4)).intValue());
        assertTrue(matrix.gt(5).any());
        assertEquals(3, BooleanIndexing.firstIndex(counting('c', 6), Conditions.greaterThan(3))
                .getInt(0));
        assertEquals(6, matrix.distance1(matrix.add(1)), 1e-6);
        assertElements(Transforms.allManhattanDistances(matrix, matrix, 1), 0, 9, 9, 0);
    }

    @Test
    void aDeclarableOpMakesOrInfersItsOutputs() {
        DynamicCustomOp op = DynamicCustomOp.builder("matmul")
                .addInputs(matrix, matrix).addIntegerArguments(0, 1).build();
        LongShapeDescriptor inferred = op.calculateOutputShape().get(0);
        assertArrayEquals(new long[] {2, 2}, inferred.getShape());
        assertEquals(DataType.FLOAT, inferred.dataType());
        INDArray product = Nd4j.exec(op)[0];
        assertElements(product, 14, 32, 32, 77);
        assertSame(product, op.getOutputArgument(0));
    }

    @Test
    void anOpCalledInPlaceWritesToItsInput() {
        Nd4j.exec(DynamicCustomOp.builder("apply_sgd").addInputs(matrix, matrix.dup())
                .addFloatingPointArguments(0.5).callInplace(true).build());
        assertElements(matrix, 0.5, 1, 1.5, 2, 2.5, 3);
    }

    @Test
    void synonymsShareStocksHash() {
        assertEquals(-2218063952865660720L,
                Nd4j.getExecutioner().getCustomOperations().get("ApplyGradientDescent").getHash());
    }

    @Test
    void aContextSuppliesTheArguments() throws Exception {
        try (OpContext context = Nd4j.getExecutioner().buildContext()) {
            context.setInputArrays(matrix, matrix);
            context.setOutputArrays(matrix.ulike());
            Nd4j.exec(new AddOp(), context);
            assertElements(context.getOutputArray(0), 2, 4, 6, 8, 10, 12);
        }
    }

    @Test
    void sameDiffRunsAGraphRepeatedly() {
        SameDiff graph = SameDiff.create();
        SDVariable input = graph.placeHolder("input", DataType.FLOAT, -1, 3);
        SDVariable output = input.mmul(graph.var("weights", counting('c', 3, 2))).mul(0.5).sum(1);
        assertElements(output.eval(Map.of("input", matrix)), 25, 56.5);
        assertElements(output.eval(Map.of("input", matrix.mul(2))), 50, 113);
    }

    @Test
    void blasGoesThroughOps() {
        INDArray vector = counting('c', 3);
        assertEquals(14, Nd4j.getBlasWrapper().dot(vector, vector), 1e-6);
        assertElements(Nd4j.getBlasWrapper().axpy(2.0, vector, Nd4j.ones(3)), 3, 5, 7);
        assertElements(Nd4j.getBlasWrapper().gemv(2.0, matrix, vector, 1.0, Nd4j.ones(2)), 29, 65);
        INDArray product = Nd4j.gemm(matrix, matrix, Nd4j.ones(2, 2), false, true, 1, -1);
        assertElements(product, 13, 31, 31, 76);
    }

    @Test
    void theFactoryMovesSubarrays() {
        assertElements(Nd4j.pullRows(matrix, 1, 1, 1, 0), 4, 5, 6, 4, 5, 6, 1, 2, 3);
        assertElements(Nd4j.tear(matrix, 0)[2], 3, 6);
        INDArray other = counting('c', 2, 3).muli(3);
        Nd4j.averageAndPropagate(new INDArray[] {matrix, other});
        assertElements(other, 2, 4, 6, 8, 10, 12);
    }

    @Test
    void anArgumentThatNamesAnOrderDecidesIt() {
        assertEquals('f', resultOf("order", matrix, 1).ordering());
        assertEquals('f', resultOf("reshape", matrix, -'f', 3, 2).ordering());
        assertEquals('f', resultOf("create", Nd4j.createFromArray(2L, 3L), 'f', 5).ordering());
        assertEquals('c', resultOf("order", matrix.dup('f'), 0).ordering());
    }

    private static INDArray resultOf(String op, INDArray input, int... integers) {
        return Nd4j.exec(DynamicCustomOp.builder(op).addInputs(input)
                .addIntegerArguments(integers).build())[0];
    }

    @Test
    void nanPanicSeesArithmeticMethods() {
        INDArray zeros = Nd4j.zeros(2);
        ProfilerConfig panic = ProfilerConfig.builder().checkForNAN(true).build();
        Nd4j.getExecutioner().setProfilingConfig(panic);
        assertThrows(ND4JOpProfilerException.class, () -> zeros.div(zeros));
    }

    @Test
    void sameDiffDifferentiatesRunningProductsAlongEachAxis() {
        SameDiff graph = SameDiff.create();
        SDVariable x = graph.var("x", counting('c', 2, 3));
        graph.cumprod(x, 0).sum().add(graph.cumprod(x, 1).mul(10).sum()).markAsLoss();
        for (int run = 0; run < 2; run++) {
            assertElements(graph.calculateGradients(Map.of(), "x").get("x"),
                    95, 46, 27, 361, 282, 203);
        }
    }
}
