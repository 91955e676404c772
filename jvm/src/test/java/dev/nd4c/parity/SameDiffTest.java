package dev.nd4c.parity;

import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.commons.lang3.SerializationUtils;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** SameDiff's gradients are true, and its files pass between the backends. */
class SameDiffTest {
    @TestFactory
    Stream<DynamicTest> gradientsMatchDifferences() {
        return GraphOps.all().map(GraphOp::gradientCheck)
                .map(check -> dynamicTest(check.name, check::run));
    }

    @Test
    void aModelSavedOnStockGoesOn() throws Exception {
        SavedGraph.assertOpens(Stock.results(Suite.QUICK).apply(SavedGraph.saving().name));
    }

    @Test
    void aSavedModelGoesOnOnStock(@TempDir Path folder) throws Exception {
        assumeTrue(Stock.RECORDING == null, "A recording cannot open files");
        byte[] saved = SerializationUtils.serialize(SavedGraph.saving().run());
        Stock.run(SavedGraph.class, Files.write(folder.resolve("saved"), saved).toString());
    }
}
