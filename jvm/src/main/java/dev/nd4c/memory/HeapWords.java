package dev.nd4c.memory;

import org.nd4j.linalg.api.buffer.DataType;

/**
 * The elements of a small storage that the runtime has not needed yet, as little-endian words on
 * the Java heap. Its handle, and the means to release that, would outweigh them several times.
 */
final class HeapWords {
    static final int MOST_BYTES = 256;
    /** Stands for any storage that was never written. */
    static final int[] ZEROS = new int[MOST_BYTES / Integer.BYTES];

    private HeapWords() {
    }

    static boolean suit(long bytes) {
        return bytes >= 0 && bytes <= MOST_BYTES && bytes % Integer.BYTES == 0;
    }

    /** Whether words of that many bytes have these elements. The runtime words each refusal. */
    static boolean hold(long bytes, DataType type, long first, int count) {
        return ElementBits.serves(type) && first >= 0
                && first <= (ElementBits.isWide(type) ? bytes / Long.BYTES : bytes / Integer.BYTES)
                        - count;
    }

    static long get(int[] words, DataType type, long position) {
        int index = (int) position;
        if (!ElementBits.isWide(type)) {
            return words[index];
        }
        long high = words[2 * index + 1];
        return high << Integer.SIZE | Integer.toUnsignedLong(words[2 * index]);
    }

    static void put(int[] words, DataType type, long position, long bits) {
        int index = (int) position;
        if (ElementBits.isWide(type)) {
            words[2 * index] = (int) bits;
            words[2 * index + 1] = (int) (bits >> Integer.SIZE);
        } else {
            words[index] = (int) bits;
        }
    }
}
