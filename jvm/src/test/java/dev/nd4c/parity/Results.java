package dev.nd4c.parity;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/** What one program computed, by name and in order, in a form that needs no backend. */
final class Results implements Serializable {
    private static final long serialVersionUID = 1;

    private final Map<String, String> descriptions = new LinkedHashMap<>();
    private final Map<String, double[]> numbers = new HashMap<>();
    private final Map<String, byte[]> files = new HashMap<>();

    void add(String name, INDArray... arrays) {
        for (int index = 0; index < arrays.length; index++) {
            INDArray array = arrays[index];
            add(name + " " + index, array.dataType() + Arrays.toString(array.shape()),
                    array.castTo(DataType.DOUBLE).dup('c').data().asDouble());
        }
    }

    void add(String name, double... values) {
        add(name, values.length + " numbers", values);
    }

    private void add(String name, String description, double[] values) {
        assertNull(descriptions.put(name, description), () -> name + " was added twice");
        numbers.put(name, values);
    }

    /** Keeps a file, once it is closed, for the other backend to open. Files are not compared. */
    OutputStream newFile(String name) {
        return new ByteArrayOutputStream() {
            @Override
            public void close() {
                files.put(name, toByteArray());
            }
        };
    }

    InputStream file(String name) {
        return new ByteArrayInputStream(files.get(name));
    }

    /** As {@link #assertNear}, and the types and shapes must be the same. */
    void assertMatch(Results expected, double tolerance) {
        assertEquals(expected.descriptions, descriptions);
        assertNear(expected, tolerance);
    }

    /** Each number must be within the tolerance, times the greatest magnitude in its array. */
    void assertNear(Results expected, double tolerance) {
        assertEquals(expected.descriptions.keySet(), descriptions.keySet());
        assertFalse(descriptions.isEmpty());
        descriptions.keySet().forEach(name -> {
            double[] values = expected.numbers.get(name);
            double scale = Arrays.stream(values).map(Math::abs).max().orElseThrow();
            assertTrue(Double.isFinite(scale), () -> name + " is not finite in the reference");
            assertArrayEquals(values, numbers.get(name), tolerance * scale, name);
        });
    }
}
