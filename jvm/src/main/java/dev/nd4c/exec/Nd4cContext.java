package dev.nd4c.exec;

import dev.nd4c.array.Nd4cArray;
import dev.nd4c.memory.Nd4cBuffer;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.BaseOpContext;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.rng.Random;
import org.nd4j.linalg.factory.Nd4j;

/** An op's arguments, held in Java until the op is called. */
final class Nd4cContext extends BaseOpContext {
    /** Elements. The runtime gains nothing from a smaller temporary. */
    private static final int LEAST_TO_RENEW = 1 << 12;

    private Nd4cRandom ownRandom;
    private boolean inPlace;

    /** The context that gave a pointer. */
    static Nd4cContext behind(Pointer pointer) {
        if (!(pointer instanceof Handle)) {
            throw new IllegalArgumentException("Expected the pointer of an OpContext");
        }
        return ((Handle) pointer).context;
    }

    boolean isInPlace() {
        return inPlace;
    }

    /** The context's generator if it was given a state, or else the thread's. */
    Random random() {
        return ownRandom != null ? ownRandom : Nd4j.getRandom();
    }

    /**
     * SameDiff writes each result over one that it has done with. In a storage of its own, the old
     * result is a temporary that need never be stored, and whose copies can be read past.
     */
    static void renewRecycledOutputs(OpContext context) {
        if (context instanceof Nd4cContext) {
            ((Nd4cContext) context).fastpath_out.values().forEach(((Nd4cContext) context)::renew);
        }
    }

    private void renew(INDArray output) {
        if (output instanceof Nd4cArray && ((Nd4cArray) output).takeRecycled()
                && output.length() >= LEAST_TO_RENEW && output.data() instanceof Nd4cBuffer
                && output.length() == output.data().length()
                && fastpath_in.values().stream().noneMatch(each -> each.data() == output.data())) {
            ((Nd4cBuffer) output.data()).renew();
        }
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

    /** It has no address, and serves only {@code NativeOps.execCustomOp2}. */
    @Override
    public Pointer contextPointer() {
        return new Handle(this);
    }

    @Override
    public void markInplace(boolean wanted) {
        inPlace = wanted;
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

    private static final class Handle extends Pointer {
        private final Nd4cContext context;

        Handle(Nd4cContext context) {
            this.context = context;
        }
    }
}
