package dev.nd4c.parity;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.stream.Stream;
import org.deeplearning4j.nn.conf.WorkspaceMode;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.NoOp;

/** DL4J's gradient check passes in double for every scenario that has a true gradient. */
class GradientsTest {
    @BeforeAll
    static void useDouble() {
        Nd4j.setDefaultDataTypes(DataType.DOUBLE, DataType.DOUBLE);
    }

    @AfterAll
    static void useFloat() {
        Nd4j.setDefaultDataTypes(DataType.FLOAT, DataType.FLOAT);
    }

    @TestFactory
    Stream<DynamicTest> inLists() {
        return check(new Setup(DataType.DOUBLE, false, WorkspaceMode.ENABLED, 3));
    }

    @TestFactory
    @Tag("large")
    Stream<DynamicTest> inGraphs() {
        return check(Setup.OPPOSITE);
    }

    private static Stream<DynamicTest> check(Setup setup) {
        return Suite.scenarios().filter(scenario -> scenario.differentiable)
                .map(scenario -> scenario.with(builder -> builder.updater(new NoOp())))
                .map(scenario -> ParityTest.named(scenario.name, () ->
                        assertTrue(new Network(scenario, setup).passesGradientCheck())));
    }
}
