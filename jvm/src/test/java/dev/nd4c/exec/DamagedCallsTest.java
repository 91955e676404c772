package dev.nd4c.exec;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.BufferedReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.shade.jackson.databind.JsonNode;
import org.nd4j.shade.jackson.databind.ObjectMapper;

/**
 * Repeats the calls of {@code nd4c-optest --damaged} from Java. Each gives the result that it gave
 * in C, or an exception that names its op and leaves the inputs as they were.
 */
class DamagedCallsTest {
    private static final Path RUNNER = Path.of("..", "blasbuild", "bin", "nd4c-optest");

    @TempDir
    private Path folder;

    @Test
    void someOps() throws Exception {
        replay("^(add|gather|conv2d|split|reshape|split_string|random_normal|reduce3)$");
    }

    @Test
    @Tag("damaged")
    void everyOp() throws Exception {
        // What print_variable and print_affinity write would garble the test runner's own channel.
        replay("^([^p]|p[^r]|pr[^i])");
    }

    private void replay(String ops) throws Exception {
        Path calls = folder.resolve("calls.jsonl");
        Path log = folder.resolve("log");
        int status = new ProcessBuilder(RUNNER.toString(), "--damaged", "--per-op", "1",
                "--filter", ops, "--record", calls.toString())
                .redirectErrorStream(true).redirectOutput(log.toFile()).start().waitFor();
        assertEquals(0, status, Files.readString(log));

        ObjectMapper json = new ObjectMapper();
        Map<String, String> firstFaultOfOp = new TreeMap<>();
        int count = 0;
        try (BufferedReader lines = Files.newBufferedReader(calls)) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                JsonNode call = json.readTree(line);
                try {
                    check(call);
                } catch (AssertionError | RuntimeException e) {
                    firstFaultOfOp.putIfAbsent(name(call), call.get("note").asText() + ": " + e);
                }
                count++;
            }
        }
        assertEquals("", String.join("\n", firstFaultOfOp.values()));
        assertTrue(count > 1000, count + " calls");
    }

    private static String name(JsonNode call) {
        return call.get("note").asText().split(" with ")[0];
    }

    private static void check(JsonNode call) {
        List<INDArray> inputs = arrays(call.get("in"));
        List<Object> before = contents(inputs);
        List<INDArray> outputs = givenOutputs(call, inputs);
        long[] states = RecordedArray.integers(call.get("rng"));
        Nd4j.getRandom().setStates(states[0], states[1]);
        List<Object> results;
        try {
            results = contents(call.has("axes") ? runNumbered(call, inputs, outputs)
                    : runDeclarable(call, inputs, outputs));
        } catch (ND4JIllegalStateException e) {
            assertTrue(e.getMessage().startsWith(name(call) + ": "), e::getMessage);
            // Unlike C, ND4J compares only arrays of one type.
            assertTrue(call.has("error") || e.getMessage().endsWith("they must have one type"),
                    e::getMessage);
            assertEquals(before, contents(inputs));
            return;
        }
        if (call.has("error")) {
            assertTrue(lacksOutputs(call), "C refuses it");
        } else {
            assertEquals(contents(arrays(call.get("out"))), results);
        }
    }

    /** Java supplies the outputs that come after those of the caller. */
    private static boolean lacksOutputs(JsonNode call) {
        return !call.has("axes") && call.get("given_out").asBoolean() && call.get("out").size()
                < Ops.descriptors().get(name(call)).getNumOutputs();
    }

    private static List<INDArray> givenOutputs(JsonNode call, List<INDArray> inputs) {
        List<INDArray> outputs = new ArrayList<>();
        if (call.get("given_out").asBoolean()) {
            for (JsonNode output : call.get("out")) {
                outputs.add(output.has("alias") ? inputs.get(output.get("alias").asInt())
                        : RecordedArray.create(output).ulike());
            }
        }
        return outputs;
    }

    private static List<INDArray> runDeclarable(
            JsonNode call, List<INDArray> inputs, List<INDArray> outputs) {
        DynamicCustomOp op = new DynamicCustomOp(call.get("op").asText(),
                inputs.toArray(new INDArray[0]), outputs.toArray(new INDArray[0]));
        op.addIArgument(RecordedArray.integers(call.get("i")));
        call.get("t").forEach(real -> op.addTArgument(real.asDouble()));
        call.get("b").forEach(flag -> op.addBArgument(flag.asBoolean()));
        call.get("d").forEach(type -> op.addDArgument(RecordedArray.type(type)));
        return List.of(Nd4j.exec(op));
    }

    /** ND4J's classes cannot hold most of these mistakes, so they take the array methods' way. */
    private static List<INDArray> runNumbered(
            JsonNode call, List<INDArray> inputs, List<INDArray> outputs) {
        Kind kind = Kind.valueOf(call.get("kind").asText().toUpperCase(Locale.ROOT));
        Call made = Call.of(kind.op(call.get("num").asInt())).random((Nd4cRandom) Nd4j.getRandom());
        inputs.forEach(made::input);
        outputs.forEach(made::output);
        call.get("axes").forEach(axis -> made.integer(axis.asLong()));
        call.get("extra").forEach(real -> made.real(real.asDouble()));
        call.get("d").forEach(type -> made.type(RecordedArray.type(type)));
        made.flag(call.get("keep_dims").asBoolean()).flag(call.get("all_pairs").asBoolean());
        INDArray[] own = made.run();
        return outputs.isEmpty() ? List.of(own) : outputs;
    }

    private static List<INDArray> arrays(JsonNode recorded) {
        List<INDArray> arrays = new ArrayList<>();
        recorded.forEach(array -> arrays.add(RecordedArray.create(array)));
        return arrays;
    }

    private static List<Object> contents(List<INDArray> arrays) {
        return arrays.stream().map(RecordedArray::contents).collect(Collectors.toList());
    }
}
