package bench;

import java.util.Arrays;
import java.util.SplittableRandom;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Makes arrays from the descriptions that bench/ops.txt explains, the same on every backend. */
final class Inputs {
    private final SplittableRandom random = new SplittableRandom(7);

    INDArray make(String description) {
        String[] formAndContents = description.split("=", 2);
        String form = formAndContents[0];
        String contents = formAndContents.length > 1 ? formAndContents[1] : "-1..1";
        int colon = form.indexOf(':');
        DataType type = colon < 0 ? DataType.FLOAT : DataType.valueOf(form.substring(0, colon));
        String sizes = form.substring(colon + 1);
        if (sizes.equals("empty")) {
            return Nd4j.empty(type);
        }
        long[] shape = sizes.isEmpty()
                ? new long[0]
                : Arrays.stream(sizes.split("x")).mapToLong(Long::parseLong).toArray();
        INDArray array = type == DataType.UTF8
                ? Nd4j.create(new String[] {contents}).reshape(shape)
                : fromValues(values(contents, shape, type), shape, type);
        array.setCloseable(false);
        return array;
    }

    private static INDArray fromValues(double[] values, long[] shape, DataType type) {
        try (INDArray flat = Nd4j.createFromArray(values)) {
            return Nd4j.createUninitialized(type, shape, 'c').assign(flat.reshape(shape));
        }
    }

    private double[] values(String contents, long[] shape, DataType type) {
        double[] values = new double[(int) Arrays.stream(shape).reduce(1, Math::multiplyExact)];
        if (contents.equals("permutation")) {
            for (int i = 0; i < values.length; i++) {
                int other = random.nextInt(i + 1);
                values[i] = values[other];
                values[other] = i;
            }
        } else if (contents.equals("definite")) {
            fillDefinite(values, (int) shape[shape.length - 1]);
        } else if (contents.contains("..")) {
            String[] ends = contents.split("\\.\\.+");
            double low = Double.parseDouble(ends[0]);
            double span = Double.parseDouble(ends[1]) - low;
            boolean rising = contents.contains("...");
            for (int i = 0; i < values.length; i++) {
                double value = low + (rising ? span * i / values.length : random.nextDouble(span));
                values[i] = type.isFPType() ? value : Math.floor(value);
            }
        } else {
            double[] listed =
                    Arrays.stream(contents.split(",")).mapToDouble(Double::parseDouble).toArray();
            Arrays.setAll(values, i -> listed[i % listed.length]);
        }
        return values;
    }

    /** Symmetric matrices near the identity, whose determinants stay in range. */
    private void fillDefinite(double[] values, int side) {
        for (int start = 0; start < values.length; start += side * side) {
            for (int row = 0; row < side; row++) {
                for (int column = 0; column <= row; column++) {
                    double value = row == column ? 1.05 : random.nextDouble(-1, 1) / side;
                    values[start + row * side + column] = value;
                    values[start + column * side + row] = value;
                }
            }
        }
    }
}
