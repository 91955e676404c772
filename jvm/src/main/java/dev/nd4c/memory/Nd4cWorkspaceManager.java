package dev.nd4c.memory;

import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.memory.abstracts.DummyWorkspace;
import org.nd4j.linalg.api.memory.conf.WorkspaceConfiguration;
import org.nd4j.linalg.api.memory.enums.DebugMode;
import org.nd4j.linalg.api.memory.provider.BasicWorkspaceManager;

/** Creates each thread's workspaces. */
public final class Nd4cWorkspaceManager extends BasicWorkspaceManager {
    /** Read on every allocation, so it is kept outside the base class's lock. */
    private volatile DebugMode mode = DebugMode.DISABLED;

    @Override
    public DebugMode getDebugMode() {
        return mode;
    }

    @Override
    public void setDebugMode(DebugMode wanted) {
        mode = wanted == null ? DebugMode.DISABLED : wanted;
    }

    @Override
    public MemoryWorkspace createNewWorkspace() {
        return createNewWorkspace(defaultConfiguration);
    }

    @Override
    public MemoryWorkspace createNewWorkspace(WorkspaceConfiguration configuration) {
        return createNewWorkspace(configuration, MemoryWorkspace.DEFAULT_ID);
    }

    @Override
    public MemoryWorkspace createNewWorkspace(WorkspaceConfiguration configuration, String id) {
        MemoryWorkspace workspace = mode == DebugMode.BYPASS_EVERYTHING ? new DummyWorkspace()
                : new Nd4cWorkspace(configuration, id);
        setWorkspaceForCurrentThread(workspace, id);
        return workspace;
    }

    @Override
    public MemoryWorkspace createNewWorkspace(
            WorkspaceConfiguration configuration, String id, Integer device) {
        return createNewWorkspace(configuration, id);
    }

    @Override
    public MemoryWorkspace getWorkspaceForCurrentThread(
            WorkspaceConfiguration configuration, String id) {
        ensureThreadExistense();
        MemoryWorkspace workspace = backingMap.get().get(id);
        return workspace != null ? workspace : createNewWorkspace(configuration, id);
    }

    @Override
    protected void pickReference(MemoryWorkspace workspace) {
        // A workspace registers its own clean-up.
    }
}
