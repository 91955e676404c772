package bench;

import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Sums up an array as FORM/NORM/SUM. FORM is its type, its shape and how many of its elements are
 * not finite. SUM gives the others fixed random weights, so the sums of two arrays differ by about
 * the norm of their difference.
 */
final class Checksum {
    private Checksum() {}

    static String of(INDArray array) {
        String form = array.dataType() + Arrays.toString(array.shape()).replace(" ", "");
        if (array.isEmpty() || array.isS()) {
            return form + "/0/0";
        }
        SplittableRandom weights = new SplittableRandom(1);
        long notFinite = 0;
        double squares = 0;
        double sum = 0;
        try (INDArray copy = Nd4j.createUninitialized(DataType.DOUBLE, array.shape(), 'c')) {
            DoubleBuffer values = copy.assign(array).data().asNioDouble();
            for (int i = 0; i < copy.length(); i++) {
                double value = values.get(i);
                double weight = 4 * weights.nextDouble() - 2;
                if (Double.isFinite(value)) {
                    squares += value * value;
                    sum += weight * value;
                } else {
                    notFinite++;
                }
            }
        }
        return form + notFinite + "/" + Math.sqrt(squares) + "/" + sum;
    }
}
