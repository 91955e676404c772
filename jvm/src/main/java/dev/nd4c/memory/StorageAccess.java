package dev.nd4c.memory;

import dev.nd4c.jni.Native;
import java.lang.ref.Reference;
import org.nd4j.linalg.api.buffer.DataType;

/**
 * The half of a storage that reaches its elements. An access is one native call, which runs the
 * queued work that it depends on, checks the bounds and converts the type. A run of single accesses
 * goes through a {@link Window} instead. A small storage may start as {@link HeapWords}, and then
 * moves to the runtime for good when its handle is first asked for.
 */
abstract class StorageAccess {
    /** Native accesses of single elements that repay a new window, and the opening of its gate. */
    private static final int ACCESSES_FOR_A_WINDOW = 16;
    private static final int ACCESSES_FOR_THE_GATE = 2;

    private final long bytes;
    /** Null unless the elements are on the heap. Only a holder of this object's lock writes. */
    private volatile int[] words;
    private Window window;
    /** Only paces the window, so lost updates do no harm. */
    private short accesses;

    StorageAccess(long bytes) {
        this.bytes = bytes;
    }

    abstract long handle();

    final long bytes() {
        return bytes;
    }

    /** Null unless the elements are on the heap. */
    final int[] words() {
        return words;
    }

    final void setWords(int[] held) {
        words = held;
    }

    double getDouble(DataType type, long position) {
        Window open = windowOn(false, type, position);
        double value = open != null ? ElementBits.toDouble(type, open.get(position))
                : fetchDouble(type, position);
        Reference.reachabilityFence(this);
        return value;
    }

    long getLong(DataType type, long position) {
        Window open = windowOn(false, type, position);
        long value = open != null ? ElementBits.toLong(type, open.get(position))
                : fetchLong(type, position);
        Reference.reachabilityFence(this);
        return value;
    }

    void put(DataType type, long position, double value) {
        if (!putFromJava(type, position, ElementBits.of(type, value))) {
            Native.putDouble(handle(), type.toInt(), position, value);
            countAccess(true, type);
        }
        Reference.reachabilityFence(this);
    }

    void put(DataType type, long position, long value) {
        if (!putFromJava(type, position, ElementBits.of(type, value))) {
            Native.putLong(handle(), type.toInt(), position, value);
            countAccess(true, type);
        }
        Reference.reachabilityFence(this);
    }

    /** Converts {@code count} elements into a primitive array that holds {@code given}. */
    void read(DataType type, long first, Object values, DataType given, int count) {
        int[] held = ElementBits.serves(given) ? wordsWith(type, first, count) : null;
        if (held == null) {
            Native.read(handle(), type.toInt(), first, values, given.toInt(), count);
            Reference.reachabilityFence(this);
            return;
        }
        for (int index = 0; index < count; index++) {
            long bits = HeapWords.get(held, type, first + index);
            ElementBits.set(given, values, index, ElementBits.convert(type, bits, given));
        }
    }

    /** The reverse of {@link #read}. */
    void write(DataType type, long first, Object values, DataType given, int count) {
        if (!ElementBits.serves(given) || wordsWith(type, first, count) == null
                || !writeWords(type, first, values, given, count)) {
            Native.write(handle(), type.toInt(), first, values, given.toInt(), count);
            Reference.reachabilityFence(this);
        }
    }

    /** False, with nothing done, unless those elements are on the heap. */
    synchronized boolean fillWords(DataType type, long first, int count, long bits) {
        int[] held = wordsWith(type, first, count) == null ? null : ownWords();
        for (int index = 0; held != null && index < count; index++) {
            HeapWords.put(held, type, first + index, bits);
        }
        return held != null;
    }

    private double fetchDouble(DataType type, long position) {
        int[] held = wordsWith(type, position, 1);
        if (held != null) {
            return ElementBits.toDouble(type, HeapWords.get(held, type, position));
        }
        double value = Native.getDouble(handle(), type.toInt(), position);
        countAccess(false, type);
        return value;
    }

    private long fetchLong(DataType type, long position) {
        int[] held = wordsWith(type, position, 1);
        if (held != null) {
            return ElementBits.toLong(type, HeapWords.get(held, type, position));
        }
        long value = Native.getLong(handle(), type.toInt(), position);
        countAccess(false, type);
        return value;
    }

    /** False where it takes a native call. */
    private boolean putFromJava(DataType type, long position, long bits) {
        Window open = windowOn(true, type, position);
        if (open != null) {
            open.put(position, bits);
            return true;
        }
        return words != null && fillWords(type, position, 1, bits);
    }

    /** Null unless those elements are on the heap. */
    private int[] wordsWith(DataType type, long first, int count) {
        int[] held = words;
        return held != null && HeapWords.hold(bytes, type, first, count) ? held : null;
    }

    private synchronized boolean writeWords(
            DataType type, long first, Object values, DataType given, int count) {
        int[] held = ownWords();
        for (int index = 0; held != null && index < count; index++) {
            long bits = ElementBits.get(given, values, index);
            HeapWords.put(held, type, first + index, ElementBits.convert(given, bits, type));
        }
        return held != null;
    }

    /** Null if another thread has just moved or closed the storage. */
    private int[] ownWords() {
        if (words == HeapWords.ZEROS) {
            words = new int[(int) bytes / Integer.BYTES];
        }
        return words;
    }

    /** Null unless the element can be reached through the window now. */
    private Window windowOn(boolean writing, DataType type, long position) {
        Window known = window;
        return known != null && known.allows(writing, type, position) ? known : null;
    }

    private void countAccess(boolean writing, DataType type) {
        Window known = window;
        boolean usable = known != null && known.admitsThisThread();
        if (ElementBits.serves(type)
                && ++accesses >= (usable ? ACCESSES_FOR_THE_GATE : ACCESSES_FOR_A_WINDOW)) {
            accesses = 0;
            if (usable) {
                known.openGate(writing);
            } else {
                createWindow(type);
            }
        }
    }

    /** A second thread makes it a window for all. */
    private synchronized void createWindow(DataType type) {
        if (window == null) {
            Reclaimer.trackWindow(this, handle());
        }
        Thread viewer = window == null ? Thread.currentThread() : null;
        Window created = Window.create(this, type, viewer);
        if (created == null) {
            accesses = Short.MIN_VALUE;
        } else {
            window = created;
        }
    }
}
