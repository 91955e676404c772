package dev.nd4c;

import static dev.nd4c.Fixtures.assertElements;
import static dev.nd4c.Fixtures.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4c.memory.Reclaimer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** A small array stays on the Java heap until the runtime needs it. Nothing else may change. */
class SmallArraysTest {
    private static final int SMALL = 6;
    private static final int LARGE = 100;
    private static final long ROUNDED_TWICE_BY_A_DOUBLE = (1L << 60) + (1L << 36) + 1;

    @Test
    void theyTakeNothingFromTheRuntimeUntilAnOpUsesThem() {
        long reserved = Reclaimer.reserved();
        INDArray[] kept = new INDArray[10_000];
        Arrays.setAll(kept, index -> Nd4j.createFromArray(1f, 2f, 3f).putScalar(1, index));
        assertEquals(7, kept[7].getDouble(1));
        INDArray[] filled = new INDArray[kept.length];
        Arrays.setAll(filled, index -> Nd4j.ones(4, 4));
        assertTrue(Reclaimer.reserved() <= reserved);
        assertEquals(16, filled[7].sumNumber().intValue());
        assertElements(kept[7].add(kept[8]), 2, 15, 6);
    }

    @ParameterizedTest
    @EnumSource(names = {"FLOAT", "DOUBLE", "INT", "LONG"})
    void valuesConvertAsInTheRuntime(DataType type) {
        List<Consumer<DataBuffer>> writes = List.of(
            buffer -> buffer.setData(new double[] {-2.7, 0.1, 3e9, -1e30, Double.NaN, 1e300}),
            buffer -> buffer.setData(new float[] {-2.7f, -0f, 3e9f, -1e30f, Float.NaN}),
            buffer -> buffer.setData(new int[] {-1, Integer.MIN_VALUE, (1 << 24) + 1}),
            buffer -> buffer.setData(new long[] {-1, 3L << 31, ROUNDED_TWICE_BY_A_DOUBLE}),
            buffer -> buffer.put(1, -3e9), buffer -> buffer.put(2, ROUNDED_TWICE_BY_A_DOUBLE));
        for (Consumer<DataBuffer> write : writes) {
            DataBuffer small = Nd4j.createBuffer(type, SMALL, true);
            DataBuffer large = Nd4j.createBuffer(type, LARGE, true);
            write.accept(small);
            write.accept(large);
            assertStartsAlike(large, small);
            assertStartsAlike(large, small.dup());
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"FLOAT", "DOUBLE", "INT", "LONG", "HALF", "UINT32"})
    void aNumberIsAssignedAsInTheRuntime(DataType type) {
        for (Number value : List.<Number>of(
                -2.7, -0.0, 0.1f, 3e9, -1e300, Double.NaN, 3L << 31, ROUNDED_TWICE_BY_A_DOUBLE)) {
            assertStartsAlike(Nd4j.create(type, LARGE).assign(value).data(),
                Nd4j.create(type, SMALL).assign(value).data());
        }
    }

    @Test
    void aNumberIsAssignedToTheElementsOfAViewAlone() {
        INDArray matrix = Nd4j.create(DataType.FLOAT, 3, 3);
        matrix.getRow(1).assign(1);
        assertElements(matrix, 0, 0, 0, 1, 1, 1, 0, 0, 0);
        matrix = Nd4j.create(DataType.FLOAT, 3, 3);
        matrix.getColumn(1).assign(2);
        assertElements(matrix, 0, 2, 0, 0, 2, 0, 0, 2, 0);
    }

    private static void assertStartsAlike(DataBuffer large, DataBuffer small) {
        assertArrayEquals(Arrays.copyOf(large.asDouble(), SMALL), small.asDouble());
        assertArrayEquals(Arrays.copyOf(large.asFloat(), SMALL), small.asFloat());
        assertArrayEquals(Arrays.copyOf(large.asLong(), SMALL), small.asLong());
        assertArrayEquals(Arrays.copyOf(large.asInt(), SMALL), small.asInt());
        assertEquals(large.getDouble(1), small.getDouble(1));
        assertEquals(large.getLong(2), small.getLong(2));
    }

    @Test
    void aWriteToOneThatWasZerosLeavesOthersZeros() {
        INDArray other = Nd4j.create(DataType.FLOAT, 3);
        assertElements(Nd4j.create(DataType.FLOAT, 3).putScalar(1, 5), 0, 5, 0);
        assertElements(other, 0, 0, 0);
    }

    @Test
    void theirBoundsAndTheirClosingAreChecked() {
        assertThrows(IndexOutOfBoundsException.class,
            () -> Nd4j.create(DataType.DOUBLE, 3).data().getDouble(3));
        assertThrows(IndexOutOfBoundsException.class,
            () -> Nd4j.create(DataType.FLOAT, 3).data().put(3, 1.0));
        INDArray array = Nd4j.createFromArray(1f, 2f, 3f, 4f);
        INDArray view = array.reshape(2, 2).getRow(1);
        array.close();
        assertRefused(IllegalStateException.class, () -> view.getDouble(0), "released");
        assertRefused(IllegalStateException.class, () -> view.putScalar(0, 1), "released");
        assertRefused(IllegalStateException.class, () -> view.add(1), "released");
        assertRefused(IllegalStateException.class, () -> view.assign(1), "released");
    }

    @Test
    void noWriteIsLostWhileAnotherThreadsOpMovesTheArray() {
        for (int round = 0; round < 2000; round++) {
            INDArray array = Nd4j.create(DataType.FLOAT, 2, 32);
            INDArray first = array.getRow(0);
            AtomicInteger written = new AtomicInteger();
            CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> {
                while (written.get() < 32) {
                    array.putScalar(1, written.getAndIncrement(), 1);
                }
            });
            while (written.get() == 0) {
                Thread.yield();
            }
            assertEquals(0, first.sumNumber().doubleValue());
            writer.join();
            assertEquals(32, array.sumNumber().doubleValue());
        }
    }
}
