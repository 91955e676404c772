package dev.nd4c.memory;

import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.cache.BasicConstantHandler;
import org.nd4j.linalg.factory.Nd4j;

/** Buffers of constants. Ops pass their arguments by value, so there is nothing worth caching. */
public final class ConstantBuffers extends BasicConstantHandler {
    @Override
    public DataBuffer getConstantBuffer(boolean[] values, DataType type) {
        return Nd4j.createTypedBufferDetached(values, type);
    }

    @Override
    public DataBuffer getConstantBuffer(int[] values, DataType type) {
        return Nd4j.createTypedBufferDetached(values, type);
    }

    @Override
    public DataBuffer getConstantBuffer(long[] values, DataType type) {
        return Nd4j.createTypedBufferDetached(values, type);
    }

    @Override
    public DataBuffer getConstantBuffer(float[] values, DataType type) {
        return Nd4j.createTypedBufferDetached(values, type);
    }

    @Override
    public DataBuffer getConstantBuffer(double[] values, DataType type) {
        return Nd4j.createTypedBufferDetached(values, type);
    }

    @Override
    public void purgeConstants() {
        // Nothing is cached.
    }

    @Override
    public long getCachedBytes() {
        return 0;
    }
}
