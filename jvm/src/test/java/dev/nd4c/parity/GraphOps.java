package dev.nd4c.parity;

import static dev.nd4c.parity.GraphOp.op;
import static dev.nd4c.parity.GraphOp.wrongOnStock;

import java.util.stream.Stream;
import org.nd4j.autodiff.loss.LossReduce;
import org.nd4j.enums.DataFormat;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Conv1DConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Conv2DConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Conv3DConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.DeConv2DConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.DeConv3DConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.LocalResponseNormalizationConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.PaddingMode;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Pooling2DConfig;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Pooling3DConfig;

/** SameDiff's ops, less those whose gradient graphs SameDiff itself builds wrongly. */
final class GraphOps {
    private static final Conv2DConfig WINDOW = Conv2DConfig.builder().kH(2).kW(2).sH(2).build();
    private static final Pooling2DConfig POOL = Pooling2DConfig.builder().kH(2).kW(2).sW(2).build();
    private static final Pooling3DConfig CUBE =
            Pooling3DConfig.builder().kD(2).kH(2).kW(2).isNCDHW(true).build();

    private GraphOps() {
    }

    static Stream<GraphOp> all() {
        return Stream.of(elementwise(), reductions(), shapes(), layers(), losses(LossReduce.SUM),
                losses(LossReduce.MEAN_BY_WEIGHT), losses(LossReduce.MEAN_BY_NONZERO_WEIGHT_COUNT))
                .flatMap(ops -> ops);
    }

    private static Stream<GraphOp> elementwise() {
        return Stream.of(
                op("abs", g -> g.sd.math.abs(g.any(3, 4))),
                op("acos", g -> g.sd.math.acos(g.any(3, 4))),
                op("asin", g -> g.sd.math.asin(g.any(3, 4))),
                op("asinh", g -> g.sd.math.asinh(g.any(3, 4))),
                op("atan", g -> g.sd.math.atan(g.any(3, 4))),
                op("cos", g -> g.sd.math.cos(g.any(3, 4))),
                op("cosh", g -> g.sd.math.cosh(g.any(3, 4))),
                op("cube", g -> g.sd.math.cube(g.any(3, 4))),
                op("erf", g -> g.sd.math.erf(g.any(3, 4))),
                op("erfc", g -> g.sd.math.erfc(g.any(3, 4))),
                op("exp", g -> g.sd.math.exp(g.any(3, 4))),
                op("expm1", g -> g.sd.math.expm1(g.any(3, 4))),
                op("log", g -> g.sd.math.log(g.positive(3, 4))),
                op("log1p", g -> g.sd.math.log1p(g.positive(3, 4))),
                op("neg", g -> g.sd.math.neg(g.any(3, 4))),
                op("rationalTanh", g -> g.sd.math.rationalTanh(g.any(3, 4))),
                op("reciprocal", g -> g.sd.math.reciprocal(g.positive(3, 4))),
                op("rectifiedTanh", g -> g.sd.math.rectifiedTanh(g.any(3, 4))),
                op("rsqrt", g -> g.sd.math.rsqrt(g.positive(3, 4))),
                op("sin", g -> g.sd.math.sin(g.any(3, 4))),
                op("sinh", g -> g.sd.math.sinh(g.any(3, 4))),
                op("sqrt", g -> g.sd.math.sqrt(g.positive(3, 4))),
                op("square", g -> g.sd.math.square(g.any(3, 4))),
                op("tan", g -> g.sd.math.tan(g.any(3, 4))),
                op("tanh", g -> g.sd.math.tanh(g.any(3, 4))),
                op("atanh", g -> g.sd.math.atanh(g.any(3, 4))),
                op("acosh", g -> g.sd.math.acosh(g.positive(3, 4).add(1))),
                op("elu", g -> g.sd.nn.elu(g.any(3, 4))),
                op("gelu", g -> g.sd.nn.gelu(g.any(3, 4))),
                op("hardSigmoid", g -> g.sd.nn.hardSigmoid(g.any(3, 4))),
                op("hardTanh", g -> g.sd.nn.hardTanh(g.any(3, 4))),
                op("logSigmoid", g -> g.sd.nn.logSigmoid(g.any(3, 4))),
                op("logSoftmax", g -> g.sd.nn.logSoftmax(g.any(3, 4))),
                wrongOnStock("preciseGelu", g -> g.sd.nn.preciseGelu(g.any(3, 4))),
                op("selu", g -> g.sd.nn.selu(g.any(3, 4))),
                op("sigmoid", g -> g.sd.nn.sigmoid(g.any(3, 4))),
                op("softmax", g -> g.sd.nn.softmax(g.any(3, 4))),
                op("softplus", g -> g.sd.nn.softplus(g.any(3, 4))),
                op("softsign", g -> g.sd.nn.softsign(g.any(3, 4))),
                op("swish", g -> g.sd.nn.swish(g.any(3, 4))),
                op("cReLU", g -> g.sd.nn.cReLU(g.any(3, 4))),
                op("leakyRelu", g -> g.sd.nn.leakyRelu(g.any(3, 4), 0.2)),
                op("relu", g -> g.sd.nn.relu(g.any(3, 4), 0)),
                op("relu6", g -> g.sd.nn.relu6(g.any(3, 4), 0)),
                op("add", g -> g.sd.math.add(g.positive(3, 4), g.positive(4))),
                op("sub", g -> g.sd.math.sub(g.positive(3, 4), g.positive(4))),
                op("mul", g -> g.sd.math.mul(g.positive(3, 4), g.positive(4))),
                op("div", g -> g.sd.math.div(g.positive(3, 4), g.positive(4))),
                op("rsub", g -> g.sd.math.rsub(g.positive(3, 4), g.positive(4))),
                op("rdiv", g -> g.sd.math.rdiv(g.positive(3, 4), g.positive(4))),
                op("max", g -> g.sd.math.max(g.positive(3, 4), g.positive(4))),
                op("min", g -> g.sd.math.min(g.positive(3, 4), g.positive(3, 4))),
                op("pow", g -> g.sd.math.pow(g.positive(3, 4), g.positive(4))),
                op("squaredDifference", g -> g.sd.math.squaredDifference(g.positive(3, 4),
                        g.positive(4))),
                op("atan2", g -> g.sd.math.atan2(g.positive(3, 4), g.positive(3, 4))),
                wrongOnStock("floorMod", g -> g.sd.math.floorMod(g.positive(3, 4), g.positive(4))),
                wrongOnStock("mod", g -> g.sd.math.mod(g.positive(3, 4), g.positive(4))),
                op("add scalar", g -> g.sd.math.add(g.positive(3, 4), 1.5)),
                op("sub scalar", g -> g.sd.math.sub(g.positive(3, 4), 1.5)),
                op("mul scalar", g -> g.sd.math.mul(g.positive(3, 4), 1.5)),
                op("div scalar", g -> g.sd.math.div(g.positive(3, 4), 1.5)),
                op("rsub scalar", g -> g.sd.math.rsub(g.positive(3, 4), 1.5)),
                op("rdiv scalar", g -> g.sd.math.rdiv(g.positive(3, 4), 1.5)),
                op("pow scalar", g -> g.sd.math.pow(g.positive(3, 4), 1.5)),
                op("scalarMax", g -> g.sd.scalarMax(g.positive(3, 4), 0.4)),
                op("scalarMin", g -> g.sd.scalarMin(g.positive(3, 4), 0.4)),
                op("scalarFloorMod", g -> g.sd.scalarFloorMod(g.positive(3, 4), 0.4)),
                op("mergeAdd", g -> g.sd.math.mergeAdd(g.any(3, 4), g.any(3, 4))),
                op("mergeAvg", g -> g.sd.math.mergeAvg(g.any(3, 4), g.any(3, 4))),
                op("mergeMax", g -> g.sd.math.mergeMax(g.any(3, 4), g.any(3, 4))),
                op("clipByValue", g -> g.sd.math.clipByValue(g.any(3, 4), -0.3, 0.4)));
    }

    private static Stream<GraphOp> reductions() {
        return Stream.of(
                op("asum", g -> g.sd.math.asum(g.any(3, 4), 1)),
                op("entropy", g -> g.sd.math.entropy(g.positive(3, 4), 1)),
                op("shannonEntropy", g -> g.sd.math.shannonEntropy(g.positive(3, 4), 1)),
                op("mean", g -> g.sd.math.mean(g.any(3, 4), 1)),
                op("norm1", g -> g.sd.math.norm1(g.any(3, 4), 1)),
                op("norm2", g -> g.sd.math.norm2(g.any(3, 4), 1)),
                op("normMax", g -> g.sd.math.normMax(g.any(3, 4), 1)),
                op("prod", g -> g.sd.math.prod(g.any(3, 4), 1)),
                op("reduceAMax", g -> g.sd.math.reduceAMax(g.any(3, 4), 1)),
                op("reduceAmean", g -> g.sd.math.reduceAmean(g.any(3, 4), 1)),
                op("reduceAmin", g -> g.sd.math.reduceAmin(g.any(3, 4), 1)),
                op("reduceMax", g -> g.sd.math.reduceMax(g.any(3, 4), 1)),
                op("reduceMin", g -> g.sd.math.reduceMin(g.any(3, 4), 1)),
                op("squaredNorm", g -> g.sd.math.squaredNorm(g.any(3, 4), 1)),
                op("sum", g -> g.sd.math.sum(g.any(3, 4), 1)),
                op("standardize", g -> g.sd.math.standardize(g.any(3, 4), 1)),
                op("mean whole", g -> g.sd.mean(g.any(3, 4))),
                op("mean kept", g -> g.sd.mean(g.any(2, 3, 2), true, 0, 2)),
                op("norm2 whole", g -> g.sd.norm2(g.any(3, 4))),
                op("norm2 kept", g -> g.sd.norm2(g.any(2, 3, 2), true, 0, 2)),
                op("prod whole", g -> g.sd.prod(g.any(3, 4))),
                op("prod kept", g -> g.sd.prod(g.any(2, 3, 2), true, 0, 2)),
                op("max whole", g -> g.sd.max(g.any(3, 4))),
                op("max kept", g -> g.sd.max(g.any(2, 3, 2), true, 0, 2)),
                op("sum whole", g -> g.sd.sum(g.any(3, 4))),
                op("sum kept", g -> g.sd.sum(g.any(2, 3, 2), true, 0, 2)),
                op("variance", g -> g.sd.variance(g.any(3, 4), true, 0)),
                op("standardDeviation", g -> g.sd.standardDeviation(g.any(3, 4), true, 0)),
                op("cosineDistance", g -> g.sd.math.cosineDistance(g.positive(3, 4),
                        g.positive(3, 4), 1)),
                op("cosineSimilarity", g -> g.sd.math.cosineSimilarity(g.positive(3, 4),
                        g.positive(3, 4), 1)),
                op("euclideanDistance", g -> g.sd.math.euclideanDistance(g.positive(3, 4),
                        g.positive(3, 4), 1)),
                op("manhattanDistance", g -> g.sd.math.manhattanDistance(g.positive(3, 4),
                        g.positive(3, 4), 1)),
                op("jaccardDistance", g -> g.sd.math.jaccardDistance(g.positive(3, 4),
                        g.positive(3, 4), 1)),
                op("dot", g -> g.sd.dot(g.any(3, 4), g.any(3, 4), 1)),
                wrongOnStock("cumsum", g -> g.sd.cumsum(g.any(3, 4), false, false, 1)),
                wrongOnStock("cumsum reversed", g -> g.sd.cumsum(g.any(3, 4), true, true, 0)),
                wrongOnStock("cumprod", g -> g.sd.cumprod(g.any(4), false, false, 0)),
                wrongOnStock("clipByNorm", g -> g.sd.math.clipByNorm(g.any(3, 4), 0.1, 1)),
                op("moments", g -> g.sd.math.moments(g.any(3, 4), new int[] {0}, false)[1]));
    }

    private static Stream<GraphOp> shapes() {
        return Stream.of(
                op("segmentMax", g -> g.sd.segmentMax(g.any(3, 4), g.integers(0, 0, 1))),
                op("segmentMean", g -> g.sd.segmentMean(g.any(3, 4), g.integers(0, 0, 1))),
                op("segmentMin", g -> g.sd.segmentMin(g.any(3, 4), g.integers(0, 0, 1))),
                op("segmentProd", g -> g.sd.segmentProd(g.any(3, 4), g.integers(0, 0, 1))),
                op("segmentSum", g -> g.sd.segmentSum(g.any(3, 4), g.integers(0, 0, 1))),
                op("unsortedSegmentMax", g -> g.sd.unsortedSegmentMax(g.any(3, 4),
                        g.integers(1, 0, 1), 2)),
                op("unsortedSegmentMean", g -> g.sd.unsortedSegmentMean(g.any(3, 4),
                        g.integers(1, 0, 1), 2)),
                op("unsortedSegmentMin", g -> g.sd.unsortedSegmentMin(g.any(3, 4),
                        g.integers(1, 0, 1), 2)),
                op("unsortedSegmentProd", g -> g.sd.unsortedSegmentProd(g.any(3, 4),
                        g.integers(1, 0, 1), 2)),
                op("unsortedSegmentSum", g -> g.sd.unsortedSegmentSum(g.any(3, 4),
                        g.integers(1, 0, 1), 2)),
                op("unsortedSegmentSqrtN", g -> g.sd.unsortedSegmentSqrtN(g.any(3, 4),
                        g.integers(1, 0, 1), 2)),
                op("scatterAdd", g -> g.sd.scatterAdd(g.positive(3, 4), g.integers(2, 0),
                        g.positive(2, 4))),
                op("scatterSub", g -> g.sd.scatterSub(g.positive(3, 4), g.integers(2, 0),
                        g.positive(2, 4))),
                op("scatterMul", g -> g.sd.scatterMul(g.positive(3, 4), g.integers(2, 0),
                        g.positive(2, 4))),
                op("scatterDiv", g -> g.sd.scatterDiv(g.positive(3, 4), g.integers(2, 0),
                        g.positive(2, 4))),
                op("scatterMax", g -> g.sd.scatterMax(g.positive(3, 4), g.integers(2, 0),
                        g.positive(2, 4))),
                op("scatterMin", g -> g.sd.scatterMin(g.positive(3, 4), g.integers(2, 0),
                        g.positive(2, 4))),
                wrongOnStock("scatterUpdate", g -> g.sd.scatterUpdate(g.positive(3, 4),
                        g.integers(2, 0), g.positive(2, 4))),
                op("concat", g -> g.sd.concat(1, g.any(3, 4), g.any(3, 2))),
                op("stack", g -> g.sd.stack(1, g.any(3, 4), g.any(3, 4))),
                op("unstack", g -> g.sd.unstack(g.any(3, 4), 0, 3)[1]),
                op("split", g -> g.sd.split(g.any(3, 4), 2, 1)[1]),
                op("expandDims", g -> g.sd.expandDims(g.any(3, 4), 1)),
                op("squeeze", g -> g.sd.squeeze(g.any(3, 1, 4), 1)),
                op("reshape", g -> g.sd.reshape(g.any(3, 4), 2, -1)),
                op("permute", g -> g.sd.permute(g.any(2, 3, 2), 2, 0, 1)),
                op("transpose", g -> g.sd.transpose(g.any(3, 4))),
                op("reverse", g -> g.sd.reverse(g.any(3, 4), 1)),
                op("reverseSequence", g -> g.sd.reverseSequence(g.any(3, 4), g.integers(2, 4, 1), 1,
                        0)),
                op("tile", g -> g.sd.tile(g.any(3, 4), 2, 2)),
                op("slice", g -> g.sd.slice(g.any(3, 4), new int[] {1, 1}, 2, 2)),
                wrongOnStock("stridedSlice", g -> g.sd.stridedSlice(g.any(3, 4), new long[] {0, 3},
                        new long[] {3, 0}, 2, -1)),
                op("dynamicPartition", g -> g.sd.dynamicPartition(g.any(4), g.integers(1, 0, 1, 0),
                        2)[1]),
                op("pad", g -> g.sd.nn.pad(g.any(3, 4), g.integers(1, 0, 1, 2).reshape(2, 2), 0.5)),
                op("diag", g -> g.sd.math.diag(g.any(3))),
                op("diagPart", g -> g.sd.math.diagPart(g.any(3, 3))),
                op("setDiag", g -> g.sd.math.setDiag(g.any(3, 3), g.any(3))),
                op("trace", g -> g.sd.math.trace(g.any(3, 3))),
                op("mmul", g -> g.sd.mmul(g.any(3, 4), g.any(4, 2))),
                op("mmul transposed", g -> g.sd.mmul(g.any(3, 4), g.any(2, 3), true, true, true)),
                op("mmul batched", g -> g.sd.mmul(g.any(2, 3, 2), g.any(2, 2, 4))));
    }

    private static Stream<GraphOp> layers() {
        return Stream.of(
                op("linear", g -> g.sd.nn.linear(g.any(3, 4), g.any(4, 2), g.any(2))),
                op("reluLayer", g -> g.sd.nn.reluLayer(g.any(3, 4), g.any(4, 2), g.any(2))),
                op("biasAdd", g -> g.sd.nn.biasAdd(g.any(2, 2, 4, 4), g.any(2), true)),
                op("prelu", g -> g.sd.nn.prelu(g.any(2, 2, 4, 4), g.any(2, 1, 1), 2, 3)),
                op("softmax down", g -> g.sd.nn.softmax(g.any(3, 4), 0)),
                op("layerNorm", g -> g.sd.nn.layerNorm(g.any(3, 4), g.any(4), g.any(4), true, 1)),
                op("dotProductAttention", g -> g.sd.nn.dotProductAttention(g.any(2, 3, 2),
                        g.any(2, 3, 4), g.any(2, 3, 4), null, true)),
                op("multiHeadDotProductAttention", g ->
                        g.sd.nn.multiHeadDotProductAttention(g.any(1, 3, 2), g.any(1, 3, 2),
                        g.any(1, 3, 2), g.any(2, 2, 3), g.any(2, 2, 3), g.any(2, 2, 3), g.any(4, 3),
                        null, true)),
                op("conv1d", g -> g.sd.cnn.conv1d(g.any(2, 2, 5), g.any(2, 2, 3), g.any(3),
                        Conv1DConfig.builder().k(2).paddingMode(PaddingMode.CAUSAL).build())),
                op("conv2d", g -> g.sd.cnn.conv2d(g.any(2, 2, 4, 4), g.any(2, 2, 2, 3), g.any(3),
                        WINDOW)),
                op("depthWiseConv2d", g -> g.sd.cnn.depthWiseConv2d(g.any(2, 2, 4, 4),
                        g.any(2, 2, 2, 2), g.any(4), WINDOW)),
                op("separableConv2d", g -> g.sd.cnn.separableConv2d(g.any(2, 2, 4, 4),
                        g.any(2, 2, 2, 1), g.any(1, 1, 2, 3), g.any(3), WINDOW)),
                op("im2Col", g -> g.sd.cnn.im2Col(g.any(2, 2, 4, 4), WINDOW)),
                op("deconv2d", g -> g.sd.cnn.deconv2d(g.any(1, 2, 3, 3), g.any(2, 2, 3, 2),
                        g.any(3), DeConv2DConfig.builder().kH(2).kW(2).sH(2).sW(2).build())),
                op("conv3d", g -> g.sd.cnn.conv3d(g.any(1, 3, 3, 3, 1), g.any(2, 2, 2, 1, 2),
                        g.any(2), Conv3DConfig.builder().kD(2).kH(2).kW(2).biasUsed(true)
                        .dataFormat("NDHWC").build())),
                op("deconv3d", g -> g.sd.cnn.deconv3d(g.any(1, 1, 2, 2, 2), g.any(2, 2, 2, 2, 1),
                        DeConv3DConfig.builder().kD(2).kH(2).kW(2).dataFormat("NCDHW").build())),
                op("avgPooling2d", g -> g.sd.cnn.avgPooling2d(g.any(2, 2, 4, 4), POOL)),
                op("maxPooling2d", g -> g.sd.cnn.maxPooling2d(g.any(2, 2, 4, 4), POOL)),
                op("avgPooling3d", g -> g.sd.cnn.avgPooling3d(g.any(1, 1, 3, 3, 3), CUBE)),
                op("maxPooling3d", g -> g.sd.cnn.maxPooling3d(g.any(1, 1, 3, 3, 3), CUBE)),
                op("upsampling2d uneven", g -> g.sd.cnn.upsampling2d(g.any(2, 2, 4, 4), 2, 1,
                        true)),
                op("upsampling3d", g -> g.sd.cnn.upsampling3d(g.any(1, 1, 2, 2, 2), true, 2, 2, 2)),
                op("spaceToDepth", g -> g.sd.cnn.spaceToDepth(g.any(2, 2, 4, 4), 2,
                        DataFormat.NCHW)),
                op("depthToSpace", g -> g.sd.cnn.depthToSpace(g.any(2, 2, 4, 4), 2,
                        DataFormat.NHWC)),
                op("spaceToBatch", g -> g.sd.cnn.spaceToBatch(g.any(2, 2, 4, 4), new int[] {2, 2},
                        new int[] {0, 0}, 0, 0)),
                wrongOnStock("localResponseNormalization", g ->
                        g.sd.cnn.localResponseNormalization(g.any(1, 2, 2, 4),
                        LocalResponseNormalizationConfig.builder().alpha(0.5).beta(0.75).bias(1)
                        .depth(1).build())),
                wrongOnStock("gru", g -> g.sd.rnn.gru(g.any(3, 2, 2), g.any(2, 2), g.any(2, 6),
                        g.any(2, 6), g.any(6))),
                op("l2Loss", g -> g.sd.loss.l2Loss(g.any(3, 4))),
                op("sparseSoftmaxCrossEntropy", g ->
                        g.sd.loss.sparseSoftmaxCrossEntropy(g.any(3, 4),
                        g.integers(1, 3, 0)).sum()));
    }

    private static Stream<GraphOp> losses(LossReduce reduce) {
        return Stream.of(
                op("absoluteDifference " + reduce, g ->
                        g.sd.loss.absoluteDifference(g.labels(), g.positive(3, 4),
                        g.positive(3, 1), reduce)),
                op("meanSquaredError " + reduce, g ->
                        g.sd.loss.meanSquaredError(g.labels(), g.positive(3, 4),
                        g.positive(3, 1), reduce)),
                op("hingeLoss " + reduce, g -> g.sd.loss.hingeLoss(g.labels(), g.positive(3, 4),
                        g.positive(3, 1), reduce)),
                op("huberLoss " + reduce, g -> g.sd.loss.huberLoss(g.labels(), g.positive(3, 4),
                        g.positive(3, 1), reduce, 0.5)),
                op("logLoss " + reduce, g -> g.sd.loss.logLoss(g.labels(), g.positive(3, 4),
                        g.positive(3, 1), reduce, 1e-7)),
                op("logPoisson " + reduce, g -> g.sd.loss.logPoisson(g.labels(), g.positive(3, 4),
                        g.positive(3, 1), reduce, false)),
                op("sigmoidCrossEntropy " + reduce, g ->
                        g.sd.loss.sigmoidCrossEntropy(g.labels(), g.positive(3, 4),
                        g.positive(3, 1), reduce, 0.1)),
                op("softmaxCrossEntropy " + reduce, g ->
                        g.sd.loss.softmaxCrossEntropy(g.labels(), g.positive(3, 4),
                        g.positive(3), reduce, 0.1)),
                op("meanPairwiseSquaredError " + reduce, g ->
                        g.sd.loss.meanPairwiseSquaredError(g.labels(), g.positive(3, 4),
                        g.positive(3, 1), reduce)),
                op("cosineDistance " + reduce, g -> g.sd.loss.cosineDistance(g.labels(),
                        g.positive(3, 4), g.positive(3, 1), reduce, 1)));
    }
}
