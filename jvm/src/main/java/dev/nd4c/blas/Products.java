package dev.nd4c.blas;

import dev.nd4c.exec.Call;
import dev.nd4c.exec.Ops;
import dev.nd4c.exec.Profiling;
import org.nd4j.linalg.api.blas.params.MMulTranspose;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.reduce.Mmul;
import org.nd4j.linalg.factory.Nd4j;

/** Matrix products, on operands of any layout. */
public final class Products {
    private Products() {
    }

    /** Records {@code c = alpha * a b + beta * c}. The result may overlap the operands. */
    public static void multiply(INDArray a, boolean transposeA, INDArray b, boolean transposeB,
            double alpha, double beta, INDArray c) {
        if (Profiling.isOn()) {
            Nd4j.exec(new Mmul(a, b, c, alpha, beta,
                    MMulTranspose.builder().transposeA(transposeA).transposeB(transposeB).build()));
            return;
        }
        Call.of(Ops.MATMUL).input(a).input(b).output(c)
                .integer(transposeA ? 1 : 0).integer(transposeB ? 1 : 0)
                .real(alpha).real(beta).run();
    }

    /** A view of a vector as a matrix of one column. */
    static INDArray column(INDArray vector) {
        return vector.reshape('c', true, vector.length(), 1);
    }
}
