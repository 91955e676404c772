package dev.nd4c;

import static dev.nd4c.Fixtures.assertElements;
import static dev.nd4c.Fixtures.assertRefused;
import static dev.nd4c.Fixtures.counting;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.blas.BlasException;
import org.nd4j.linalg.api.blas.Lapack;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dimensionalityreduction.PCA;
import org.nd4j.linalg.eigen.Eigen;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.inverse.InvertMatrix;

/** LAPACK's routines, and the classes of ND4J that call them. */
class LapackTest {
    private final Lapack lapack = Nd4j.getBlasWrapper().lapack();

    private static INDArray square(char order, float... elements) {
        int size = (int) Math.sqrt(elements.length);
        return Nd4j.createFromArray(elements).reshape(size, size).dup(order);
    }

    private static void assertNear(INDArray expected, INDArray actual) {
        assertArrayEquals(expected.shape(), actual.shape());
        assertTrue(expected.equalsWithEps(actual, 1e-4), () -> expected + " but was " + actual);
    }

    @ParameterizedTest
    @ValueSource(chars = {'c', 'f'})
    void luFactorsMultiplyBack(char order) {
        for (INDArray a : new INDArray[] {counting(order, 4, 3), counting(order, 2, 3)}) {
            INDArray factors = a.dup(order);
            INDArray swaps = lapack.getrf(factors);
            assertEquals(a.rows(), swaps.getInt(0));
            assertNear(a, lapack.getPFactor(a.rows(), swaps)
                    .mmul(lapack.getLFactor(factors)).mmul(lapack.getUFactor(factors)));
        }
    }

    @Test
    void getriInvertsTheFactors() {
        INDArray a = square('f', 1, 2, 3, 4);
        int[] swaps = lapack.getrf(a).toIntVector();
        assertRefused(RuntimeException.class,
            () -> lapack.getri(2, a, 2, new int[] {9, 2}, null, 0, 0), "swaps", "9");
        lapack.getri(2, a, 2, swaps, null, 0, 0);
        assertElements(a, -2, 1, 1.5, -0.5);
        assertElements(InvertMatrix.invert(square('c', 1, 2, 3, 4), false), -2, 1, 1.5, -0.5);
    }

    @ParameterizedTest
    @ValueSource(chars = {'c', 'f'})
    void qrLeavesTheOrthonormalFactorInPlace(char order) {
        INDArray q = counting(order, 4, 2);
        INDArray r = Nd4j.create(DataType.FLOAT, 2, 2);
        lapack.geqrf(q, r);
        assertNear(counting('c', 4, 2), q.mmul(r));
        assertElements(q.transpose().mmul(q), 1, 0, 0, 1);
        assertRefused(RuntimeException.class, () -> lapack.geqrf(q, counting('c', 3, 3)), "[3,3]");
    }

    @ParameterizedTest
    @ValueSource(chars = {'c', 'f'})
    void choleskyReadsOneTriangle(char order) {
        INDArray lower = square(order, 4, 99, 2, 10);
        lapack.potrf(lower, true);
        assertElements(lower, 2, 0, 1, 3);
        INDArray upper = square(order, 4, 2, 99, 10);
        lapack.potrf(upper, false);
        assertElements(upper, 2, 1, 0, 3);
        assertRefused(BlasException.class, () -> lapack.potrf(square(order, 1, 2, 2, 1), true),
                "not positive definite");
    }

    @Test
    void eigenvaluesRiseAndVectorsAreColumns() {
        INDArray a = square('c', 2, 1, 0, 1, 2, 0, 0, 0, 2);
        INDArray vectors = a.dup();
        INDArray values = Eigen.symmetricGeneralizedEigenvalues(vectors);
        assertElements(values, 1, 2, 3);
        assertNear(a.mmul(vectors), vectors.mulRowVector(values));
        INDArray pair = counting('c', 2);
        assertEquals(0, lapack.syev('N', 'U', square('f', 2, 3, 99, 2), pair));
        assertElements(pair, -1, 5);
    }

    @ParameterizedTest
    @ValueSource(chars = {'c', 'f'})
    void singularVectorsAreSquare(char order) {
        INDArray a = counting(order, 3, 2);
        INDArray values = Nd4j.create(DataType.FLOAT, 1, 2);
        INDArray left = counting(order, 3, 3);
        INDArray right = counting(order, 2, 2);
        lapack.gesvd(a, values, left, right);
        assertNear(a, left.getColumns(0, 1).mulRowVector(values).mmul(right));
        assertElements(left.mmul(left.transpose()), 1, 0, 0, 0, 1, 0, 0, 0, 1);
        assertRefused(IllegalArgumentException.class,
            () -> lapack.gesvd(a, values, right, null), "U", "[3, 3]");
        assertElements(Nd4j.linalg().svd(square('c', 0, 3, 4, 0), false, false, 16), 4, 3);
    }

    @Test
    void principalComponentsOfManyRowsNeedNoSquareOfThem() {
        INDArray line = counting('c', 200_000, 1).mmul(Nd4j.createFromArray(3f, 4f).reshape(1, 2));
        INDArray direction = PCA.pca_factor(line.castTo(DataType.DOUBLE), 1, true);
        assertElements(direction.mul(direction), 0.36, 0.64);
    }
}
