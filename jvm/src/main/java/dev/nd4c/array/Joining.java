package dev.nd4c.array;

import dev.nd4c.exec.Call;
import dev.nd4c.exec.NativeOp;
import java.util.Arrays;
import java.util.Collection;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.custom.Flatten;
import org.nd4j.linalg.api.ops.impl.shape.Concat;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

/** The factory's methods that make one array out of many. */
final class Joining {
    private static final NativeOp SUM = new NativeOp("mergeadd");
    private static final NativeOp MEAN = new NativeOp("mergeavg");

    private Joining() {
    }

    static INDArray first(String method, INDArray[] arrays) {
        if (arrays == null || arrays.length == 0) {
            throw new ND4JIllegalStateException(method + " needs at least one array");
        }
        return arrays[0];
    }

    static INDArray concat(int axis, INDArray[] arrays) {
        INDArray first = first("concat", arrays);
        return arrays.length == 1 ? first : Nd4j.exec(new Concat(axis, arrays))[0];
    }

    static INDArray flatten(char order, Collection<INDArray> arrays) {
        if (arrays.isEmpty()) {
            throw new IllegalArgumentException("toFlattened needs at least one array");
        }
        return Nd4j.exec(new Flatten(order, arrays.toArray(new INDArray[0])))[0];
    }

    /** Adds the arrays to the target. */
    static INDArray accumulate(INDArray target, INDArray[] arrays) {
        try (MemoryWorkspace none = Nd4j.getMemoryManager().scopeOutOfWorkspaces();
                INDArray sum = merge("accumulate", SUM, arrays)) {
            return target.addi(inShapeOf(target, sum));
        }
    }

    /** Writes the mean to every array, and to the target unless that is null. */
    static INDArray average(INDArray target, INDArray[] arrays) {
        try (MemoryWorkspace none = Nd4j.getMemoryManager().scopeOutOfWorkspaces();
                INDArray mean = first("average", arrays).isR() ? merge("average", MEAN, arrays)
                        : merge("average", SUM, arrays).divi(arrays.length)) {
            if (target != null) {
                target.assign(inShapeOf(target, mean));
            }
            for (INDArray array : arrays) {
                array.assign(inShapeOf(array, mean));
            }
        }
        return target;
    }

    private static INDArray merge(String method, NativeOp op, INDArray[] arrays) {
        INDArray first = first(method, arrays);
        Nd4j.getCompressor().autoDecompress(arrays);
        Call call = Call.of(op);
        for (INDArray array : arrays) {
            if (array.length() != first.length() || array.dataType() != first.dataType()) {
                throw new ND4JIllegalStateException(method + ": the arrays differ, as "
                        + first.dataType() + " " + Arrays.toString(first.shape()) + " and "
                        + array.dataType() + " " + Arrays.toString(array.shape()));
            }
            call.input(inShapeOf(first, array));
        }
        return call.run()[0];
    }

    /** Only lengths must agree: elements pair up in c order. */
    private static INDArray inShapeOf(INDArray model, INDArray array) {
        return array.equalShapes(model) ? array : array.reshape('c', model.shape());
    }
}
