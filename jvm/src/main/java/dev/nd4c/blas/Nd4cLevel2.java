package dev.nd4c.blas;

import org.nd4j.linalg.api.blas.Level2;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Matrix-vector routines. Each array's strides give its layout, so the letters are unused. */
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
        throw Nd4cBlas.lacks("gbmv");
    }

    @Override
    public void sbmv(char order, char triangle, double alpha, INDArray a, INDArray x, double beta,
            INDArray y) {
        throw Nd4cBlas.lacks("sbmv");
    }

    @Override
    public void spmv(char order, char triangle, double alpha, INDArray a, INDArray x, double beta,
            INDArray y) {
        throw Nd4cBlas.lacks("spmv");
    }

    @Override
    public void symv(char order, char triangle, double alpha, INDArray a, INDArray x, double beta,
            INDArray y) {
        throw Nd4cBlas.lacks("symv");
    }

    @Override
    public void spr(char order, char triangle, double alpha, INDArray x, INDArray a) {
        throw Nd4cBlas.lacks("spr");
    }

    @Override
    public void syr(char order, char triangle, int size, double alpha, INDArray x, INDArray a) {
        throw Nd4cBlas.lacks("syr");
    }

    @Override
    public void spr2(char order, char triangle, double alpha, INDArray x, INDArray y, INDArray a) {
        throw Nd4cBlas.lacks("spr2");
    }

    @Override
    public void syr2(char order, char triangle, double alpha, INDArray x, INDArray y, INDArray a) {
        throw Nd4cBlas.lacks("syr2");
    }

    @Override
    public void tbmv(char order, char triangle, char transpose, char diagonal, INDArray a,
            INDArray x) {
        throw Nd4cBlas.lacks("tbmv");
    }

    @Override
    public void tbsv(char order, char triangle, char transpose, char diagonal, INDArray a,
            INDArray x) {
        throw Nd4cBlas.lacks("tbsv");
    }

    @Override
    public void tpmv(char order, char triangle, char transpose, char diagonal, INDArray a,
            INDArray x) {
        throw Nd4cBlas.lacks("tpmv");
    }

    @Override
    public void tpsv(char order, char triangle, char transpose, char diagonal, INDArray a,
            INDArray x) {
        throw Nd4cBlas.lacks("tpsv");
    }

    @Override
    public void trmv(char order, char triangle, char transpose, char diagonal, INDArray a,
            INDArray x) {
        throw Nd4cBlas.lacks("trmv");
    }

    @Override
    public void trsv(char order, char triangle, char transpose, char diagonal, INDArray a,
            INDArray x) {
        throw Nd4cBlas.lacks("trsv");
    }
}
