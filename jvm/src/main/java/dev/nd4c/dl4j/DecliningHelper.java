package dev.nd4c.dl4j;

import java.util.Collections;
import java.util.Map;
import org.deeplearning4j.nn.layers.LayerHelper;

/**
 * A helper that DL4J drops at once, leaving the layer to its own code. It exists because DL4J logs
 * an error whenever a helper's class is missing.
 */
public abstract class DecliningHelper implements LayerHelper {
    @Override
    public final boolean checkSupported() {
        return false;
    }

    @Override
    public final Map<String, Long> helperMemoryUse() {
        return Collections.emptyMap();
    }

    /** For the methods that DL4J calls only on a helper that has not declined. */
    protected final IllegalStateException declined() {
        return new IllegalStateException(getClass().getName() + " was called after declining");
    }
}
