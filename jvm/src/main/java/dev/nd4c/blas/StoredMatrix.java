package dev.nd4c.blas;

import dev.nd4c.exec.Call;
import dev.nd4c.exec.NativeOp;
import java.util.function.Consumer;
import org.nd4j.linalg.api.ndarray.INDArray;

/** A matrix of which BLAS stores only some diagonals. Routines work on the whole matrix. */
final class StoredMatrix {
    private static final NativeOp UNPACK = new NativeOp("blas_unpack");
    private static final NativeOp PACK = new NativeOp("blas_pack");
    private static final NativeOp SOLVE = new NativeOp("triangular_solve");

    /** In the order of {@code blas_unpack}'s forms. */
    private enum Form { IN_PLACE, BANDED, PACKED }

    private final INDArray stored;
    private final Form form;
    private final long rows;
    private final long columns;
    private long below;
    private long above;
    private boolean unitDiagonal;

    private StoredMatrix(INDArray stored, Form form, long rows, long columns) {
        this.stored = stored;
        this.form = form;
        this.rows = rows;
        this.columns = columns;
    }

    static StoredMatrix trapezoid(INDArray matrix, boolean lower) {
        return new StoredMatrix(matrix, Form.IN_PLACE, matrix.rows(), matrix.columns())
                .onOneSide(lower, Integer.MAX_VALUE);
    }

    static StoredMatrix triangle(INDArray matrix, char triangle) {
        return trapezoid(matrix, Options.isLower(triangle));
    }

    /** A triangle with as many rows as {@code vector} has elements. */
    static StoredMatrix packed(INDArray elements, char triangle, INDArray vector) {
        return new StoredMatrix(elements, Form.PACKED, vector.length(), vector.length())
                .onOneSide(Options.isLower(triangle), Integer.MAX_VALUE);
    }

    /** A triangle with one diagonal in each row of {@code band}. */
    static StoredMatrix band(INDArray band, char triangle) {
        return new StoredMatrix(band, Form.BANDED, band.columns(), band.columns())
                .onOneSide(Options.isLower(triangle), Math.min(band.rows() - 1, band.columns()));
    }

    static StoredMatrix band(INDArray band, long rows, int below, int above) {
        StoredMatrix matrix = new StoredMatrix(band, Form.BANDED, rows, band.columns());
        matrix.below = below;
        matrix.above = above;
        return matrix;
    }

    private StoredMatrix onOneSide(boolean lower, long diagonals) {
        below = lower ? diagonals : 0;
        above = lower ? 0 : diagonals;
        return this;
    }

    StoredMatrix withUnitDiagonal(boolean unit) {
        unitDiagonal = unit;
        return this;
    }

    StoredMatrix withDiagonal(char diagonal) {
        return withUnitDiagonal(Options.isUnit(diagonal));
    }

    /** The matrix, with zeros where nothing is stored. */
    INDArray unpack() {
        return unpack(false);
    }

    /** The symmetric matrix of which this is one triangle. */
    INDArray mirror() {
        return unpack(true);
    }

    private INDArray unpack(boolean symmetric) {
        return Call.of(UNPACK).input(stored).integer(form.ordinal()).integer(rows).integer(columns)
                .integer(below).integer(above).flag(symmetric).flag(unitDiagonal).run()[0];
    }

    /** Lets {@code change} work on the whole matrix, and stores this triangle of the outcome. */
    void update(Consumer<INDArray> change) {
        INDArray matrix = unpack();
        change.accept(matrix);
        Call.of(PACK).input(stored).input(matrix).output(stored)
                .flag(below > 0).flag(form == Form.PACKED).run();
    }

    /** Replaces {@code b} by alpha times this triangle, or its transpose, times {@code b}. */
    void multiply(boolean transposed, double alpha, INDArray b) {
        Products.multiply(unpack(), transposed, b, false, alpha, 0, b);
    }

    /** Replaces {@code b} by what this triangle, or its transpose, must multiply to give it. */
    void solve(boolean transposed, INDArray b) {
        INDArray matrix = unpack();
        Call.of(SOLVE).input(matrix).input(b).output(b).flag(below > 0).flag(transposed).run();
    }
}
