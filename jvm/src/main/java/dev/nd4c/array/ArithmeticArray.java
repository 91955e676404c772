package dev.nd4c.array;

import dev.nd4c.blas.Products;
import dev.nd4c.exec.Call;
import dev.nd4c.exec.Kind;
import dev.nd4c.exec.NativeOp;
import dev.nd4c.exec.Ops;
import dev.nd4c.exec.Profiling;
import dev.nd4c.exec.Quirks;
import dev.nd4c.memory.Nd4cBuffer;
import java.util.Arrays;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.util.LinAlgExceptions;

/**
 * The methods of an array that programs call most, recorded straight into the queue. The base class
 * would build an op object for each, and often a temporary array or a read on the host. It still
 * gets the unusual cases, and every call while ND4J's profiler is watching.
 */
abstract class ArithmeticArray extends WideningArray {
    private static final long serialVersionUID = 1L;
    private static final NativeOp NEGATE = Kind.TRANSFORM_SAME.op(3);
    private static final NativeOp SUM = Kind.REDUCE_SAME.op(0);
    private static final NativeOp MAX = Kind.REDUCE_SAME.op(1);
    private static final NativeOp MIN = Kind.REDUCE_SAME.op(2);
    private static final NativeOp MEAN = Kind.REDUCE_FLOAT.op(0);
    private static final NativeOp NORM1 = Kind.REDUCE_FLOAT.op(2);
    private static final NativeOp NORM2 = Kind.REDUCE_FLOAT.op(3);
    private static final NativeOp CUMSUM = new NativeOp("cumsum");

    @Override
    public INDArray assign(INDArray source) {
        if (Profiling.isOn()) {
            return super.assign(source);
        }
        Call.of(Ops.COPY).input(source).output(this).run();
        return this;
    }

    @Override
    public INDArray assign(Number value) {
        if (!canRecord()) {
            return super.assign(value);
        }
        if (!fillOnHeap(value)) {
            Call.of(Arithmetic.ASSIGN.withNumber()).input(this).constant(dataType(), value)
                    .output(this).run();
        }
        return this;
    }

    @Override
    public INDArray negi() {
        if (!canRecord()) {
            return super.negi();
        }
        Call.of(NEGATE).input(this).output(this).run();
        return this;
    }

    @Override
    public INDArray addi(INDArray other, INDArray result) {
        return canRecord() ? record(Arithmetic.ADD, other, result)
                : super.addi(other, result);
    }

    @Override
    public INDArray addi(Number other, INDArray result) {
        return canRecord(other) ? record(Arithmetic.ADD, other, result)
                : super.addi(other, result);
    }

    @Override
    public INDArray subi(INDArray other, INDArray result) {
        return canRecord() ? record(Arithmetic.SUBTRACT, other, result)
                : super.subi(other, result);
    }

    @Override
    public INDArray subi(Number other, INDArray result) {
        return canRecord(other) ? record(Arithmetic.SUBTRACT, other, result)
                : super.subi(other, result);
    }

    @Override
    public INDArray muli(INDArray other, INDArray result) {
        return canRecord() ? record(Arithmetic.MULTIPLY, other, result)
                : super.muli(other, result);
    }

    @Override
    public INDArray muli(Number other, INDArray result) {
        return canRecord(other) ? record(Arithmetic.MULTIPLY, other, result)
                : super.muli(other, result);
    }

    @Override
    public INDArray divi(INDArray other, INDArray result) {
        return canRecord() ? record(Arithmetic.DIVIDE, other, result)
                : super.divi(other, result);
    }

    @Override
    public INDArray divi(Number other, INDArray result) {
        return canRecord(other) ? record(Arithmetic.DIVIDE, other, result)
                : super.divi(other, result);
    }

    @Override
    public INDArray rsubi(INDArray other, INDArray result) {
        return canRecord() ? record(Arithmetic.REVERSE_SUBTRACT, other, result)
                : super.rsubi(other, result);
    }

    @Override
    public INDArray rsubi(Number other, INDArray result) {
        return canRecord(other) ? record(Arithmetic.REVERSE_SUBTRACT, other, result)
                : super.rsubi(other, result);
    }

    @Override
    public INDArray rdivi(INDArray other, INDArray result) {
        return canRecord() ? record(Arithmetic.REVERSE_DIVIDE, other, result)
                : super.rdivi(other, result);
    }

    @Override
    public INDArray rdivi(Number other, INDArray result) {
        return canRecord(other) ? record(Arithmetic.REVERSE_DIVIDE, other, result)
                : super.rdivi(other, result);
    }

    @Override
    protected INDArray doRowWise(INDArray vector, char operation) {
        return canRecordAlong(1, vector) ? recordAlong(1, Arithmetic.of(operation), vector)
                : super.doRowWise(vector, operation);
    }

    @Override
    protected INDArray doColumnWise(INDArray vector, char operation) {
        return canRecordAlong(0, vector) ? recordAlong(0, Arithmetic.of(operation), vector)
                : super.doColumnWise(vector, operation);
    }

    @Override
    public INDArray mmul(INDArray other, char order) {
        if (order != 'c' && order != 'f') {
            throw new IllegalArgumentException("mmul: the order is '" + order + "', not c or f");
        }
        if (rank() == 1 && (other.rank() == 1 || other.columns() == 1)) {
            return reshape(1, length()).mmul(other, order);
        }
        LinAlgExceptions.assertMultiplies(this, other);
        Nd4j.getCompressor().autoDecompress(this);
        long rows = shape()[0];
        long columns = other.rank() == 1 ? 1 : other.shape()[1];
        // As on stock, a product of one element is a matrix even where the operand is a vector.
        boolean vector = other.rank() == 1 && rows != 1;
        long[] shape = vector ? new long[] {rows} : new long[] {rows, columns};
        INDArray result = Nd4j.createUninitialized(dataType(), shape, order);
        mmuli(other, result);
        return result;
    }

    @Override
    public INDArray mmuli(INDArray other, INDArray result) {
        if (Profiling.isOn() && !isEmpty() && !other.isEmpty()) {
            return super.mmuli(other, result);
        }
        Nd4j.getCompressor().autoDecompress(this, other, result);
        validateNumericalArray("mmuli", true);
        LinAlgExceptions.assertMultiplies(this, other);
        boolean fits = other.rank() == 1 ? result.length() == shape()[0]
                : Arrays.equals(result.shape(), new long[] {shape()[0], other.shape()[1]});
        if (!fits || dataType() != other.dataType()) {
            throw new IllegalStateException("mmul: cannot multiply " + describe(this) + " by "
                    + describe(other) + " into " + describe(result));
        }
        Products.multiply(this, false, other, false, 1, 0, result);
        return other.rank() == 1 && result.rank() != 1 ? result.reshape(result.length()) : result;
    }

    @Override
    public INDArray sum(int... axes) {
        return sum(false, axes);
    }

    @Override
    public INDArray sum(boolean keepAxes, int... axes) {
        if (!canRecord()) {
            return super.sum(keepAxes, axes);
        }
        int[] reduced = Shape.normalizeAxis(rank(), axes);
        INDArray result = Nd4j.createUninitialized(
                dataType(), Shape.reductionShape(this, reduced, true, keepAxes));
        Call.of(SUM).input(this)
                .integers(Shape.wholeArrayDimension(reduced) ? null : reduced)
                .flag(keepAxes).output(result).run();
        return result;
    }

    /** Without the base class's commit: the read runs just the work that it needs. */
    @Override
    public Number sumNumber() {
        validateNumericalArray("sum", false);
        if (canFold()) {
            return fold(SUM);
        }
        return isScalar() ? getNumber(0) : (Number) sum().getDouble(0);
    }

    @Override
    public Number maxNumber() {
        return canFold() ? fold(MAX) : super.maxNumber();
    }

    @Override
    public Number minNumber() {
        return canFold() ? fold(MIN) : super.minNumber();
    }

    @Override
    public Number meanNumber() {
        return canFold() ? fold(MEAN) : super.meanNumber();
    }

    @Override
    public Number norm1Number() {
        return canFold() ? fold(NORM1) : super.norm1Number();
    }

    @Override
    public Number norm2Number() {
        return canFold() ? fold(NORM2) : super.norm2Number();
    }

    /** The base class adds in Java through doubles, and along any vector whatever the axis. */
    @Override
    public INDArray cumsumi(int axis) {
        validateNumericalArray("cumsumi", true);
        if (length() < 2) {
            return this;
        }
        boolean whole = axis == Integer.MAX_VALUE || rank() == 1 && axis == 1
                || Quirks.meansFirstAxis(this, axis);
        INDArray summed = whole ? ravel() : this;
        // Neither exclusive nor reversed.
        Call.of(CUMSUM).input(summed).integer(0).integer(0).integer(whole ? 0 : axis)
                .output(summed).run();
        return isVector() ? this : summed;
    }

    private boolean canRecord() {
        return dataType().isNumerical() && !isEmpty() && !Profiling.isOn();
    }

    /** The base class puts a small number in the place of NaN, and narrows any other. */
    private boolean canRecord(Number operand) {
        return (canRecord() || !isEmpty() && !holds(operand))
                && !Double.isNaN(operand.doubleValue());
    }

    /** Keeps the small results of {@code Nd4j.ones} and its like out of the runtime. */
    private boolean fillOnHeap(Number value) {
        return data instanceof Nd4cBuffer && ((Nd4cBuffer) data).isOnHeap()
                && Arrays.equals(strides(), Layouts.denseStrides(sizes(), ordering()))
                && ((Nd4cBuffer) data).fillOnHeap((int) length(), value);
    }

    private boolean canFold() {
        return isR() && canRecord() && !isScalar();
    }

    private Number fold(NativeOp reduction) {
        return Call.of(reduction).input(this).number(dataType());
    }

    private boolean canRecordAlong(int axis, INDArray vector) {
        if (!canRecord() || rank() != 2 || vector.dataType() != dataType()) {
            return false;
        }
        boolean liesAlong = vector.rank() == 1 || vector.rank() == 2 && vector.size(1 - axis) == 1;
        return liesAlong && vector.length() == shape()[axis];
    }

    private INDArray record(Arithmetic operation, INDArray other, INDArray result) {
        if (!Arrays.equals(shape(), other.shape()) || !Arrays.equals(shape(), result.shape())) {
            Shape.assertBroadcastable(operation.method(), this, other, result);
        }
        Call.of(operation.withArray()).input(this).input(other).output(result).run();
        return result;
    }

    private INDArray record(Arithmetic operation, Number other, INDArray result) {
        // Integers meet a fraction in the result's type.
        DataType type = result.isR() && !isR() ? result.dataType() : typeWith(other);
        Call.of(type != dataType() ? operation.withArray() : operation.withNumber()).input(this)
                .constant(type, other).output(result).run();
        return result;
    }

    private INDArray recordAlong(int axis, Arithmetic operation, INDArray vector) {
        Call.of(operation.withVector()).input(this).input(vector).integer(axis).output(this).run();
        return this;
    }

    private static String describe(INDArray array) {
        return array.dataType() + " " + Arrays.toString(array.shape());
    }
}
