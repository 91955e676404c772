package dev.nd4c.exec;

import dev.nd4c.array.Nd4cArray;
import dev.nd4c.jni.Native;
import dev.nd4c.memory.Nd4cBuffer;
import dev.nd4c.memory.Storage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.exception.ND4JIllegalStateException;

/**
 * One call of an op, encoded as words for one trip through JNI:
 * {@code Call.of(op).input(x).integer(1).output(z).run()}. Each thread reuses one instance.
 *
 * <p>The encoding is shared with jvm/native/calls.c. A header holds the op, the generator's state
 * and a count for each list. Items follow in any order, each led by its tag.
 */
public final class Call {
    private static final int OP = 0;
    private static final int RANDOM_ROOT = 1;
    private static final int RANDOM_NODE = 2;
    /** Each of these places in the header counts a list, and is the tag of its items. */
    private static final int INPUT = 3;
    private static final int OUTPUT = 4;
    private static final int INTEGER = 5;
    private static final int REAL = 6;
    private static final int FLAG = 7;
    private static final int TYPE = 8;
    private static final int HEADER_WORDS = 9;
    /** Tags of inputs that are given by value: the type, then the number. */
    private static final int INTEGER_CONSTANT = 9;
    private static final int REAL_CONSTANT = 10;

    private static final INDArray[] NO_ARRAYS = {};
    private static final long[] NO_AXES = {};

    private static final ThreadLocal<Call> OF_THREAD = ThreadLocal.withInitial(Call::new);

    private long[] words = new long[256];
    private int length;
    /** Keeps the operands from being collected before the runtime has them. */
    private final List<Storage> operands = new ArrayList<>();
    private final Map<DataType, Nd4cBuffer> answers = new EnumMap<>(DataType.class);
    private NativeOp op;
    private Nd4cRandom random;

    private Call() {
    }

    /** Starts a call. */
    public static Call of(NativeOp op) {
        Call call = OF_THREAD.get();
        if (call.op != null) {
            // The thread's call is half built: an operand is being prepared, or one was refused.
            call = new Call();
            OF_THREAD.set(call);
        }
        Arrays.fill(call.words, RANDOM_ROOT, HEADER_WORDS, 0);
        call.words[OP] = op.address();
        call.length = HEADER_WORDS;
        call.op = op;
        return call;
    }

    public Call input(INDArray array) {
        return array(INPUT, array);
    }

    /** An input that views a buffer in a layout of the caller's choice. */
    public Call input(DataBuffer buffer, long[] shape, long[] strides) {
        return view(INPUT, buffer, shape, strides);
    }

    public Call output(INDArray array) {
        return array(OUTPUT, array);
    }

    /** An output that views a buffer in a layout of the caller's choice. */
    public Call output(DataBuffer buffer, long[] shape, long[] strides) {
        return view(OUTPUT, buffer, shape, strides);
    }

    /** An input of rank 0: the value, converted to the type. */
    public Call constant(DataType type, Number value) {
        reserve(3);
        boolean real = type.isFPType();
        words[INPUT]++;
        words[length++] = real ? REAL_CONSTANT : INTEGER_CONSTANT;
        words[length++] = type.toInt();
        words[length++] =
                real ? Double.doubleToRawLongBits(value.doubleValue()) : value.longValue();
        return this;
    }

    public Call integer(long value) {
        return item(INTEGER, value);
    }

    /** Null counts as none. */
    public Call integers(int[] values) {
        for (int index = 0; values != null && index < values.length; index++) {
            integer(values[index]);
        }
        return this;
    }

    public Call real(double value) {
        return item(REAL, Double.doubleToRawLongBits(value));
    }

    public Call flag(boolean value) {
        return item(FLAG, value ? 1 : 0);
    }

    public Call type(DataType value) {
        return item(TYPE, value.toInt());
    }

    /** The generator that the op draws from and advances. */
    Call random(Nd4cRandom generator) {
        random = generator;
        words[RANDOM_ROOT] = generator.rootState();
        words[RANDOM_NODE] = generator.nodeState();
        return this;
    }

    /** Queues the op. Without outputs it returns new arrays in the current workspace. */
    public INDArray[] run() {
        long[] results = send(false);
        return results == null ? NO_ARRAYS : Results.arrays(results);
    }

    /** Runs an op that gives one element of that type, and reads it with no new array. */
    public double number(DataType type) {
        Nd4cBuffer answer = answers.computeIfAbsent(type, each -> Nd4cBuffer.zeros(each, 1, null));
        output(answer, NO_AXES, NO_AXES).run();
        return answer.getDouble(0);
    }

    /** Describes the op's outputs without running it. */
    public List<LongShapeDescriptor> infer() {
        return Results.shapes(send(true));
    }

    private long[] send(boolean infer) {
        try {
            long[] results = Native.opRun(words, length, infer);
            if (random != null) {
                random.setStates(words[RANDOM_ROOT], words[RANDOM_NODE]);
            }
            return results;
        } finally {
            operands.clear();
            random = null;
            op = null;
        }
    }

    private Call array(int list, INDArray array) {
        if (array == null) {
            throw new ND4JIllegalStateException(op + ": " + nextName(list) + " is null");
        }
        DataBuffer buffer = Operands.bufferOf(array);
        begin(list, buffer, (int) Nd4cArray.layoutOf(array)[0]);
        length = Operands.write(words, length, buffer, array);
        return this;
    }

    private Call view(int list, DataBuffer buffer, long[] shape, long[] strides) {
        begin(list, buffer, shape.length);
        length = Operands.write(words, length, buffer, shape, strides);
        return this;
    }

    /** Admits an array, and writes its tag. The buffer is null where there are no elements. */
    private void begin(int list, DataBuffer buffer, int rank) {
        String refusal = Operands.refusal(buffer);
        if (refusal != null) {
            throw new ND4JIllegalStateException(op + ": " + nextName(list) + " " + refusal);
        }
        if (buffer != null) {
            operands.add(((Nd4cBuffer) buffer).storage());
        }
        reserve(1 + Operands.length(rank));
        words[list]++;
        words[length++] = list;
    }

    private String nextName(int list) {
        return (list == INPUT ? "input " : "output ") + words[list];
    }

    private Call item(int list, long value) {
        reserve(2);
        words[list]++;
        words[length++] = list;
        words[length++] = value;
        return this;
    }

    private void reserve(int count) {
        if (length + count > words.length) {
            words = Arrays.copyOf(words, 2 * (length + count));
        }
    }
}
