package dev.nd4c.blas;

import org.nd4j.linalg.api.blas.Level2;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Matrix-vector routines. Each array's strides give its layout, so the order is unused. */
public final class Nd4cLevel2 implements Level2 {
    @Override
    public void gemv(char order, char transpose, double alpha, INDArray a, INDArray x,
            double beta, INDArray y) {
        Products.multiply(a, false, Products.column(x), false, alpha, beta, Products.column(y));
    }

    @Override
    public void ger(char order, double alpha, INDArray x, INDArray y, INDArray a) {
        Products.multiply(Products.column(x), false, Products.column(y), true, alpha, 1, a);
    }

    @Override
    public void gbmv(char order, char transpose, int below, int above, double alpha, INDArray a,
            INDArray x, double beta, INDArray y) {
        boolean transposed = Options.isTransposed(transpose);
        long rows = (transposed ? x : y).length();
        INDArray matrix = StoredMatrix.band(a, rows, below, above).unpack();
        gemv(order, 'N', alpha, transposed ? matrix.transpose() : matrix, x, beta, y);
    }

    @Override
    public void sbmv(char order, char triangle, double alpha, INDArray a, INDArray x, double beta,
            INDArray y) {
        gemv(order, 'N', alpha, StoredMatrix.band(a, triangle).mirror(), x, beta, y);
    }

    @Override
    public void spmv(char order, char triangle, double alpha, INDArray a, INDArray x, double beta,
            INDArray y) {
        gemv(order, 'N', alpha, StoredMatrix.packed(a, triangle, x).mirror(), x, beta, y);
    }

    @Override
    public void symv(char order, char triangle, double alpha, INDArray a, INDArray x, double beta,
            INDArray y) {
        gemv(order, 'N', alpha, StoredMatrix.triangle(a, triangle).mirror(), x, beta, y);
    }

    @Override
    public void spr(char order, char triangle, double alpha, INDArray x, INDArray a) {
        StoredMatrix.packed(a, triangle, x).update(matrix -> ger(order, alpha, x, x, matrix));
    }

    @Override
    public void syr(char order, char triangle, int size, double alpha, INDArray x, INDArray a) {
        StoredMatrix.triangle(a, triangle).update(matrix -> ger(order, alpha, x, x, matrix));
    }

    @Override
    public void spr2(char order, char triangle, double alpha, INDArray x, INDArray y, INDArray a) {
        StoredMatrix.packed(a, triangle, x).update(matrix -> gerBothWays(alpha, x, y, matrix));
    }

    @Override
    public void syr2(char order, char triangle, double alpha, INDArray x, INDArray y, INDArray a) {
        StoredMatrix.triangle(a, triangle).update(matrix -> gerBothWays(alpha, x, y, matrix));
    }

    @Override
    public void tbmv(char order, char triangle, char transpose, char diagonal, INDArray a,
            INDArray x) {
        StoredMatrix.band(a, triangle).withDiagonal(diagonal)
                .multiply(Options.isTransposed(transpose), 1, Products.column(x));
    }

    @Override
    public void tbsv(char order, char triangle, char transpose, char diagonal, INDArray a,
            INDArray x) {
        StoredMatrix.band(a, triangle).withDiagonal(diagonal)
                .solve(Options.isTransposed(transpose), Products.column(x));
    }

    @Override
    public void tpmv(char order, char triangle, char transpose, char diagonal, INDArray a,
            INDArray x) {
        StoredMatrix.packed(a, triangle, x).withDiagonal(diagonal)
                .multiply(Options.isTransposed(transpose), 1, Products.column(x));
    }

    @Override
    public void tpsv(char order, char triangle, char transpose, char diagonal, INDArray a,
            INDArray x) {
        StoredMatrix.packed(a, triangle, x).withDiagonal(diagonal)
                .solve(Options.isTransposed(transpose), Products.column(x));
    }

    @Override
    public void trmv(char order, char triangle, char transpose, char diagonal, INDArray a,
            INDArray x) {
        StoredMatrix.triangle(a, triangle).withDiagonal(diagonal)
                .multiply(Options.isTransposed(transpose), 1, Products.column(x));
    }

    @Override
    public void trsv(char order, char triangle, char transpose, char diagonal, INDArray a,
            INDArray x) {
        StoredMatrix.triangle(a, triangle).withDiagonal(diagonal)
                .solve(Options.isTransposed(transpose), Products.column(x));
    }

    private void gerBothWays(double alpha, INDArray x, INDArray y, INDArray a) {
        ger('f', alpha, x, y, a);
        ger('f', alpha, y, x, a);
    }
}
