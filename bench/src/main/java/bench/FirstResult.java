package bench;

import org.nd4j.linalg.factory.Nd4j;

/** Prints one computed number, for bench/footprint.py to time from the JVM's start. */
public final class FirstResult {
    private FirstResult() {}

    public static void main(String[] arguments) {
        System.out.println(Nd4j.ones(4, 4).add(1).getDouble(0));
    }
}
