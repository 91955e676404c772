package dev.nd4c.exec;

import java.util.Arrays;
import org.nd4j.autodiff.functions.DifferentialFunction;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.evaluation.classification.ROC;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.ReduceOp;
import org.nd4j.linalg.api.ops.impl.reduce.bp.CumProdBp;
import org.nd4j.linalg.api.ops.impl.reduce.floating.Norm1;
import org.nd4j.linalg.api.ops.impl.reduce.floating.Norm2;
import org.nd4j.linalg.api.ops.impl.reduce.floating.NormMax;
import org.nd4j.linalg.api.ops.impl.scalar.comparison.ScalarSetValue;
import org.nd4j.linalg.api.ops.impl.summarystats.Variance;
import org.nd4j.linalg.api.ops.impl.transforms.comparison.Eps;
import org.nd4j.linalg.api.ops.impl.transforms.custom.CumProd;
import org.nd4j.linalg.api.ops.impl.transforms.strict.Stabilize;
import org.nd4j.linalg.api.shape.Shape;

/** The ops whose classes, or whose callers, do not say what they mean. */
public final class Quirks {
    private static final int SCALAR_MAXIMUM = 6;
    /** A scan's axes follow two other arguments: exclusive and reverse. */
    private static final int SCAN_MODES = 2;
    private static final long[] NO_AXES = {};
    private static final String LINE_SEARCH =
            "org.deeplearning4j.optimize.solvers.BackTrackLineSearch";

    private Quirks() {
    }

    /** {@code ScalarSetValue} sets only what is less, but has the number of the plain set. */
    static int number(Op op) {
        return op instanceof ScalarSetValue ? SCALAR_MAXIMUM : op.opNum();
    }

    /** {@code Stabilize} keeps its factor in a field, and never passes it on. */
    static Object[] extraArguments(Op op) {
        return op instanceof Stabilize ? new Object[] {PrivateFields.read(op, "k")}
                : op.extraArgs();
    }

    /** SameDiff drops the axes of {@code cumprod} from its gradient. The forward op has them. */
    static long[] lostAxes(CustomOp op) {
        SameDiff graph = op instanceof CumProdBp ? ((CumProdBp) op).getSameDiff() : null;
        if (graph == null || op.numIArguments() > SCAN_MODES) {
            return NO_AXES;
        }
        SDVariable[] inputs = ((CumProdBp) op).args();
        for (String reader : graph.getVariables().get(inputs[0].name()).getInputsForOp()) {
            DifferentialFunction forward = graph.getOpById(reader);
            if (forward instanceof CumProd && inputs[1] == graph.getVariables()
                    .get(forward.outputVariablesNames()[0]).getGradient()) {
                long[] arguments = ((CumProd) forward).iArgs();
                return Arrays.copyOfRange(arguments, SCAN_MODES, arguments.length);
            }
        }
        return NO_AXES;
    }

    /** Stock's norms and variances keep a row or column's shape if they fold its short axis. */
    static boolean keepsShape(ReduceOp op, long[] reduced) {
        boolean keeps = op instanceof Norm1 || op instanceof Norm2 || op instanceof NormMax
                || op instanceof Variance;
        return keeps && op.x().isVector() && op.x().length() > 1
                && op.x().length() == Shape.lengthOf(reduced);
    }

    /** {@code ROC} asks for running totals along the last axis of a column, and means the first. */
    public static boolean meansFirstAxis(INDArray array, int axis) {
        return axis == -1 && array.isColumnVector() && Callers.include(ROC.class.getName());
    }

    /**
     * Stock's {@code Eps} tests whether x is finite. DL4J's line search gives up unless it is true
     * everywhere, so under a real comparison no search would ever take a step.
     */
    static boolean ignoresY(Op op) {
        return op instanceof Eps && Callers.include(LINE_SEARCH);
    }
}
