package dev.nd4c;

import static dev.nd4c.Fixtures.counting;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import org.deeplearning4j.cuda.convolution.CudnnConvolutionHelper;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.BatchNormalization;
import org.deeplearning4j.nn.conf.layers.LSTM;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.conf.layers.recurrent.LastTimeStep;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.util.ModelSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

/** DL4J's networks give the gradients and losses that were recorded on stock nd4j-native. */
class NetworksTest {
    private static final double TOLERANCE = 1e-4;

    @ParameterizedTest
    @CsvSource({
        "PLAIN, 0.402897 2.007268 0.673828 2.686454 0.962602 -0.374435 -0.135540 -0.274708",
        "PADDED, 0.187521 1.721210 -1.743674 -1.972110 -2.470257 0.554486 0.028623 -0.460649",
        "SAME_STRIDED, -0.012252 0.583461 -1.406722 0.582354 0.548837 0.611824 0.022585 0.249078",
        "CHANNELS_LAST, -0.423723 -3.468064 0.543347 0.277556 1.014247 0.896041 0.153341 0.132845",
        "DILATED_WITHOUT_BIAS, 1.268194 -0.579808 -0.322852 -0.254327 -0.105655 -0.322994",
    })
    void gradients(SmallNetwork network, String expected) {
        assertArrayEquals(numbers(expected), network.gradientChecksums(), TOLERANCE);
    }

    @ParameterizedTest
    @CsvSource({
        "PLAIN, 1.130758 1.054704 0.969813 0.912532",
        "PADDED, 1.152363 0.981601 0.863633 0.752687",
        "SAME_STRIDED, 1.086067 0.985283 0.890980 0.804746",
        "CHANNELS_LAST, 1.107117 1.006604 0.879305 0.732653",
        "DILATED_WITHOUT_BIAS, 1.101999 1.054799 1.001763 0.956463",
    })
    void firstLosses(SmallNetwork network, String expected) {
        assertArrayEquals(numbers(expected), network.losses(), TOLERANCE);
    }

    @Test
    void aRestoredNetworkUsesTheHelperAndTrainsOnAlike(@TempDir Path folder) throws IOException {
        MultiLayerNetwork network = SmallNetwork.PLAIN.create();
        DataSet batch = SmallNetwork.PLAIN.batch();
        network.fit(batch);
        File file = folder.resolve("network.zip").toFile();
        ModelSerializer.writeModel(network, file, true);
        MultiLayerNetwork restored = ModelSerializer.restoreMultiLayerNetwork(file);
        assertInstanceOf(CudnnConvolutionHelper.class, restored.getLayer(0).getHelper());
        network.fit(batch);
        restored.fit(batch);
        assertEquals(network.output(batch.getFeatures()), restored.output(batch.getFeatures()));
    }

    @Test
    void layersWhoseHelpersDeclineRunTheirOwnCode() {
        MultiLayerNetwork network = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(1).list()
                .layer(new LastTimeStep(new LSTM.Builder().nOut(4).dropOut(0.9).build()))
                .layer(new BatchNormalization.Builder().lockGammaBeta(true).build())
                .layer(new OutputLayer.Builder().nOut(2).build())
                .setInputType(InputType.recurrent(2)).build());
        network.init();
        DataSet batch = new DataSet(counting('c', 2, 2, 3).divi(6), Nd4j.eye(2));
        assertNull(network.getLayer(1).getHelper());
        assertEquals(0.151665, network.score(batch, true), TOLERANCE);
    }

    private static double[] numbers(String text) {
        return Arrays.stream(text.split(" ")).mapToDouble(Double::parseDouble).toArray();
    }
}
