package dev.nd4c.exec;

import dev.nd4c.jni.Native;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.nd4j.rng.NativeRandom;

/**
 * The state of ND4J's generator: two words, which every draw advances as it does on stock, so that
 * a seed gives the same numbers. The one difference is that 0 is a seed like any other, where stock
 * takes the time instead.
 */
public final class Nd4cRandom extends NativeRandom {
    /** Stock's constant is a negative int, so it flips the seed's upper half too. */
    private static final long NODE_MASK = 0xffffffffdeadbeefL;
    private static final long NODE_IN_PLACE_OF_ZERO = 1298567341L;
    private static final long SINGLE_DRAW_INDEX = 1;
    private static final long SINGLE_DRAW_STEP = 0xdeadbeefL;

    // No initial values: the base class's constructor calls init() before they would be assigned.
    private long root;
    private long node;

    public Nd4cRandom() {
        super();
    }

    public Nd4cRandom(long seed) {
        super(seed);
    }

    /** The form that {@code RandomFactory} looks for. The generator needs no buffer to size. */
    public Nd4cRandom(long seed, long bufferLength) {
        super(seed, bufferLength);
    }

    @Override
    public void init() {
        setSeed(seed);
    }

    @Override
    public synchronized void setSeed(long value) {
        seed = value;
        setStates(value, value ^ NODE_MASK);
    }

    @Override
    public synchronized long getSeed() {
        return seed;
    }

    @Override
    public synchronized void setStates(long rootState, long nodeState) {
        root = rootState;
        node = nodeState == 0 ? NODE_IN_PLACE_OF_ZERO : nodeState;
    }

    @Override
    public synchronized long rootState() {
        return root;
    }

    @Override
    public synchronized long nodeState() {
        return node;
    }

    @Override
    public synchronized int nextInt() {
        return (int) (Native.randomBits32(root, step(), SINGLE_DRAW_INDEX) % Integer.MAX_VALUE);
    }

    @Override
    public int nextInt(int bound) {
        if (bound < 1) {
            throw new IllegalArgumentException(
                    "nextInt: there must be a number to choose from, but the range has " + bound);
        }
        return super.nextInt(bound);
    }

    @Override
    public synchronized long nextLong() {
        long bits = Native.randomBits64(root, step(), SINGLE_DRAW_INDEX);
        return Long.remainderUnsigned(bits, Long.MAX_VALUE);
    }

    @Override
    public synchronized float nextFloat() {
        return Native.randomFloat(root, step(), SINGLE_DRAW_INDEX);
    }

    @Override
    public synchronized double nextDouble() {
        return Native.randomDouble(root, step(), SINGLE_DRAW_INDEX);
    }

    /**
     * The state is in Java, so this points nowhere. ND4J's distributions draw by an op only where
     * it is not null, and otherwise one element at a time from another sequence.
     */
    @Override
    public Pointer getStatePointer() {
        return new Pointer();
    }

    @Override
    public PointerPointer<?> getExtraPointers() {
        return null;
    }

    /** Advances past one draw, and returns the node state to make it from. */
    private long step() {
        long before = node;
        node = Native.randomAdvance(root, node, SINGLE_DRAW_STEP);
        return before;
    }
}
