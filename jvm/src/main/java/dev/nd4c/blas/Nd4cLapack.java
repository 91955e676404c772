package dev.nd4c.blas;

import dev.nd4c.exec.Call;
import dev.nd4c.exec.NativeOp;
import java.util.Arrays;
import org.nd4j.linalg.api.blas.BlasException;
import org.nd4j.linalg.api.blas.Lapack;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;

/** LAPACK's routines, as ops. Matrices may have any layout, and the ops check every shape. */
public final class Nd4cLapack implements Lapack {
    private static final NativeOp GETRF = new NativeOp("lapack_getrf");
    private static final NativeOp GETRI = new NativeOp("lapack_getri");
    private static final NativeOp POTRF = new NativeOp("lapack_potrf");
    private static final NativeOp SYEV = new NativeOp("lapack_syev");
    private static final NativeOp QR = new NativeOp("qr");
    private static final NativeOp SVD = new NativeOp("svd");

    @Override
    public INDArray getrf(INDArray a) {
        INDArray swaps = Nd4j.create(DataType.INT32, 1, Math.min(a.rows(), a.columns()));
        Call.of(GETRF).input(a).output(a).output(swaps).run();
        return swaps;
    }

    @Override
    public void getri(int size, INDArray a, int leading, int[] swaps, INDArray work,
            int workCount, int info) {
        if (size != a.rows()) {
            throw new IllegalArgumentException(
                    "getri: N is " + size + " but A has shape " + Arrays.toString(a.shape()));
        }
        INDArray swapped = Nd4j.createFromArray(swaps);
        Call.of(GETRI).input(a).input(swapped).output(a).run();
    }

    @Override
    public void geqrf(INDArray a, INDArray r) {
        INDArray triangle = r != null ? r : Nd4j.create(a.dataType(), a.columns(), a.columns());
        Call.of(QR).input(a).output(a).output(triangle).run();
    }

    @Override
    public void potrf(INDArray a, boolean lower) {
        try {
            Call.of(POTRF).input(a).output(a).flag(lower).run();
        } catch (ND4JIllegalStateException e) {
            // Programs catch this type to learn that a matrix is not positive definite.
            throw (BlasException) new BlasException(e.getMessage()).initCause(e);
        }
    }

    @Override
    public int syev(char job, char triangle, INDArray a, INDArray values) {
        INDArray vectors = Options.either("jobz", job, "V", "N") ? a : a.ulike();
        boolean lower = Options.isLower(triangle);
        Call.of(SYEV).input(a).output(values).output(vectors).flag(lower).run();
        return 0;
    }

    /** Unlike LAPACK's, it leaves {@code a} as it was. */
    @Override
    public void gesvd(INDArray a, INDArray values, INDArray left, INDArray rightTransposed) {
        boolean vectors = left != null || rightTransposed != null;
        // The longer side's full factor can be vast, so it is made only if it is wanted.
        boolean full = (a.rows() > a.columns() ? left : rightTransposed) != null;
        INDArray[] factors = Call.of(SVD).input(a).flag(full).flag(vectors).run();
        if (left != null) {
            requireShape("U", left, factors[1]);
        }
        if (rightTransposed != null) {
            requireShape("VT", rightTransposed, factors[2]);
        }
        if (values.length() != factors[0].length()) {
            requireShape("S", values, factors[0]);
        }
        values.assign(factors[0].reshape(values.shape()));
        if (left != null) {
            left.assign(factors[1]);
        }
        if (rightTransposed != null) {
            rightTransposed.assign(factors[2].transpose());
        }
    }

    @Override
    public INDArray getPFactor(int size, INDArray swaps) {
        INDArray permutation = Nd4j.eye(size);
        int[] rows = swaps.toIntVector();
        for (int row = 0; row < rows.length; row++) {
            Nd4j.getBlasWrapper().swap(
                    permutation.getColumn(row), permutation.getColumn(rows[row] - 1L));
        }
        return permutation;
    }

    @Override
    public INDArray getLFactor(INDArray factors) {
        return StoredMatrix.trapezoid(factors, true).withUnitDiagonal(true).unpack();
    }

    /** It is square, with rows of zeros added for a wide matrix. */
    @Override
    public INDArray getUFactor(INDArray factors) {
        INDArray square = Nd4j.create(factors.dataType(), factors.columns(), factors.columns());
        int rows = Math.min(factors.rows(), factors.columns());
        topRows(square, rows).assign(topRows(factors, rows));
        return StoredMatrix.trapezoid(square, false).unpack();
    }

    private static INDArray topRows(INDArray matrix, int count) {
        return matrix.get(NDArrayIndex.interval(0, count), NDArrayIndex.all());
    }

    private static void requireShape(String name, INDArray given, INDArray result) {
        if (!given.equalShapes(result)) {
            throw new IllegalArgumentException("gesvd: " + name + " has shape "
                    + Arrays.toString(given.shape()) + ", expected "
                    + Arrays.toString(result.shape()));
        }
    }
}
