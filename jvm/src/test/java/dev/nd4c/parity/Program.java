package dev.nd4c.parity;

import java.util.Map;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.factory.Nd4j;

/** A seeded program that uses nothing of nd4c's own, and so runs on either backend. */
final class Program {
    private static final Map<DataType, Double> TOLERANCES = Map.of(DataType.DOUBLE, 1e-6,
            DataType.FLOAT, 1e-4, DataType.FLOAT16, 2e-2);

    /** Computes, and adds what is to be compared. */
    interface Body {
        void run(Results results) throws Exception;
    }

    final String name;
    private final DataType type;
    private final Body body;

    Program(String name, DataType type, Body body) {
        this.name = name;
        this.type = type;
        this.body = body;
    }

    Results run() throws Exception {
        Nd4j.getRandom().setSeed(1);
        Results results = new Results();
        // Parts of DL4J make arrays of the default type, and cannot mix them with double.
        setDefaultType(type == DataType.DOUBLE ? type : DataType.FLOAT);
        try {
            body.run(results);
        } finally {
            setDefaultType(DataType.FLOAT);
        }
        return results;
    }

    void assertGives(Results expected) throws Exception {
        run().assertMatch(expected, TOLERANCES.get(type));
    }

    private static void setDefaultType(DataType type) {
        Nd4j.setDefaultDataTypes(type, type);
    }
}
