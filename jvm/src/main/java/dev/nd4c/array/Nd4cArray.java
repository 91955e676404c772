package dev.nd4c.array;

import com.google.flatbuffers.FlatBufferBuilder;
import dev.nd4c.memory.Commits;
import dev.nd4c.memory.Nd4cBuffer;
import java.io.Serializable;
import java.nio.LongBuffer;
import java.util.function.IntConsumer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.BaseNDArrayProxy;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ndarray.JvmShapeInfo;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.exception.Nd4jNoSuchWorkspaceException;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.workspace.WorkspaceUtils;

/** An array: a buffer and a layout, both plain Java objects that each call describes anew. */
public final class Nd4cArray extends StringArray {
    private static final long serialVersionUID = 1L;

    private transient IntConsumer sizeWatcher;
    private transient boolean recycled;

    /** The buffer is null for ND4J's empty array. */
    Nd4cArray(DataBuffer buffer, long[] layout) {
        data = buffer;
        jvmShapeInfo = SharedLayout.of(layout);
    }

    /** An array of zeros. The workspace may be null. */
    public static Nd4cArray zeros(
            DataType type, long[] shape, char order, MemoryWorkspace workspace) {
        return dense(Nd4cBuffer.zeros(type, Layouts.length(shape), workspace), shape, order);
    }

    /** An array that lies without gaps from the start of a buffer. */
    public static Nd4cArray dense(DataBuffer buffer, long[] shape, char order) {
        return view(buffer, shape, Layouts.denseStrides(shape, order), 0, 1, order, null);
    }

    /** An offset of 0 is the buffer's own. Any other counts from the start of its storage. */
    public static Nd4cArray view(
            DataBuffer buffer, long[] shape, long[] strides, long offset, char order) {
        return view(buffer, shape, strides, offset, order, null);
    }

    /** The type may be null, and matters only where the buffer is absent or compressed. */
    static Nd4cArray view(DataBuffer buffer, long[] shape, long[] strides, long offset, char order,
            DataType type) {
        long elementWiseStride = Shape.elementWiseStride(shape, strides, order == 'f');
        return view(buffer, shape, strides, offset, elementWiseStride, order, type);
    }

    static Nd4cArray view(DataBuffer buffer, long[] shape, long[] strides, long offset,
            long elementWiseStride, char order, DataType type) {
        Shape.assertValidOrder(order);
        long options = Layouts.options(type == null ? buffer.dataType() : type, buffer == null);
        long[] layout = Layouts.encode(shape, strides, elementWiseStride, order, options);
        if (offset == 0) {
            return new Nd4cArray(buffer, layout);
        }
        long span = Math.max(0, Shape.lengthOfBuffer(shape, strides));
        return new Nd4cArray(((Nd4cBuffer) buffer).view(offset, span), layout);
    }

    /**
     * Tells the listener which axis this thread next asks the size of. If two threads ask this of
     * one array at once, a listener may never be told.
     */
    public void noteNextSize(IntConsumer listener) {
        Thread asker = Thread.currentThread();
        sizeWatcher = axis -> {
            if (Thread.currentThread() == asker) {
                sizeWatcher = null;
                listener.accept(axis);
            }
        };
    }

    @Override
    public long size(int axis) {
        IntConsumer watcher = sizeWatcher;
        if (watcher != null) {
            watcher.accept(axis);
        }
        return super.size(axis);
    }

    @Override
    public long[] shape() {
        return ownLayout().getShape();
    }

    @Override
    public long[] stride() {
        return ownLayout().getStride();
    }

    /** A copy, since other arrays may share the layout. */
    @Override
    public long[] shapeInfoJava() {
        return super.shapeInfoJava().clone();
    }

    /** As {@code shapeInfoJava()} with no copy, so it must only be read. */
    public static long[] layoutOf(INDArray array) {
        return array instanceof Nd4cArray
                ? ((Nd4cArray) array).jvmShapeInfo.getJavaShapeInformation()
                : array.shapeInfoJava();
    }

    /** SameDiff calls this when it takes an array from its cache for another use. */
    @Override
    public void assignNewId() {
        super.assignNewId();
        recycled = true;
    }

    /** Whether SameDiff has recycled the array since this was last asked. */
    public boolean takeRecycled() {
        boolean was = recycled;
        recycled = false;
        return was;
    }

    @Override
    public DataBuffer shapeInfoDataBuffer() {
        if (shapeInformation == null) {
            shapeInformation = ShapeBuffers.of(layoutOf(this));
        }
        return shapeInformation;
    }

    @Override
    public LongBuffer shapeInfo() {
        return LongBuffer.wrap(shapeInfoJava());
    }

    @Override
    public int elementWiseStride() {
        return (int) jvmShapeInfo.getEws();
    }

    @Override
    public LongShapeDescriptor shapeDescriptor() {
        return LongShapeDescriptor.fromShape(
                shape(), stride(), elementWiseStride(), ordering(), dataType(), isEmpty());
    }

    /** Where it must copy, the base class reads the copy in the factory's order, not this one. */
    @Override
    public INDArray reshape(char order, boolean enforceView, long... shape) {
        INDArray reshaped = super.reshape(order, enforceView, shape);
        boolean misread = order == ordering() && order != reshaped.ordering() && !isEmpty()
                && !isS() && !reshaped.data().sameUnderlyingData(data);
        return misread ? dense(reshaped.data(), reshaped.shape(), order) : reshaped;
    }

    /** The base class turns ND4J's empty array into a scalar. */
    @Override
    public INDArray ulike() {
        return data == null && rank() == 0 ? Nd4j.empty(dataType()) : super.ulike();
    }

    @Override
    public INDArray unsafeDuplication() {
        return copyTo(Nd4j.getMemoryManager().getCurrentWorkspace());
    }

    @Override
    public INDArray unsafeDuplication(boolean blocking) {
        return unsafeDuplication();
    }

    @Override
    public INDArray detach() {
        return isAttached() ? copyTo(null) : this;
    }

    @Override
    public INDArray leverage() {
        MemoryWorkspace current = Nd4j.getMemoryManager().getCurrentWorkspace();
        return leverageTo(current == null ? null : current.getParentWorkspace());
    }

    @Override
    public INDArray leverageTo(String id, boolean mustExist) {
        if (!isAttached()) {
            return this;
        }
        if (Nd4j.getWorkspaceManager().checkIfWorkspaceExists(id)) {
            return leverageTo(Nd4j.getWorkspaceManager().getWorkspaceForCurrentThread(id));
        }
        if (mustExist) {
            throw new Nd4jNoSuchWorkspaceException(id);
        }
        return leverageTo(data.getParentWorkspace());
    }

    @Override
    public INDArray migrate(boolean detachWithoutWorkspace) {
        MemoryWorkspace current = Nd4j.getMemoryManager().getCurrentWorkspace();
        if (current != null) {
            return copyTo(current);
        }
        WorkspaceUtils.assertValidArray(this, "Cannot migrate INDArray");
        return detachWithoutWorkspace ? detach() : this;
    }

    @Override
    public int toFlatArray(FlatBufferBuilder builder) {
        return RawFlatArrays.suits(this) ? RawFlatArrays.write(this, builder)
                : super.toFlatArray(builder);
    }

    @Override
    public void close() {
        Commits.skipDuring(super::close);
    }

    private JvmShapeInfo ownLayout() {
        JvmShapeInfo layout = jvmShapeInfo;
        if (layout instanceof SharedLayout) {
            layout = new JvmShapeInfo(layout.getJavaShapeInformation());
            jvmShapeInfo = layout;
        }
        return layout;
    }

    private INDArray leverageTo(MemoryWorkspace target) {
        WorkspaceUtils.assertValidArray(this, "Cannot leverage INDArray to new workspace");
        return !isAttached() || data.getParentWorkspace() == target ? this : copyTo(target);
    }

    /** Records a copy in the same order. A null workspace detaches it. */
    private INDArray copyTo(MemoryWorkspace workspace) {
        WorkspaceUtils.assertValidArray(this, "Cannot copy INDArray");
        if (isEmpty()) {
            return this;
        }
        Nd4j.getCompressor().autoDecompress(this);
        return zeros(dataType(), shape(), ordering(), workspace).assign(this);
    }

    /** Stock's proxy, so that either backend reads the stream. It keeps no strides. */
    private Object writeReplace() {
        if (data == null) {
            return new EmptyProxy(dataType());
        }
        Nd4j.getCompressor().autoDecompress(this);
        boolean dense = isEmpty() || Shape.hasDefaultStridesForShape(this);
        return new BaseNDArrayProxy(dense ? this : dup(ordering()));
    }

    /** Stands in a stream for an array without a buffer, which stock's proxy cannot write. */
    private static final class EmptyProxy implements Serializable {
        private static final long serialVersionUID = 1L;

        private final DataType type;

        EmptyProxy(DataType type) {
            this.type = type;
        }

        private Object readResolve() {
            return Nd4j.empty(type);
        }
    }
}
