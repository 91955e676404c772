package dev.nd4c;

import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.concurrency.BasicAffinityManager;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Presents one device. The runtime moves data between host and GPU when it is needed. */
public final class Nd4cAffinityManager extends BasicAffinityManager {
    @Override
    public void touch(INDArray array) {
        // There is no other device to bring it from.
    }

    @Override
    public void touch(DataBuffer buffer) {
        // There is no other device to bring it from.
    }
}
