package org.deeplearning4j.cuda.dropout;

import dev.nd4c.dl4j.DecliningHelper;
import org.deeplearning4j.nn.conf.dropout.DropoutHelper;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Declines. Dropout runs as DL4J's own ops, which follow the seed. */
public final class CudnnDropoutHelper extends DecliningHelper implements DropoutHelper {
    /** DL4J calls this by reflection. */
    public CudnnDropoutHelper(Object[] arguments) {
    }

    @Override
    public void applyDropout(INDArray inputActivations, INDArray resultArray,
            double dropoutInputRetainProb) {
        throw declined();
    }

    @Override
    public void backprop(INDArray gradAtOutput, INDArray gradAtInput) {
        throw declined();
    }
}
