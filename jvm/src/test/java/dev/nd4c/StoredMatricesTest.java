package dev.nd4c;

import static dev.nd4c.Fixtures.assertElements;
import static dev.nd4c.Fixtures.assertRefused;
import static dev.nd4c.Fixtures.counting;

import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.blas.Level2;
import org.nd4j.linalg.api.blas.Level3;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** The BLAS routines on symmetric, triangular, banded and packed matrices, and rotations. */
class StoredMatricesTest {
    private final Level2 level2 = Nd4j.getBlasWrapper().level2();
    private final Level3 level3 = Nd4j.getBlasWrapper().level3();
    private final INDArray x = counting('c', 3);
    private final INDArray y = Nd4j.createFromArray(1f, 1f, 1f);

    @Test
    void symmetricProductsReadOneTriangle() {
        level2.symv('f', 'U', 1, counting('f', 3, 3), x, 2, y);
        assertElements(y, 16, 32, 44);
        level2.spmv('f', 'L', 2, counting('c', 6), x, 0, y);
        assertElements(y, 28, 50, 62);
        // The diagonal is 1 2 3, and the next one 4 5.
        level2.sbmv('f', 'L', 1, counting('f', 2, 3), x, 0, y);
        assertElements(y, 9, 23, 19);
    }

    @Test
    void bandProductTakesItsRowsFromTheVectors() {
        // The matrix is [4 2 0; 7 5 3; 0 8 6].
        level2.gbmv('f', 'N', 1, 1, 1, counting('f', 3, 3), x, 0, y);
        assertElements(y, 8, 26, 34);
        level2.gbmv('f', 'T', 1, 1, 1, counting('c', 3, 3), x, 0, y);
        assertElements(y, 18, 36, 24);
    }

    @Test
    void updatesChangeOneTriangle() {
        INDArray a = counting('f', 3, 3);
        level2.syr('f', 'L', 3, 1, x, a);
        assertElements(a, 2, 2, 3, 6, 9, 6, 10, 14, 18);
        level2.syr2('f', 'U', 1, x, y, a);
        assertElements(a, 4, 5, 7, 6, 13, 11, 10, 14, 24);
        INDArray packed = counting('c', 6);
        level2.spr('f', 'U', 1, x, packed);
        assertElements(packed, 2, 4, 7, 7, 11, 15);
        level2.spr2('f', 'L', -1, x, y, packed);
        assertElements(packed, 0, 1, 3, 3, 6, 9);
    }

    @Test
    void triangularSolvesUndoTheProducts() {
        level2.trmv('f', 'L', 'T', 'U', counting('f', 3, 3), x);
        assertElements(x, 30, 26, 3);
        level2.trsv('f', 'L', 'T', 'U', counting('c', 3, 3), x);
        assertElements(x, 1, 2, 3);
        level2.tpmv('f', 'U', 'N', 'N', counting('c', 6), x);
        assertElements(x, 17, 21, 18);
        level2.tpsv('f', 'U', 'N', 'N', counting('c', 6), x);
        assertElements(x, 1, 2, 3);
        level2.tbmv('f', 'U', 'N', 'N', counting('f', 2, 3), x);
        assertElements(x, 8, 19, 18);
        level2.tbsv('f', 'U', 'N', 'N', counting('f', 2, 3), x);
        assertElements(x, 1, 2, 3);
    }

    @Test
    void matrixRoutinesWorkFromEitherSide() {
        INDArray a = counting('f', 2, 2);
        INDArray c = counting('f', 3, 2);
        level3.symm('f', 'R', 'U', 1, a, counting('c', 3, 2), 0, c);
        assertElements(c, 5, 10, 11, 22, 17, 34);
        INDArray b = counting('f', 3, 2);
        level3.trmm('f', 'R', 'L', 'N', 'N', 2, a, b, b);
        assertElements(b, 14, 16, 30, 32, 46, 48);
        level3.trsm('f', 'R', 'L', 'N', 'N', 0.5, a, b);
        assertElements(b, 1, 2, 3, 4, 5, 6);
        level3.syrk('f', 'U', 'T', 1, b, 0, a);
        assertElements(a, 35, 44, 3, 56);
        level3.syr2k('f', 'L', 'N', 1, counting('c', 2, 1), counting('c', 2, 1), 1, a);
        assertElements(a, 37, 44, 7, 64);
    }

    @Test
    void rotationChangesBothVectors() {
        Nd4j.getBlasWrapper().level1().rot(2, x, y, 0.6, 0.8);
        assertElements(x, 1.4, 2, 3);
        assertElements(y, -0.2, -1, 1);
    }

    @Test
    void wrongLengthsAndLettersAreRefused() {
        assertRefused(RuntimeException.class,
            () -> level2.spmv('f', 'U', 1, counting('c', 5), x, 0, y), "5", "6");
        assertRefused(RuntimeException.class,
            () -> level2.trsv('f', 'U', 'N', 'N', counting('f', 4, 4), x), "[4,4]");
        assertRefused(RuntimeException.class,
            () -> level2.gbmv('f', 'N', 2, 2, 1, counting('f', 3, 3), x, 0, y), "5 rows");
        assertRefused(IllegalArgumentException.class,
            () -> level2.symv('f', 'X', 1, counting('f', 3, 3), x, 0, y), "Uplo", "'X'");
    }
}
