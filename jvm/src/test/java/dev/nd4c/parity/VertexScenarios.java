package dev.nd4c.parity;

import static dev.nd4c.parity.Scenario.shortened;
import static dev.nd4c.parity.Templates.FEATURES;
import static dev.nd4c.parity.Templates.LENGTH;
import static dev.nd4c.parity.Templates.dense;
import static dev.nd4c.parity.Templates.flat;
import static dev.nd4c.parity.Templates.image;
import static dev.nd4c.parity.Templates.output;
import static dev.nd4c.parity.Templates.sequence;
import static dev.nd4c.parity.Templates.simpleRnn;
import static org.deeplearning4j.nn.conf.CNN2DFormat.NCHW;
import static org.deeplearning4j.nn.conf.CNN2DFormat.NHWC;
import static org.deeplearning4j.nn.conf.RNNFormat.NCW;
import static org.deeplearning4j.nn.conf.RNNFormat.NWC;

import dev.nd4c.parity.Scenario.Filler;
import java.util.List;
import java.util.stream.Stream;
import org.deeplearning4j.nn.conf.graph.AttentionVertex;
import org.deeplearning4j.nn.conf.graph.ElementWiseVertex;
import org.deeplearning4j.nn.conf.graph.FrozenVertex;
import org.deeplearning4j.nn.conf.graph.GraphVertex;
import org.deeplearning4j.nn.conf.graph.L2NormalizeVertex;
import org.deeplearning4j.nn.conf.graph.L2Vertex;
import org.deeplearning4j.nn.conf.graph.MergeVertex;
import org.deeplearning4j.nn.conf.graph.PoolHelperVertex;
import org.deeplearning4j.nn.conf.graph.PreprocessorVertex;
import org.deeplearning4j.nn.conf.graph.ReshapeVertex;
import org.deeplearning4j.nn.conf.graph.ScaleVertex;
import org.deeplearning4j.nn.conf.graph.ShiftVertex;
import org.deeplearning4j.nn.conf.graph.StackVertex;
import org.deeplearning4j.nn.conf.graph.SubsetVertex;
import org.deeplearning4j.nn.conf.graph.UnstackVertex;
import org.deeplearning4j.nn.conf.graph.rnn.DuplicateToTimeSeriesVertex;
import org.deeplearning4j.nn.conf.graph.rnn.LastTimeStepVertex;
import org.deeplearning4j.nn.conf.graph.rnn.ReverseTimeSeriesVertex;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.ActivationLayer;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.samediff.SameDiffLambdaVertex;
import org.deeplearning4j.nn.conf.layers.samediff.SameDiffVertex;
import org.deeplearning4j.nn.conf.preprocessor.CnnToFeedForwardPreProcessor;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;

/** The vertices, which only a ComputationGraph has. */
final class VertexScenarios {
    private static final Filler MASK = shortened(LENGTH);

    private VertexScenarios() {
    }

    static Stream<Scenario> all() {
        Stream<Scenario> elementwise = Stream.of(ElementWiseVertex.Op.values()).map(op ->
                joining(flat("elementwise " + op, dense(FEATURES)), new ElementWiseVertex(op)));
        return Stream.concat(elementwise, Stream.of(
                joining(flat("merge", dense(2)), new MergeVertex()),
                joining(sequence("merge", NCW, simpleRnn(NCW)), new MergeVertex())
                        .masks(MASK, MASK),
                joining(sequence("merge", NWC, simpleRnn(NWC)), new MergeVertex()),
                joining(image("merge", NCHW, new ActivationLayer()), new MergeVertex()),
                joining(image("merge", NHWC, new ActivationLayer()), new MergeVertex()),
                joining(image("residual", NHWC, new ActivationLayer()),
                        new ElementWiseVertex(ElementWiseVertex.Op.Add)),
                joining(flat("L2", dense(FEATURES)), new L2Vertex()),
                joining(flat("stack", dense(FEATURES)), new StackVertex(), new UnstackVertex(1, 2)),
                joining(flat("SameDiff vertex", dense(FEATURES)), new Hypotenuse()).wrongOnStock(),
                following(flat("scale and shift"), new ScaleVertex(1.5), new ShiftVertex(-0.25)),
                following(flat("subset"), new SubsetVertex(1, 2)),
                following(sequence("subset", NCW), new SubsetVertex(1, 2)),
                following(flat("L2 normalise"), new L2NormalizeVertex()),
                following(image("L2 normalise", NCHW), new L2NormalizeVertex()),
                following(flat("reshape"), new ReshapeVertex(-1, 2, 2), new ReshapeVertex(-1, 4)),
                inserting(new Scenario("frozen vertex", InputType.feedForward(2), output()),
                        List.of("input 0"), new FrozenVertex(new ScaleVertex(2))),
                following(image("pool helper", NCHW), new PoolHelperVertex(),
                        new ReshapeVertex(-1, FEATURES * 5 * 3)).forwardOnly(),
                following(image("preprocessor", NCHW),
                        new PreprocessorVertex(new CnnToFeedForwardPreProcessor(6, 4, FEATURES))),
                following(sequence("reverse", NCW), new ReverseTimeSeriesVertex("input 0"))
                        .masks(MASK, MASK),
                following(sequence("last step, repeated", NCW), new LastTimeStepVertex("input 0"),
                        new DuplicateToTimeSeriesVertex("input 0")).masks(MASK, MASK),
                inserting(sequence("attention vertex", NCW, simpleRnn(NCW)), List.of("0", "1", "1"),
                        new AttentionVertex.Builder().nInQueries(FEATURES).nInKeys(FEATURES)
                                .nInValues(FEATURES).nOut(4).nHeads(2).projectInput(true).build()),
                twoInputsAndOutputs()));
    }

    private static Scenario following(Scenario scenario, GraphVertex... vertices) {
        return inserting(scenario, List.of("0"), vertices);
    }

    private static Scenario joining(Scenario scenario, GraphVertex... vertices) {
        return inserting(scenario, List.of("0", "1"), vertices);
    }

    /** Puts a chain of vertices, the first of which reads these layers, before the output layer. */
    private static Scenario inserting(Scenario scenario, List<String> layers,
            GraphVertex... vertices) {
        Layer output = scenario.layers.remove(scenario.layers.size() - 1);
        scenario.vertices = graph -> {
            String[] inputs = layers.toArray(String[]::new);
            for (int index = 0; index < vertices.length; index++) {
                graph.addVertex("vertex " + index, vertices[index], inputs);
                inputs = new String[] {"vertex " + index};
            }
            if (vertices[0] instanceof SameDiffVertex) {
                graph.addLayer("halving", Templates.halvingGradient(), inputs);
                inputs = new String[] {"halving"};
            }
            graph.addLayer("output", output, inputs).setOutputs("output");
        };
        return scenario;
    }

    private static Scenario twoInputsAndOutputs() {
        Scenario scenario = flat("two inputs and outputs");
        scenario.inputs.add(InputType.feedForward(2));
        scenario.vertices = graph -> graph.addLayer("second", output(), "0", "input 1")
                .setOutputs("1", "second");
        return scenario;
    }

    static final class Hypotenuse extends SameDiffLambdaVertex {
        @Override
        public SDVariable defineVertex(SameDiff graph, VertexInputs inputs) {
            return graph.math.sqrt(graph.math.square(inputs.getInput(0))
                    .add(graph.math.square(inputs.getInput(1))));
        }

        @Override
        public InputType getOutputType(int index, InputType... inputs) {
            return inputs[0];
        }
    }
}
