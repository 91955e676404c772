package bench;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;

/** Runs the rows of bench/ops.txt. A workload is an op's name and its row's operands. */
public final class OpContender extends WorkloadContender {
    private final List<INDArray> arrays = new ArrayList<>();

    private INDArray make(Inputs inputs, String description) {
        arrays.add(inputs.make(description));
        return arrays.get(arrays.size() - 1);
    }

    private Consumer<DynamicCustomOp> parseOperand(Inputs inputs, String word) {
        if (word.equals(">inputs")) {
            return op -> {
                op.inputArguments().forEach(op::addOutputArgument);
                op.setInplaceCall(true);
            };
        }
        if (word.matches(">#\\d+")) {
            INDArray input = arrays.get(Integer.parseInt(word.substring(2)));
            return op -> op.addOutputArgument(input);
        }
        if (word.startsWith(">")) {
            INDArray output = make(inputs, word.substring(1));
            return op -> op.addOutputArgument(output);
        }
        if (!word.matches("[itbd]=.*")) {
            INDArray input = make(inputs, word);
            return op -> op.addInputArgument(input);
        }
        Stream<String> items = Arrays.stream(word.substring(2).split(","));
        switch (word.charAt(0)) {
            case 'i':
                long[] integers = items.mapToLong(Long::parseLong).toArray();
                return op -> op.addIArgument(integers);
            case 't':
                double[] reals = items.mapToDouble(Double::parseDouble).toArray();
                return op -> op.addTArgument(reals);
            case 'b':
                String[] flags = items.toArray(String[]::new);
                return op -> Arrays.stream(flags).forEach(on -> op.addBArgument(on.equals("1")));
            default:
                DataType[] types = items.map(DataType::valueOf).toArray(DataType[]::new);
                return op -> op.addDArgument(types);
        }
    }

    private void closeArrays() {
        for (INDArray array : arrays) {
            if (!array.isEmpty()) {
                array.setCloseable(true);
                if (array.closeable()) {
                    array.close();
                }
            }
        }
        arrays.clear();
    }

    @Override
    Supplier<INDArray[]> prepare(String description) {
        closeArrays();
        String[] words = description.split(" +");
        Inputs inputs = new Inputs();
        List<Consumer<DynamicCustomOp>> operands = new ArrayList<>();
        for (int i = 1; i < words.length; i++) {
            operands.add(parseOperand(inputs, words[i]));
        }
        return () -> {
            DynamicCustomOp op = new DynamicCustomOp(words[0], new INDArray[0], new INDArray[0]);
            operands.forEach(operand -> operand.accept(op));
            return Nd4j.exec(op);
        };
    }

    public static void main(String[] arguments) {
        new OpContender().serve(arguments[0]);
    }
}
