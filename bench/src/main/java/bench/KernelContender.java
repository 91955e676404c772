package bench;

import static org.nd4j.linalg.indexing.NDArrayIndex.all;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.impl.updaters.AdamUpdater;
import org.nd4j.linalg.api.ops.impl.updaters.RmsPropUpdater;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Runs the cases that bench/kernel_cases.py describes, through ND4J's usual calls. */
public final class KernelContender extends WorkloadContender {
    private static final int PERIOD = 65537;
    private static final int SAMPLES = 1000;
    private static final Map<String, DataType> TYPES = Map.of(
            "float16", DataType.HALF, "bfloat16", DataType.BFLOAT16, "float32", DataType.FLOAT,
            "float64", DataType.DOUBLE, "int32", DataType.INT);

    private final List<INDArray> memories = new ArrayList<>();
    private final List<INDArray> intermediates = new ArrayList<>();

    private static void close(List<INDArray> arrays) {
        for (INDArray array : arrays) {
            array.setCloseable(true);
            array.close();
        }
        arrays.clear();
    }

    /** One period is made here, and the backend repeats it. */
    private INDArray memory(DataType type, long[] shape, int place) {
        long count = Shape.lengthOf(shape);
        float[] period = new float[PERIOD];
        for (int i = 0; i < PERIOD; i++) {
            long base = i + 1000L * place;
            float value = base * base * base % PERIOD / (float) (PERIOD - 1);
            period[i] = type.isFPType() ? value : value * (count - 1);
        }
        INDArray row = Nd4j.createFromArray(period).castTo(type).reshape(1, PERIOD);
        try (INDArray rows = Nd4j.zeros(type, count / PERIOD + 1, PERIOD)) {
            rows.addi(row);
            INDArray memory = Nd4j.createUninitialized(type, shape, 'c');
            memory.reshape(count).assign(rows.reshape(-1).get(interval(0, count)));
            Nd4j.getExecutioner().commit();
            memory.setCloseable(false);
            memories.add(memory);
            return memory;
        }
    }

    private INDArray operand(String description, int place) {
        String[] parts = description.split(":");
        DataType type = TYPES.get(parts[0]);
        long[] shape = Arrays.stream(parts[1].split("x")).mapToLong(Long::parseLong).toArray();
        switch (parts[2]) {
            case "t":
                return memory(type, new long[] {shape[1], shape[0]}, place).transpose();
            case "s":
                return memory(type, new long[] {shape[0], 2 * shape[1]}, place)
                        .get(all(), interval(0, 2, 2 * shape[1]));
            default:
                return memory(type, shape, place);
        }
    }

    private INDArray intermediate(INDArray array) {
        intermediates.add(array);
        return array;
    }

    /** The last call's intermediates are closed, so that no backend waits for the collector. */
    private INDArray chain(INDArray x, INDArray y) {
        close(intermediates);
        INDArray mean = intermediate(intermediate(x.add(y)).mul(0.5));
        INDArray product = intermediate(intermediate(mean.sub(0.25)).mul(y));
        return intermediate(product.add(0.5)).mul(0.25);
    }

    private static INDArray declared(String name, INDArray[] inputs, long... integers) {
        DynamicCustomOp op = new DynamicCustomOp(name, inputs, new INDArray[0]);
        op.addIArgument(integers);
        return Nd4j.exec(op)[0];
    }

    private Supplier<INDArray> call(String operation, INDArray... in) {
        INDArray x = in[0];
        INDArray y = in[Math.min(1, in.length - 1)];
        Map<String, Supplier<INDArray>> calls = new HashMap<>();
        calls.put("copy", () -> x.assign(y));
        calls.put("fill", () -> x.assign(0.5));
        calls.put("add", () -> x.add(y));
        calls.put("add_in_place", () -> x.addi(y));
        calls.put("greater", () -> x.gt(y));
        calls.put("tanh", () -> Transforms.tanh(x));
        calls.put("chain", () -> chain(x, y));
        calls.put("chain_in_place", () ->
                x.addi(y).muli(0.5).subi(0.25).muli(y).addi(0.5).muli(0.25));
        calls.put("cast_float16", () -> x.castTo(DataType.HALF));
        calls.put("cast_float32", () -> x.castTo(DataType.FLOAT));
        calls.put("mean", () -> x.mean());
        calls.put("sum_0", () -> x.sum(0));
        calls.put("sum_1", () -> x.sum(1));
        calls.put("variance_1", () -> x.var(1));
        calls.put("argmax_0", () -> x.argMax(0));
        calls.put("argmax_1", () -> x.argMax(1));
        calls.put("softmax", () -> declared("softmax", in, 1));
        calls.put("cumsum_0", () -> declared("cumsum", in, 0, 0, 0));
        calls.put("cumsum_1", () -> declared("cumsum", in, 0, 0, 1));
        calls.put("sort_1", () -> Nd4j.sort(x.dup(), 1, true));
        calls.put("gather", () -> declared("gather", in, 0));
        calls.put("concat_1", () -> Nd4j.concat(1, x, y));
        calls.put("uniform", () -> Nd4j.rand(x));
        calls.put("normal", () -> Nd4j.randn(x));
        calls.put("matmul", () -> x.isMatrix() ? x.mmul(y) : Nd4j.matmul(x, y));
        calls.put("dilation2d", () -> declared("dilation2d", in, 0, 1, 1, 1, 1, 1, 1, 1, 1));
        calls.put("adam", () ->
                Nd4j.exec(new AdamUpdater(x, y, in[2], 1e-3, 0.9, 0.999, 1e-8, 0))[0]);
        calls.put("rmsprop", () -> Nd4j.exec(new RmsPropUpdater(x, y, 1e-3, 0.95, 1e-8))[0]);
        return calls.get(operation);
    }

    @Override
    Supplier<INDArray[]> prepare(String description) {
        close(intermediates);
        close(memories);
        String[] words = description.split(" ");
        INDArray[] operands = new INDArray[words.length - 1];
        Arrays.setAll(operands, i -> operand(words[i + 1], i + 1));
        Supplier<INDArray> call = call(words[0], operands);
        return () -> new INDArray[] {call.get()};
    }

    @Override
    String summary(INDArray result) {
        long length = result.length();
        long count = Math.min(length, SAMPLES);
        StringBuilder text = new StringBuilder(result.dataType().width() + " " + length);
        for (long i = 0; i < count; i++) {
            long position = i * (length - 1) / Math.max(count - 1, 1);
            text.append(' ').append(length == 1 ? result.getDouble(0)
                    : result.getDouble(Shape.ind2subC(result, position)));
        }
        return text.toString();
    }

    public static void main(String[] arguments) {
        new KernelContender().serve(arguments[0]);
    }
}
