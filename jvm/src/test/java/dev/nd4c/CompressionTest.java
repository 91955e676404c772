package dev.nd4c;

import static dev.nd4c.Fixtures.assertElements;
import static dev.nd4c.Fixtures.assertRefused;
import static dev.nd4c.Fixtures.counting;
import static dev.nd4c.Fixtures.floats;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.FloatPointer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.buffer.DataTypeEx;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.executioner.OpExecutioner;
import org.nd4j.linalg.compression.NDArrayCompressor;
import org.nd4j.linalg.factory.NDArrayFactory;
import org.nd4j.linalg.factory.Nd4j;

/** The compressors, the conversions and the gradient codecs. */
class CompressionTest {
    @ParameterizedTest
    @ValueSource(strings = {"GZIP", "NOOP"})
    void losslessCompressorsRestoreAnArrayOnItsNextUse(String algorithm) throws IOException {
        for (DataType type : List.of(DataType.FLOAT, DataType.DOUBLE, DataType.INT64)) {
            INDArray original = counting('f', 2, 3).castTo(type);
            Supplier<INDArray> packed = () -> Nd4j.getCompressor().compress(original, algorithm);
            assertTrue(packed.get().isCompressed());
            assertEquals(original, Nd4j.getCompressor().decompress(packed.get()));
            assertEquals(original, Nd4j.fromByteArray(Nd4j.toByteArray(packed.get())));
            assertEquals(6, packed.get().getDouble(1, 2));
            assertElements(packed.get().addi(1), 2, 3, 4, 5, 6, 7);
            assertElements(packed.get().getColumn(1), 2, 5);
            assertElements(original.dup().subi(packed.get()), new double[6]);
        }
    }

    @Test
    void theThresholdCompressorLeavesTheRestInItsSource() {
        NDArrayCompressor compressor = Nd4j.getCompressor().getCompressor("THRESHOLD");
        compressor.configure(0.5);
        INDArray source = floats(0.75f, 0.25f, -2, 0);
        INDArray packed = compressor.compress(source);
        assertElements(source, 0.25, 0.25, -1.5, 0);
        assertElements(compressor.decompress(packed), 0.5, 0, -0.5, 0);
        assertNull(compressor.compress(source));
    }

    @Test
    void convertingNarrowsAndWidens() {
        NDArrayFactory factory = Nd4j.factory();
        DataBuffer narrow =
                factory.convertDataEx(DataTypeEx.FLOAT, floats(1, 2049).data(), DataTypeEx.FLOAT16);
        assertEquals(DataType.COMPRESSED, narrow.dataType());
        assertArrayEquals(new double[] {1, 2048},
                factory.convertDataEx(DataTypeEx.FLOAT16, narrow, DataTypeEx.DOUBLE).asDouble());
        assertRefused(IllegalArgumentException.class, () ->
                factory.convertDataEx(DataTypeEx.DOUBLE, narrow, DataTypeEx.FLOAT), "4 bytes");
        try (FloatPointer source = new FloatPointer(3f, -4f);
                BytePointer target = new BytePointer(2)) {
            factory.convertDataEx(DataTypeEx.FLOAT, source, DataTypeEx.INT8, target, 2);
            assertEquals(-4, target.get(1));
        }
    }

    @Test
    void whatIsSentAndWhatIsLeftAddUp() {
        INDArray original = Nd4j.linspace(DataType.FLOAT, -2.0, 0.125, 37);
        OpExecutioner executioner = Nd4j.getExecutioner();
        INDArray rest = original.dup();
        INDArray listed = executioner.thresholdEncode(rest, 1, 5);
        assertArrayEquals(new int[] {5, 37, Float.floatToIntBits(1), 0, -1, -2, -3, -4, -5},
                listed.toIntVector());
        assertEquals(original, executioner.thresholdDecode(listed, rest));
        INDArray marked = executioner.bitmapEncode(rest, 1);
        assertEquals(-1, rest.getDouble(0));
        assertEquals(original, executioner.bitmapDecode(marked, rest));
        assertRefused(RuntimeException.class, () -> executioner.bitmapDecode(marked, floats(0)),
                "37");
    }
}
