package dev.nd4c;

import static dev.nd4c.Fixtures.assertElements;
import static dev.nd4c.Fixtures.assertRefused;
import static dev.nd4c.Fixtures.counting;
import static dev.nd4c.Fixtures.floats;
import static dev.nd4c.Fixtures.run;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.evaluation.classification.ROC;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.scalar.comparison.ScalarSetValue;
import org.nd4j.linalg.api.ops.impl.transforms.custom.CumSum;
import org.nd4j.linalg.api.ops.impl.transforms.custom.SoftMax;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Values that are easy to get wrong: long sums, NaN, tails, large integers and empty arrays. */
class NumbersTest {
    @Test
    void longSumsStayAccurate() {
        assertEquals(2e7, filled(DataType.FLOAT, 1, 20_000_000).sumNumber().doubleValue());
        assertEquals(0.1, filled(DataType.FLOAT, 0.1, 10_000_000).meanNumber().doubleValue(), 1e-7);
        assertEquals(300, filled(DataType.FLOAT, 0.1, 9_000_000).norm2Number().doubleValue(), 1e-3);
        assertEquals(300000, filled(DataType.FLOAT, 0.1, 3_000_000, 2).sum(0).getDouble(1), 0.1);
    }

    @Test
    void narrowFloatsAccumulateWider() {
        assertElements(filled(DataType.FLOAT16, 1, 10000).sum(), 10000);
        assertElements(filled(DataType.FLOAT16, 100, 1000, 2).mean(0), 100, 100);
        assertElements(filled(DataType.FLOAT16, 300, 4).norm2(), 600);
        assertElements(filled(DataType.BFLOAT16, 1, 4096).sum(), 4096);
        INDArray row = filled(DataType.FLOAT16, 1, 1, 5000);
        assertElements(row.mmul(row.transpose()), 5000);
        INDArray coarse = filled(DataType.BFLOAT16, 1, 1, 1024);
        assertElements(coarse.mmul(coarse.transpose()), 1024);
    }

    @Test
    void nanWinsAMaximum() {
        INDArray values = floats(1, Float.NaN, 3);
        assertElements(values.max(), Double.NaN);
        assertElements(values.min(), Double.NaN);
        assertElements(values.argMax(), 1);
        assertElements(run("maxpool2d", values.reshape(1, 1, 1, 3), 1, 3, 1, 1, 0, 0, 1, 1, 0),
                Double.NaN);
        assertElements(Transforms.max(floats(2, 2, 2), values), 2, Double.NaN, 3);
        assertElements(floats(Float.intBitsToFloat(0x7fffffff)).castTo(DataType.BFLOAT16),
                Double.NaN);
    }

    @Test
    void tails() {
        assertElements(Nd4j.nn().logSoftmax(floats(0, 200)), -200, 0);
        INDArray[] labelled = {Nd4j.createFromArray(0), floats(0, 200).reshape(1, 2)};
        assertElements(run("sparse_softmax_cross_entropy_loss_with_logits", labelled), 200);
        INDArray rows = floats(1000, 1000, -1000, -1000).reshape(2, 2);
        assertEquals(-999.307, run("reduce_logsumexp", rows, 1).getDouble(1), 1e-3);
        assertElements(Transforms.softPlus(floats(100)), 100);
        assertEquals(2.0611537e-9, Transforms.softPlus(floats(-20)).getDouble(0), 1e-14);
        assertEquals(1e-8, Transforms.tanh(floats(1e-8f)).getDouble(0), 1e-13);
        assertEquals(1e-10, Transforms.log1p(floats(1e-10f), true).getDouble(0), 1e-15);
        assertEquals(1e-10, Transforms.expm1(floats(1e-10f), true).getDouble(0), 1e-15);
    }

    @Test
    void integersStayExact() {
        assertFalse(Nd4j.createFromArray(100000001, 0).equals(Nd4j.createFromArray(100000000, 0)));
        long large = (1L << 53) + 1;
        assertArrayEquals(new long[] {large, large + 2},
                Nd4j.createFromArray(large, 2).cumsum(0).toLongVector());
        assertElements(Nd4j.math().floorDiv(Nd4j.createFromArray(-7), Nd4j.createFromArray(2)), -4);
        assertElements(Nd4j.createFromArray(Integer.MIN_VALUE).div(-1), Integer.MIN_VALUE);
        assertElements(Nd4j.createFromArray(5).div(0), 0);
        assertElements(Nd4j.math().mod(Nd4j.createFromArray(5), Nd4j.createFromArray(0)), 0);
        assertElements(Nd4j.createFromArray(1, 2).mul(0.5), 0.5, 1);
        assertRefused(RuntimeException.class, () -> Nd4j.scalar(1).eq(Nd4j.scalar(1L)), "LONG");
    }

    @Test
    void integersCompareWithTheNumberAsGiven() {
        INDArray integers = Nd4j.createFromArray(0, 1, 2);
        assertElements(integers.gte(0.5), 0, 1, 1);
        assertElements(integers.lt(1.5), 1, 1, 0);
        assertElements(integers.eq(1.5), 0, 0, 0);
        assertElements(integers.neq(1.5), 1, 1, 1);
        assertElements(integers.eps(1.5), 0, 0, 0);
        assertElements(integers.lt(Long.MAX_VALUE), 1, 1, 1);
        assertElements(integers.lte(Double.NEGATIVE_INFINITY), 0, 0, 0);
        assertElements(integers.castTo(DataType.INT64).lt(1e30), 1, 1, 1);
        assertElements(integers.castTo(DataType.UINT8).lt(256), 1, 1, 1);
        assertElements(integers.castTo(DataType.UINT8).gt(-1), 1, 1, 1);
        assertElements(integers.castTo(DataType.INT8).gt(-129), 1, 1, 1);
        assertElements(filled(DataType.UINT32, 3e9, 2).eq(3_000_000_000L), 1, 1);
        assertElements(filled(DataType.FLOAT16, 1e-5, 2).eq(1e-5), 1, 1);
    }

    @Test
    void arithmeticKeepsANumberThatTheTypeCannotHold() {
        INDArray integers = Nd4j.createFromArray(3, 100);
        assertElements(integers.castTo(DataType.INT8).div(255), 0, 0);
        assertElements(integers.castTo(DataType.UINT8).div(300), 0, 0);
        assertElements(integers.castTo(DataType.UINT8).rdiv(300), 100, 3);
        assertElements(integers.castTo(DataType.UINT8).fmod(300), 3, 100);
        assertElements(integers.dup().muli(0.5), 1, 50);
        assertElements(integers.sub(0.5), 2.5, 99.5);
        assertElements(integers.fmod(2.5), 0.5, 0);
        assertElements(integers.remainder(2.5), 0.5, 0);
        assertElements(integers.dup().fmodi(1.75), 1, 0);
        assertEquals(Nd4j.createFromArray(2, 99), integers.sub(1.0));
        assertElements(filled(DataType.FLOAT16, 32768, 1).div(1 << 17), 0.25);
        assertEquals(0x1p-13, filled(DataType.FLOAT16, 32768, 1).mul(0x1p-28).getDouble(0));
    }

    @Test
    void resultsAreNotRoundedToTheDefaultType() {
        double precise = 1 + 0x1p-40;
        assertEquals(precise, filled(DataType.DOUBLE, precise, 2)
                .fmod(filled(DataType.DOUBLE, 2, 2)).getDouble(0));
        assertEquals(123456789, Nd4j.createFromArray(1123456796L)
                .fmod(Nd4j.createFromArray(1000000007L)).getLong(0));
        assertEquals(precise, filled(DataType.DOUBLE, precise, 2, 3).median(1).getDouble(1));
    }

    @Test
    void fractionsAreNotCutOffByAnOutput() {
        INDArray halves = floats(0.5f, 0.5f);
        INDArray integers = Nd4j.createFromArray(7, 7);
        assertRefused(RuntimeException.class, () -> halves.addi(halves, integers), "int32");
        assertRefused(RuntimeException.class, () -> Nd4j.exec(new SoftMax(halves, integers)),
                "int32", "float32");
        assertElements(integers, 7, 7);
        assertElements(integers.assign(halves.mul(3)), 1, 1);
    }

    @ParameterizedTest
    @ValueSource(chars = {'c', 'f'})
    void runningSumsFollowTheirAxis(char order) {
        assertElements(counting(order, 1, 3).cumsum(0), 1, 2, 3);
        assertElements(counting(order, 1, 3).cumsum(1), 1, 3, 6);
        assertElements(counting(order, 2, 2).cumsumi(0), 1, 2, 4, 6);
        assertElements(counting(order, 2, 2).cumsum(Integer.MAX_VALUE), 1, 3, 6, 10);
        assertElements(Nd4j.exec(new CumSum(counting(order, 2, 2), false, false, 0, 1))[0],
                1, 3, 6, 10);
        assertRefused(RuntimeException.class, () -> counting(order, 2, 2).cumsum(7), "7");
    }

    @Test
    void rocStillSumsDownItsColumn() {
        assertElements(counting('c', 3, 1).cumsum(-1), 1, 2, 3);
        ROC roc = new ROC();
        roc.eval(floats(0, 0, 1, 1).reshape(4, 1), floats(0.1f, 0.4f, 0.35f, 0.8f).reshape(4, 1));
        assertEquals(0.75, roc.calculateAUC(), 1e-9);
    }

    @Test
    void theFirstMaximumIsFirstInOrderC() {
        assertElements(Transforms.isMax(floats(0, 5, 5, 1).reshape(2, 2).dup('f')), 0, 1, 0, 0);
    }

    @Test
    void emptyArrays() {
        INDArray none = Nd4j.create(DataType.FLOAT, 0, 3);
        assertElements(run("reduce_sum", none), 0);
        assertElements(none.transpose().mmul(none), new double[9]);
        assertArrayEquals(new long[] {0}, run("unique", Nd4j.create(DataType.FLOAT, 0)).shape());
        assertTrue(Transforms.abs(Nd4j.empty(DataType.FLOAT)).isEmpty());
    }

    @Test
    void aMillionDistinctIntegersAreAllUnique() {
        INDArray distinct = counting('c', 1_000_000).neg().castTo(DataType.INT32);
        assertEquals(distinct, run("unique", distinct));
    }

    @Test
    @Tag("large")
    void moreThanTwoToTheThirtyFirstElements() {
        long half = (1L << 30) + 3;
        try (INDArray rows = Nd4j.create(DataType.INT8, 2, half)) {
            rows.addi(1).putScalar(1, half - 1, 5).muli(2);
            assertEquals(2 * half - 1, rows.argMax().getLong(0));
            assertArrayEquals(new long[] {2, 10}, rows.max(1).toLongVector());
            assertArrayEquals(new long[] {2, 10}, rows.getColumn(half - 1).dup().toLongVector());
            assertEquals(2 * half, Nd4j.math().countNonZero(rows, 0, 1).getLong(0));
        }
    }

    @Test
    void vectorsKeepStocksShapes() {
        assertEquals(floats(14).reshape(1, 1), counting('c', 3).mmul(counting('c', 3)));
        assertEquals(counting('c', 1, 3), counting('c', 1, 3).neg().norm2(0));
        assertEquals(counting('c', 3), counting('c', 1, 3).sum(0));
    }

    @Test
    void opsThatMisstateTheirArguments() {
        assertElements(Transforms.stabilize(floats(1, 100), 2), 1, 1.896489);
        assertElements(Nd4j.exec(new ScalarSetValue(floats(0, 3), 1)), 1, 3);
        assertElements(floats(1, 2).eps(floats(1, 3)), 1, 0);
        assertTrue(floats(0, 1).equalsWithEps(floats(0, 1), -1e-5));
    }

    private static INDArray filled(DataType type, double value, long... shape) {
        return Nd4j.valueArrayOf(shape, value, type);
    }
}
