package dev.nd4c.blas;

/** The letters by which BLAS and LAPACK take their options, in either case. */
final class Options {
    private Options() {
    }

    static boolean isLower(char triangle) {
        return either("Uplo", triangle, "L", "U");
    }

    static boolean isLeft(char side) {
        return either("Side", side, "L", "R");
    }

    static boolean isTransposed(char transpose) {
        return either("Trans", transpose, "TC", "N");
    }

    static boolean isUnit(char diagonal) {
        return either("Diag", diagonal, "U", "N");
    }

    /** Whether the letter is one of {@code yes}. Unless it is one of {@code no}, it is an error. */
    static boolean either(String name, char letter, String yes, String no) {
        char capital = Character.toUpperCase(letter);
        if ((yes + no).indexOf(capital) < 0) {
            throw new IllegalArgumentException(
                    name + " is '" + letter + "', expected one of the letters " + yes + no);
        }
        return yes.indexOf(capital) >= 0;
    }
}
