package dev.nd4c;

import java.util.stream.DoubleStream;
import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.conf.layers.PoolingType;
import org.deeplearning4j.nn.conf.layers.SubsamplingLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.weights.WeightInit;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;

/** Small convolutional networks. Nothing here is nd4c's, so they also run on stock. */
enum SmallNetwork {
    PLAIN(ConvolutionMode.Truncate, CNN2DFormat.NCHW, 1, 1, 0, true),
    PADDED(ConvolutionMode.Strict, CNN2DFormat.NCHW, 1, 1, 1, true),
    SAME_STRIDED(ConvolutionMode.Same, CNN2DFormat.NCHW, 2, 1, 0, true),
    CHANNELS_LAST(ConvolutionMode.Same, CNN2DFormat.NHWC, 1, 1, 0, true),
    DILATED_WITHOUT_BIAS(ConvolutionMode.Truncate, CNN2DFormat.NCHW, 1, 2, 1, false);

    private static final int BATCH = 6;
    private static final int CHANNELS = 2;
    private static final int HEIGHT = 14;
    private static final int WIDTH = 12;
    private static final int CLASSES = 3;
    private static final int STEPS = 4;

    private final ConvolutionMode mode;
    private final CNN2DFormat format;
    private final int stride;
    private final int dilation;
    private final int padding;
    private final boolean bias;

    SmallNetwork(ConvolutionMode mode, CNN2DFormat format, int stride, int dilation, int padding,
            boolean bias) {
        this.mode = mode;
        this.format = format;
        this.stride = stride;
        this.dilation = dilation;
        this.padding = padding;
        this.bias = bias;
    }

    MultiLayerNetwork create() {
        MultiLayerNetwork network = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(7)
                .weightInit(WeightInit.XAVIER)
                .activation(Activation.RELU)
                .updater(new Adam(0.01))
                .list()
                .layer(convolution(4))
                .layer(new SubsamplingLayer.Builder(PoolingType.MAX)
                        .kernelSize(2, 2).stride(2, 2).dataFormat(format).build())
                .layer(convolution(5))
                .layer(new DenseLayer.Builder().nOut(8).build())
                .layer(new OutputLayer.Builder().activation(Activation.SOFTMAX).nOut(CLASSES)
                        .build())
                .setInputType(InputType.convolutional(HEIGHT, WIDTH, CHANNELS, format))
                .build());
        network.init();
        return network;
    }

    DataSet batch() {
        long[] shape = format == CNN2DFormat.NCHW ? new long[] {BATCH, CHANNELS, HEIGHT, WIDTH}
                : new long[] {BATCH, HEIGHT, WIDTH, CHANNELS};
        INDArray labels = Nd4j.zeros(DataType.FLOAT, BATCH, CLASSES);
        for (int example = 0; example < BATCH; example++) {
            labels.putScalar(example, example % CLASSES, 1);
        }
        float[] pixels = new float[BATCH * CHANNELS * HEIGHT * WIDTH];
        for (int index = 0; index < pixels.length; index++) {
            pixels[index] = (float) Math.sin(0.37 * index * index);
        }
        return new DataSet(Nd4j.create(pixels, shape), labels);
    }

    /** For each parameter array, its first gradient weighted by position, so that order counts. */
    double[] gradientChecksums() {
        MultiLayerNetwork network = create();
        DataSet batch = batch();
        network.setInput(batch.getFeatures());
        network.setLabels(batch.getLabels());
        network.computeGradientAndScore();
        return network.paramTable().keySet().stream()
                .mapToDouble(name -> checksum(network.gradient().getGradientFor(name)))
                .toArray();
    }

    /** The losses of the first training steps. */
    double[] losses() {
        MultiLayerNetwork network = create();
        DataSet batch = batch();
        return DoubleStream.generate(() -> {
            network.fit(batch);
            return network.score();
        }).limit(STEPS).toArray();
    }

    private ConvolutionLayer convolution(int filters) {
        return new ConvolutionLayer.Builder(3, 3).nOut(filters).convolutionMode(mode)
                .dataFormat(format).stride(stride, stride).dilation(dilation, dilation)
                .padding(padding, padding).hasBias(bias).cudnnAllowFallback(false).build();
    }

    private static double checksum(INDArray gradient) {
        double[] values = gradient.dup('c').data().asDouble();
        double sum = 0;
        for (int index = 0; index < values.length; index++) {
            sum += values[index] * Math.cos(index);
        }
        return sum;
    }
}
