package dev.nd4c.array;

import dev.nd4c.exec.Kind;
import dev.nd4c.exec.NativeOp;

/** The runtime's ops behind each arithmetic method of an array. */
enum Arithmetic {
    ADD("addi", 'a', "add", 0, 0),
    SUBTRACT("subi", 's', "subtract", 1, 1),
    MULTIPLY("muli", 'm', "multiply", 2, 2),
    DIVIDE("divi", 'd', "divide", 3, 3),
    REVERSE_DIVIDE("rdivi", 't', "reversedivide", 4, 4),
    REVERSE_SUBTRACT("rsubi", 'h', "reversesubtract", 5, 5),
    ASSIGN("assign", 'p', "assign", 14, 6);

    private static final Arithmetic[] ALL = values();

    private final String method;
    private final char letter;
    private final NativeOp withArray;
    private final NativeOp withNumber;
    private final NativeOp withVector;

    Arithmetic(String method, char letter, String name, int scalarNumber, int broadcastNumber) {
        this.method = method;
        this.letter = letter;
        withArray = new NativeOp(name);
        withNumber = Kind.SCALAR.op(scalarNumber);
        withVector = Kind.BROADCAST.op(broadcastNumber);
    }

    /** The operation that {@code BaseNDArray}'s row and column methods mean by a letter. */
    static Arithmetic of(char letter) {
        for (Arithmetic each : ALL) {
            if (each.letter == letter) {
                return each;
            }
        }
        throw new IllegalArgumentException("No operation has the letter " + letter);
    }

    String method() {
        return method;
    }

    NativeOp withArray() {
        return withArray;
    }

    NativeOp withNumber() {
        return withNumber;
    }

    NativeOp withVector() {
        return withVector;
    }
}
