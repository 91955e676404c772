package dev.nd4c.parity;

import static dev.nd4c.parity.Scenario.shortened;
import static dev.nd4c.parity.Templates.FEATURES;
import static dev.nd4c.parity.Templates.LENGTH;
import static dev.nd4c.parity.Templates.dense;
import static dev.nd4c.parity.Templates.endingWith;
import static dev.nd4c.parity.Templates.sequence;
import static dev.nd4c.parity.Templates.sequenceOutput;
import static dev.nd4c.parity.Templates.simpleRnn;
import static dev.nd4c.parity.Templates.summary;
import static org.deeplearning4j.nn.conf.RNNFormat.NCW;
import static org.deeplearning4j.nn.conf.RNNFormat.NWC;

import dev.nd4c.parity.Scenario.Filler;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.RNNFormat;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.CapsuleLayer;
import org.deeplearning4j.nn.conf.layers.CapsuleStrengthLayer;
import org.deeplearning4j.nn.conf.layers.Convolution1DLayer;
import org.deeplearning4j.nn.conf.layers.EmbeddingSequenceLayer;
import org.deeplearning4j.nn.conf.layers.GlobalPoolingLayer;
import org.deeplearning4j.nn.conf.layers.GravesBidirectionalLSTM;
import org.deeplearning4j.nn.conf.layers.GravesLSTM;
import org.deeplearning4j.nn.conf.layers.LSTM;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.LearnedSelfAttentionLayer;
import org.deeplearning4j.nn.conf.layers.LocallyConnected1D;
import org.deeplearning4j.nn.conf.layers.PoolingType;
import org.deeplearning4j.nn.conf.layers.RecurrentAttentionLayer;
import org.deeplearning4j.nn.conf.layers.RnnLossLayer;
import org.deeplearning4j.nn.conf.layers.RnnOutputLayer;
import org.deeplearning4j.nn.conf.layers.SelfAttentionLayer;
import org.deeplearning4j.nn.conf.layers.Subsampling1DLayer;
import org.deeplearning4j.nn.conf.layers.Upsampling1D;
import org.deeplearning4j.nn.conf.layers.ZeroPadding1DLayer;
import org.deeplearning4j.nn.conf.layers.convolutional.Cropping1D;
import org.deeplearning4j.nn.conf.layers.recurrent.Bidirectional;
import org.deeplearning4j.nn.conf.layers.recurrent.LastTimeStep;
import org.deeplearning4j.nn.conf.layers.recurrent.TimeDistributed;
import org.deeplearning4j.nn.conf.layers.util.MaskLayer;
import org.deeplearning4j.nn.conf.layers.util.MaskZeroLayer;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** The layers that work on sequences, with and without masks. */
final class SequenceScenarios {
    private static final Filler MASK = shortened(LENGTH);

    private SequenceScenarios() {
    }

    static Stream<Scenario> all() {
        return Stream.concat(Stream.of(RNNFormat.values()).flatMap(SequenceScenarios::inFormat),
                others());
    }

    private static Stream<Scenario> inFormat(RNNFormat format) {
        Stream<Scenario> cells = Stream.<Supplier<Layer>>of(
            () -> lstm(format).build(),
            () -> new GravesLSTM.Builder().nOut(3).dataFormat(format).build(),
            () -> simpleRnn(format)
        ).flatMap(cell -> {
            String name = cell.get().getClass().getSimpleName();
            return Stream.of(sequence(name, format, cell.get()),
                    sequence("masked " + name, format, cell.get()).masks(MASK, MASK),
                    sequence("truncated " + name, format, cell.get()).masks(MASK, MASK)
                            .truncated(4).withoutGradientCheck());
        });
        Stream<Scenario> directions = Stream.of(Bidirectional.Mode.values()).map(mode ->
                sequence("bidirectional " + mode, format,
                        new Bidirectional(mode, lstm(format).build())).masks(MASK, MASK));
        return Stream.of(cells, directions, Stream.of(
                sequence("LSTM with other activations", format, lstm(format)
                        .gateActivationFunction(Activation.HARDSIGMOID)
                        .activation(Activation.SOFTSIGN).build()),
                new Scenario("stepped LSTMs " + format, InputType.recurrent(2, LENGTH, format),
                        lstm(format).build(),
                        new GravesLSTM.Builder().nOut(2).dataFormat(format).build(),
                        sequenceOutput(format)).stepped(),
                sequence("LSTM with dropout", format, lstm(format).dropOut(0.8).build()),
                sequence("GravesBidirectionalLSTM", format,
                        new GravesBidirectionalLSTM.Builder().nOut(3).dataFormat(format).build())
                        .masks(MASK, MASK),
                sequence("time distributed", format, new TimeDistributed(dense(3), format)),
                sequence("masked zeros", format, new MaskZeroLayer(lstm(format).build(), 0)),
                summary("last step", format, new LastTimeStep(lstm(format).build()))
                        .masks(MASK, null))).flatMap(scenarios -> scenarios);
    }

    private static Stream<Scenario> others() {
        Stream<Scenario> pools = Stream.of(PoolingType.values()).map(type ->
                summary("masked global " + type, NCW, new GlobalPoolingLayer(type))
                        .masks(MASK, null));
        return Stream.concat(pools, Stream.of(
                endingWith(sequence("LSTM classifier", NCW, lstm(NCW).build()),
                        new RnnOutputLayer.Builder(LossFunction.MCXENT).nOut(3)
                                .activation(Activation.SOFTMAX).build())
                        .labels(Scenario::oneHot).stepped().narrow(),
                sequence("dense over time", NCW, dense(3)).masks(MASK, MASK),
                sequence("mask layer", NCW, new MaskLayer()).masks(MASK, null),
                endingWith(sequence("sequence loss", NCW),
                        new RnnLossLayer.Builder(LossFunction.MSE).build()).masks(MASK, MASK),
                sequence("convolution 1D", NCW,
                        new Convolution1DLayer.Builder(3, 2, 1).nOut(3).build()),
                sequence("convolution 1D", NWC, new Convolution1DLayer.Builder(3, 2, 1).nOut(3)
                        .rnnDataFormat(NWC).build()).forwardOnly(),
                sequence("causal convolution", NCW, new Convolution1DLayer.Builder(2).nOut(3)
                        .dilation(2).convolutionMode(ConvolutionMode.Causal).build()),
                sequence("masked convolution 1D", NCW, new Convolution1DLayer.Builder(3).nOut(3)
                        .convolutionMode(ConvolutionMode.Same).build()).masks(MASK, MASK),
                sequence("pooling 1D", NCW,
                        new Subsampling1DLayer.Builder(2, 2).build()),
                sequence("resizing 1D", NCW, new ZeroPadding1DLayer(1, 2),
                        new Upsampling1D.Builder(2).build(), new Cropping1D(3, 1)),
                sequence("locally connected 1D", NCW,
                        new LocallyConnected1D.Builder().kernelSize(2).nOut(3).build()),
                sequence("self attention", NCW, new SelfAttentionLayer.Builder().nOut(4).nHeads(2)
                        .projectInput(true).build()).masks(MASK, MASK),
                sequence("plain self attention", NCW, new SelfAttentionLayer.Builder()
                        .nIn(FEATURES).nOut(FEATURES).nHeads(1).projectInput(false).build()),
                sequence("learned attention", NCW, new LearnedSelfAttentionLayer.Builder().nOut(4)
                        .nHeads(2).nQueries(3).projectInput(true).build()).masks(MASK, null)
                        .wrongOnStock(),
                sequence("recurrent attention", NCW, new RecurrentAttentionLayer.Builder().nOut(4)
                        .nHeads(2).projectInput(true).build()).masks(MASK, MASK),
                summary("capsules", NCW, new CapsuleLayer.Builder(3, 2, 2).build(),
                        new CapsuleStrengthLayer.Builder().build()).wrongOnStock(),
                new Scenario("embedded sequence", InputType.recurrent(5, LENGTH),
                        new EmbeddingSequenceLayer.Builder().nIn(5).nOut(4).hasBias(true).build(),
                        sequenceOutput(NCW)).features(Scenario::indices).masks(MASK, MASK)));
    }

    private static LSTM.Builder lstm(RNNFormat format) {
        return new LSTM.Builder().nOut(3).dataFormat(format);
    }
}
