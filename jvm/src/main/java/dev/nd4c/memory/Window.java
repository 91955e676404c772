package dev.nd4c.memory;

import dev.nd4c.jni.Native;
import org.nd4j.linalg.api.buffer.DataType;

/**
 * A storage's memory, which Java reads and writes with no native call while the runtime keeps its
 * gate open (libnd4j/window.h). It serves the types of {@link ElementBits}.
 *
 * <p>Looking at the gate and touching the element are two steps. So where another thread could be
 * between them, the memory outlasts the storage's release, until the {@link Storage} is collected.
 */
final class Window {
    private static final long ANY_THREAD = -1;

    private final long handle;
    private final DataType type;
    private final boolean wide;
    private final long count;
    /** The addresses of the gate and of the first element. */
    private final long gate;
    private final long elements;
    /** The only thread that may use it, or null if any may. */
    private final Thread viewer;

    private Window(StorageAccess storage, DataType type, long elements, Thread viewer) {
        handle = storage.handle();
        this.type = type;
        wide = ElementBits.isWide(type);
        count = storage.bytes() / type.width();
        gate = Native.windowGate(handle);
        this.elements = elements;
        this.viewer = viewer;
    }

    /** A window whose gate is closed, or null if the storage can have none. */
    static Window create(StorageAccess storage, DataType type, Thread viewer) {
        long elements =
                Native.windowCreate(storage.handle(), viewer == null ? ANY_THREAD : viewer.getId());
        return elements == 0 ? null : new Window(storage, type, elements, viewer);
    }

    boolean admitsThisThread() {
        return viewer == Thread.currentThread() || viewer == null;
    }

    void openGate(boolean writing) {
        Native.windowOpen(handle, writing);
    }

    boolean allows(boolean writing, DataType given, long position) {
        // A plain read: what another thread did counts only after the two have synchronised.
        long key = RawMemory.get(gate, true);
        return (key == handle || key == ~handle && !writing) && given == type && position >= 0
                && position < count && admitsThisThread();
    }

    long get(long position) {
        return RawMemory.get(address(position), wide);
    }

    void put(long position, long bits) {
        RawMemory.put(address(position), wide, bits);
    }

    private long address(long position) {
        return elements + position * (wide ? Long.BYTES : Integer.BYTES);
    }
}
