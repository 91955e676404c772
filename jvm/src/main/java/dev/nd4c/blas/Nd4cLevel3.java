package dev.nd4c.blas;

import org.nd4j.linalg.api.blas.Level3;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Matrix-matrix routines. Each array's strides give its layout, so the order is unused. */
public final class Nd4cLevel3 implements Level3 {
    @Override
    public void gemm(char order, char transposeA, char transposeB, double alpha, INDArray a,
            INDArray b, double beta, INDArray c) {
        Products.multiply(a, false, b, false, alpha, beta, c);
    }

    @Override
    public void gemm(INDArray a, INDArray b, INDArray c, boolean transposeA, boolean transposeB,
            double alpha, double beta) {
        Products.multiply(a, transposeA, b, transposeB, alpha, beta, c);
    }

    @Override
    public void symm(char order, char side, char triangle, double alpha, INDArray a, INDArray b,
            double beta, INDArray c) {
        INDArray matrix = StoredMatrix.triangle(a, triangle).mirror();
        Products.multiply(matrix, false, onLeft(side, b), false, alpha, beta, onLeft(side, c));
    }

    @Override
    public void syrk(char order, char triangle, char transpose, double alpha, INDArray a,
            double beta, INDArray c) {
        boolean flip = Options.isTransposed(transpose);
        StoredMatrix.triangle(c, triangle)
                .update(matrix -> Products.multiply(a, flip, a, !flip, alpha, beta, matrix));
    }

    @Override
    public void syr2k(char order, char triangle, char transpose, double alpha, INDArray a,
            INDArray b, double beta, INDArray c) {
        boolean flip = Options.isTransposed(transpose);
        StoredMatrix.triangle(c, triangle).update(matrix -> {
            Products.multiply(a, flip, b, !flip, alpha, beta, matrix);
            Products.multiply(b, flip, a, !flip, alpha, 1, matrix);
        });
    }

    @Override
    public void trmm(char order, char side, char triangle, char transpose, char diagonal,
            double alpha, INDArray a, INDArray b, INDArray c) {
        // As in BLAS, the product replaces b, and c is unused.
        StoredMatrix.triangle(a, triangle).withDiagonal(diagonal).multiply(
                Options.isTransposed(transpose) == Options.isLeft(side), alpha, onLeft(side, b));
    }

    @Override
    public void trsm(char order, char side, char triangle, char transpose, char diagonal,
            double alpha, INDArray a, INDArray b) {
        StoredMatrix.triangle(a, triangle).withDiagonal(diagonal).solve(
                Options.isTransposed(transpose) == Options.isLeft(side), onLeft(side, b));
        b.muli(alpha);
    }

    /** A product from the right is the transpose of one from the left. */
    private static INDArray onLeft(char side, INDArray matrix) {
        return Options.isLeft(side) ? matrix : matrix.transpose();
    }
}
