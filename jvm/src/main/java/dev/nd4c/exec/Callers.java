package dev.nd4c.exec;

/** Finds the classes of ND4J and DL4J that work only with one of stock's wrong answers. */
public final class Callers {
    private Callers() {
    }

    /** Whether the class is on this thread's stack. It takes microseconds, so ask it last. */
    public static boolean include(String className) {
        return StackWalker.getInstance().walk(frames ->
                frames.anyMatch(frame -> frame.getClassName().equals(className)));
    }
}
