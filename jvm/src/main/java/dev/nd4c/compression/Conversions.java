package dev.nd4c.compression;

import dev.nd4c.array.Nd4cArray;
import dev.nd4c.exec.Call;
import dev.nd4c.exec.NativeOp;
import dev.nd4c.memory.Nd4cBuffer;
import java.util.Map;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.buffer.DataTypeEx;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.compression.CompressedDataBuffer;
import org.nd4j.linalg.compression.CompressionDescriptor;
import org.nd4j.linalg.compression.CompressionType;
import org.nd4j.linalg.compression.CompressionUtils;
import org.nd4j.linalg.factory.Nd4j;

/** The factory's {@code convertDataEx}: to and from narrower types and threshold messages. */
public final class Conversions {
    /** A threshold message starts with its entry count, element count, threshold and format. */
    private static final int HEADER_WORDS = 4;

    private static final NativeOp ENCODE = new NativeOp("encode_threshold");
    private static final NativeOp DECODE = new NativeOp("decode_threshold");
    private static final Map<DataTypeEx, DataType> TYPES = Map.of(
            DataTypeEx.INT8, DataType.INT8, DataTypeEx.UINT8, DataType.UINT8,
            DataTypeEx.INT16, DataType.INT16, DataTypeEx.UINT16, DataType.UINT16,
            DataTypeEx.FLOAT16, DataType.FLOAT16, DataTypeEx.FLOAT, DataType.FLOAT,
            DataTypeEx.DOUBLE, DataType.DOUBLE, DataTypeEx.THRESHOLD, DataType.INT32);

    private Conversions() {
    }

    /** Replaces the array's buffer. */
    public static INDArray convert(DataTypeEx from, INDArray array, DataTypeEx to) {
        if (array.isView()) {
            throw new UnsupportedOperationException("A view cannot be compressed: dup() it first");
        }
        array.setData(convert(from, array.data(), to));
        array.markAsCompressed(array.data() instanceof CompressedDataBuffer);
        return array;
    }

    /** A compressed buffer, or an ordinary one where the target type is FLOAT or DOUBLE. */
    public static DataBuffer convert(DataTypeEx from, DataBuffer source, DataTypeEx to) {
        if (to == DataTypeEx.THRESHOLD) {
            throw new UnsupportedOperationException(
                    "THRESHOLD needs a threshold: use the compressor of that name");
        }
        DataBuffer target;
        if (CompressionUtils.goingToDecompress(from, to)) {
            target = Nd4j.createBuffer(typeOf(to), source.length(), true);
        } else {
            CompressionDescriptor descriptor = new CompressionDescriptor(source, to.name());
            descriptor.setCompressionType(CompressionType.LOSSY);
            target = allocate(descriptor, source.length() * typeOf(to).width());
        }
        convert(from, source, to, target);
        return target;
    }

    public static void convert(
            DataTypeEx from, DataBuffer source, DataTypeEx to, DataBuffer target) {
        convertElements(from, elementsOf(from, source), to, elementsOf(to, target));
    }

    public static void convert(DataTypeEx from, Pointer source, DataTypeEx to, DataBuffer target) {
        Nd4cBuffer elements = elementsAt(from, source, target.length());
        convertElements(from, elements, to, elementsOf(to, target));
    }

    public static void convert(
            DataTypeEx from, Pointer source, DataTypeEx to, Pointer target, long length) {
        convertElements(from, elementsAt(from, source, length), to, elementsAt(to, target, length));
    }

    /** A compressed buffer with room for so many bytes. */
    static CompressedDataBuffer allocate(CompressionDescriptor descriptor, long bytes) {
        descriptor.setCompressedLength(bytes);
        return new CompressedDataBuffer(new BytePointer(bytes), descriptor);
    }

    static INDArray vector(DataBuffer buffer) {
        return Nd4cArray.dense(buffer, new long[] {buffer.length()}, 'c');
    }

    /** A threshold message that is the target says in its header what it wants. */
    private static void convertElements(
            DataTypeEx from, Nd4cBuffer source, DataTypeEx to, Nd4cBuffer target) {
        if (from == DataTypeEx.THRESHOLD) {
            Call.of(DECODE).input(vector(target)).input(vector(source)).output(vector(target))
                    .run();
        } else if (to == DataTypeEx.THRESHOLD) {
            float threshold = Float.intBitsToFloat(target.getInt(2));
            Call.of(ENCODE).input(vector(source)).real(threshold).output(vector(source))
                    .output(vector(target)).run();
        } else {
            target.copyFrom(source, target.length());
        }
    }

    private static Nd4cBuffer elementsOf(DataTypeEx code, DataBuffer buffer) {
        DataType type = typeOf(code);
        if (buffer instanceof CompressedDataBuffer) {
            CompressedDataBuffer packed = (CompressedDataBuffer) buffer;
            long words = packed.getCompressionDescriptor().getCompressedLength() / Integer.BYTES;
            return Nd4cBuffer.unpack(
                    packed, type, code == DataTypeEx.THRESHOLD ? words : buffer.length());
        }
        if (buffer.dataType() != type) {
            throw new IllegalArgumentException(
                    "convertDataEx: a buffer of " + buffer.dataType() + " does not hold " + code);
        }
        return (Nd4cBuffer) buffer;
    }

    private static Nd4cBuffer elementsAt(DataTypeEx code, Pointer memory, long length) {
        boolean message = code == DataTypeEx.THRESHOLD;
        long count = message ? HEADER_WORDS + Nd4cBuffer.wrap(memory, DataType.INT32, 1).getLong(0)
                : length;
        return Nd4cBuffer.wrap(memory, typeOf(code), count);
    }

    private static DataType typeOf(DataTypeEx code) {
        if (!TYPES.containsKey(code)) {
            throw new IllegalArgumentException("convertDataEx: there is no conversion for " + code);
        }
        return TYPES.get(code);
    }
}
