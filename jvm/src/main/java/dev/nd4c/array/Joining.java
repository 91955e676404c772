package dev.nd4c.array;

import java.util.Arrays;
import java.util.Collection;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.custom.Flatten;
import org.nd4j.linalg.api.ops.impl.shape.Concat;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

/** The factory's methods that make one array out of many. */
final class Joining {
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
        try (INDArray sum = sum("accumulate", arrays)) {
            return target.addi(sum.reshape(target.shape()));
        }
    }

    /** Writes the mean to every array, and to the target unless that is null. */
    static INDArray average(INDArray target, INDArray[] arrays) {
        try (INDArray mean = sum("average", arrays).divi(arrays.length)) {
            if (target != null) {
                target.assign(mean.reshape(target.shape()));
            }
            for (INDArray array : arrays) {
                array.assign(mean);
            }
        }
        return target;
    }

    private static INDArray sum(String method, INDArray[] arrays) {
        INDArray first = first(method, arrays);
        for (INDArray array : arrays) {
            if (array.length() != first.length() || array.dataType() != first.dataType()) {
                throw new ND4JIllegalStateException(method + ": the arrays differ, as "
                        + first.dataType() + " " + Arrays.toString(first.shape()) + " and "
                        + array.dataType() + " " + Arrays.toString(array.shape()));
            }
        }
        INDArray sum = first.dup();
        for (int index = 1; index < arrays.length; index++) {
            sum.addi(arrays[index].reshape(sum.shape()));
        }
        return sum;
    }
}
