package dev.nd4c.array;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.nd4j.common.util.ArrayUtil;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

/** The factory's methods that pick, split or shuffle sub-arrays. */
final class Rearranging {
    private Rearranging() {
    }

    static INDArray[] tear(INDArray array, int[] axes) {
        Subarrays subarrays = new Subarrays(array, axes);
        INDArray[] copies = new INDArray[Math.toIntExact(subarrays.count())];
        Arrays.setAll(copies, index -> subarrays.get(index).dup());
        return copies;
    }

    /** Copies the rows (axis 1) or columns (axis 0) that are listed. The target may be null. */
    static INDArray pull(INDArray source, int axis, long[] indices, char order, INDArray target) {
        if (indices == null || indices.length == 0) {
            throw new IllegalStateException("pullRows needs at least one index");
        }
        if (axis != 0 && axis != 1) {
            throw new UnsupportedOperationException("pullRows: axis " + axis + " is not 0 or 1");
        }
        long[] shape = {indices.length, indices.length};
        shape[axis] = source.size(axis);
        if (target != null && !Arrays.equals(shape, target.shape())) {
            throw new IllegalStateException("pullRows: the target has the shape "
                    + Arrays.toString(target.shape()) + ", not " + Arrays.toString(shape));
        }
        INDArray pulled = Nd4j.createUninitialized(source.dataType(), shape, order);
        Subarrays from = new Subarrays(source, new int[] {axis});
        Subarrays to = new Subarrays(pulled, new int[] {axis});
        for (int index = 0; index < indices.length; index++) {
            to.get(index).assign(from.get(indices[index]));
        }
        return target == null ? pulled : target.assign(pulled);
    }

    /** Permutes the sub-arrays of each array alike. One list of axes may serve them all. */
    static void shuffle(List<INDArray> arrays, Random random, List<int[]> axes) {
        if (arrays.isEmpty() || axes.size() != 1 && axes.size() != arrays.size()) {
            throw new IllegalStateException("shuffle: " + axes.size()
                    + " lists of axes do not suit " + arrays.size() + " arrays");
        }
        int count = Math.toIntExact(items(arrays.get(0), axes.get(0)).count());
        for (int index = 0; index < arrays.size(); index++) {
            if (items(arrays.get(index), axes.get(index % axes.size())).count() != count) {
                throw new ND4JIllegalStateException(
                        "shuffle: array " + index + " does not have " + count + " sub-arrays");
            }
        }
        int[] sources = permutation(random, count);
        for (int index = 0; index < arrays.size(); index++) {
            int[] spanned = axes.get(index % axes.size());
            try (INDArray before = arrays.get(index).dup()) {
                Subarrays from = items(before, spanned);
                Subarrays to = items(arrays.get(index), spanned);
                for (int item = 0; item < count; item++) {
                    to.get(item).assign(from.get(sources[item]));
                }
            }
        }
    }

    /** The items of a vector are its elements. */
    private static Subarrays items(INDArray array, int[] axes) {
        return array.rank() == 1 ? new Subarrays(array.reshape(array.length(), 1), new int[] {1})
                : new Subarrays(array, axes);
    }

    /** Where each item comes from, after the swaps that stock draws from the same generator. */
    private static int[] permutation(Random random, int count) {
        int[] partners = ArrayUtil.buildInterleavedVector(random, count);
        int[] sources = ArrayUtil.range(0, count);
        for (int item = 0; item < count; item++) {
            if (partners[item] >= 0) {
                int displaced = sources[item];
                sources[item] = sources[partners[item]];
                sources[partners[item]] = displaced;
            }
        }
        return sources;
    }
}
