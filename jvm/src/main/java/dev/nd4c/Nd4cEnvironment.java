package dev.nd4c;

import dev.nd4c.jni.Native;
import dev.nd4c.memory.Reclaimer;
import org.nd4j.linalg.factory.Environment;

/**
 * The settings behind {@code Nd4j.getEnvironment()}. Threads and the memory limit take effect.
 * libnd4j's tuning and debugging switches have no counterpart, and are only remembered.
 */
final class Nd4cEnvironment implements Environment {
    private static final int HOST_GROUP = 0;

    private volatile boolean verbose;
    private volatile boolean debug;
    private volatile boolean profiling;
    private volatile boolean detectingLeaks;
    private volatile boolean helpersAllowed = true;
    private volatile int tadThreshold = 1;
    private volatile int elementwiseThreshold = 1024;
    private volatile long deviceGroupLimit;

    @Override
    public int blasMajorVersion() {
        return 0;
    }

    @Override
    public int blasMinorVersion() {
        return 0;
    }

    @Override
    public int blasPatchVersion() {
        return 0;
    }

    @Override
    public boolean isVerbose() {
        return verbose;
    }

    @Override
    public void setVerbose(boolean value) {
        verbose = value;
    }

    @Override
    public boolean isDebug() {
        return debug;
    }

    @Override
    public void setDebug(boolean value) {
        debug = value;
    }

    @Override
    public boolean isProfiling() {
        return profiling;
    }

    @Override
    public void setProfiling(boolean value) {
        profiling = value;
    }

    @Override
    public boolean isDetectingLeaks() {
        return detectingLeaks;
    }

    @Override
    public void setLeaksDetector(boolean value) {
        detectingLeaks = value;
    }

    @Override
    public boolean helpersAllowed() {
        return helpersAllowed;
    }

    @Override
    public void allowHelpers(boolean value) {
        helpersAllowed = value;
    }

    @Override
    public int tadThreshold() {
        return tadThreshold;
    }

    @Override
    public void setTadThreshold(int value) {
        tadThreshold = value;
    }

    @Override
    public int elementwiseThreshold() {
        return elementwiseThreshold;
    }

    @Override
    public void setElementwiseThreshold(int value) {
        elementwiseThreshold = value;
    }

    @Override
    public boolean isDebugAndVerbose() {
        return debug && verbose;
    }

    @Override
    public int maxThreads() {
        return Native.threads();
    }

    @Override
    public void setMaxThreads(int count) {
        Native.setThreads(count);
    }

    @Override
    public int maxMasterThreads() {
        return maxThreads();
    }

    @Override
    public void setMaxMasterThreads(int count) {
        setMaxThreads(count);
    }

    /** True on a GPU too: callers use it to choose between stock's two sets of behaviour. */
    @Override
    public boolean isCPU() {
        return true;
    }

    @Override
    public void setMaxPrimaryMemory(long bytes) {
        Reclaimer.setLimit(bytes);
    }

    @Override
    public void setMaxSpecialMemory(long bytes) {
        deviceGroupLimit = bytes;
    }

    @Override
    public void setMaxDeviceMemory(long bytes) {
        setMaxSpecialMemory(bytes);
    }

    @Override
    public void setGroupLimit(int group, long bytes) {
        if (group == HOST_GROUP) {
            setMaxPrimaryMemory(bytes);
        } else {
            setMaxSpecialMemory(bytes);
        }
    }

    @Override
    public long getGroupLimit(int group) {
        return group == HOST_GROUP ? Reclaimer.limit() : deviceGroupLimit;
    }

    @Override
    public void setDeviceLimit(int device, long bytes) {
        Reclaimer.setLimit(bytes);
    }

    @Override
    public long getDeviceLimit(int device) {
        return Reclaimer.limit();
    }

    @Override
    public long getDeviceCouner(int device) {
        return Reclaimer.reserved();
    }
}
