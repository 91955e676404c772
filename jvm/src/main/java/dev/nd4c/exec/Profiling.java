package dev.nd4c.exec;

import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.profiler.OpProfiler;
import org.nd4j.linalg.profiler.ProfilerConfig;

/** Says whether ND4J's profiler watches ops, in which case each must pass it as an op object. */
public final class Profiling {
    private Profiling() {
    }

    public static boolean isOn() {
        ProfilerConfig config = OpProfiler.getInstance().getConfig();
        return config.isCheckForNAN() || config.isCheckForINF() || config.isStackTrace()
                || config.isCheckElapsedTime() || config.isNativeStatistics()
                || config.isNotOptimalTAD() || config.isNotOptimalArguments()
                || Nd4j.getExecutioner().isVerbose();
    }
}
