package dev.nd4c;

import static dev.nd4c.Fixtures.counting;
import static org.junit.jupiter.api.Assertions.assertEquals;

import org.deeplearning4j.nn.api.OptimizationAlgorithm;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Sgd;

/** DL4J's line search leans on two ops that stock gets wrong, and must still descend. */
class LineSearchTest {
    @ParameterizedTest
    @CsvSource({"LINE_GRADIENT_DESCENT, 0.43799", "CONJUGATE_GRADIENT, 0.43799", "LBFGS, 0.6277"})
    @SuppressWarnings("deprecation")
    void theLossFallsAsOnStock(OptimizationAlgorithm algorithm, double expected) {
        MultiLayerNetwork network = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(7).optimizationAlgo(algorithm).updater(new Sgd(0.5)).list()
                .layer(new DenseLayer.Builder().nIn(2).nOut(4).activation(Activation.TANH).build())
                .layer(new OutputLayer.Builder().nIn(4).nOut(3).build()).build());
        network.init();
        DataSet batch = new DataSet(counting('c', 3, 2).subi(3), Nd4j.eye(3));
        for (int step = 0; step < 5; step++) {
            network.fit(batch);
        }
        assertEquals(expected, network.score(batch), 1e-4);
    }
}
