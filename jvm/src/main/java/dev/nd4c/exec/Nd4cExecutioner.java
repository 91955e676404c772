package dev.nd4c.exec;

import dev.nd4c.array.Layouts;
import dev.nd4c.array.ShapeBuffers;
import dev.nd4c.array.Subarrays;
import dev.nd4c.dl4j.BatchedInference;
import dev.nd4c.dl4j.LayerHelpers;
import dev.nd4c.jni.Native;
import dev.nd4c.memory.Commits;
import dev.nd4c.memory.Nd4cBuffer;
import dev.nd4c.memory.PackedStrings;
import dev.nd4c.memory.Reclaimer;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.environment.Nd4jEnvironment;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ndarray.INDArrayStatistics;
import org.nd4j.linalg.api.ops.BroadcastOp;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.CustomOpDescriptor;
import org.nd4j.linalg.api.ops.IndexAccumulation;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.ops.RandomOp;
import org.nd4j.linalg.api.ops.ReduceOp;
import org.nd4j.linalg.api.ops.ScalarOp;
import org.nd4j.linalg.api.ops.executioner.DefaultOpExecutioner;
import org.nd4j.linalg.api.ops.impl.scatter.ScatterUpdate;
import org.nd4j.linalg.api.ops.impl.summarystats.Variance;
import org.nd4j.linalg.api.ops.performance.PerformanceTracker;
import org.nd4j.linalg.api.rng.Random;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.api.shape.TadPack;
import org.nd4j.linalg.cache.TADManager;
import org.nd4j.linalg.factory.Nd4j;

/** ND4J's way in to the ops. Each call is checked at once and queued. */
public final class Nd4cExecutioner extends DefaultOpExecutioner {
    private static final StackWalker STACK = StackWalker.getInstance();
    private static final NativeOp INSPECT = new NativeOp("inspect");
    private static final NativeOp SCATTER_UPDATE = new NativeOp("scatter_update");

    private final StoredGraphs graphs = new StoredGraphs();

    @Override
    public INDArray exec(Op op) {
        return run(op, null, null);
    }

    @Override
    public INDArray exec(Op op, OpContext context) {
        return run(op, context, null);
    }

    @Override
    public INDArray exec(ScalarOp op) {
        return run(op, null, null);
    }

    @Override
    public INDArray exec(BroadcastOp op) {
        return run(op, null, null);
    }

    @Override
    public INDArray exec(ReduceOp op) {
        return run(op, null, null);
    }

    @Override
    public INDArray exec(Variance op) {
        return run(op, null, null);
    }

    @Override
    public INDArray exec(IndexAccumulation op) {
        return run(op, null, null);
    }

    @Override
    public INDArray exec(RandomOp op, Random random) {
        return run(op, null, random);
    }

    @Override
    public INDArray[] exec(CustomOp op) {
        return exec(op, null);
    }

    @Override
    public INDArray[] exec(CustomOp op, OpContext context) {
        Nd4cContext.renewRecycledOutputs(context);
        if (!Profiling.isOn()) {
            return DeclarableOps.run(op, context);
        }
        long start = profilingConfigurableHookIn(op, context);
        INDArray[] outputs = DeclarableOps.run(op, context);
        commit();
        profilingConfigurableHookOut(op, context, start);
        return outputs;
    }

    @Override
    public List<LongShapeDescriptor> calculateOutputShape(CustomOp op) {
        return DeclarableOps.infer(op, null);
    }

    @Override
    public List<LongShapeDescriptor> calculateOutputShape(CustomOp op, OpContext context) {
        return DeclarableOps.infer(op, context);
    }

    @Override
    public String getString(DataBuffer buffer, long index) {
        return PackedStrings.get(buffer, index);
    }

    @Override
    public Map<String, CustomOpDescriptor> getCustomOperations() {
        return Ops.descriptors();
    }

    @Override
    public void scatterUpdate(ScatterUpdate.UpdateOp operation, INDArray array, INDArray indices,
            INDArray updates, int[] axes) {
        // The op would refuse this too, but programs expect stock's class of exception.
        if (axes.length > 0 && updates.rank() == array.rank() && !updates.isEmpty()
                && updates.tensorsAlongDimension(axes) != indices.length()) {
            throw new IllegalStateException("scatterUpdate: there are " + indices.length()
                    + " indices, but " + updates.tensorsAlongDimension(axes) + " updates");
        }
        Call.of(SCATTER_UPDATE).input(array).input(updates).input(indices)
                .integer(operation.ordinal()).integer(axes.length).integers(axes).output(array)
                .run();
    }

    @Override
    public INDArrayStatistics inspectArray(INDArray array) {
        double[] facts;
        try (MemoryWorkspace none = Nd4j.getMemoryManager().scopeOutOfWorkspaces();
                INDArray summary = Call.of(INSPECT).input(array).run()[0]) {
            facts = summary.data().asDouble();
        }
        int next = 0;
        return INDArrayStatistics.builder()
                .minValue(facts[next++])
                .maxValue(facts[next++])
                .meanValue(facts[next++])
                .stdDevValue(facts[next++])
                .countPositive((long) facts[next++])
                .countNegative((long) facts[next++])
                .countZero((long) facts[next++])
                .countInf((long) facts[next++])
                .countNaN((long) facts[next])
                .build();
    }

    @Override
    public void registerGraph(long id, Pointer graph) {
        graphs.register(id, graph);
    }

    /** Inputs are matched by name, so their numbers are not needed. */
    @Override
    public Map<String, INDArray> executeGraph(
            long id, Map<String, INDArray> inputs, Map<String, Integer> inputNumbers) {
        return graphs.execute(id, inputs);
    }

    @Override
    public void forgetGraph(long id) {
        graphs.forget(id);
    }

    @Override
    public OpContext buildContext() {
        return new Nd4cContext();
    }

    @Override
    public void commit() {
        BatchedInference.awaitCallers();
        Commits.commit();
    }

    /** Counts views, even dead ones. Queued readers need no count: the runtime orders them. */
    @Override
    public int useCount(DataBuffer buffer) {
        return ((Nd4cBuffer) buffer).storage().buffers();
    }

    @Override
    public ExecutionerType type() {
        return ExecutionerType.NATIVE_CPU;
    }

    @Override
    public Properties getEnvironmentInformation() {
        String caller = STACK.walk(frames -> frames.skip(1).findFirst())
                .map(StackWalker.StackFrame::getClassName).orElse("");
        long limit = Reclaimer.limit() > 0 ? Reclaimer.limit() : Runtime.getRuntime().maxMemory();
        Properties properties = super.getEnvironmentInformation();
        properties.put(Nd4jEnvironment.BACKEND_KEY, LayerHelpers.backendNameFor(caller));
        properties.put(Nd4jEnvironment.OMP_THREADS_KEY, Native.threads());
        properties.put(Nd4jEnvironment.BLAS_THREADS_KEY, Native.threads());
        properties.put(Nd4jEnvironment.BLAS_VENDOR_KEY,
                Nd4j.factory().blas().getBlasVendor().toString());
        properties.put(Nd4jEnvironment.HOST_FREE_MEMORY_KEY,
                Math.max(0, limit - Reclaimer.reserved()));
        properties.put(Nd4jEnvironment.MEMORY_BANDWIDTH_KEY,
                PerformanceTracker.getInstance().getCurrentBandwidth());
        return properties;
    }

    @Override
    public void enableDebugMode(boolean enable) {
        debug.set(enable);
    }

    @Override
    public void enableVerboseMode(boolean enable) {
        verbose.set(enable);
    }

    @Override
    public DataBuffer createShapeInfo(long[] shape, long[] strides, long elementWiseStride,
            char order, DataType type, boolean empty) {
        return createShapeInfo(
                shape, strides, elementWiseStride, order, type, Layouts.options(type, empty));
    }

    @Override
    public DataBuffer createShapeInfo(long[] shape, long[] strides, long elementWiseStride,
            char order, DataType type, long options) {
        return ShapeBuffers.of(Layouts.encode(shape, strides, elementWiseStride, order, options));
    }

    @Override
    public TADManager getTADManager() {
        return Subarrays.MANAGER;
    }

    @Override
    public TadPack tadShapeInfoAndOffsets(INDArray array, int[] axes) {
        Pair<DataBuffer, DataBuffer> subarrays = Subarrays.MANAGER.getTADOnlyShapeInfo(array, axes);
        return new TadPack(subarrays.getFirst(), subarrays.getSecond());
    }

    @Override
    public DataBuffer createConstantBuffer(long[] values, DataType type) {
        return Nd4j.getConstantHandler().getConstantBuffer(values, type);
    }

    @Override
    public DataBuffer createConstantBuffer(double[] values, DataType type) {
        return Nd4j.getConstantHandler().getConstantBuffer(values, type);
    }

    private INDArray run(Op op, OpContext context, Random random) {
        checkForCompression(op);
        Nd4cContext.renewRecycledOutputs(context);
        // This makes z, which the profiler looks at before the op runs.
        NumberedOps call = new NumberedOps(op, context, random);
        if (!Profiling.isOn()) {
            return call.run();
        }
        long start = profilingConfigurableHookIn(op, Profiling.subarrayLayouts(op));
        INDArray result = call.run();
        commit();
        profilingConfigurableHookOut(op, context, start);
        return result;
    }
}
