package dev.nd4c;

import static dev.nd4c.Fixtures.assertElements;
import static dev.nd4c.Fixtures.assertRefused;
import static dev.nd4c.Fixtures.counting;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4c.files.NumpyFiles;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

/** Holds .npy and .npz against NumPy itself, in both directions. */
class NumpyFilesTest {
    @TempDir
    private static Path folder;

    private static void numpy(String action) throws Exception {
        Path script = Path.of(NumpyFilesTest.class.getResource("/numpy_peer.py").toURI());
        Process python = new ProcessBuilder(
                "/usr/bin/python3", script.toString(), action, folder.toString())
                .redirectErrorStream(true).start();
        String output = new String(python.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertEquals(0, python.waitFor(), output);
    }

    @BeforeAll
    static void letNumpyWrite() throws Exception {
        numpy("write");
    }

    @Test
    void everyFormThatNumpyWritesIsReadAndWrittenBack() throws Exception {
        Map<String, INDArray> stored =
                Nd4j.createFromNpzFile(folder.resolve("stored.npz").toFile());
        Map<String, INDArray> compressed =
                Nd4j.createFromNpzFile(folder.resolve("compressed.npz").toFile());
        assertEquals(stored, compressed);
        int index = 0;
        for (Map.Entry<String, INDArray> named : stored.entrySet()) {
            Path file = folder.resolve(index + ".npy");
            INDArray array = Nd4j.readNpy(file.toFile());
            assertEquals(named.getValue(), array, named.getKey());
            assertEquals(array, Nd4j.createNpyFromByteArray(Files.readAllBytes(file)));
            Nd4j.writeAsNumpy(array, folder.resolve(index++ + "-copy.npy").toFile());
        }
        assertEquals(23, stored.get("u4-big-f").getLong(1, 2, 3));
        assertEquals(6, stored.get("f2-little-f").getDouble(0, 1, 2));
        NumpyFiles.writeNpz(compressed, folder.resolve("copy.npz"));
        NumpyFiles.writeNpy(counting('c', 2, 3).getColumn(1), folder.resolve("column.npy"));
        numpy("check");
    }

    @Test
    void savingKeepsAFilePrivateAndALinkALink() throws IOException {
        Path file = Files.createTempFile(folder, "private", ".npy");
        NumpyFiles.writeNpy(counting('c', 2), file);
        assertEquals("rw-------", PosixFilePermissions.toString(
                Files.getPosixFilePermissions(file)));
        Path link = Files.createSymbolicLink(folder.resolve("link.npy"), file);
        assertRefused(IOException.class, () -> NumpyFiles.writeNpy(counting('c', 3), link),
                "not a regular file");
        assertElements(NumpyFiles.readNpy(link), 1, 2);
    }

    @Test
    void aTypeThatNd4jLacksIsNamed() {
        assertUnreadable("complex.npy", "<c8");
        assertUnreadable("text.npy", "<U1");
        assertUnreadable("records.npy", "holds records");
        assertUnreadable("stored.npz", "but a zip");
    }

    private static void assertUnreadable(String name, String cause) {
        File file = folder.resolve(name).toFile();
        assertRefused(ND4JIllegalStateException.class, () -> Nd4j.readNpy(file), name, cause);
    }

    @Test
    void dataThatEndsAnywhereTooSoonIsRefused() {
        byte[] whole = Nd4j.toNpyByteArray(counting('f', 2, 3));
        assertElements(Nd4j.createNpyFromByteArray(whole), 1, 2, 3, 4, 5, 6);
        for (int length = 0; length < whole.length; length++) {
            byte[] part = Arrays.copyOf(whole, length);
            assertRefused(ND4JIllegalStateException.class, () -> Nd4j.createNpyFromByteArray(part),
                    length < 6 ? "not a .npy" : "cut short");
        }
    }

    @Test
    void aChangedByteInAnArchiveIsNoticed() throws IOException {
        byte[] bytes = Files.readAllBytes(folder.resolve("stored.npz"));
        int firstHeader = new String(bytes, StandardCharsets.ISO_8859_1).indexOf("NUMPY") - 1;
        bytes[firstHeader + 130] ^= 1;
        File damaged = Files.write(folder.resolve("damaged.npz"), bytes).toFile();
        assertRefused(IOException.class, () -> Nd4j.createFromNpzFile(damaged), "checksum");
    }

    @Test
    void anArchiveIsReadOrRefusedWithAnyByteChanged() throws IOException {
        Path file = folder.resolve("changed.npz");
        INDArray array = counting('f', 2, 3);
        NumpyFiles.writeNpz(Map.of("x", array), file);
        byte[] sound = Files.readAllBytes(file);
        int refused = 0;
        for (int bit = 0; bit < sound.length * Byte.SIZE; bit++) {
            byte[] bytes = sound.clone();
            bytes[bit / Byte.SIZE] ^= 1 << bit % Byte.SIZE;
            try {
                NumpyFiles.readNpz(Files.write(file, bytes)).values()
                        .forEach(found -> assertEquals(array, found));
            } catch (IOException | ND4JIllegalStateException e) {
                assertTrue(e.getMessage().contains("changed.npz"), e::toString);
                refused++;
            }
        }
        assertTrue(refused > sound.length);
    }

    @Test
    void anArchiveIsJudgedBeforeItIsUnpacked() throws IOException {
        File bomb = archive(0, 1 << 30);
        assertRefused(IOException.class, () -> Nd4j.createFromNpzFile(bomb), "would grow");
        File large = archive(1 << 20, 1 << 30);
        assertRefused(
                ND4JIllegalStateException.class, () -> Nd4j.createFromNpzFile(large), "maxbytes");
        File padded = archive(1, 1000);
        assertRefused(IOException.class, () -> Nd4j.createFromNpzFile(padded), "after its array");
    }

    @Test
    void aZip64CountOfEntriesMustFitTheFile() throws IOException {
        assertElements(NumpyFiles.readNpz(zip64(1)).get("x"), 1, 2, 3);
        for (long count : new long[] {150_000_000, -1}) {
            Path file = zip64(count);
            assertRefused(IOException.class, () -> NumpyFiles.readNpz(file), "claims", "entries");
        }
    }

    /** An archive of one entry, whose end record is zip64's and gives that count. */
    private static Path zip64(long count) throws IOException {
        Path file = folder.resolve("zip64.npz");
        NumpyFiles.writeNpz(Map.of("x", counting('c', 3)), file);
        ByteBuffer plain = ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.LITTLE_ENDIAN);
        int end = plain.limit() - ZipFile.ENDHDR;
        ByteBuffer bytes = ByteBuffer.allocate(plain.limit() + 76).order(ByteOrder.LITTLE_ENDIAN);
        bytes.put(plain.array(), 0, end);
        bytes.putInt(0x06064b50).putLong(44).putInt(0x2d002d).putLong(0);
        bytes.putLong(count).putLong(count);
        bytes.putLong(plain.getInt(end + ZipFile.ENDSIZ));
        bytes.putLong(plain.getInt(end + ZipFile.ENDOFF));
        bytes.putInt(0x07064b50).putInt(0).putLong(end).putInt(1);
        bytes.put(plain.putInt(end + ZipFile.ENDSUB, -1).array(), end, ZipFile.ENDHDR);
        return Files.write(file, bytes.array());
    }

    /** One small array and some noise after it, in an entry that claims to have that size. */
    private static File archive(int noiseBytes, int claimedSize) throws IOException {
        byte[] noise = new byte[noiseBytes];
        new Random(1).nextBytes(noise);
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(packed)) {
            zip.putNextEntry(new ZipEntry("x.npy"));
            zip.write(Nd4j.toNpyByteArray(counting('c', 2, 3)));
            zip.write(noise);
        }
        int record = packed.toString(StandardCharsets.ISO_8859_1).lastIndexOf("PK\1\2");
        ByteBuffer bytes = ByteBuffer.wrap(packed.toByteArray()).order(ByteOrder.LITTLE_ENDIAN);
        bytes.putInt(record + ZipFile.CENLEN, claimedSize);
        return Files.write(folder.resolve(noiseBytes + ".npz"), bytes.array()).toFile();
    }

    @Test
    void aFailedWriteLeavesTheOldFile() throws IOException {
        Path file = Files.writeString(folder.resolve("kept.npy"), "old");
        INDArray array = Nd4j.zeros(DataType.BFLOAT16, 2);
        assertRefused(
                ND4JIllegalStateException.class, () -> NumpyFiles.writeNpy(array, file), "bfloat");
        assertEquals("old", Files.readString(file));
    }

    @Test
    @Tag("large")
    void filesOverTwoGibibytesPassBothWays() throws Exception {
        numpy("write_large");
        try (INDArray large = Nd4j.readNpy(folder.resolve("large.npy").toFile())) {
            assertArrayEquals(new long[] {(1L << 30) + 5}, large.shape());
            assertEquals(77, large.getLong(large.length() - 1));
            NumpyFiles.writeNpy(large, folder.resolve("large-copy.npy"));
            assertRefused(
                    ND4JIllegalStateException.class, () -> Nd4j.toNpyByteArray(large), "2 GiB");
        }
        numpy("check_large");
    }
}
