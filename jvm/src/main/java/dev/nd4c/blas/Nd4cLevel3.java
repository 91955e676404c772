package dev.nd4c.blas;

import org.nd4j.linalg.api.blas.Level3;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Matrix-matrix routines. Each array's strides give its layout, so the letters are unused. */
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
        throw Nd4cBlas.lacks("symm");
    }

    @Override
    public void syrk(char order, char triangle, char transpose, double alpha, INDArray a,
            double beta, INDArray c) {
        throw Nd4cBlas.lacks("syrk");
    }

    @Override
    public void syr2k(char order, char triangle, char transpose, double alpha, INDArray a,
            INDArray b, double beta, INDArray c) {
        throw Nd4cBlas.lacks("syr2k");
    }

    @Override
    public void trmm(char order, char side, char triangle, char transpose, char diagonal,
            double alpha, INDArray a, INDArray b, INDArray c) {
        throw Nd4cBlas.lacks("trmm");
    }

    @Override
    public void trsm(char order, char side, char triangle, char transpose, char diagonal,
            double alpha, INDArray a, INDArray b) {
        throw Nd4cBlas.lacks("trsm");
    }
}
