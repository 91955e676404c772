package dev.nd4c.files;

import dev.nd4c.exec.Results;
import dev.nd4c.jni.Native;
import dev.nd4c.memory.Nd4cBuffer;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.Reference;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

/**
 * NumPy's .npy and .npz files, of any size. {@code Nd4j}'s own methods come here. Programs call the
 * two that write files for what those cannot do: over 2 GiB, and .npz.
 */
public final class NumpyFiles {
    private static final String SUFFIX = ".npy";

    private NumpyFiles() {
    }

    public static INDArray readNpy(Path file) throws IOException {
        try (FileChannel channel = FileChannel.open(file)) {
            return read(channel, Files.isRegularFile(file) ? channel.size() : Long.MAX_VALUE,
                    file.toString());
        }
    }

    /** A pointer without a limit is trusted to hold all that its header says. */
    public static INDArray readNpy(Pointer bytes) {
        try (MemoryChannel channel = new MemoryChannel(bytes)) {
            return read(channel, channel.size(), "memory");
        } catch (IOException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The arrays by name, in the file's order. */
    public static Map<String, INDArray> readNpz(Path file) throws IOException {
        Map<String, INDArray> arrays = new LinkedHashMap<>();
        try (ZipFile zip = open(file)) {
            List<ZipEntry> entries = new ArrayList<>(Collections.list(zip.entries()));
            entries.removeIf(entry -> !entry.getName().endsWith(SUFFIX));
            ArchiveClaims.checkGrowth(file,
                    entries.stream().mapToDouble(ZipEntry::getSize).map(Math::abs).sum());
            for (ZipEntry entry : entries) {
                String name = entry.getName();
                arrays.put(name.substring(0, name.length() - SUFFIX.length()), read(zip, entry));
            }
        } catch (ZipException | EOFException | IllegalArgumentException e) {
            throw new IOException(file + " is not a sound .npz file: " + e.getMessage(), e);
        }
        return arrays;
    }

    private static ZipFile open(Path file) throws IOException {
        ArchiveClaims.checkCount(file);
        return new ZipFile(file.toFile());
    }

    private static INDArray read(ZipFile zip, ZipEntry entry) throws IOException {
        CRC32 checksum = new CRC32();
        try (InputStream bytes = new CheckedInputStream(zip.getInputStream(entry), checksum)) {
            INDArray array = read(Channels.newChannel(bytes), entry.getSize(),
                    zip.getName() + ", " + entry.getName());
            if (bytes.read() >= 0) {
                throw new ZipException(entry.getName() + " goes on after its array");
            }
            if (checksum.getValue() != entry.getCrc()) {
                throw new ZipException("the checksum of " + entry.getName() + " is wrong");
            }
            return array;
        }
    }

    private static INDArray read(ReadableByteChannel channel, long size, String source)
            throws IOException {
        try {
            return Results.arrays(Native.npyRead(channel, size))[0];
        } catch (ND4JIllegalStateException e) {
            throw new ND4JIllegalStateException(source + ": " + e.getMessage(), e);
        }
    }

    /** The bytes of a .npy file. */
    public static Pointer toNpy(INDArray array) {
        try (MemoryChannel channel = MemoryChannel.forElements(
                array.isEmpty() ? 0 : array.length() * array.dataType().width())) {
            write(array, channel);
            return channel.written();
        } catch (IOException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Writes a .npy file. After a failure, a file that was there is unchanged. */
    public static void writeNpy(INDArray array, Path file) throws IOException {
        replace(file, channel -> write(array, channel));
    }

    /** Writes a compressed .npz file. After a failure, a file that was there is unchanged. */
    public static void writeNpz(Map<String, INDArray> arrays, Path file) throws IOException {
        replace(file, channel -> {
            try (ZipOutputStream zip = new ZipOutputStream(Channels.newOutputStream(channel))) {
                for (Map.Entry<String, INDArray> named : arrays.entrySet()) {
                    zip.putNextEntry(new ZipEntry(named.getKey() + SUFFIX));
                    write(named.getValue(), Channels.newChannel(zip));
                }
            }
        });
    }

    private static void write(INDArray array, WritableByteChannel channel) throws IOException {
        Nd4j.getCompressor().autoDecompress(array);
        int type = array.dataType().toInt();
        long[] layout = array.shapeInfoJava();
        if (array.isEmpty()) {
            Native.npyWrite(0, type, 0, array.rank() == 0 ? -1 : array.rank(), layout, channel);
            return;
        }
        Nd4cBuffer buffer = (Nd4cBuffer) array.data();
        Native.npyWrite(
                buffer.storage().handle(), type, buffer.offset(), array.rank(), layout, channel);
        Reference.reachabilityFence(buffer);
    }

    private interface Content {
        void writeTo(WritableByteChannel channel) throws IOException;
    }

    /** The move would put a plain file in a link's place, and open a private one to all. */
    private static void takeOver(Path file, Path draft) throws IOException {
        if (!Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
            return;
        }
        if (!Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
            throw new IOException(file + " exists, and is not a regular file");
        }
        PosixFileAttributeView old = Files.getFileAttributeView(file, PosixFileAttributeView.class);
        if (old != null) {
            Files.setPosixFilePermissions(draft, old.readAttributes().permissions());
        }
    }

    private static void replace(Path file, Content content) throws IOException {
        Path draft = file.resolveSibling("." + UUID.randomUUID() + ".part");
        try {
            try (FileChannel channel = FileChannel.open(
                    draft, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
                takeOver(file, draft);
                content.writeTo(channel);
            }
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }
}
