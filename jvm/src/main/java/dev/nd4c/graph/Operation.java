package dev.nd4c.graph;

import com.google.flatbuffers.FlatBufferBuilder;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import org.nd4j.autodiff.functions.DifferentialFunction;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.internal.SameDiffOp;
import org.nd4j.autodiff.samediff.internal.Variable;
import org.nd4j.autodiff.samediff.serde.FlatBuffersMapper;
import org.nd4j.graph.ByteOrder;
import org.nd4j.graph.FlatArray;
import org.nd4j.graph.FlatNode;
import org.nd4j.graph.IntPair;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.BaseReduceOp;
import org.nd4j.linalg.api.ops.BroadcastOp;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.IndexAccumulation;
import org.nd4j.linalg.api.ops.NoOp;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.RandomOp;
import org.nd4j.linalg.api.ops.ScalarOp;
import org.nd4j.linalg.api.ops.compat.CompatSparseToDense;
import org.nd4j.linalg.api.ops.custom.Invoke;
import org.nd4j.linalg.api.ops.impl.controlflow.compat.Enter;
import org.nd4j.linalg.api.ops.impl.controlflow.compat.Switch;
import org.nd4j.linalg.api.ops.impl.layers.ExternalErrorsFunction;
import org.nd4j.linalg.api.ops.impl.shape.CreateView;
import org.nd4j.linalg.api.ops.impl.shape.tensorops.BaseTensorOp;
import org.nd4j.linalg.api.ops.impl.summarystats.Variance;
import org.nd4j.linalg.api.ops.impl.transforms.custom.Assign;
import org.nd4j.linalg.api.ops.impl.transforms.gradient.GradientBackwardsMarker;

/** A snapshot of one of a SameDiff graph's ops, with all that decides what it computes. */
final class Operation {
    /** Ops that ND4J's session runs or shapes in Java, or that change their inputs. */
    private static final List<Class<?>> OF_THE_SESSION = List.of(Assign.class, BaseTensorOp.class,
            BroadcastOp.class, CompatSparseToDense.class, CreateView.class,
            ExternalErrorsFunction.class, GradientBackwardsMarker.class, Invoke.class, NoOp.class,
            RandomOp.class);
    private static final ClassValue<Boolean> IS_PLAIN = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return type.getName().startsWith("org.nd4j.linalg.api.ops.")
                    && OF_THE_SESSION.stream().noneMatch(each -> each.isAssignableFrom(type));
        }
    };
    private static final long[] SCALAR_LAYOUT = {0};

    final List<String> inputs;
    final List<String> outputs;
    final DataType[] types;
    /** Whether its outputs exist only inside a branch or a loop. */
    final boolean opensBlock;
    private final String name;
    private final Op.Type kind;
    private int number;
    private long[] integers = {};
    private double[] reals = {};
    private boolean[] flags = {};
    private DataType[] typeArguments = {};
    private int[] axes = {};
    private Map<String, Object> properties = Map.of();
    private Number scalar;
    private String frame;

    private Operation(SameDiffOp source) {
        DifferentialFunction op = source.getOp();
        inputs = source.getInputsToOp() == null ? List.of() : List.copyOf(source.getInputsToOp());
        outputs = List.copyOf(source.getOutputsOfOp());
        types = new DataType[outputs.size()];
        opensBlock = op instanceof Switch || op instanceof Enter;
        name = op.opName();
        kind = op.opType();
    }

    /** The op that computes {@code result}, or null if only ND4J's session can run it. */
    static Operation of(SameDiff graph, SameDiffOp source, Variable result) {
        DifferentialFunction op = source.getOp();
        if (!IS_PLAIN.get(op.getClass())) {
            return null;
        }
        Operation made = new Operation(source);
        for (int index = 0; index < made.types.length; index++) {
            SDVariable output = made.types.length == 1 ? result.getVariable()
                    : graph.getVariable(made.outputs.get(index));
            if (output == null) {
                return null;
            }
            made.types[index] = output.dataType();
        }
        if (op instanceof CustomOp) {
            made.readDeclarable((CustomOp) op);
            return made;
        }
        return op instanceof Op && made.readNumbered(op) ? made : null;
    }

    /** The loader refuses 0, which stands for any type that it does not have. */
    static byte code(DataType type) {
        boolean known = type != null && type != DataType.UNKNOWN && type != DataType.COMPRESSED;
        return known ? FlatBuffersMapper.getDataTypeAsByte(type) : 0;
    }

    private void readDeclarable(CustomOp op) {
        integers = op.iArgs();
        reals = op.tArgs();
        flags = op.bArgs();
        typeArguments = op.dArgs();
        frame = op instanceof Enter ? String.valueOf(((Enter) op).getFrameName()) : null;
    }

    private boolean readNumbered(DifferentialFunction op) {
        number = op.opNum();
        Object[] extras = ((Op) op).extraArgs();
        reals = new double[extras == null ? 0 : extras.length];
        Arrays.setAll(reals, index ->
                extras[index] instanceof Number ? ((Number) extras[index]).doubleValue() : 0);
        if (op instanceof ScalarOp) {
            return inputs.size() == 2 || readScalar((ScalarOp) op);
        }
        if (op instanceof IndexAccumulation) {
            readAxes(op, ((IndexAccumulation) op).isKeepDims());
        } else if (op instanceof BaseReduceOp) {
            BaseReduceOp reduce = (BaseReduceOp) op;
            noteAxesForGradient(reduce);
            readAxes(op, reduce.isKeepDims());
            properties = Map.of("isEmptyReduce", reduce.isEmptyReduce(),
                    "biasCorrected", op instanceof Variance && ((Variance) op).isBiasCorrected());
            // The session has its own shape for all pairs, and its own type for integers' variance.
            return !reduce.isComplexAccumulation()
                    && (!(op instanceof Variance) || op.arg().dataType().isFPType());
        }
        return true;
    }

    private boolean readScalar(ScalarOp op) {
        INDArray value = op.scalar();
        if (value == null || op.dimensions() != null || value.length() != 1) {
            return false;
        }
        scalar = value.isR() ? (Number) value.data().getDouble(0)
                : (Number) value.data().getLong(0);
        // The session would promote x's type to the scalar's.
        return value.dataType() == types[0] || types[0] == DataType.BOOL || types[0].isFPType();
    }

    /** A reduction's gradient knows axes that come as an input only if a run left them on it. */
    private void noteAxesForGradient(BaseReduceOp op) {
        if (inputs.size() == 2 && kind != Op.Type.REDUCE3 && op.arg(1).isConstant()) {
            INDArray given = op.arg(1).getArr();
            int[] named = given == null || given.isEmpty() ? null : given.dup().data().asInt();
            if (!Arrays.equals(named, op.getDimensions())) {
                op.setDimensions(named);
            }
        }
    }

    private void readAxes(DifferentialFunction op, boolean keepDims) {
        axes = op.getDimensions() == null ? axes : op.getDimensions().clone();
        flags = new boolean[] {keepDims};
    }

    /** Adds the op to a SameDiff file, in which {@code idOf} numbers the variables and frames. */
    int write(FlatBufferBuilder file, ToIntFunction<String> idOf) {
        int[] pairs = inputs.stream()
                .mapToInt(input -> IntPair.createIntPair(file, idOf.applyAsInt(input), 0))
                .toArray();
        byte[] codes = new byte[typeArguments.length];
        for (int index = 0; index < codes.length; index++) {
            codes[index] = code(typeArguments[index]);
        }
        int none = 0;
        return FlatNode.createFlatNode(file, none, file.createString(outputs.get(0)),
                FlatBuffersMapper.getFlatOpType(kind), number,
                FlatNode.createPropertiesVector(file,
                        FlatBuffersMapper.mapFunctionPropertiesToFlatProperties(file, properties)),
                none, FlatNode.createInputPairedVector(file, pairs), none,
                FlatNode.createExtraParamsVector(file, reals),
                FlatNode.createExtraIntegerVector(file,
                        frame == null ? integers : new long[] {idOf.applyAsInt(frame)}),
                FlatNode.createExtraBoolsVector(file, flags),
                FlatNode.createDimensionsVector(file, axes), none, none, none,
                FlatNode.createOutputNamesVector(file,
                        outputs.stream().mapToInt(file::createString).toArray()),
                file.createString(name), none, scalar == null ? none : writeScalar(file),
                none, none, none, FlatNode.createExtraTypesVector(file, codes), none);
    }

    private int writeScalar(FlatBufferBuilder file) {
        boolean real = scalar instanceof Double;
        long bits = real ? Double.doubleToRawLongBits(scalar.doubleValue()) : scalar.longValue();
        byte[] bytes = ByteBuffer.allocate(Long.BYTES).putLong(bits).array();
        return FlatArray.createFlatArray(file, FlatArray.createShapeVector(file, SCALAR_LAYOUT),
                FlatArray.createBufferVector(file, bytes),
                code(real ? DataType.DOUBLE : DataType.INT64), ByteOrder.BE);
    }

    private Object[] facts() {
        return new Object[] {name, kind, number, inputs, outputs, types, integers, reals, flags,
            typeArguments, axes, properties, scalar, frame};
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Operation
                && Arrays.deepEquals(facts(), ((Operation) other).facts());
    }

    @Override
    public int hashCode() {
        return Arrays.deepHashCode(facts());
    }
}
