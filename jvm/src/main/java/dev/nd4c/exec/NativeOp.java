package dev.nd4c.exec;

import dev.nd4c.jni.Native;

/** One of the runtime's ops. It is looked up on first use, where a missing op is an exception. */
public final class NativeOp {
    /** The number of a declarable op, which is known by its name alone. */
    private static final int DECLARABLE = -1;

    private final String name;
    private final int number;
    private volatile long address;

    /** A numbered op. */
    NativeOp(String kind, int number) {
        this.name = kind;
        this.number = number;
    }

    /** A declarable op. */
    public NativeOp(String name) {
        this(name, DECLARABLE);
    }

    long address() {
        if (address == 0) {
            address = number == DECLARABLE ? Native.opFind(name)
                    : Native.opFindNumbered(name, number);
        }
        return address;
    }

    @Override
    public String toString() {
        return number == DECLARABLE ? name : name + " " + number;
    }
}
