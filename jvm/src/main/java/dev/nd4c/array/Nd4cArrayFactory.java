package dev.nd4c.array;

import dev.nd4c.blas.Nd4cBlas;
import dev.nd4c.blas.Nd4cLapack;
import dev.nd4c.blas.Nd4cLevel1;
import dev.nd4c.blas.Nd4cLevel2;
import dev.nd4c.blas.Nd4cLevel3;
import dev.nd4c.compression.Conversions;
import dev.nd4c.files.NumpyFiles;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.buffer.DataTypeEx;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** ND4J's array factory. Creation is in its base classes; the rest is handed on, by topic. */
public final class Nd4cArrayFactory extends ArraysOfValues {
    public Nd4cArrayFactory(DataType type, char order) {
        super(type, order);
    }

    @Override
    public void createBlas() {
        blas = new Nd4cBlas();
    }

    @Override
    public void createLevel1() {
        level1 = new Nd4cLevel1();
    }

    @Override
    public void createLevel2() {
        level2 = new Nd4cLevel2();
    }

    @Override
    public void createLevel3() {
        level3 = new Nd4cLevel3();
    }

    @Override
    public void createLapack() {
        lapack = new Nd4cLapack();
    }

    @Override
    public INDArray concat(int axis, INDArray... arrays) {
        return Joining.concat(axis, arrays);
    }

    @Override
    public INDArray specialConcat(int axis, INDArray... arrays) {
        return Joining.concat(axis, arrays);
    }

    @Override
    public INDArray toFlattened(char order, Collection<INDArray> arrays) {
        return Joining.flatten(order, arrays);
    }

    @Override
    public INDArray[] tear(INDArray array, int... axes) {
        return Rearranging.tear(array, axes);
    }

    @Override
    public INDArray pullRows(INDArray source, int axis, int[] indices, char order) {
        return Rearranging.pull(source, axis, longs(indices), order, null);
    }

    @Override
    public INDArray pullRows(INDArray source, int axis, long[] indices) {
        return Rearranging.pull(source, axis, indices, Nd4j.order(), null);
    }

    @Override
    public INDArray pullRows(INDArray source, INDArray target, int axis, int[] indices) {
        return Rearranging.pull(source, axis, longs(indices), Nd4j.order(), target);
    }

    @Override
    public void shuffle(INDArray array, Random random, int... axes) {
        shuffle(List.of(array), random, axes);
    }

    @Override
    public void shuffle(Collection<INDArray> arrays, Random random, int... axes) {
        shuffle(new ArrayList<>(arrays), random, List.of(axes));
    }

    @Override
    public void shuffle(List<INDArray> arrays, Random random, List<int[]> axes) {
        Rearranging.shuffle(arrays, random, axes);
    }

    @Override
    public INDArray accumulate(INDArray target, INDArray... arrays) {
        return Joining.accumulate(target, arrays);
    }

    @Override
    public INDArray average(INDArray target, INDArray[] arrays) {
        return Joining.average(target, arrays);
    }

    @Override
    public INDArray average(INDArray target, Collection<INDArray> arrays) {
        return average(target, arrays.toArray(new INDArray[0]));
    }

    @Override
    public INDArray average(INDArray[] arrays) {
        return average(Joining.first("average", arrays).ulike(), arrays);
    }

    @Override
    public INDArray average(Collection<INDArray> arrays) {
        return average(arrays.toArray(new INDArray[0]));
    }

    @Override
    public INDArray sort(INDArray array, boolean descending) {
        return Rearranging.sort(array, descending, new int[0]);
    }

    @Override
    public INDArray sort(INDArray array, boolean descending, int... axes) {
        return Rearranging.sort(array, descending, axes);
    }

    @Override
    public INDArray sortCooIndices(INDArray array) {
        throw lacks("sparse arrays");
    }

    @Override
    public INDArray create(Collection<String> strings, long[] shape, char order) {
        return StringArray.of(strings, shape, order);
    }

    @Override
    public INDArray convertDataEx(DataTypeEx from, INDArray source, DataTypeEx to) {
        return Conversions.convert(from, source, to);
    }

    @Override
    public DataBuffer convertDataEx(DataTypeEx from, DataBuffer source, DataTypeEx to) {
        return Conversions.convert(from, source, to);
    }

    @Override
    public void convertDataEx(DataTypeEx from, DataBuffer source, DataTypeEx to,
            DataBuffer target) {
        Conversions.convert(from, source, to, target);
    }

    @Override
    public void convertDataEx(DataTypeEx from, Pointer source, DataTypeEx to, Pointer target,
            long length) {
        Conversions.convert(from, source, to, target, length);
    }

    @Override
    public void convertDataEx(DataTypeEx from, Pointer source, DataTypeEx to, DataBuffer target) {
        Conversions.convert(from, source, to, target);
    }

    @Override
    public INDArray createFromNpyPointer(Pointer file) {
        return NumpyFiles.readNpy(file);
    }

    @Override
    public INDArray createFromNpyHeaderPointer(Pointer file) {
        return NumpyFiles.readNpy(file);
    }

    @Override
    public INDArray createFromNpyFile(File file) {
        try {
            return NumpyFiles.readNpy(file.toPath());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public Map<String, INDArray> createFromNpzFile(File file) throws IOException {
        return NumpyFiles.readNpz(file.toPath());
    }

    @Override
    public Pointer convertToNumpy(INDArray array) {
        return NumpyFiles.toNpy(array);
    }

    private static UnsupportedOperationException lacks(String feature) {
        return new UnsupportedOperationException("nd4c does not support " + feature);
    }
}
