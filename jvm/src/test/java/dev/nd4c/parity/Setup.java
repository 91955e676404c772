package dev.nd4c.parity;

import org.deeplearning4j.nn.conf.WorkspaceMode;
import org.nd4j.linalg.api.buffer.DataType;

/** One way to run a scenario: the type, the kind of network, workspaces and the batch's size. */
final class Setup {
    /** Differs from the usual setup in every way. */
    static final Setup OPPOSITE = new Setup(DataType.DOUBLE, true, WorkspaceMode.NONE, 3);

    final DataType type;
    final boolean graph;
    final WorkspaceMode workspaces;
    final int batch;

    Setup(DataType type, boolean graph, WorkspaceMode workspaces, int batch) {
        this.type = type;
        this.graph = graph;
        this.workspaces = workspaces;
        this.batch = batch;
    }

    static Setup usual(DataType type) {
        return new Setup(type, false, WorkspaceMode.ENABLED, 4);
    }

    @Override
    public String toString() {
        return String.format("%s, %s, workspaces %s, batch %d", type, graph ? "graph" : "list",
                workspaces, batch);
    }
}
