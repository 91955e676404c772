package dev.nd4c.parity;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4c.Nd4cBackend;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.Serializable;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Runs programs on stock nd4j-native in a child JVM, and keeps its results in blasbuild/parity.
 * The property nd4c.stock.recording names such a file, for a machine that has no stock.
 */
final class Stock {
    static final String RECORDING = System.getProperty("nd4c.stock.recording");
    private static final Path BUILD = Path.of("..", "blasbuild");

    private Stock() {
    }

    /** The child: runs the suite args[0], and writes its results to the file args[1]. */
    public static void main(String[] args) throws IOException {
        assertEquals("CpuBackend", Nd4j.getBackend().getClass().getSimpleName());
        HashMap<String, Serializable> recording = new HashMap<>();
        Suite.valueOf(args[0]).programs().forEach(program -> {
            Serializable outcome;
            try {
                outcome = program.run();
            } catch (Exception e) {
                outcome = ExceptionUtils.getStackTrace(e);
            }
            assertNull(recording.put(program.name, outcome), program.name);
        });
        Files.write(Path.of(args[1]), SerializationUtils.serialize(recording));
        System.exit(0);
    }

    /** For the name of each of the suite's programs, what it gave on stock. */
    static Function<String, Results> results(Suite suite) throws Exception {
        Path file = RECORDING == null ? record(suite) : Path.of(RECORDING);
        Map<String, Serializable> recording =
                SerializationUtils.deserialize(Files.readAllBytes(file));
        return name -> {
            Serializable outcome = recording.get(name);
            return assertInstanceOf(Results.class, outcome, () -> "Stock gave " + outcome);
        };
    }

    /** Runs a main class on the tests' class path, with stock in nd4c's place. */
    static void run(Class<?> main, String... arguments) throws Exception {
        Path jars = BUILD.resolve("stock");
        assertTrue(Files.isDirectory(jars), () -> "There is no " + jars + ": tests/run fetches it");
        Path backend = locationOf(Nd4cBackend.class);
        String classPath = Stream.concat(
                Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                        .filter(entry -> !Path.of(entry).toAbsolutePath().equals(backend)),
                Stream.of(jars + File.separator + "*"))
                .collect(Collectors.joining(File.pathSeparator));
        Path log = Files.createDirectories(BUILD.resolve("parity")).resolve("stock.log");
        ProcessBuilder builder = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1", "-cp", classPath, main.getName())
                .redirectErrorStream(true).redirectOutput(log.toFile());
        builder.command().addAll(List.of(arguments));
        builder.environment().put("OMP_NUM_THREADS", "1");
        assertEquals(0, builder.start().waitFor(), "Stock failed: see " + log);
    }

    /** The recording is made again whenever the classes of this package change. */
    private static Path record(Suite suite) throws Exception {
        ByteArrayOutputStream classes = new ByteArrayOutputStream();
        try (Stream<Path> files = Files.list(locationOf(Stock.class).resolve("dev/nd4c/parity"))) {
            for (Path each : files.sorted().collect(Collectors.toList())) {
                Files.copy(each, classes);
            }
        }
        String version = UUID.nameUUIDFromBytes(classes.toByteArray()).toString();
        Path file = BUILD.resolve("parity").resolve(suite.name().toLowerCase() + ".recording");
        Path stamp = Path.of(file + ".version");
        boolean recorded = Files.exists(file) && Files.exists(stamp);
        if (!recorded || !Files.readString(stamp).equals(version)) {
            Files.deleteIfExists(stamp);
            run(Stock.class, suite.name(), file.toString());
            Files.writeString(stamp, version);
        }
        return file;
    }

    private static Path locationOf(Class<?> type) throws URISyntaxException {
        return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    }
}
