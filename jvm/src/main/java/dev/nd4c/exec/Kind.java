package dev.nd4c.exec;

import java.util.Arrays;
import java.util.Locale;

/** The tables of ND4J's numbered ops. */
public enum Kind {
    TRANSFORM_SAME,
    TRANSFORM_FLOAT,
    TRANSFORM_STRICT,
    TRANSFORM_BOOL,
    TRANSFORM_ANY,
    PAIRWISE,
    PAIRWISE_BOOL,
    SCALAR,
    SCALAR_BOOL,
    BROADCAST,
    BROADCAST_BOOL,
    REDUCE_SAME,
    REDUCE_FLOAT,
    REDUCE_BOOL,
    REDUCE_LONG,
    REDUCE3,
    INDEXREDUCE,
    SUMMARYSTATS,
    RANDOM;

    /** More than the highest number of any kind. */
    private static final int TABLE_SIZE = 64;

    private final String label = name().toLowerCase(Locale.ROOT);
    private final NativeOp[] ops = new NativeOp[TABLE_SIZE];

    Kind() {
        Arrays.setAll(ops, number -> new NativeOp(label, number));
    }

    public NativeOp op(int number) {
        return number >= 0 && number < TABLE_SIZE ? ops[number] : new NativeOp(label, number);
    }
}
