package dev.nd4c.array;

import dev.nd4c.memory.Nd4cBuffer;
import java.nio.LongBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.BaseShapeInfoProvider;

/**
 * Layouts as buffers, for the callers that want them so. An array keeps its own layout in Java, and
 * comes here only when it is asked for the buffer. The cache is bounded.
 */
public final class ShapeBuffers extends BaseShapeInfoProvider {
    private static final int MOST_ENTRIES = 1024;
    private static final Map<LongBuffer, DataBuffer> CACHE = new ConcurrentHashMap<>();

    /** A constant buffer that holds a layout from {@link Layouts#encode}. */
    public static DataBuffer of(long[] layout) {
        DataBuffer buffer = CACHE.get(LongBuffer.wrap(layout));
        if (buffer == null) {
            buffer = Nd4cBuffer.zeros(DataType.INT64, layout.length, null);
            buffer.setData(layout);
            buffer.setConstant(true);
            if (CACHE.size() >= MOST_ENTRIES) {
                CACHE.clear();
            }
            CACHE.put(LongBuffer.wrap(layout.clone()), buffer);
        }
        return buffer;
    }

    @Override
    public void purgeCache() {
        CACHE.clear();
    }

    @Override
    public long getCachedBytes() {
        return CACHE.keySet().stream().mapToLong(layout -> layout.capacity() * Long.BYTES).sum();
    }
}
