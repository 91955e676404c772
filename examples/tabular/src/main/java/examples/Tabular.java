package examples;

import java.io.File;
import java.io.IOException;
import org.datavec.api.records.reader.RecordReader;
import org.datavec.api.records.reader.impl.csv.CSVRecordReader;
import org.datavec.api.split.FileSplit;
import org.deeplearning4j.datasets.datavec.RecordReaderDataSetIterator;
import org.deeplearning4j.datasets.iterator.utilty.ListDataSetIterator;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.evaluation.classification.Evaluation;
import org.nd4j.evaluation.classification.ROC;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.SplitTestAndTrain;
import org.nd4j.linalg.dataset.api.preprocessor.NormalizerStandardize;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** Reads a table through DataVec, standardises it and trains a classifier of two classes. */
public final class Tabular {
    private static final int BATCH_SIZE = 32;
    private static final int CLASSES = 2;
    private static final int EPOCHS = 50;

    private Tabular() {
    }

    private static DataSet read(File file) throws IOException, InterruptedException {
        try (RecordReader reader = new CSVRecordReader(1)) {
            reader.initialize(new FileSplit(file));
            int labelColumn = reader.next().size() - 1;
            reader.reset();
            return new RecordReaderDataSetIterator(reader, Integer.MAX_VALUE, labelColumn, CLASSES)
                    .next();
        }
    }

    private static MultiLayerNetwork create(int features) {
        MultiLayerNetwork network = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(123)
                .activation(Activation.RELU)
                .updater(new Adam(1e-3))
                .l2(1e-3)
                .list()
                .layer(new DenseLayer.Builder().nOut(64).build())
                .layer(new DenseLayer.Builder().nOut(32).dropOut(0.8).build())
                .layer(new OutputLayer.Builder(LossFunction.MCXENT)
                        .activation(Activation.SOFTMAX).nOut(CLASSES).build())
                .setInputType(InputType.feedForward(features))
                .build());
        network.init();
        return network;
    }

    /** Takes a CSV file of numbers with a header line, whose last column is 0 or 1. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        DataSet table = read(new File(arguments[0]));
        table.shuffle(123);
        SplitTestAndTrain split = table.splitTestAndTrain(0.8);
        DataSet training = split.getTrain();
        DataSet test = split.getTest();
        NormalizerStandardize normalizer = new NormalizerStandardize();
        normalizer.fit(training);
        normalizer.transform(training);
        normalizer.transform(test);

        MultiLayerNetwork network = create(table.numInputs());
        System.out.printf("Training on %d rows of %d columns for %d epochs%n",
                training.numExamples(), table.numInputs(), EPOCHS);
        network.fit(new ListDataSetIterator<>(training.asList(), BATCH_SIZE), EPOCHS);

        Evaluation evaluation = new Evaluation();
        ROC roc = new ROC();
        INDArray predictions = network.output(test.getFeatures());
        evaluation.eval(test.getLabels(), predictions);
        roc.eval(test.getLabels(), predictions);
        System.out.printf("area under ROC %.3f  test accuracy %.1f%%%n",
                roc.calculateAUC(), 100 * evaluation.accuracy());
    }
}
