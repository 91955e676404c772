package dev.nd4c.exec;

import java.util.Collections;
import java.util.List;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.CustomOpDescriptor;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.factory.Nd4j;

/** Turns a {@link CustomOp} into a call. Its arguments are the context's, where there is one. */
final class DeclarableOps {
    private DeclarableOps() {
    }

    /** Runs the op and returns its outputs. Any that it had to make are left on it as well. */
    static INDArray[] run(CustomOp op, OpContext context) {
        List<INDArray> inputs = context == null ? op.inputArguments() : context.getInputArrays();
        List<INDArray> outputs = context == null ? op.outputArguments() : context.getOutputArrays();
        if (outputs.isEmpty() && op.isInplaceCall()) {
            outputs = inputs.subList(0, Math.min(inputs.size(), infer(op, context).size()));
        }
        Call call = withArguments(op, context, inputs);
        for (INDArray output : outputs) {
            call.output(output);
        }
        INDArray[] made = call.run();
        if (!outputs.isEmpty()) {
            return outputs.toArray(made);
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
        return withArguments(op, context, inputs).infer();
    }

    private static Call withArguments(CustomOp op, OpContext context, List<INDArray> inputs) {
        Call call = Call.of(Ops.named(op.opName()));
        for (INDArray input : inputs) {
            call.input(input);
        }
        if (context != null) {
            context.getIArguments().forEach(call::integer);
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
