package dev.nd4c.exec;

import java.util.Map;
import java.util.stream.Collectors;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.memory.enums.MemoryKind;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOpDescriptor;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

/**
 * The methods of {@code NativeOps} that a program can call without libnd4j's own objects: running
 * an op or a graph, host memory, and switches. A failure is an exception, never an error code.
 */
public final class EntryPoints {
    private EntryPoints() {
    }

    /** Takes the method's name, and its arguments with the numbers boxed. */
    public static Object call(String method, Object[] arguments) {
        switch (method) {
            case "execCustomOp2":
                Nd4j.exec(opWithHash((Long) arguments[1]),
                        Nd4cContext.behind((Pointer) arguments[2]));
                return 0;
            case "getAllCustomOps":
                return Ops.descriptors().entrySet().stream().map(EntryPoints::describe)
                        .collect(Collectors.joining());
            case "executeFlatGraph":
                return FlatResults.of((Pointer) arguments[1]);
            case "getResultWrapperPointer":
                return ((FlatResults) arguments[0]).bytes();
            case "getResultWrapperSize":
                return ((FlatResults) arguments[0]).bytes().limit();
            case "deleteResultWrapper":
                ((FlatResults) arguments[0]).bytes().close();
                return null;
            case "mallocHost":
                return Nd4j.getMemoryManager()
                        .allocate((Long) arguments[0], MemoryKind.HOST, false);
            case "freeHost":
                Nd4j.getMemoryManager().release((Pointer) arguments[0], MemoryKind.HOST);
                return 1;
            default:
                return callSetting(method, arguments);
        }
    }

    private static Object callSetting(String method, Object[] arguments) {
        switch (method) {
            case "enableDebugMode":
                Nd4j.getEnvironment().setDebug((Boolean) arguments[0]);
                return null;
            case "enableVerboseMode":
                Nd4j.getEnvironment().setVerbose((Boolean) arguments[0]);
                return null;
            case "setElementThreshold":
                Nd4j.getEnvironment().setElementwiseThreshold((Integer) arguments[0]);
                return null;
            case "setTADThreshold":
                Nd4j.getEnvironment().setTadThreshold((Integer) arguments[0]);
                return null;
            case "setOmpMinThreads":
            case "setGridLimit":
            case "enableP2P":
            case "checkP2P":
                // These do nothing on stock's CPU backend either.
                return null;
            case "isMinimalRequirementsMet":
            case "isOptimalRequirementsMet":
                return true;
            case "lastErrorMessage":
                return "";
            case "buildInfo":
                return Nd4j.getBackend().buildInfo();
            default:
                throw new UnsupportedOperationException(
                        "nd4c has no libnd4j entry point " + method);
        }
    }

    private static DynamicCustomOp opWithHash(long hash) {
        return Ops.descriptors().entrySet().stream()
                .filter(op -> op.getValue().getHash() == hash).findAny()
                .map(op -> new DynamicCustomOp(op.getKey(), new INDArray[0], new INDArray[0]))
                .orElseThrow(() -> new ND4JIllegalStateException("No op has the hash " + hash));
    }

    private static String describe(Map.Entry<String, CustomOpDescriptor> op) {
        CustomOpDescriptor facts = op.getValue();
        return op.getKey() + ":" + facts.getHash() + ":" + facts.getNumInputs() + ":"
                + facts.getNumOutputs() + ":" + (facts.isAllowsInplace() ? 1 : 0) + ":"
                + facts.getNumTArgs() + ":" + facts.getNumIArgs() + ":;";
    }
}
