package dev.nd4c.exec;

import org.apache.commons.lang3.reflect.FieldUtils;

/** Reads what ND4J and DL4J keep in a field and give no method for. */
public final class PrivateFields {
    private PrivateFields() {
    }

    public static Object read(Object owner, String name) {
        try {
            return FieldUtils.readField(owner, name, true);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("Cannot read " + name + " of " + owner.getClass(), e);
        }
    }
}
