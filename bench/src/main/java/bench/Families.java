package bench;

import static org.nd4j.linalg.indexing.NDArrayIndex.all;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.broadcast.bool.BroadcastGreaterThan;
import org.nd4j.linalg.api.ops.impl.reduce.bool.Any;
import org.nd4j.linalg.api.ops.impl.reduce.longer.CountNonZero;
import org.nd4j.linalg.api.ops.impl.reduce.longer.MatchCondition;
import org.nd4j.linalg.api.ops.impl.reduce3.CosineSimilarity;
import org.nd4j.linalg.api.ops.impl.reduce3.Dot;
import org.nd4j.linalg.api.ops.impl.reduce3.EuclideanDistance;
import org.nd4j.linalg.api.ops.impl.reduce3.ManhattanDistance;
import org.nd4j.linalg.api.ops.random.impl.BernoulliDistribution;
import org.nd4j.linalg.api.ops.random.impl.BinomialDistribution;
import org.nd4j.linalg.api.ops.random.impl.DropOutInverted;
import org.nd4j.linalg.api.ops.random.impl.GaussianDistribution;
import org.nd4j.linalg.api.ops.random.impl.LogNormalDistribution;
import org.nd4j.linalg.api.ops.random.impl.TruncatedNormalDistribution;
import org.nd4j.linalg.api.ops.random.impl.UniformDistribution;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.BooleanIndexing;
import org.nd4j.linalg.indexing.conditions.Conditions;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Calls from each family of ND4J's array API, on square matrices of one size and layout. */
final class Families {
    /** The most rows that a call takes from one side, where its work grows with both sides'. */
    private static final int FEW_ROWS = 32;

    private final Map<String, Supplier<INDArray>> calls = new LinkedHashMap<>();
    private final Inputs inputs = new Inputs();
    private final int side;
    private final boolean strided;
    private final INDArray x;
    private final INDArray positive;
    private final INDArray row;
    private final INDArray column;
    private final INDArray few;
    private final INDArray integers;
    private final INDArray divisors;
    private final INDArray mask;
    private final INDArray scratch;
    private final INDArray vector;
    private final INDArray scratchVector;
    private final INDArray answer = inputs.make("DOUBLE:=0");

    Families(int side, boolean strided) {
        this.side = side;
        this.strided = strided;
        x = matrix("FLOAT", side, side, "-1..1");
        positive = matrix("FLOAT", side, side, "0.5..2");
        row = matrix("FLOAT", 1, side, "-1..1");
        column = matrix("FLOAT", side, 1, "-1..1");
        few = matrix("FLOAT", Math.min(side, FEW_ROWS), side, "-1..1");
        integers = matrix("INT", side, side, "0..1000000");
        divisors = matrix("INT", side, side, "1..1000");
        mask = matrix("BOOL", side, side, "0..2");
        scratch = matrix("FLOAT", side, side, "0");
        vector = matrix("FLOAT", 1, side * side, "0..1");
        scratchVector = matrix("FLOAT", 1, side * side, "0");
        addTransforms();
        addArithmetic();
        addReductions();
        addDistances();
        addDistributions();
        addRearrangements();
        addProducts();
        addElements();
    }

    Map<String, Supplier<INDArray>> calls() {
        return calls;
    }

    /** Undoes what the calls that work in place have done. */
    void reset() {
        scratch.assign(x);
        scratchVector.assign(1);
    }

    /** A strided matrix is every second column of a wider one. */
    private INDArray matrix(String type, int rows, int columns, String contents) {
        int width = strided ? 2 * columns : columns;
        INDArray whole = inputs.make(type + ":" + rows + "x" + width + "=" + contents);
        return strided ? whole.get(all(), interval(0, 2, width)) : whole;
    }

    private INDArray number(double value) {
        return answer.putScalar(0, value);
    }

    private void addTransforms() {
        calls.put("transform abs", () -> Transforms.abs(x));
        calls.put("transform floor", () -> Transforms.floor(x));
        calls.put("transform sqrt", () -> Transforms.sqrt(positive));
        calls.put("transform exp", () -> Transforms.exp(x));
        calls.put("transform log", () -> Transforms.log(positive));
        calls.put("transform sin", () -> Transforms.sin(x));
        calls.put("transform tanh", () -> Transforms.tanh(x));
        calls.put("transform sigmoid", () -> Transforms.sigmoid(x));
        calls.put("transform in place", scratch::negi);
        calls.put("transform bool isNaN", x::isNaN);
        calls.put("transform bool not", () -> Transforms.not(mask));
        calls.put("copy dup", x::dup);
        calls.put("copy to f order", () -> x.dup('f'));
        calls.put("copy assign", () -> scratch.assign(x));
        calls.put("cast to float64", () -> x.castTo(DataType.DOUBLE));
        calls.put("cast to float16", () -> x.castTo(DataType.HALF));
        calls.put("cast to int32", () -> positive.castTo(DataType.INT));
        calls.put("cast from bool", () -> mask.castTo(DataType.FLOAT));
    }

    private void addArithmetic() {
        calls.put("scalar add", () -> x.add(2));
        calls.put("scalar add in place", () -> scratch.addi(2));
        calls.put("scalar fill", () -> scratch.assign(2));
        calls.put("scalar pow", () -> Transforms.pow(positive, 1.7));
        calls.put("scalar int32 div", () -> integers.div(7));
        calls.put("scalar bool gt", () -> x.gt(0.5));
        calls.put("pairwise mul", () -> x.mul(positive));
        calls.put("pairwise add in place", () -> scratch.addi(x));
        calls.put("pairwise div", () -> x.div(positive));
        calls.put("pairwise fmod", () -> x.fmod(positive));
        calls.put("pairwise int32 div", () -> integers.div(divisors));
        calls.put("pairwise replaceWhere", () -> {
            BooleanIndexing.replaceWhere(scratch, positive, Conditions.lessThan(0));
            return scratch;
        });
        calls.put("pairwise bool lt", () -> x.lt(positive));
        calls.put("pairwise bool and", () -> Transforms.and(mask, mask));
        calls.put("broadcast row", () -> x.addRowVector(row));
        calls.put("broadcast column", () -> x.mulColumnVector(column));
        calls.put("broadcast row in place", () -> scratch.addiRowVector(row));
        calls.put("broadcast outer", () -> column.add(row));
        calls.put("broadcast bool gt", () -> Nd4j.exec(new BroadcastGreaterThan(
                x, row, Nd4j.createUninitialized(DataType.BOOL, side, side), 1)));
    }

    private void addAlongEachAxis(String name, Function<int[], INDArray> reduction) {
        calls.put(name + " whole", () -> reduction.apply(new int[0]));
        calls.put(name + " axis 0", () -> reduction.apply(new int[] {0}));
        calls.put(name + " axis 1", () -> reduction.apply(new int[] {1}));
    }

    private void addReductions() {
        addAlongEachAxis("reduce same sum", positive::sum);
        addAlongEachAxis("reduce same max", x::max);
        addAlongEachAxis("reduce float mean", positive::mean);
        addAlongEachAxis("reduce float norm2", x::norm2);
        addAlongEachAxis("reduce bool any", axes -> Nd4j.exec(new Any(mask, axes)));
        addAlongEachAxis("reduce long nonzero", axes -> Nd4j.exec(new CountNonZero(x, axes)));
        addAlongEachAxis("reduce long match", axes -> Nd4j.exec(
                new MatchCondition(x, Conditions.greaterThan(0), axes)));
        addAlongEachAxis("index reduce argmax", x::argMax);
        addAlongEachAxis("statistics variance", x::var);
    }

    private void addDistances() {
        addAlongEachAxis("distance euclidean", axes -> Nd4j.exec(
                new EuclideanDistance(x, positive, axes)));
        addAlongEachAxis("distance cosine", axes -> Nd4j.exec(
                new CosineSimilarity(positive, scratch, axes)));
        calls.put("distance manhattan", () -> Nd4j.exec(new ManhattanDistance(x, positive)));
        calls.put("distance equals", () -> number(x.equalsWithEps(scratch, 1e-5) ? 1 : 0));
        calls.put("all pairs euclidean", () -> Transforms.allEuclideanDistances(few, x, 1));
        calls.put("all pairs manhattan", () -> Transforms.allManhattanDistances(few, x, 1));
        calls.put("all pairs cosine", () -> Transforms.allCosineSimilarities(few, x, 1));
        calls.put("all pairs dot", () -> Nd4j.exec(new Dot(few, x, true, 1)));
    }

    private void addDistributions() {
        calls.put("random uniform", () -> Nd4j.exec(new UniformDistribution(scratch, 0, 1)));
        calls.put("random normal", () -> Nd4j.exec(new GaussianDistribution(scratch, 0, 1)));
        calls.put("random log-normal", () -> Nd4j.exec(new LogNormalDistribution(scratch, 0, 1)));
        calls.put("random truncated", () -> Nd4j.exec(
                new TruncatedNormalDistribution(scratch, 0, 1)));
        calls.put("random bernoulli", () -> Nd4j.exec(new BernoulliDistribution(scratch, 0.3)));
        calls.put("random binomial", () -> Nd4j.exec(new BinomialDistribution(scratch, 4, 0.3)));
        calls.put("random dropout", () -> Nd4j.exec(new DropOutInverted(x, scratch, 0.5)));
    }

    private void addRearrangements() {
        int[] rows = IntStream.range(0, side).map(i -> i * 7 % side).toArray();
        calls.put("sort whole", () -> Nd4j.sort(scratch.assign(x), true));
        calls.put("sort axis 0", () -> Nd4j.sort(scratch.assign(x), 0, true));
        calls.put("sort axis 1", () -> Nd4j.sort(scratch.assign(x), 1, true));
        calls.put("concat axis 0", () -> Nd4j.concat(0, x, positive));
        calls.put("concat axis 1", () -> Nd4j.concat(1, x, positive));
        calls.put("flatten", () -> Nd4j.toFlattened('c', x, positive));
        calls.put("pullRows", () -> Nd4j.pullRows(x, 1, rows));
        calls.put("shuffle", () -> {
            Nd4j.shuffle(scratch, new Random(1), 1);
            return scratch;
        });
    }

    private void addProducts() {
        calls.put("mmul", () -> few.mmul(x));
        calls.put("BLAS gemv", () -> x.mmul(column));
        calls.put("BLAS outer product", () -> column.mmul(row));
        calls.put("BLAS dot", () -> number(Nd4j.getBlasWrapper().dot(vector, vector)));
        calls.put("BLAS nrm2", () -> number(Nd4j.getBlasWrapper().nrm2(vector)));
        calls.put("BLAS asum", () -> number(Nd4j.getBlasWrapper().asum(vector)));
        calls.put("BLAS iamax", () -> number(Nd4j.getBlasWrapper().iamax(vector)));
        calls.put("BLAS axpy", () -> Nd4j.getBlasWrapper().axpy(0.5, vector, scratchVector));
        calls.put("BLAS scal", () -> Nd4j.getBlasWrapper().scal(-1.0, scratchVector));
        calls.put("BLAS copy", () -> Nd4j.getBlasWrapper().copy(vector, scratchVector));
    }

    private void addElements() {
        calls.put("elements get", () -> {
            double sum = 0;
            for (int i = 0; i < side; i++) {
                for (int j = 0; j < side; j++) {
                    sum += positive.getDouble(i, j);
                }
            }
            return number(sum);
        });
        calls.put("elements put", () -> {
            for (int i = 0; i < side; i++) {
                for (int j = 0; j < side; j++) {
                    scratch.putScalar(i, j, i - j);
                }
            }
            return scratch;
        });
        calls.put("elements out and in", () -> Nd4j.createFromArray(x.toFloatMatrix()));
    }
}
