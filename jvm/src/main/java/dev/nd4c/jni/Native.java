package dev.nd4c.jni;

import java.io.IOException;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;

/**
 * The runtime's entry points, implemented in jvm/native. Types are {@code DataType.toInt()} codes.
 * A storage is known by a handle, which every method refuses once it has been released.
 */
public final class Native {
    private static boolean started;

    private Native() {
    }

    /** Why this platform has no library to load, or null if it has one. */
    public static String absence() {
        return NativeLibraries.absence();
    }

    /** Loads the library. Later calls do nothing. */
    public static synchronized void start() {
        if (!started) {
            configure(NativeLibraries.load().toString(), NativeLibraries.class);
            started = true;
        }
    }

    private static native void configure(String libraryFolder, Class<?> supplier);

    /**
     * Null stands for the process's choice, which at first is ND4C_DEVICE's. Where that or the name
     * is "auto", returns a line that says which device was taken and why.
     */
    public static native String chooseDevice(String name, boolean forThread);

    /** "cpu", or "cuda:N" and the GPU's name. */
    public static native String deviceName();

    /** It is 0 if the calling thread works on the CPU. */
    public static native int gpuCount();

    public static native int threads();

    public static native void setThreads(int count);

    /** The bytes allocated on the host and on the chosen device. */
    public static native long memoryInUse();

    /** The size of the thread's GPU, or of the host if that is less. 0 on the CPU. */
    public static native long gpuMemory();

    /** How much more fits on the host, or on the thread's GPU if that is less. */
    public static native long memoryLeft();

    /** Runs this thread's queued work and waits for it. */
    public static native void synchronize();

    public static native long storageCreate(long bytes);

    public static native long storageWrap(long address, long bytes);

    public static void storageRelease(long handle) {
        storageRelease(handle, Thread.currentThread().getId());
    }

    private static native void storageRelease(long handle, long thread);

    public static void storageReleaseAll(long[] handles, int count) {
        storageReleaseAll(handles, count, Thread.currentThread().getId());
    }

    private static native void storageReleaseAll(long[] handles, int count, long thread);

    /** The address of the host's copy, for one thread or with -1 for any; or else 0. */
    public static native long windowCreate(long handle, long viewer);

    public static native long windowGate(long handle);

    /** Opens the gate if it can. It follows an access of the same kind through the runtime. */
    public static native void windowOpen(long handle, boolean writing);

    /** Ends the storage's windows, unless its release has done so. */
    public static native void windowEnd(long handle);

    /** Returns the address of the host's copy, and makes ops on the storage run at once. */
    public static native long storagePin(long handle);

    /** A routine of blas/short_vectors.h, or NaN where it declines. */
    public static native double shortVectors(int routine, boolean single, int count, double alpha,
            long x, long firstX, long stepX, long y, long firstY, long stepY);

    /** Maps the start of a file for reading and writing. The path ends with a zero byte. */
    public static native long mapFile(byte[] path, long bytes);

    public static native void unmapFile(long address, long bytes);

    public static native double getDouble(long handle, int type, long index);

    public static native long getLong(long handle, int type, long index);

    public static native void putDouble(long handle, int type, long index, double value);

    public static native void putLong(long handle, int type, long index, long value);

    /** Converts {@code count} elements into a primitive array that holds {@code valueType}. */
    public static native void read(
            long handle, int type, long first, Object values, int valueType, int count);

    /** Converts {@code count} elements from a primitive array that holds {@code valueType}. */
    public static native void write(
            long handle, int type, long first, Object values, int valueType, int count);

    /** {@code count} strings, packed (see {@code PackedStrings}). */
    public static native byte[] readStrings(long handle, long first, long count);

    public static native void writeStrings(long handle, long first, long count, byte[] packed);

    /** The bytes of one string. */
    public static native byte[] readString(long handle, long index);

    /** The bytes of all strings that live storages hold. */
    public static native long textInUse();

    /** The number of declarable ops. */
    public static native int opCount();

    public static native String opName(int index);

    /** Separated by spaces. */
    public static native String opSynonyms(int index);

    public static native long opFind(String name);

    public static native long opFindNumbered(String kind, int number);

    /** The hash; the least inputs, outputs, integers and reals; and 1 if it may run in place. */
    public static native long[] opDescribe(String name);

    /**
     * Checks and queues the call that {@code words} encodes (see {@code Call}), or only infers its
     * results. Returns the encoded results, or null where the call brought its outputs.
     */
    public static native long[] opRun(long[] words, int length, boolean infer);

    /** Reads at most {@code size} bytes of .npy data, and returns the array as an op's result. */
    public static native long[] npyRead(ReadableByteChannel source, long size) throws IOException;

    /** {@code layout} is ND4J's shape information. The handle is 0 where there are no elements. */
    public static native void npyWrite(long handle, int type, long offset, int rank, long[] layout,
            WritableByteChannel sink) throws IOException;

    /** Loads a model from its bytes, or from a path that ends with a zero byte. */
    public static native long graphLoad(byte[] source, boolean isPath);

    /** Loads a SameDiff file that lacks its weights. They are given as a run's inputs are. */
    public static native long graphLoadSharing(byte[] file, byte[] names, int count, long[] words);

    public static native void graphFree(long graph);

    /** The name of a declared input or output in UTF-8, or null after the last. */
    public static native byte[] graphPortName(long graph, boolean output, int index);

    /**
     * Runs a graph, and returns its results as an op's. jvm/native/graphs.c describes the names,
     * which are the inputs' and then the outputs', and the words.
     */
    public static native long[] graphRun(
            long graph, byte[] names, int inputs, int outputs, long[] words);

    /** The draws that a generator's state gives at an index. */
    public static native long randomBits32(long root, long node, long index);

    public static native long randomBits64(long root, long node, long index);

    public static native float randomFloat(long root, long node, long index);

    public static native double randomDouble(long root, long node, long index);

    /** The node state after {@code count} draws. */
    public static native long randomAdvance(long root, long node, long count);
}
