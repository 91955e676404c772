package dev.nd4c.exec;

import java.util.Arrays;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.BaseReduceOp;
import org.nd4j.linalg.api.ops.BroadcastOp;
import org.nd4j.linalg.api.ops.IndexAccumulation;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.ops.RandomOp;
import org.nd4j.linalg.api.ops.ReduceOp;
import org.nd4j.linalg.api.ops.ScalarOp;
import org.nd4j.linalg.api.ops.TransformOp;
import org.nd4j.linalg.api.ops.impl.summarystats.Variance;
import org.nd4j.linalg.api.rng.Random;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Turns one of ND4J's numbered ops into a call. An instance holds the op's x, y and z, which are
 * the context's where there is one, and creates z if it is missing.
 */
final class NumberedOps {
    private final Op op;
    private final OpContext context;
    private final INDArray x;
    private final INDArray y;
    private final Call call;
    private INDArray z;

    /** Builds the call. The generator is for random ops; null means the thread's. */
    NumberedOps(Op op, OpContext context, Random random) {
        this.op = op;
        this.context = context;
        x = context == null ? op.x() : context.getInputArray(0);
        y = context == null ? op.y() : context.getInputArray(1);
        z = context == null ? op.z() : context.getOutputArray(0);
        call = op instanceof RandomOp ? random(random) : deterministic();
        Object[] extras = Quirks.extraArguments(op);
        for (int index = 0; extras != null && index < extras.length; index++) {
            // SameDiff leaves variables among them, which stock passes as 0.
            call.real(extras[index] instanceof Number ? ((Number) extras[index]).doubleValue() : 0);
        }
    }

    /** Runs the op and returns z. */
    INDArray run() {
        call.output(z).run();
        return z;
    }

    static Nd4cRandom generator(Random random) {
        if (!(random instanceof Nd4cRandom)) {
            throw new IllegalStateException("Ops draw from a generator made by "
                    + "Nd4j.getRandomFactory(), not from a " + random.getClass().getName());
        }
        return (Nd4cRandom) random;
    }

    private Call deterministic() {
        if (x == null) {
            throw new ND4JIllegalStateException(op.opName() + ": x is null");
        }
        if (op instanceof ScalarOp) {
            return scalar((ScalarOp) op);
        }
        if (op instanceof TransformOp) {
            return transform((TransformOp) op);
        }
        if (op instanceof ReduceOp) {
            return reduce((ReduceOp) op);
        }
        if (op instanceof IndexAccumulation) {
            return indexReduce((IndexAccumulation) op);
        }
        if (op instanceof BroadcastOp) {
            return broadcast((BroadcastOp) op);
        }
        throw new IllegalArgumentException(op.getClass().getName() + " is of no kind of op");
    }

    private Call scalar(ScalarOp scalar) {
        boolean test = scalar.getOpType() == Op.Type.SCALAR_BOOL;
        if (z == null) {
            createZ(test ? DataType.BOOL : x.dataType(), x.shape(),
                    test ? Nd4j.order() : x.ordering());
        }
        Kind kind = test ? Kind.SCALAR_BOOL : Kind.SCALAR;
        if (scalar.dimensions() != null) {
            int[] axes = axes(scalar.dimensions());
            return start(kind).input(y).integers(axes);
        }
        INDArray operand = scalar.scalar();
        if (operand == op.y()) {
            // It may be the result of queued work, which a read would force.
            return start(kind).input(operand.data(), new long[0], new long[0]);
        }
        Number value = operand.isR() ? (Number) operand.data().getDouble(0)
                : (Number) operand.data().getLong(0);
        return start(kind).constant(x.dataType(), value);
    }

    private Call transform(TransformOp transform) {
        if (z == null) {
            createZ(context == null ? transform.resultType() : transform.resultType(context),
                    x.shape(), Nd4j.order());
        }
        transform.validateDataTypes(context, false);
        Op.Type type = transform.getOpType();
        if (type == Op.Type.PAIRWISE_BOOL) {
            return start(Kind.PAIRWISE_BOOL).input(y);
        }
        if (y == null || Quirks.ignoresY(op)) {
            return start(Kind.valueOf(type.name()));
        }
        // Eps and Not call themselves unary, but their numbers are those of pairwise tests.
        return start(type == Op.Type.TRANSFORM_BOOL ? Kind.PAIRWISE_BOOL : Kind.PAIRWISE).input(y);
    }

    private Call broadcast(BroadcastOp broadcast) {
        boolean test = broadcast.getOpType() == Op.Type.BROADCAST_BOOL;
        if (z == null) {
            createZ(test ? DataType.BOOL : x.dataType(), x.shape(), x.ordering());
        }
        if (context == null) {
            broadcast.validateDataTypes(false);
        }
        int[] axes = broadcast.dimensions() == null ? broadcast.getDimension()
                : axes(broadcast.dimensions());
        return start(test ? Kind.BROADCAST_BOOL : Kind.BROADCAST).input(y).integers(axes);
    }

    private Call reduce(ReduceOp reduce) {
        reduce.validateDataTypes(context);
        if (reduce instanceof BaseReduceOp && ((BaseReduceOp) reduce).isEmptyReduce()) {
            if (z == null) {
                createZ(x.dataType(), x.shape(), Nd4j.order());
            }
            return Call.of(Ops.COPY).input(x);
        }
        int[] axes = axes(reduce.dimensions());
        boolean allPairs = reduce.isComplexAccumulation() && y != null;
        long[] shape = allPairs ? new long[] {subarrays(x, axes), subarrays(y, axes)}
                : Shape.reductionShape(x, axes, true, reduce.isKeepDims());
        if (z == null && context == null && Quirks.keepsShape(reduce, shape)) {
            shape = x.shape();
        }
        fitZ(context == null ? reduce.resultType() : reduce.resultType(context), shape);
        if (reduce instanceof Variance) {
            return start(Kind.SUMMARYSTATS).integers(axes).flag(reduce.isKeepDims())
                    .flag(((Variance) reduce).isBiasCorrected());
        }
        Kind kind = Kind.valueOf(reduce.getOpType().name());
        Call fold = start(kind).integers(axes).flag(reduce.isKeepDims());
        return kind == Kind.REDUCE3 ? fold.input(y).flag(allPairs) : fold;
    }

    private Call indexReduce(IndexAccumulation reduce) {
        int[] axes = axes(reduce.dimensions());
        fitZ(DataType.INT64, Shape.reductionShape(x, axes, true, reduce.isKeepDims()));
        reduce.validateDataTypes();
        return start(Kind.INDEXREDUCE).integers(axes).flag(reduce.isKeepDims());
    }

    private Call random(Random random) {
        if (z != null && !z.isR()) {
            throw new IllegalArgumentException(
                    op.opName() + ": z must have a floating-point type, not " + z.dataType());
        }
        Nd4cRandom generator = generator(random == null ? Nd4j.getRandom() : random);
        Call draw = Call.of(Kind.RANDOM.op(op.opNum())).random(generator);
        if (x != null) {
            draw.input(x);
        }
        return x != null && y != null ? draw.input(y) : draw;
    }

    private Call start(Kind kind) {
        return Call.of(kind.op(Quirks.number(op))).input(x);
    }

    /** Sorted, and not negative. None stands for all, which ND4J writes as MAX_VALUE. */
    private int[] axes(INDArray dimensions) {
        int[] given = dimensions == null ? null : dimensions.toIntVector();
        int[] axes = Shape.normalizeAxis(x.rank(), given);
        return Shape.wholeArrayDimension(axes) ? new int[0] : axes;
    }

    private static long subarrays(INDArray array, int[] axes) {
        return axes.length == 0 ? 1 : array.tensorsAlongDimension(axes);
    }

    /** Gives a reduction its z. Some constructors pass x to say that there is none. */
    private void fitZ(DataType type, long[] shape) {
        if (z == null || z == x) {
            createZ(type, shape, Nd4j.order());
        } else if (z.length() != Shape.lengthOf(shape)) {
            throw new ND4JIllegalStateException(op.opName() + ": z has the shape "
                    + Arrays.toString(z.shape()) + ", but the result has "
                    + Arrays.toString(shape));
        }
    }

    private void createZ(DataType type, long[] shape, char order) {
        boolean rankless = x.isEmpty() && x.rank() == 0 && !(op instanceof ReduceOp);
        z = rankless ? Nd4j.empty(type) : Nd4j.createUninitialized(type, shape, order);
        if (context == null) {
            op.setZ(z);
        } else {
            context.setOutputArray(0, z);
        }
    }
}
