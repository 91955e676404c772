package dev.nd4c.exec;

import dev.nd4c.array.Layouts;
import dev.nd4c.array.Nd4cArray;
import dev.nd4c.jni.Native;
import dev.nd4c.memory.Nd4cBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Decodes the results that jvm/native/calls.c sends back: their count, a handle for each (0 where
 * there is no storage), then each one's type, order, rank (-1 for ND4J's empty array) and shape.
 */
public final class Results {
    private Results() {
    }

    static List<LongShapeDescriptor> shapes(long[] words) {
        int count = (int) words[0];
        List<LongShapeDescriptor> shapes = new ArrayList<>(count);
        int next = 1 + count;
        while (shapes.size() < count) {
            int code = (int) words[next++];
            // fromInt() does not know the code that toInt() gives strings.
            DataType type = code == DataType.UTF8.toInt() ? DataType.UTF8 : DataType.fromInt(code);
            char order = (char) words[next++];
            int rank = (int) words[next++];
            long[] shape = Arrays.copyOfRange(words, next, next + Math.max(rank, 0));
            next += shape.length;
            boolean empty = rank < 0 || Layouts.length(shape) == 0;
            shapes.add(LongShapeDescriptor.fromShape(
                    shape, Layouts.denseStrides(shape, order), 1, order, type, empty));
        }
        return shapes;
    }

    /** Takes over every handle, even if it throws. */
    public static INDArray[] arrays(long[] words) {
        List<LongShapeDescriptor> shapes = shapes(words);
        MemoryWorkspace workspace = Nd4j.getMemoryManager().getCurrentWorkspace();
        INDArray[] arrays = new INDArray[shapes.size()];
        int taken = 0;
        try {
            for (LongShapeDescriptor shape : shapes) {
                int index = taken++;
                arrays[index] = array(words[1 + index], shape, workspace);
            }
        } finally {
            for (int index = taken; index < arrays.length; index++) {
                Native.storageRelease(words[1 + index]);
            }
        }
        return arrays;
    }

    private static INDArray array(
            long handle, LongShapeDescriptor shape, MemoryWorkspace workspace) {
        if (shape.isEmpty()) {
            return Nd4j.create(shape, false);
        }
        long length = Layouts.length(shape.getShape());
        Nd4cBuffer buffer = Nd4cBuffer.adopt(handle, shape.dataType(), length, workspace);
        return Nd4cArray.dense(buffer, shape.getShape(), shape.getOrder());
    }
}
