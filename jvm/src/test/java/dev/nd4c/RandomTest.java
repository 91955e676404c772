package dev.nd4c;

import static dev.nd4c.Fixtures.assertElements;
import static dev.nd4c.Fixtures.counting;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;

/** A seed gives the numbers that it gives on stock nd4j-native, where these were recorded. */
class RandomTest {
    @BeforeEach
    void seed() {
        Nd4j.getRandom().setSeed(42);
    }

    @Test
    void singleDraws() {
        assertEquals(1624890951, Nd4j.getRandom().nextInt());
        assertEquals(61, Nd4j.getRandom().nextInt(100));
        assertEquals(8563033111522876549L, Nd4j.getRandom().nextLong());
        assertEquals(0.7177557f, Nd4j.getRandom().nextFloat());
        assertEquals(0.14045953750610352, Nd4j.getRandom().nextDouble());
        assertEquals(0.6683990375361787, Nd4j.getRandom().nextGaussian(), 1e-12);
        assertFalse(Nd4j.getRandom().nextBoolean());
        assertEquals(-6770166965123353114L, Nd4j.getRandom().nodeState());
    }

    @Test
    void arraysDrawnOneAfterAnother() {
        INDArray uniform = Nd4j.rand(DataType.FLOAT, 4);
        INDArray normal = Nd4j.randn(DataType.FLOAT, 4);
        INDArray doubles = Nd4j.rand(DataType.DOUBLE, 3);
        assertEquals(-327804491477259237L, Nd4j.getRandom().nodeState());
        Nd4j.getRandom().setSeed(1);
        assertElements(doubles, 0.81935668, 0.94247305, 0.85116386);
        assertElements(normal, 0.11225134, -0.3496351, -1.0407817, 0.79146284);
        assertElements(uniform, 0.19913864, 0.3783244, 0.93401515, 0.14693034);
    }

    @Test
    void shuffles() {
        INDArray rows = counting('c', 6, 2);
        Nd4j.shuffle(rows, new Random(5), 1);
        assertElements(rows, 7, 8, 5, 6, 3, 4, 1, 2, 11, 12, 9, 10);
    }

    @Test
    void aDistributionDrawsByTheOp() {
        Nd4j.getRandom().setSeed(3);
        INDArray expected = Nd4j.randn(DataType.FLOAT, 2, 3);
        Nd4j.getRandom().setSeed(3);
        assertEquals(expected, Nd4j.getDistributions().createNormal(0, 1).sample(expected.shape()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"randomuniform", "random_normal", "random_bernoulli"})
    void aDeclarableOpDrawsAfreshAndFollowsTheSeed(String name) {
        Supplier<INDArray> draw = () -> Nd4j.exec(DynamicCustomOp.builder(name)
                .addInputs(Nd4j.createFromArray(9)).addFloatingPointArguments(0.5, 1.0).build())[0];
        Nd4j.getRandom().setSeed(3);
        INDArray first = draw.get();
        assertNotEquals(first, draw.get());
        Nd4j.getRandom().setSeed(3);
        assertEquals(first, draw.get());
    }
}
