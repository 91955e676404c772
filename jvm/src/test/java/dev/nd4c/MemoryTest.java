package dev.nd4c;

import static dev.nd4c.Fixtures.assertElements;
import static dev.nd4c.Fixtures.assertRefused;
import static dev.nd4c.Fixtures.counting;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4c.jni.Native;
import dev.nd4c.memory.Reclaimer;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.memory.conf.WorkspaceConfiguration;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

/** Arrays are released on close() and by the collector, within the limit that pom.xml sets. */
class MemoryTest {
    private static final long LIMIT = 512L << 20;
    private static final long BYTES = 8L << 20;

    @BeforeAll
    static void loadTheBackend() {
        Nd4j.getBackend();
    }

    @Test
    void droppedArraysAreCollectedBeforeTheLimit() {
        for (int index = 0; index < 4 * LIMIT / BYTES; index++) {
            INDArray array = Nd4j.create(DataType.INT8, BYTES).putScalar(0, 1);
            assertEquals(1, array.getInt(0));
            assertTrue(Reclaimer.reserved() <= LIMIT);
        }
    }

    @Test
    void keptArraysMeetTheLimit() {
        assertMeetsTheLimit(() -> Nd4j.create(DataType.INT8, BYTES));
    }

    @Test
    void theTextOfStringsCountsTowardsTheLimit() {
        INDArray text = Nd4j.scalar("x".repeat((int) BYTES));
        for (int index = 0; index < 2 * LIMIT / BYTES; index++) {
            text.dup();
            assertTrue(Native.textInUse() <= LIMIT + BYTES);
        }
        assertMeetsTheLimit(text::dup);
    }

    @Test
    void theRiseAndFallOfAWorkspaceCausesNoCollection() {
        Reclaimer.setLimit(0);
        try {
            fillWorkspace();
            long before = fullCollections();
            fillWorkspace();
            assertEquals(before, fullCollections());
        } finally {
            Reclaimer.setLimit(LIMIT);
        }
    }

    private static void fillWorkspace() {
        try (MemoryWorkspace scope = Nd4j.getWorkspaceManager().getAndActivateWorkspace(
                WorkspaceConfiguration.builder().build(), "rising")) {
            for (long bytes = 0; bytes < LIMIT + LIMIT / 4; bytes += BYTES) {
                assertTrue(Nd4j.create(DataType.INT8, BYTES).putScalar(0, 1).isAttached());
            }
            assertTrue(scope.isScopeActive());
        }
    }

    private static long fullCollections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream()
                .filter(collector -> collector.getName().matches(".*(Old|MarkSweep).*"))
                .mapToLong(GarbageCollectorMXBean::getCollectionCount).sum();
    }

    @Test
    void closeReleasesAtOnce() {
        INDArray array = Nd4j.create(DataType.INT8, BYTES);
        long before = Reclaimer.reserved();
        array.close();
        assertTrue(Reclaimer.reserved() <= before - BYTES);
    }

    @Test
    void aViewKeepsItsParentsMemory() {
        INDArray row = counting('c', 2, 2).getRow(1);
        droppedArraysAreCollectedBeforeTheLimit();
        assertElements(row, 3, 4);
    }

    @Test
    void manyShapesLeaveNothingBehind() {
        long before = Native.memoryInUse();
        for (int rows = 1; rows <= 8000; rows++) {
            try (INDArray ones = Nd4j.ones(DataType.FLOAT, rows, 2); INDArray sums = ones.sum(1)) {
                assertEquals(2, sums.getDouble(rows - 1));
                assertEquals(rows, sums.shapeInfoDataBuffer().getLong(1));
            }
        }
        assertTrue(Native.memoryInUse() < before + BYTES);
        assertTrue(Nd4j.getShapeInfoProvider().getCachedBytes() < 1 << 18);
    }

    /** Each array must hold {@code BYTES}. */
    private static void assertMeetsTheLimit(Supplier<INDArray> arrays) {
        List<INDArray> kept = new ArrayList<>();
        assertRefused(ND4JIllegalStateException.class, () -> {
            try {
                while (kept.size() <= LIMIT / BYTES) {
                    kept.add(arrays.get());
                }
            } finally {
                kept.forEach(INDArray::close);
            }
        }, "Failed to allocate", "maxbytes");
        assertTrue(kept.size() > LIMIT / BYTES / 2);
    }
}
