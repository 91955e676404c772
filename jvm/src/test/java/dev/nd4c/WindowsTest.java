package dev.nd4c;

import static dev.nd4c.Fixtures.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4c.jni.Native;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** After many single accesses, Java reaches an array's memory itself. Nothing else may change. */
class WindowsTest {
    private static final int MANY = 100;
    private static final int LARGE = 1 << 20;

    private static INDArray touched(INDArray array) {
        for (int index = 0; index < MANY; index++) {
            array.putScalar(0, array.getDouble(0));
        }
        return array;
    }

    @ParameterizedTest
    @EnumSource(names = {"FLOAT", "DOUBLE", "INT", "LONG"})
    void valuesConvertAsOnTheFirstAccess(DataType type) {
        DataBuffer often = touched(Nd4j.zeros(type, MANY)).data();
        for (double real : new double[] {-2.7, 0.1, 3e9, -1e30, Double.NaN, 1e300}) {
            DataBuffer once = Nd4j.zeros(type, MANY).data();
            for (DataBuffer buffer : new DataBuffer[] {once, often}) {
                buffer.put(0, real);
                buffer.put(1, (long) real + 1);
            }
            for (int index = 0; index < 2; index++) {
                assertEquals(once.getDouble(index), often.getDouble(index));
                assertEquals(once.getLong(index), often.getLong(index));
            }
        }
        assertThrows(IndexOutOfBoundsException.class, () -> often.getDouble(MANY));
    }

    @Test
    void accessesKeepTheirPlaceAmongQueuedOps() {
        INDArray array = touched(Nd4j.zeros(DataType.FLOAT, LARGE));
        for (int round = 0; round < 5; round++) {
            touched(array).putScalar(1, round);
            INDArray before = array.add(1);
            array.putScalar(1, -1);
            assertEquals(round + 1, before.getDouble(1));
            touched(array).addi(3);
            assertEquals(2, array.getDouble(1));
        }
    }

    @Test
    void aProductSeesAWriteToWeightsThatWerePacked() {
        INDArray weights = touched(Nd4j.zeros(DataType.FLOAT, 256, 256));
        INDArray x = Nd4j.ones(DataType.FLOAT, 64, 256);
        for (int round = 0; round < 3; round++) {
            touched(weights).putScalar(0, round);
            for (int again = 0; again < 5; again++) {
                assertEquals(round, x.mmul(weights).getDouble(0));
            }
        }
    }

    @Test
    void closingFreesTheMemoryAtOnceAndEndsAllAccess() {
        INDArray array = touched(Nd4j.zeros(DataType.FLOAT, LARGE));
        INDArray view = array.reshape(2, -1).getRow(0);
        long held = Native.memoryInUse();
        array.close();
        assertTrue(Native.memoryInUse() <= held - LARGE * Float.BYTES);
        assertRefused(IllegalStateException.class, () -> view.getDouble(0), "released");
        assertRefused(IllegalStateException.class, () -> view.putScalar(0, 1), "released");
    }

    @Test
    void theEndOfAWorkspaceEndsAllAccess() {
        MemoryWorkspace workspace = Nd4j.getWorkspaceManager().getAndActivateWorkspace("windows");
        INDArray array = touched(Nd4j.zeros(DataType.FLOAT, 4));
        workspace.close();
        assertRefused(IllegalStateException.class, () -> array.getDouble(0), "released");
    }

    @Test
    void aCloseThatRacesWithWritesHarmsNoOtherArray() throws Exception {
        for (int round = 0; round < MANY; round++) {
            INDArray array = Nd4j.zeros(DataType.FLOAT, MANY);
            DataBuffer buffer = array.reshape(2, -1).getRow(1).data();
            CountDownLatch started = new CountDownLatch(MANY);
            CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> {
                while (true) {
                    buffer.put(0, 1.0);
                    started.countDown();
                }
            });
            started.await();
            array.close();
            INDArray next = Nd4j.valueArrayOf(new long[] {MANY}, 0, DataType.FLOAT);
            assertThrows(CompletionException.class, writer::join);
            assertEquals(0, next.sumNumber().doubleValue());
        }
    }
}
