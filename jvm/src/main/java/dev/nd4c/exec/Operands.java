package dev.nd4c.exec;

import dev.nd4c.array.Nd4cArray;
import dev.nd4c.memory.Nd4cBuffer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.profiler.OpProfiler;

/**
 * Checks the arrays that ops and graphs take, and encodes them for jvm/native/operands.h. An array
 * is its handle, type, offset and rank, then its shape and strides.
 */
public final class Operands {
    private static final int WORDS_BEFORE_SHAPE = 4;
    private static final int EMPTY_RANK = -1;

    private Operands() {
    }

    /** The buffer that the runtime is to see, decompressed. Null where there are no elements. */
    public static DataBuffer bufferOf(INDArray array) {
        if (array.isCompressed()) {
            Nd4j.getCompressor().decompressi(array);
        }
        return array.isEmpty() ? null : array.data();
    }

    /** Why a buffer may not be used, in words that follow its name. Null if it may, or is null. */
    public static String refusal(DataBuffer buffer) {
        return buffer == null || !buffer.isAttached() ? null : scopeRefusal(buffer);
    }

    /** How many words an array of that rank takes. */
    public static int length(int rank) {
        return WORDS_BEFORE_SHAPE + 2 * rank;
    }

    /** Writes an array with what {@link #bufferOf} gave for it, and returns the next place. */
    public static int write(long[] words, int first, DataBuffer buffer, INDArray array) {
        // Not shape() and stride(): callers can write to the arrays that those return.
        long[] layout = Nd4cArray.layoutOf(array);
        int rank = (int) layout[0];
        int next = begin(words, first, buffer, array.dataType(), rank);
        return append(words, next, layout, 1, 2 * rank);
    }

    /** The same for a view of a buffer in any layout. */
    static int write(long[] words, int first, DataBuffer buffer, long[] shape, long[] strides) {
        int next = begin(words, first, buffer, buffer.dataType(), shape.length);
        next = append(words, next, shape, 0, shape.length);
        return append(words, next, strides, 0, shape.length);
    }

    private static int begin(long[] words, int first, DataBuffer buffer, DataType type, int rank) {
        int next = first;
        words[next++] = buffer == null ? 0 : ((Nd4cBuffer) buffer).storage().handle();
        words[next++] = type.toInt();
        words[next++] = buffer == null ? 0 : buffer.offset();
        words[next++] = buffer == null && rank == 0 ? EMPTY_RANK : rank;
        return next;
    }

    private static int append(long[] words, int next, long[] values, int first, int count) {
        // There are too few to repay a call of arraycopy.
        for (int index = 0; index < count; index++) {
            words[next + index] = values[first + index];
        }
        return next + count;
    }

    private static String scopeRefusal(DataBuffer buffer) {
        MemoryWorkspace workspace = buffer.getParentWorkspace();
        if (workspace == null || workspace.getWorkspaceType() == MemoryWorkspace.Type.CIRCULAR) {
            return null;
        }
        boolean open = workspace.isScopeActive();
        if (open && workspace.getGenerationId() == buffer.getGenerationId()
                || !OpProfiler.getInstance().getConfig().isCheckWorkspaces()) {
            return null;
        }
        return "uses " + (open ? "outdated" : "leaked") + " workspace pointer from workspace ["
                + workspace.getId() + "], whose scope has ended since the array was made. "
                + "Use detach() or leverage() to keep an array.";
    }
}
