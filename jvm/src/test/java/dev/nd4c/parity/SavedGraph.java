package dev.nd4c.parity;

import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.commons.lang3.SerializationUtils;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.TrainingConfig;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.layers.convolution.config.Conv2DConfig;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;

/** A SameDiff model that one backend fits and saves, and what it must give on the other. */
final class SavedGraph {
    private static final int STEPS = 10;

    private SavedGraph() {
    }

    /** On stock: opens the results in args[0], and fails unless the model goes on alike. */
    public static void main(String[] args) throws Exception {
        assertOpens(SerializationUtils.deserialize(Files.readAllBytes(Path.of(args[0]))));
    }

    /** Fits, saves the model with its updater's state, and goes on. */
    static Program saving() {
        return new Program("saving a SameDiff model", DataType.FLOAT, results -> {
            DataSet data = data();
            SameDiff model = build();
            fit(model, data, new Results());
            try (OutputStream file = results.newFile("model")) {
                model.save(file, true);
            }
            fit(model, data, results);
        });
    }

    static void assertOpens(Results saved) throws Exception {
        new Program("opening a SameDiff model", DataType.FLOAT, results -> {
            DataSet data = data();
            fit(SameDiff.load(saved.file("model"), true), data, results);
        }).assertGives(saved);
    }

    private static DataSet data() {
        return new DataSet(random(3, 1, 4, 4), Nd4j.eye(3).castTo(DataType.FLOAT));
    }

    private static INDArray random(long... shape) {
        return Nd4j.rand(DataType.FLOAT, shape).subi(0.5);
    }

    private static SameDiff build() {
        SameDiff sd = SameDiff.create();
        SDVariable images = sd.placeHolder("images", DataType.FLOAT, -1, 1, 4, 4);
        SDVariable labels = sd.placeHolder("labels", DataType.FLOAT, -1, 3);
        SDVariable maps = sd.cnn.conv2d(images, sd.var("kernel", random(2, 2, 1, 2)),
                Conv2DConfig.builder().kH(2).kW(2).build());
        SDVariable logits = sd.nn.tanh(maps).reshape(-1, 18)
                .mmul(sd.var("weights", random(18, 3).dup('f')))
                .add("logits", sd.var("bias", random(3)));
        sd.loss.softmaxCrossEntropy("loss", labels, logits, null);
        sd.setTrainingConfig(TrainingConfig.builder().updater(new Adam(0.01)).l2(1e-3)
                .dataSetFeatureMapping("images").dataSetLabelMapping("labels").build());
        return sd;
    }

    private static void fit(SameDiff model, DataSet data, Results results) {
        for (int step = 0; step < STEPS; step++) {
            results.add("logits " + step,
                    model.outputSingle(Map.of("images", data.getFeatures()), "logits"));
            model.fit(data);
        }
    }
}
