package dev.nd4c.memory;

import java.util.Collections;
import java.util.Map;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.memory.BasicMemoryManager;
import org.nd4j.linalg.api.memory.enums.MemoryKind;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Raw host memory for programs, and copies that are recorded like any other op. */
public class Nd4cMemoryManager extends BasicMemoryManager {
    @Override
    public Pointer allocate(long bytes, MemoryKind kind, boolean initialize) {
        Pointer block = initialize ? Pointer.calloc(bytes, 1) : Pointer.malloc(bytes);
        if (block == null || block.isNull()) {
            throw new OutOfMemoryError("Failed to allocate " + bytes + " bytes");
        }
        return block;
    }

    @Override
    public void release(Pointer pointer, MemoryKind kind) {
        Pointer.free(pointer);
        pointer.setNull();
    }

    @Override
    public void memcpy(DataBuffer target, DataBuffer source) {
        if (target instanceof Nd4cBuffer && source instanceof Nd4cBuffer) {
            ((Nd4cBuffer) target).copyFrom((Nd4cBuffer) source, source.length());
        } else {
            super.memcpy(target, source);
        }
    }

    @Override
    public void memset(INDArray array) {
        array.assign(0);
    }

    /** False, since {@link Reclaimer} collects when memory calls for it. */
    @Override
    public boolean isPeriodicGcActive() {
        return false;
    }

    @Override
    public Map<Integer, Long> getBandwidthUse() {
        return Collections.emptyMap();
    }

    @Override
    public long allocatedMemory(Integer device) {
        return Reclaimer.reserved();
    }
}
