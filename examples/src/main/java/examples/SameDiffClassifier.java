package examples;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.deeplearning4j.datasets.iterator.utilty.ListDataSetIterator;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.TrainingConfig;
import org.nd4j.evaluation.classification.Evaluation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.weightinit.impl.XavierInitScheme;

/** Builds a SameDiff graph, fits it to images, saves it, loads it and tests the copy. */
public final class SameDiffClassifier {
    private static final int EPOCHS = 20;
    private static final int PIXELS = IdxFolder.SIDE * IdxFolder.SIDE;
    private static final int UNITS = 256;

    private SameDiffClassifier() {
    }

    private static SDVariable dense(String name, SDVariable input, int inputs, int outputs) {
        SameDiff graph = input.getSameDiff();
        SDVariable weights = graph.var(name + "/weights",
                new XavierInitScheme('c', inputs, outputs), DataType.FLOAT, inputs, outputs);
        return input.mmul(weights).add(graph.var(name + "/bias", Nd4j.zeros(outputs)));
    }

    private static SameDiff build() {
        Nd4j.getRandom().setSeed(123);
        SameDiff graph = SameDiff.create();
        SDVariable images = graph.placeHolder("images", DataType.FLOAT, -1, PIXELS);
        SDVariable labels = graph.placeHolder("labels", DataType.FLOAT, -1, IdxFolder.CLASSES);
        SDVariable hidden = graph.nn.relu(dense("hidden", images, PIXELS, UNITS), 0);
        SDVariable logits = dense("output", hidden, UNITS, IdxFolder.CLASSES);
        graph.nn.softmax("classes", logits);
        graph.loss.softmaxCrossEntropy("loss", labels, logits, null);
        graph.setTrainingConfig(TrainingConfig.builder().updater(new Adam(1e-3))
                .dataSetFeatureMapping("images").dataSetLabelMapping("labels").build());
        return graph;
    }

    private static DataSetIterator iterator(List<DataSet> batches) {
        return new ListDataSetIterator<>(batches, 1);
    }

    /** Takes a folder of IDX files. */
    public static void main(String[] arguments) throws IOException {
        IdxFolder data = new IdxFolder(Path.of(arguments[0]));
        SameDiff graph = build();
        graph.fit(iterator(data.training(LeNet.BATCH_SIZE)), EPOCHS);

        File file = Files.createTempFile("classifier", ".fb").toFile();
        file.deleteOnExit();
        graph.save(file, true);
        System.out.printf("Trained for %d epochs, and saved %,d bytes%n", EPOCHS, file.length());

        Evaluation evaluation = new Evaluation();
        SameDiff.load(file, true)
                .evaluate(iterator(data.test(LeNet.BATCH_SIZE)), "classes", evaluation);
        System.out.printf("Loaded again: test accuracy %.1f%%%n", 100 * evaluation.accuracy());
    }
}
