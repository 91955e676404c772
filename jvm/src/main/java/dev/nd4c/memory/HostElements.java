package dev.nd4c.memory;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.nd4j.linalg.api.buffer.BaseDataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemcpyDirection;
import org.nd4j.linalg.api.ops.performance.PerformanceTracker;

/** The half of a buffer that reads and writes elements from Java, through its storage. */
abstract class HostElements extends BaseDataBuffer {
    private static final long serialVersionUID = 1L;
    private static final int STREAM_CHUNK_BYTES = 1 << 16;

    /** The storage that this buffer views, from element {@code offset} on. */
    public abstract Storage storage();

    @Override
    public double getDouble(long index) {
        return storage().getDouble(type, position(index));
    }

    @Override
    public long getLong(long index) {
        return storage().getLong(type, position(index));
    }

    @Override
    public float getFloat(long index) {
        return (float) getDouble(index);
    }

    @Override
    public int getInt(long index) {
        return type.isFPType() ? (int) getDouble(index) : (int) getLong(index);
    }

    @Override
    protected short getShort(long index) {
        return (short) getInt(index);
    }

    @Override
    protected double getDoubleUnsynced(long index) {
        return getDouble(index);
    }

    @Override
    protected float getFloatUnsynced(long index) {
        return getFloat(index);
    }

    @Override
    protected long getLongUnsynced(long index) {
        return getLong(index);
    }

    @Override
    protected int getIntUnsynced(long index) {
        return getInt(index);
    }

    @Override
    public void put(long index, double value) {
        storage().put(type, position(index), value);
    }

    @Override
    public void put(long index, long value) {
        storage().put(type, position(index), value);
    }

    @Override
    public void put(long index, float value) {
        put(index, (double) value);
    }

    @Override
    public void put(long index, int value) {
        put(index, (long) value);
    }

    @Override
    public void put(long index, boolean value) {
        put(index, value ? 1L : 0L);
    }

    @Override
    public void setData(double[] values) {
        store(type, offset, values, DataType.DOUBLE, values.length);
    }

    @Override
    public void setData(float[] values) {
        store(type, offset, values, DataType.FLOAT, values.length);
    }

    @Override
    public void setData(long[] values) {
        store(type, offset, values, DataType.INT64, values.length);
    }

    @Override
    public void setData(int[] values) {
        store(type, offset, values, DataType.INT32, values.length);
    }

    @Override
    public void setData(short[] values) {
        store(type, offset, values, DataType.INT16, values.length);
    }

    @Override
    public void setData(byte[] values) {
        store(type, offset, values, DataType.INT8, values.length);
    }

    @Override
    public void setData(boolean[] values) {
        store(type, offset, values, DataType.BOOL, values.length);
    }

    @Override
    public double[] asDouble() {
        double[] values = new double[javaLength(length)];
        load(type, offset, values, DataType.DOUBLE, values.length);
        return values;
    }

    @Override
    public float[] asFloat() {
        float[] values = new float[javaLength(length)];
        load(type, offset, values, DataType.FLOAT, values.length);
        return values;
    }

    @Override
    public long[] asLong() {
        long[] values = new long[javaLength(length)];
        load(type, offset, values, DataType.INT64, values.length);
        return values;
    }

    @Override
    public int[] asInt() {
        int[] values = new int[javaLength(length)];
        load(type, offset, values, DataType.INT32, values.length);
        return values;
    }

    /** The elements in big-endian order, or the packed strings. */
    @Override
    public byte[] asBytes() {
        if (type == DataType.UTF8) {
            return PackedStrings.load(this);
        }
        return loadBigEndian(0, javaLength(length * elementSize));
    }

    @Override
    public void write(DataOutputStream stream) throws IOException {
        stream.writeUTF(allocationMode.name());
        stream.writeLong(length);
        stream.writeUTF(type.name());
        if (type == DataType.UTF8) {
            PackedStrings.write(this, stream);
            return;
        }
        for (long done = 0; done < length * elementSize; done += STREAM_CHUNK_BYTES) {
            stream.write(loadBigEndian(done, chunkAt(done)));
        }
    }

    @Override
    protected void readContent(DataInputStream stream, DataType sourceType, DataType targetType) {
        if (type == DataType.UTF8) {
            PackedStrings.read(this, stream);
            return;
        }
        for (long done = 0; done < length * elementSize; done += STREAM_CHUNK_BYTES) {
            byte[] chunk = new byte[chunkAt(done)];
            try {
                stream.readFully(chunk);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            storeBytes(done, swapBytes(chunk));
        }
    }

    /** Writes bytes in the machine's order, starting {@code start} bytes into this buffer. */
    void storeBytes(long start, byte[] bytes) {
        store(DataType.INT8, offset * elementSize + start, bytes, DataType.INT8, bytes.length);
    }

    private byte[] loadBigEndian(long start, int count) {
        byte[] bytes = new byte[count];
        load(DataType.INT8, offset * elementSize + start, bytes, DataType.INT8, count);
        return swapBytes(bytes);
    }

    /** Reverses the bytes of each element, in place. */
    byte[] swapBytes(byte[] bytes) {
        for (int element = 0; element < bytes.length; element += elementSize) {
            for (int low = element, high = element + elementSize - 1; low < high; low++, high--) {
                byte first = bytes[low];
                bytes[low] = bytes[high];
                bytes[high] = first;
            }
        }
        return bytes;
    }

    private int chunkAt(long done) {
        return (int) Math.min(STREAM_CHUNK_BYTES, length * elementSize - done);
    }

    private void load(DataType stored, long first, Object values, DataType given, int count) {
        storage().read(stored, first, values, given, count);
    }

    private void store(DataType stored, long first, Object values, DataType given, int count) {
        if ((long) count * stored.width() > length * elementSize) {
            throw new IndexOutOfBoundsException(
                    count + " values do not fit in a buffer of length " + length);
        }
        PerformanceTracker tracker = PerformanceTracker.getInstance();
        long start = tracker.helperStartTransaction();
        storage().write(stored, first, values, given, count);
        tracker.helperRegisterTransaction(
                0, start, (long) count * stored.width(), MemcpyDirection.HOST_TO_HOST);
    }

    /**
     * The end is checked against the storage, by the runtime: ND4J gives a strided view a buffer
     * whose length is the number of its elements, and then indexes past that.
     */
    private long position(long index) {
        if (index < 0) {
            throw new IndexOutOfBoundsException("Index " + index + " is negative");
        }
        return offset + index;
    }

    private static int javaLength(long count) {
        if (count >= Integer.MAX_VALUE) {
            throw new IllegalArgumentException(count + " values do not fit in a Java array");
        }
        return (int) count;
    }
}
