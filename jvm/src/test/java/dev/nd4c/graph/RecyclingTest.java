package dev.nd4c.graph;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertSame;

import dev.nd4c.memory.Nd4cBuffer;
import dev.nd4c.memory.Storage;
import org.junit.jupiter.api.Test;
import org.nd4j.autodiff.samediff.internal.SessionMemMgr;
import org.nd4j.autodiff.samediff.internal.memory.ArrayCacheMemoryMgr;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.AddOp;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;

/** An array that SameDiff's cache recycles moves to a new storage, where nothing can tell. */
class RecyclingTest {
    private static final long LENGTH = 1 << 14;

    private final SessionMemMgr cache = new ArrayCacheMemoryMgr();
    private final INDArray array = cache.allocate(false, DataType.FLOAT, LENGTH).assign(1);
    private final Storage first = storage();
    private final INDArray tens = Nd4j.valueArrayOf(new long[] {LENGTH}, 10f);

    @Test
    void queuedWorkStillReadsTheOldContents() {
        INDArray tripled = array.mul(3);
        recycle();
        overwriteWithTwice(tens);
        assertNotSame(first, storage());
        assertEquals(20, array.meanNumber().doubleValue());
        assertEquals(3, tripled.meanNumber().doubleValue());
    }

    @Test
    void anInputStays() {
        recycle();
        overwriteWithTwice(array);
        assertEquals(2, array.meanNumber().doubleValue());
    }

    @Test
    void aViewSeesTheNewContents() {
        recycle();
        INDArray view = array.get(NDArrayIndex.interval(1, 5));
        overwriteWithTwice(tens);
        assertEquals(20, view.getDouble(0));
    }

    @Test
    void anAddressStaysValid() {
        long address = array.data().address();
        recycle();
        overwriteWithTwice(tens);
        assertEquals(address, array.data().address());
    }

    @Test
    void anyOtherOutputStays() {
        overwriteWithTwice(tens);
        assertSame(first, storage());
    }

    private Storage storage() {
        return ((Nd4cBuffer) array.data()).storage();
    }

    private void recycle() {
        cache.release(array);
        assertSame(array, cache.allocate(false, DataType.FLOAT, LENGTH));
    }

    private void overwriteWithTwice(INDArray input) {
        OpContext context = Nd4j.getExecutioner().buildContext();
        context.setInputArrays(input, input);
        context.setOutputArray(0, array);
        Nd4j.exec(new AddOp(), context);
    }
}
