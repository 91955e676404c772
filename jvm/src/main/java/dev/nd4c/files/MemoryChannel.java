package dev.nd4c.files;

import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.exception.ND4JIllegalStateException;

/** Reads or writes the native memory behind a pointer, in which ND4J passes .npy data around. */
final class MemoryChannel implements ByteChannel {
    /** The C API's ND_NPY_HEADER_ROOM. */
    private static final int HEADER_ROOM = 1024;

    private final Pointer memory;
    private final long size;
    private long position;

    MemoryChannel(Pointer memory) {
        this.memory = memory;
        long elements = memory.limit() - memory.position();
        boolean bounded = memory.limit() > 0 || memory.isNull();
        size = bounded ? elements * Math.max(memory.sizeof(), 1) : Long.MAX_VALUE;
    }

    /** New memory, with room for a header and that many bytes. */
    static MemoryChannel forElements(long bytes) {
        return new MemoryChannel(new BytePointer(HEADER_ROOM + bytes) {
            /** {@code Nd4j.writeAsNumpy} writes this buffer, which cannot hold more. */
            @Override
            public ByteBuffer asByteBuffer() {
                if (limit() > Integer.MAX_VALUE) {
                    throw new ND4JIllegalStateException("Nd4j cannot write a .npy file of over "
                            + "2 GiB (" + limit() + " bytes); use "
                            + NumpyFiles.class.getName() + ".writeNpy");
                }
                return super.asByteBuffer();
            }
        });
    }

    long size() {
        return size;
    }

    /** The memory, cut to what was written. */
    Pointer written() {
        return memory.capacity(position);
    }

    @Override
    public int read(ByteBuffer target) {
        int count = (int) Math.min(target.remaining(), size - position);
        if (count == 0) {
            return -1;
        }
        target.put(take(count));
        return count;
    }

    @Override
    public int write(ByteBuffer source) {
        int count = source.remaining();
        take(count).put(source);
        return count;
    }

    private ByteBuffer take(int count) {
        long start = memory.address() + memory.position() * Math.max(memory.sizeof(), 1) + position;
        position += count;
        Pointer piece = new Pointer() {
            {
                address = start;
            }
        };
        return new BytePointer(piece).capacity(count).asByteBuffer();
    }

    @Override
    public boolean isOpen() {
        return true;
    }

    /** The memory belongs to the pointer. */
    @Override
    public void close() {
    }
}
