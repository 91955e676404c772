package dev.nd4c.array;

import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.factory.Nd4j;

/**
 * The methods whose base versions force a value into a type that cannot hold it: a number into the
 * array's type, or a result into the default one. Here the wider type is used where it matters.
 */
abstract class WideningArray extends IndexedArray {
    private static final long serialVersionUID = 1L;
    private static final double LEAST_NORMAL_FLOAT16 = 0x1p-14;
    private static final double GREATEST_FLOAT16 = 65504;

    @Override
    public INDArray lt(Number other) {
        return comparesWith(other) ? super.lt(other) : widenedFor(other).lt(other);
    }

    @Override
    public INDArray lte(Number other) {
        return comparesWith(other) ? super.lte(other) : widenedFor(other).lte(other);
    }

    @Override
    public INDArray gt(Number other) {
        return comparesWith(other) ? super.gt(other) : widenedFor(other).gt(other);
    }

    @Override
    public INDArray gte(Number other) {
        return comparesWith(other) ? super.gte(other) : widenedFor(other).gte(other);
    }

    @Override
    public INDArray eq(Number other) {
        return comparesWith(other) ? super.eq(other) : widenedFor(other).eq(other);
    }

    @Override
    public INDArray neq(Number other) {
        return comparesWith(other) ? super.neq(other) : widenedFor(other).neq(other);
    }

    @Override
    public INDArray eps(Number other) {
        return comparesWith(other) ? super.eps(other) : widenedFor(other).eps(other);
    }

    /** The base class gives floats for integers with a fraction in other arithmetic, not here. */
    @Override
    public INDArray sub(Number other) {
        return isZ() && !isWhole(other) ? subi(other, resultWith(other)) : super.sub(other);
    }

    @Override
    public INDArray fmod(Number divisor) {
        return isZ() && !isWhole(divisor) ? fmod(divisor, resultWith(divisor))
                : super.fmod(divisor);
    }

    @Override
    public INDArray fmod(Number divisor, INDArray result) {
        return holds(divisor) ? super.fmod(divisor, result)
                : result.assign(widenedFor(divisor).fmod(divisor));
    }

    @Override
    public INDArray fmodi(Number divisor) {
        return fmod(divisor, this);
    }

    @Override
    public INDArray fmod(INDArray divisor) {
        if (fitsDefaultType() || !Shape.areShapesBroadcastable(shape(), divisor.shape())) {
            return super.fmod(divisor);
        }
        DataType type = Shape.pickPairwiseDataType(dataType(), divisor.dataType());
        long[] shape = Shape.broadcastOutputShape(shape(), divisor.shape());
        return fmod(divisor, Nd4j.createUninitialized(type, shape));
    }

    @Override
    public INDArray remainder(Number divisor) {
        return isZ() && !isWhole(divisor) ? remainder(divisor, resultWith(divisor))
                : super.remainder(divisor);
    }

    @Override
    public INDArray remainder(Number divisor, INDArray result) {
        return holds(divisor) ? super.remainder(divisor, result)
                : result.assign(widenedFor(divisor).remainder(divisor));
    }

    @Override
    public INDArray remainderi(Number divisor) {
        return remainder(divisor, this);
    }

    /** The base class also sorts sub-arrays in one order and then indexes them in another. */
    @Override
    public INDArray percentile(Number quantile, int... axes) {
        boolean valid = quantile.doubleValue() >= 0 && quantile.doubleValue() <= 100;
        if (dataType() != DataType.DOUBLE || length() < 2 || !valid) {
            return ordering() == 'c' || isEmpty() ? super.percentile(quantile, axes)
                    : dup('c').percentile(quantile, axes);
        }
        INDArray sorted = Nd4j.getNDArrayFactory().sort(dup('c'), false, axes);
        INDArray result = Nd4j.createUninitialized(dataType(), sorted.tensorsAlongDimension(axes));
        for (long index = 0; index < result.length(); index++) {
            result.putScalar(index,
                    getPercentile(quantile, sorted.tensorAlongDimension(index, axes)));
        }
        return result;
    }

    /** Whether the array's type keeps the number: exactly for integers, else within rounding. */
    final boolean holds(Number number) {
        return typeWith(number) == dataType();
    }

    /** The array's type, or a wider one if that would lose the number. */
    final DataType typeWith(Number number) {
        DataType type = dataType();
        if (type.isFPType()) {
            double size = Math.abs(number.doubleValue());
            boolean narrow = type == DataType.FLOAT16;
            boolean lost = size > (narrow ? GREATEST_FLOAT16 : Float.MAX_VALUE)
                    || size < (narrow ? LEAST_NORMAL_FLOAT16 : Float.MIN_NORMAL);
            return lost && size != 0 && Double.isFinite(size) ? DataType.DOUBLE : type;
        }
        if (!type.isIntType()) {
            return type;
        }
        if (!isWhole(number)) {
            return DataType.DOUBLE;
        }
        // A negative long is Java's only way to write the upper half of uint64.
        int bits = Byte.SIZE * type.width();
        long excess = type.isSigned() ? number.longValue() >> bits - 1 : number.longValue() >> bits;
        return bits == Long.SIZE || excess == 0 || excess == -1 && type.isSigned() ? type
                : DataType.INT64;
    }

    /** Floats compare with the number as they round it, so they equal what they were made from. */
    private boolean comparesWith(Number number) {
        return isR() || holds(number);
    }

    private INDArray widenedFor(Number number) {
        return castTo(typeWith(number));
    }

    private INDArray resultWith(Number fraction) {
        DataType type = fraction instanceof Float ? DataType.FLOAT : DataType.DOUBLE;
        return Nd4j.createUninitialized(type, shape(), ordering());
    }

    private boolean fitsDefaultType() {
        int room = Nd4j.defaultFloatingPointType().width();
        return !dataType().isNumerical() || dataType().width() < room
                || isR() && dataType().width() == room;
    }

    /** Whether it is an integer that a long holds. */
    private static boolean isWhole(Number number) {
        return number instanceof Long
                || number.longValue() == number.doubleValue() && number.doubleValue() < 0x1p63;
    }
}
