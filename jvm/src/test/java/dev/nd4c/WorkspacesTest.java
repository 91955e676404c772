package dev.nd4c;

import static dev.nd4c.Fixtures.assertElements;
import static dev.nd4c.Fixtures.assertRefused;
import static dev.nd4c.Fixtures.counting;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.AllocationsTracker;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.memory.conf.WorkspaceConfiguration;
import org.nd4j.linalg.api.memory.enums.AllocationKind;
import org.nd4j.linalg.api.memory.enums.AllocationPolicy;
import org.nd4j.linalg.api.memory.enums.LearningPolicy;
import org.nd4j.linalg.api.memory.enums.LocationPolicy;
import org.nd4j.linalg.api.memory.enums.ResetPolicy;
import org.nd4j.linalg.api.memory.enums.SpillPolicy;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

/** Workspaces attach arrays, keep stock's books, and never show another array's values. */
class WorkspacesTest {
    private static final WorkspaceConfiguration LEARNING = WorkspaceConfiguration.builder()
            .policyLearning(LearningPolicy.FIRST_LOOP).policyAllocation(AllocationPolicy.STRICT)
            .build();
    private static final WorkspaceConfiguration FIXED = WorkspaceConfiguration.builder()
            .initialSize(1024).policyLearning(LearningPolicy.NONE)
            .policyAllocation(AllocationPolicy.STRICT).policySpill(SpillPolicy.FAIL).build();
    private static final WorkspaceConfiguration CIRCULAR = WorkspaceConfiguration.builder()
            .initialSize(1024).overallocationLimit(1).policyLearning(LearningPolicy.NONE)
            .policyReset(ResetPolicy.ENDOFBUFFER_REACHED).build();

    @AfterEach
    void destroyWorkspaces() {
        Nd4j.getMemoryManager().setCurrentWorkspace(null);
        Nd4j.getWorkspaceManager().getAllWorkspacesForCurrentThread()
                .forEach(Nd4j.getWorkspaceManager()::destroyWorkspace);
    }

    @Test
    void arraysLeaveByDetachAndLeverage() {
        INDArray detached;
        try (MemoryWorkspace outer = enter(LEARNING, "outer")) {
            INDArray leveraged;
            try (MemoryWorkspace inner = enter(LEARNING, "inner")) {
                INDArray array = counting('f', 2, 2).castTo(DataType.DOUBLE).muli(2);
                assertSame(inner, array.getRow(1).data().getParentWorkspace());
                leveraged = array.leverage();
                detached = array.getColumn(1).detach();
            }
            assertSame(outer, leveraged.data().getParentWorkspace());
            assertElements(leveraged, 2, 4, 6, 8);
        }
        assertFalse(detached.isAttached());
        assertElements(detached, 4, 8);
    }

    @Test
    void aSameDiffOpKeepsItsScalarAfterTheScopeThatMadeIt() {
        SameDiff graph = SameDiff.create();
        SDVariable x = graph.constant(counting('c', 2));
        SDVariable tripled;
        try (MemoryWorkspace scope = enter(LEARNING, "test")) {
            tripled = x.mul(3);
        }
        assertElements(tripled.eval(), 3, 6);
    }

    @Test
    void anArrayIsRefusedOnceItsScopeHasEnded() {
        INDArray leaked = madeIn(LEARNING);
        assertRefused(ND4JIllegalStateException.class, () -> Nd4j.ones(2).addi(leaked),
                "add: input 1", "leaked", "[test]");
        assertRefused(IllegalStateException.class, () -> leaked.getDouble(0), "workspace");
        try (MemoryWorkspace again = enter(LEARNING, "test")) {
            assertRefused(ND4JIllegalStateException.class, () -> leaked.addi(1), "outdated");
        }
    }

    @Test
    void aSizedWorkspaceReleasesItsArraysToo() {
        INDArray leaked = madeIn(FIXED);
        assertRefused(IllegalStateException.class, () -> leaked.getDouble(1), "workspace");
        madeIn(FIXED);
        assertRefused(IllegalStateException.class, () -> leaked.getDouble(1), "workspace");
    }

    @Test
    void aCircularWorkspacesArraysOutliveItsScopes() {
        INDArray first = madeIn(CIRCULAR);
        for (int turn = 0; turn < 100; turn++) {
            madeIn(CIRCULAR);
        }
        assertElements(first.add(1), 2, 3);
    }

    @Test
    void sizesAreLearnedAndEnforced() {
        MemoryWorkspace learning = enter(LEARNING, "learning");
        Nd4j.create(DataType.FLOAT, 100);
        learning.close();
        assertEquals(416, learning.getCurrentSize());
        try (MemoryWorkspace workspace = enter(FIXED, "fixed")) {
            Nd4j.create(DataType.FLOAT, 8);
            assertEquals(32, workspace.getCurrentOffset());
            assertRefused(ND4JIllegalStateException.class, () -> Nd4j.create(1000), "full");
        }
    }

    @Test
    void aMappedWorkspaceKeepsItsArraysInItsFile(@TempDir Path folder) throws IOException {
        Path file = Files.write(folder.resolve("arrays"), new byte[64]);
        WorkspaceConfiguration mapped = WorkspaceConfiguration.builder()
                .policyLocation(LocationPolicy.MMAP).policyLearning(LearningPolicy.NONE)
                .tempFilePath(file.toString()).build();
        INDArray source = counting('c', 2);
        INDArray first;
        try (MemoryWorkspace workspace = enter(mapped, "mapped")) {
            first = source.add(1);
            Nd4j.concat(0, source, source);
            assertElements(Nd4j.ones(100).sum(), 100);
        }
        ByteBuffer stored =
                ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.nativeOrder());
        assertEquals(3, stored.getFloat(4));
        assertEquals(2, stored.getFloat(44));
        try (MemoryWorkspace workspace = enter(mapped, "mapped")) {
            assertElements(Nd4j.createUninitialized(DataType.FLOAT, 2), 2, 3);
            assertElements(Nd4j.create(DataType.FLOAT, 2), 0, 0);
        }
        Nd4j.getWorkspaceManager().destroyAllWorkspacesForCurrentThread();
        assertRefused(IllegalStateException.class, () -> first.getDouble(0), "released");
    }

    @Test
    void aWorkspaceCountsAsAllocatedUntilItIsDestroyed() {
        AllocationsTracker tracker = AllocationsTracker.getInstance();
        LongSupplier tracked = () -> tracker.bytesOnDevice(AllocationKind.WORKSPACE, 0);
        long before = tracked.getAsLong();
        MemoryWorkspace workspace = Nd4j.getWorkspaceManager().createNewWorkspace(FIXED, "sized");
        assertEquals(before + 1024, tracked.getAsLong());
        Nd4j.getWorkspaceManager().destroyWorkspace(workspace);
        assertEquals(before, tracked.getAsLong());
    }

    private static MemoryWorkspace enter(WorkspaceConfiguration configuration, String id) {
        return Nd4j.getWorkspaceManager().getAndActivateWorkspace(configuration, id);
    }

    private static INDArray madeIn(WorkspaceConfiguration configuration) {
        try (MemoryWorkspace workspace = enter(configuration, "test")) {
            return counting('c', 2);
        }
    }
}
