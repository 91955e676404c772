package dev.nd4c.files;

import dev.nd4c.memory.Reclaimer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import org.nd4j.linalg.exception.ND4JIllegalStateException;

/** Judges what a zip file says of itself, before any memory is taken on its word. */
final class ArchiveClaims {
    /** Deflate can do no better. An archive that claims more lies, or has entries that overlap. */
    private static final long MOST_GROWTH = 1032;
    /** Zip64's locator points to its end record, and comes before the plain one and a comment. */
    private static final int LOCATOR = 0x07064b50;
    private static final int LOCATOR_BYTES = 20;
    private static final int PLACE_OF_POINTER = 8;
    private static final int END_RECORD = 0x06064b50;
    private static final int PLACE_OF_COUNT = 32;
    /** Twice the longest comment, since {@link ZipFile} searches a little further than one. */
    private static final int TAIL_BYTES = 1 << 17;

    private ArchiveClaims() {
    }

    /** {@link ZipFile} makes room for as many entries as a zip64 record names, unchecked. */
    static void checkCount(Path file) throws IOException {
        try (FileChannel channel = FileChannel.open(file)) {
            long size = channel.size();
            ByteBuffer tail = read(channel, Math.max(0, size - TAIL_BYTES), TAIL_BYTES);
            for (int place = 0; place + LOCATOR_BYTES <= tail.position(); place++) {
                long count = tail.getInt(place) != LOCATOR ? 0
                        : countAt(channel, tail.getLong(place + PLACE_OF_POINTER));
                if (count < 0 || count > size / ZipFile.CENHDR) {
                    throw new ZipException("it claims " + Long.toUnsignedString(count)
                            + " entries in " + size + " bytes");
                }
            }
        }
    }

    /** {@code bytes} is the sum of the sizes that its entries declare. */
    static void checkGrowth(Path file, double bytes) throws IOException {
        if (bytes / MOST_GROWTH > Files.size(file)) {
            throw new ZipException("it would grow more than " + MOST_GROWTH + " times");
        }
        if (Reclaimer.limit() > 0 && bytes > Reclaimer.limit()) {
            throw new ND4JIllegalStateException(file + " holds " + (long) bytes
                    + " bytes, and the limit is " + Reclaimer.limit()
                    + " (org.bytedeco.javacpp.maxbytes)");
        }
    }

    /** It is 0 where no end record lies at that place. */
    private static long countAt(FileChannel channel, long place) throws IOException {
        if (place < 0 || place > channel.size()) {
            return 0;
        }
        ByteBuffer record = read(channel, place, PLACE_OF_COUNT + Long.BYTES);
        return record.getInt(0) == END_RECORD ? record.getLong(PLACE_OF_COUNT) : 0;
    }

    private static ByteBuffer read(FileChannel channel, long place, int most) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(most).order(ByteOrder.LITTLE_ENDIAN);
        channel.read(bytes, place);
        return bytes;
    }
}
