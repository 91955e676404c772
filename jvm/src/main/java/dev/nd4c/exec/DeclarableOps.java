package dev.nd4c.exec;

import dev.nd4c.array.Layouts;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.CustomOpDescriptor;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

/** Turns a {@link CustomOp} into a call. Its arguments are the context's, where there is one. */
final class DeclarableOps {
    /** The runtime would promote their operands, but ND4J's programs expect a refusal. */
    private static final Set<String> COMPARISONS =
            Set.of("equals", "not_equals", "less", "less_equal", "greater", "greater_equal");
    /** The ops behind {@code Nd4j}'s own methods, whose results programs index by one number. */
    private static final Set<String> KEEP_ORDER = Set.of("concat", "stack", "tile", "repeat");
    /** An argument of these names the order of their result. */
    private static final Set<String> TAKE_ORDER = Set.of("order", "reshape", "create");

    private DeclarableOps() {
    }

    /** Runs the op and returns its outputs. Any that it had to make are left on it as well. */
    static INDArray[] run(CustomOp op, OpContext context) {
        List<INDArray> inputs = context == null ? op.inputArguments() : context.getInputArrays();
        List<INDArray> outputs = context == null ? op.outputArguments() : context.getOutputArrays();
        boolean inPlace =
                op.isInplaceCall() || context != null && ((Nd4cContext) context).isInPlace();
        if (outputs.isEmpty() && inPlace) {
            outputs = inputs.subList(0, Math.min(inputs.size(), infer(op, context).size()));
        }
        List<INDArray> targets = withSpares(op, context, outputs);
        Call call = withArguments(op, context, inputs);
        for (INDArray target : targets) {
            call.output(target);
        }
        INDArray[] made = call.run();
        if (!outputs.isEmpty()) {
            return outputs.toArray(made);
        }
        for (int index = 0; index < made.length; index++) {
            INDArray result = made[index];
            char order = orderOf(op, inputs, result.shape(), result.ordering());
            if (order != result.ordering()) {
                made[index] = result.dup(order);
                result.close();
            }
        }
        if (context == null) {
            op.addOutputArgument(made);
        } else {
            context.setOutputArrays(made);
        }
        return made;
    }

    /** The outputs' descriptions, or none while the op has yet to be given its inputs. */
    static List<LongShapeDescriptor> infer(CustomOp op, OpContext context) {
        List<INDArray> inputs = context == null ? op.inputArguments() : context.getInputArrays();
        CustomOpDescriptor descriptor = Ops.descriptors().get(op.opName());
        if (inputs.isEmpty() && descriptor != null && descriptor.getNumInputs() > 0) {
            return Collections.emptyList();
        }
        List<LongShapeDescriptor> shapes = withArguments(op, context, inputs).infer();
        shapes.replaceAll(shape -> {
            char order = orderOf(op, inputs, shape.getShape(), shape.getOrder());
            return order == shape.getOrder() ? shape : LongShapeDescriptor.fromShape(
                    shape.getShape(), Layouts.denseStrides(shape.getShape(), order), 1, order,
                    shape.dataType(), false);
        });
        return shapes;
    }

    /** A caller may bring only the first outputs. The other results go to arrays of no use. */
    private static List<INDArray> withSpares(
            CustomOp op, OpContext context, List<INDArray> outputs) {
        CustomOpDescriptor descriptor = Ops.descriptors().get(op.opName());
        if (outputs.isEmpty() || descriptor == null
                || outputs.size() >= descriptor.getNumOutputs()) {
            return outputs;
        }
        List<INDArray> targets = new ArrayList<>(outputs);
        infer(op, context).stream().skip(outputs.size())
                .forEach(shape -> targets.add(Nd4j.create(shape, false)));
        return targets;
    }

    /**
     * The runtime lays a result out by its inputs' strides. But an array's order decides what a
     * single index means, so as on stock it is f only where the first input says that it is.
     */
    private static char orderOf(CustomOp op, List<INDArray> inputs, long[] shape, char laidOut) {
        char first = inputs.isEmpty() ? laidOut : inputs.get(0).ordering();
        if (first == laidOut || first == 'f' && !KEEP_ORDER.contains(op.opName())
                || TAKE_ORDER.contains(op.opName())) {
            return laidOut;
        }
        // The order of a vector decides nothing, and is not worth a copy.
        boolean matters = Layouts.length(shape) > Arrays.stream(shape).max().orElse(1);
        return matters ? first : laidOut;
    }

    private static Call withArguments(CustomOp op, OpContext context, List<INDArray> inputs) {
        if (COMPARISONS.contains(op.opName()) && inputs.size() == 2
                && inputs.get(0).dataType() != inputs.get(1).dataType()) {
            throw new ND4JIllegalStateException(op.opName() + ": x is " + inputs.get(0).dataType()
                    + " but y is " + inputs.get(1).dataType() + ", and they must have one type");
        }
        Call call = Call.of(Ops.named(op.opName()));
        for (INDArray input : inputs) {
            call.input(input);
        }
        if (context != null) {
            context.getIArguments().forEach(call::integer);
            for (long axis : Quirks.lostAxes(op)) {
                call.integer(axis);
            }
            context.getTArguments().forEach(call::real);
            context.getBArguments().forEach(call::flag);
            context.getDArguments().forEach(call::type);
            return call.random(NumberedOps.generator(((Nd4cContext) context).random()));
        }
        for (long value : op.iArgs()) {
            call.integer(value);
        }
        for (double value : op.tArgs()) {
            call.real(value);
        }
        for (boolean value : op.bArgs()) {
            call.flag(value);
        }
        for (DataType value : op.dArgs()) {
            call.type(value);
        }
        return call.random(NumberedOps.generator(Nd4j.getRandom()));
    }
}
