package examples;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import org.deeplearning4j.nn.conf.BackpropType;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.layers.LSTM;
import org.deeplearning4j.nn.conf.layers.RnnOutputLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.evaluation.classification.Evaluation;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** Learns to predict a text's next character with truncated BPTT, then writes in its manner. */
public final class CharacterLstm {
    private static final int BATCHES = 100;
    private static final int BATCH_SIZE = 32;
    private static final int LENGTH = 100;
    private static final int UNITS = 128;

    private final Random random = new Random(123);
    private final int[] alphabet;
    /** The text, as places in the alphabet. */
    private final int[] letters;
    private final MultiLayerNetwork network;

    private CharacterLstm(String text) {
        alphabet = text.codePoints().distinct().sorted().toArray();
        letters = text.codePoints().map(each -> Arrays.binarySearch(alphabet, each)).toArray();
        if (letters.length < 20 * LENGTH) {
            throw new IllegalArgumentException(
                    "Expected at least " + 20 * LENGTH + " characters, not " + letters.length);
        }
        network = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(123)
                .updater(new Adam(1e-2))
                .list()
                .layer(new LSTM.Builder().nIn(alphabet.length).nOut(UNITS)
                        .activation(Activation.TANH).build())
                .layer(new RnnOutputLayer.Builder(LossFunction.MCXENT).nIn(UNITS)
                        .nOut(alphabet.length).activation(Activation.SOFTMAX).build())
                .backpropType(BackpropType.TruncatedBPTT).tBPTTLength(LENGTH / 2)
                .build());
        network.init();
    }

    /** One-hot sequences of the letters at these starts, as [sequence, letter, time]. */
    private INDArray encode(int[] starts, int shift) {
        float[][][] sequences = new float[starts.length][alphabet.length][LENGTH];
        for (int sequence = 0; sequence < starts.length; sequence++) {
            for (int time = 0; time < LENGTH; time++) {
                sequences[sequence][letters[starts[sequence] + shift + time]][time] = 1;
            }
        }
        return Nd4j.createFromArray(sequences);
    }

    /** Random passages from between two places in the text. */
    private DataSet batch(int from, int to) {
        int[] starts = random.ints(BATCH_SIZE, from, to - LENGTH).toArray();
        return new DataSet(encode(starts, 0), encode(starts, 1));
    }

    /** Trains on nine tenths of the text, and tests on the rest. */
    private void train() {
        int split = letters.length / 10 * 9;
        DataSet test = batch(split, letters.length);
        for (int batch = 1; batch <= BATCHES; batch++) {
            network.fit(batch(0, split));
            if (batch % 20 == 0) {
                Evaluation evaluation = new Evaluation();
                evaluation.eval(test.getLabels(), network.output(test.getFeatures()));
                System.out.printf("batch %3d/%d  loss %.3f  test accuracy %.1f%%%n", batch, BATCHES,
                        network.score(test) / LENGTH, 100 * evaluation.accuracy());
            }
        }
    }

    private String write(int length) {
        StringBuilder text = new StringBuilder();
        network.rnnClearPreviousState();
        int letter = letters[0];
        for (int written = 0; written < length; written++) {
            text.appendCodePoint(alphabet[letter]);
            INDArray input = Nd4j.zeros(1, alphabet.length).putScalar(letter, 1);
            double[] chances = network.rnnTimeStep(input).toDoubleVector();
            double draw = random.nextDouble();
            for (letter = 0; letter < chances.length - 1 && draw > chances[letter]; letter++) {
                draw -= chances[letter];
            }
        }
        return text.toString();
    }

    /** Takes a text file in UTF-8. */
    public static void main(String[] arguments) throws IOException {
        CharacterLstm model = new CharacterLstm(Files.readString(Path.of(arguments[0])));
        model.train();
        System.out.printf("%n%s%n", model.write(300));
    }
}
