package dev.nd4c;

import dev.nd4c.array.Coordinates;
import dev.nd4c.exec.EntryPoints;
import dev.nd4c.jni.Native;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.common.config.ND4JSystemProperties;
import org.nd4j.linalg.api.memory.pointers.PagedPointer;
import org.nd4j.nativeblas.NativeOps;
import org.nd4j.nativeblas.NativeOpsHolder;

/**
 * Answers the few calls that ND4J, DL4J and programs make on {@link NativeOps}. The other methods
 * of that interface are libnd4j's own entry points, which only stock's backends call.
 *
 * <p>It shows no CUDA devices to manage, since the runtime places the data.
 */
final class DeviceQueries {
    private DeviceQueries() {
    }

    static void install() {
        // Left to itself the holder would load stock's class and choose a thread count.
        System.setProperty(ND4JSystemProperties.INIT_NATIVEOPS_HOLDER, "false");
        NativeOpsHolder.getInstance().setDeviceNativeOps(new Nd4cNativeOps());
    }

    /** Every method of Nd4cNativeOps, which the build writes, comes here by its name. */
    static Object answer(String method, Object[] arguments) {
        switch (method) {
            case "ompGetMaxThreads":
            case "ompGetNumThreads":
                return Native.threads();
            case "setOmpNumThreads":
                Native.setThreads((Integer) arguments[0]);
                return null;
            case "getDeviceName":
                return Native.deviceName();
            case "pointerForAddress":
                return new PagedPointer((Long) arguments[0]);
            case "sortCooIndices":
                coordinates(arguments).sort((Pointer) arguments[2]);
                return null;
            case "ravelMultiIndex":
                coordinates(arguments).flatten((Pointer) arguments[2], (Integer) arguments[5]);
                return null;
            case "unravelIndex":
                coordinates(arguments).unflatten((Pointer) arguments[2]);
                return null;
            case "getAvailableDevices":
            case "getDevice":
            case "setDevice":
            case "getDeviceMajor":
            case "getDeviceMinor":
            case "lastErrorCode":
                return 0;
            case "getDeviceFreeMemory":
            case "getDeviceTotalMemory":
                return 0L;
            case "isP2PAvailable":
            case "isExperimentalEnabled":
                return false;
            case "initializeDevicesAndFunctions":
                return null;
            default:
                return EntryPoints.call(method, arguments);
        }
    }

    private static Coordinates coordinates(Object[] arguments) {
        return new Coordinates(
                (Pointer) arguments[1], (Long) arguments[3], (LongPointer) arguments[4]);
    }
}
