package dev.nd4c.exec;

import org.bytedeco.javacpp.Pointer;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.ops.BaseOpContext;
import org.nd4j.linalg.api.rng.Random;
import org.nd4j.linalg.factory.Nd4j;

/** An op's arguments, held in Java until the op is called. */
final class Nd4cContext extends BaseOpContext {
    private Nd4cRandom ownRandom;

    /** The context's generator if it was given a state, or else the thread's. */
    Random random() {
        return ownRandom != null ? ownRandom : Nd4j.getRandom();
    }

    @Override
    public void setRngStates(long rootState, long nodeState) {
        ownRandom = new Nd4cRandom();
        ownRandom.setStates(rootState, nodeState);
    }

    @Override
    public Pair<Long, Long> getRngStates() {
        return Pair.makePair(random().rootState(), random().nodeState());
    }

    @Override
    public Pointer contextPointer() {
        throw new UnsupportedOperationException("nd4c's op contexts have no native side");
    }

    @Override
    public void markInplace(boolean inPlace) {
        // An op that is given no outputs writes to its inputs if the op itself is marked.
    }

    @Override
    public void allowHelpers(boolean allow) {
        // The runtime chooses the implementation.
    }

    @Override
    public void shapeFunctionOverride(boolean override) {
        // Outputs are always checked.
    }

    @Override
    public void close() {
        // There is nothing to release.
    }
}
