package dev.nd4c;

import static dev.nd4c.Fixtures.assertElements;
import static dev.nd4c.Fixtures.assertRefused;
import static dev.nd4c.Fixtures.counting;
import static dev.nd4c.Fixtures.floats;
import static dev.nd4c.Fixtures.run;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;

/** The ops of linear algebra, on matrices that stock refuses or gets wrong. */
class LinearAlgebraTest {
    @ParameterizedTest
    @CsvSource({"16, 16", "40, 30"})
    void singularValuesAtAnySwitchNumber(int rows, int columns) {
        INDArray matrix = Transforms.sin(Transforms.pow(counting('c', rows, columns), 2));
        INDArray[] factors = Nd4j.exec(DynamicCustomOp.builder("svd").addInputs(matrix)
                .addIntegerArguments(0, 1, 16).build());
        INDArray product = factors[1].mulRowVector(factors[0]).mmul(factors[2].transpose());
        assertTrue(matrix.equalsWithEps(product, 1e-4));
        assertTrue(factors[0].equalsWithEps(Nd4j.linalg().svd(matrix, false, false), 1e-4));
    }

    @Test
    void qrOfATriangle() {
        INDArray matrix = square(1, 2, 0, 3);
        INDArray[] factors = Nd4j.linalg().qr(matrix);
        assertElements(factors[0].mmul(factors[1]), 1, 2, 0, 3);
        assertElements(factors[0].transpose().mmul(factors[0]), 1, 0, 0, 1);
    }

    @Test
    void noThresholdIsAbsolute() {
        assertElements(run("matrix_inverse", square(2, 1, 1, 1).mul(1e-4)).mul(1e-4), 1, -1, -1, 2);
        assertElements(run("cholesky", square(4e-8f, 0, 0, 9e-8f)).mul(1e4), 2, 0, 0, 3);
    }

    @Test
    void choleskyAllowsForRounding() {
        assertElements(run("cholesky", square(4, Math.nextUp(2f), 2, 10)), 2, 0, 1, 3);
    }

    @Test
    void aSingularSystemIsRefused() {
        INDArray[] system = {square(1, 2, 2, 4), counting('c', 2, 1)};
        assertRefused(ND4JIllegalStateException.class, () -> run("solve", system).getDouble(0),
                "singular");
    }

    @Test
    void theLogarithmOfAHugeDeterminant() {
        assertEquals(60 * Math.log(100),
                run("log_matrix_determinant", Nd4j.eye(60).mul(100)).getDouble(0), 1e-3);
    }

    @Test
    void aBatchOfProductsTrustsItsShapes() {
        SameDiff graph = SameDiff.create();
        SDVariable[] left = {graph.constant(counting('c', 2, 3))};
        SDVariable[] right = {graph.constant(counting('c', 3, 2))};
        assertElements(graph.batchMmul(left, right)[0].eval(), 22, 28, 49, 64);
    }

    private static INDArray square(float... values) {
        return floats(values).reshape(2, 2);
    }
}
