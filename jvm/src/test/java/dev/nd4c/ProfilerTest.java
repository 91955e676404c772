package dev.nd4c;

import static dev.nd4c.Fixtures.floats;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ndarray.INDArrayStatistics;
import org.nd4j.linalg.exception.ND4JOpProfilerException;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.profiler.OpProfiler;
import org.nd4j.linalg.profiler.ProfilerConfig;

/** ND4J's profiler sees every op. */
class ProfilerTest {
    private final OpProfiler profiler = OpProfiler.getInstance();
    private final ProfilerConfig usual = profiler.getConfig();

    @AfterEach
    void restoreTheProfiler() {
        profiler.setConfig(usual);
        profiler.reset();
    }

    @Test
    void opsAreCounted() {
        INDArray array = floats(1, 2);
        profiler.setConfig(ProfilerConfig.builder().stackTrace(true).build());
        profiler.reset();
        array.assign(2).divi(4).addi(array);
        assertEquals(3, profiler.getInvocationsCount());
    }

    @Test
    void theLayoutsOfAnOpThatMakesItsResultAreJudged() {
        INDArray matrix = Fixtures.counting('c', 2, 2);
        profiler.setConfig(ProfilerConfig.builder().notOptimalArguments(true).notOptimalTAD(true)
                .build());
        profiler.reset();
        INDArray sums = matrix.sum(1);
        assertEquals(1, profiler.getInvocationsCount());
        Fixtures.assertElements(sums, 3, 7);
    }

    @Test
    void infinityPanicsInAProduct() {
        INDArray large = Nd4j.valueArrayOf(new long[] {2, 2}, 1e30, DataType.FLOAT);
        profiler.setConfig(ProfilerConfig.builder().checkForINF(true).build());
        assertThrows(ND4JOpProfilerException.class, () -> large.mmul(large));
        assertThrows(ND4JOpProfilerException.class, () -> large.mul(large));
    }

    @Test
    void anArrayIsInspected() {
        INDArrayStatistics facts = Nd4j.getExecutioner().inspectArray(floats(-3, 0, 1, 6));
        assertEquals(INDArrayStatistics.builder().minValue(-3).maxValue(6).meanValue(1)
                .stdDevValue(Math.sqrt(10.5)).countPositive(2).countNegative(1).countZero(1)
                .build(), facts);
        facts = Nd4j.getExecutioner().inspectArray(floats(Float.NaN, Float.NaN, 1 / 0f));
        assertEquals(2, facts.getCountNaN());
        assertEquals(1, facts.getCountInf());
    }

    @Test
    void statisticsAreKeptForEachResult() {
        INDArray array = floats(1, 2);
        profiler.setConfig(ProfilerConfig.builder().nativeStatistics(true).build());
        array.muli(2);
        assertEquals(3, profiler.getStatistics().getMeanValue());
    }
}
