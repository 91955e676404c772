package dev.nd4c.array;

import java.util.Arrays;
import org.nd4j.linalg.api.ndarray.JvmShapeInfo;

/**
 * A decoded layout that many arrays may hold, since it outweighs a small array's elements. Its
 * lists must never reach a caller, who might write to them.
 */
final class SharedLayout extends JvmShapeInfo {
    private static final int HASH_BITS = 10;
    private static final int GOLDEN_RATIO = 0x9e3779b9;
    /** The latest of each hash. Their fields are final, so threads may race on this table. */
    private static final SharedLayout[] LATEST = new SharedLayout[1 << HASH_BITS];

    private SharedLayout(long[] layout) {
        super(layout);
    }

    static SharedLayout of(long[] layout) {
        int place = Arrays.hashCode(layout) * GOLDEN_RATIO >>> Integer.SIZE - HASH_BITS;
        SharedLayout known = LATEST[place];
        if (known == null || !Arrays.equals(known.javaShapeInformation, layout)) {
            known = new SharedLayout(layout);
            LATEST[place] = known;
        }
        return known;
    }
}
