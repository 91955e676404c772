package dev.nd4c.exec;

import dev.nd4c.array.Subarrays;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.BaseOp;
import org.nd4j.linalg.api.ops.IndexAccumulation;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.ReduceOp;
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

    /** The layout of the sub-arrays that a reduction folds, where the profiler judges those. */
    static DataBuffer[] subarrayLayouts(Op op) {
        boolean folds = op instanceof ReduceOp || op instanceof IndexAccumulation;
        if (!folds || op.x() == null || op.x().isEmpty()
                || !OpProfiler.getInstance().getConfig().isNotOptimalTAD()) {
            return new DataBuffer[0];
        }
        INDArray axes = ((BaseOp) op).dimensions();
        return new DataBuffer[] {Subarrays.MANAGER.getTADOnlyShapeInfo(
                op.x(), axes == null ? new int[0] : axes.toIntVector()).getFirst()};
    }
}
