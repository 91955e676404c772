package dev.nd4c.memory;

import java.util.Collections;
import java.util.Map;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.AllocationsTracker;
import org.nd4j.linalg.api.memory.BasicMemoryManager;
import org.nd4j.linalg.api.memory.enums.AllocationKind;
import org.nd4j.linalg.api.memory.enums.MemoryKind;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.compression.CompressedDataBuffer;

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
        } else if (target instanceof Nd4cBuffer && source instanceof CompressedDataBuffer) {
            restore((Nd4cBuffer) target, (CompressedDataBuffer) source);
        } else if (target instanceof CompressedDataBuffer && source instanceof Nd4cBuffer) {
            pack((CompressedDataBuffer) target, (Nd4cBuffer) source);
        } else {
            super.memcpy(target, source);
        }
    }

    /** ND4J's NOOP compressor leaves the packed length unset, so a saved array would be lost. */
    private static void pack(CompressedDataBuffer target, Nd4cBuffer source) {
        Pointer bytes = target.addressPointer();
        target.getCompressionDescriptor().setCompressedLength(bytes.capacity() * bytes.sizeof());
        try (Nd4cBuffer packed = Nd4cBuffer.unpack(target, source.dataType(), source.length())) {
            packed.copyFrom(source, source.length());
        }
    }

    /** It also copies back into a buffer of the default type, whatever it packed. */
    private static void restore(Nd4cBuffer target, CompressedDataBuffer source) {
        DataType type = source.getCompressionDescriptor().getOriginalDataType();
        if (type == null) {
            type = source.getElementSize() == Double.BYTES ? DataType.DOUBLE : DataType.FLOAT;
        }
        target.pointerIndexerByCurrentType(type);
        try (Nd4cBuffer packed = Nd4cBuffer.unpack(source, type, source.length())) {
            target.copyFrom(packed, source.length());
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

    /** As on stock, a workspace counts with its whole size. */
    @Override
    public long allocatedMemory(Integer device) {
        return Reclaimer.reserved()
                + AllocationsTracker.getInstance().bytesOnDevice(AllocationKind.WORKSPACE, device);
    }
}
