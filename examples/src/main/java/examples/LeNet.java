package examples;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.conf.layers.PoolingType;
import org.deeplearning4j.nn.conf.layers.SubsamplingLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.weights.WeightInit;
import org.nd4j.evaluation.classification.Evaluation;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** Trains LeNet on a folder of IDX files. It is a plain DL4J program and runs on any backend. */
public final class LeNet {
    public static final int BATCH_SIZE = 64;

    private static final int DEFAULT_EPOCHS = 10;

    private LeNet() {
    }

    /** A new network, with the same initial weights every time. */
    public static MultiLayerNetwork create() {
        MultiLayerConfiguration configuration = new NeuralNetConfiguration.Builder()
                .seed(123)
                .weightInit(WeightInit.XAVIER)
                .activation(Activation.RELU)
                .updater(new Adam(1e-3))
                .list()
                .layer(new ConvolutionLayer.Builder(5, 5).nOut(20).build())
                .layer(maxPooling())
                .layer(new ConvolutionLayer.Builder(5, 5).nOut(50).build())
                .layer(maxPooling())
                .layer(new DenseLayer.Builder().nOut(500).build())
                .layer(new OutputLayer.Builder(LossFunction.MCXENT)
                        .activation(Activation.SOFTMAX).nOut(IdxFolder.CLASSES).build())
                .setInputType(InputType.convolutionalFlat(IdxFolder.SIDE, IdxFolder.SIDE, 1))
                .build();
        MultiLayerNetwork network = new MultiLayerNetwork(configuration);
        network.init();
        return network;
    }

    private static SubsamplingLayer maxPooling() {
        return new SubsamplingLayer.Builder(PoolingType.MAX).kernelSize(2, 2).stride(2, 2).build();
    }

    /** The percentage of images that the network classifies correctly. */
    public static double accuracy(MultiLayerNetwork network, List<DataSet> batches) {
        Evaluation evaluation = new Evaluation(IdxFolder.CLASSES);
        for (DataSet batch : batches) {
            evaluation.eval(batch.getLabels(), network.output(batch.getFeatures()));
        }
        return 100 * evaluation.accuracy();
    }

    private static void train(IdxFolder data, int epochs) throws IOException {
        List<DataSet> training = data.training(BATCH_SIZE);
        List<DataSet> test = data.test(BATCH_SIZE);
        int images = training.stream().mapToInt(DataSet::numExamples).sum();
        MultiLayerNetwork network = create();
        System.out.printf("Training %,d parameters on %,d images%n", network.numParams(), images);

        for (int epoch = 1; epoch <= epochs; epoch++) {
            long start = System.nanoTime();
            double loss = 0;
            for (DataSet batch : training) {
                network.fit(batch);
                loss += network.score() * batch.numExamples() / images;
            }
            double seconds = (System.nanoTime() - start) / 1e9;
            System.out.printf("epoch %2d/%d  loss %.3f  test accuracy %.1f%%  %,.0f images/s%n",
                    epoch, epochs, loss, accuracy(network, test), images / seconds);
        }
    }

    public static void main(String[] arguments) {
        boolean hasEpochs = arguments.length == 2 && arguments[1].matches("[1-9][0-9]{0,5}");
        if (arguments.length != 1 && !hasEpochs) {
            System.err.println("Expected a folder of IDX files, then optionally how many epochs");
            System.exit(2);
        }
        try {
            train(new IdxFolder(Path.of(arguments[0])),
                    hasEpochs ? Integer.parseInt(arguments[1]) : DEFAULT_EPOCHS);
        } catch (IOException e) {
            System.err.println("Cannot read the images: " + e.getMessage());
            System.exit(1);
        }
    }
}
