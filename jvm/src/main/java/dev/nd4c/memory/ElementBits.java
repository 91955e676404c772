package dev.nd4c.memory;

import org.nd4j.linalg.api.buffer.DataType;

/**
 * The four types that Java's own casts convert as the runtime does. An element is given by its
 * bits, with the sign extended where there are 32.
 */
final class ElementBits {
    private ElementBits() {
    }

    static boolean serves(DataType type) {
        return type == DataType.FLOAT || type == DataType.INT || isWide(type);
    }

    static boolean isWide(DataType type) {
        return type == DataType.DOUBLE || type == DataType.LONG;
    }

    static double toDouble(DataType type, long bits) {
        if (type == DataType.FLOAT) {
            return Float.intBitsToFloat((int) bits);
        }
        return type == DataType.DOUBLE ? Double.longBitsToDouble(bits) : bits;
    }

    static long toLong(DataType type, long bits) {
        return isInteger(type) ? bits : (long) toDouble(type, bits);
    }

    static long of(DataType type, double value) {
        if (type == DataType.FLOAT) {
            return Float.floatToRawIntBits((float) value);
        }
        if (type == DataType.DOUBLE) {
            return Double.doubleToRawLongBits(value);
        }
        return type == DataType.INT ? (int) value : (long) value;
    }

    static long of(DataType type, long value) {
        if (isInteger(type)) {
            return type == DataType.INT ? (int) value : value;
        }
        // Straight to a float, since a long would be rounded twice by way of a double.
        return of(type, type == DataType.FLOAT ? (double) (float) value : (double) value);
    }

    static long convert(DataType from, long bits, DataType to) {
        if (from == to) {
            return bits;
        }
        return isInteger(from) ? of(to, bits) : of(to, toDouble(from, bits));
    }

    /** An element of a Java array of that type. */
    static long get(DataType type, Object values, int index) {
        if (type == DataType.FLOAT) {
            return Float.floatToRawIntBits(((float[]) values)[index]);
        }
        if (type == DataType.DOUBLE) {
            return Double.doubleToRawLongBits(((double[]) values)[index]);
        }
        return type == DataType.INT ? ((int[]) values)[index] : ((long[]) values)[index];
    }

    static void set(DataType type, Object values, int index, long bits) {
        if (type == DataType.FLOAT) {
            ((float[]) values)[index] = Float.intBitsToFloat((int) bits);
        } else if (type == DataType.DOUBLE) {
            ((double[]) values)[index] = Double.longBitsToDouble(bits);
        } else if (type == DataType.INT) {
            ((int[]) values)[index] = (int) bits;
        } else {
            ((long[]) values)[index] = bits;
        }
    }

    private static boolean isInteger(DataType type) {
        return type == DataType.INT || type == DataType.LONG;
    }
}
