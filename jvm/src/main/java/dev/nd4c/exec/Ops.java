package dev.nd4c.exec;

import dev.nd4c.jni.Native;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import org.nd4j.linalg.api.ops.CustomOpDescriptor;

/** The runtime's declarable ops by name, and the ops that the backend itself calls. */
public final class Ops {
    public static final NativeOp COPY = Kind.TRANSFORM_ANY.op(0);
    public static final NativeOp MATMUL = new NativeOp("matmul");

    private static final Map<String, NativeOp> BY_NAME = new HashMap<>();
    private static final Map<String, CustomOpDescriptor> DESCRIPTORS = new HashMap<>();

    static {
        for (int index = 0; index < Native.opCount(); index++) {
            String names = Native.opName(index) + " " + Native.opSynonyms(index);
            // A synonym has the hash of the op that it stands for.
            CustomOpDescriptor descriptor = describe(Native.opDescribe(Native.opName(index)));
            for (String name : names.split(" ")) {
                BY_NAME.put(name, new NativeOp(name));
                DESCRIPTORS.put(name, descriptor);
            }
        }
    }

    private Ops() {
    }

    static NativeOp named(String name) {
        NativeOp op = BY_NAME.get(name);
        return op != null ? op : new NativeOp(name);
    }

    static Map<String, CustomOpDescriptor> descriptors() {
        return Collections.unmodifiableMap(DESCRIPTORS);
    }

    private static CustomOpDescriptor describe(long[] facts) {
        int next = 0;
        return CustomOpDescriptor.builder()
                .hash(facts[next++])
                .numInputs((int) facts[next++])
                .numOutputs((int) facts[next++])
                .numIArgs((int) facts[next++])
                .numTArgs((int) facts[next++])
                .allowsInplace(facts[next] != 0)
                .build();
    }
}
