package org.deeplearning4j.cuda.recurrent;

import dev.nd4c.exec.Call;
import java.util.Map;
import org.nd4j.linalg.activations.IActivation;
import org.nd4j.linalg.activations.impl.ActivationELU;
import org.nd4j.linalg.activations.impl.ActivationHardSigmoid;
import org.nd4j.linalg.activations.impl.ActivationIdentity;
import org.nd4j.linalg.activations.impl.ActivationLReLU;
import org.nd4j.linalg.activations.impl.ActivationReLU;
import org.nd4j.linalg.activations.impl.ActivationSigmoid;
import org.nd4j.linalg.activations.impl.ActivationSoftPlus;
import org.nd4j.linalg.activations.impl.ActivationSoftSign;
import org.nd4j.linalg.activations.impl.ActivationTanH;
import org.nd4j.linalg.api.ops.impl.layers.recurrent.config.LSTMActivations;

/** One of DL4J's activations as the LSTM ops take it: a number, and some parameters. */
final class CellActivation {
    private static final Map<Class<?>, CellActivation> FIXED = Map.of(
            ActivationTanH.class, new CellActivation(LSTMActivations.TANH),
            ActivationSigmoid.class, new CellActivation(LSTMActivations.SIGMOID),
            ActivationHardSigmoid.class, new CellActivation(LSTMActivations.HARD_SIGMOID),
            ActivationSoftSign.class, new CellActivation(LSTMActivations.SOFTSIGN),
            ActivationSoftPlus.class, new CellActivation(LSTMActivations.SOFTPLUS),
            ActivationIdentity.class, new CellActivation(LSTMActivations.AFFINE, 1, 0));

    private final LSTMActivations kind;
    private final double[] parameters;

    private CellActivation(LSTMActivations kind, double... parameters) {
        this.kind = kind;
        this.parameters = parameters;
    }

    /** Null if the ops lack it. A subclass may compute anything, so the class must be exact. */
    static CellActivation of(IActivation activation) {
        Class<?> type = activation.getClass();
        if (type == ActivationReLU.class && activation.equals(new ActivationReLU())) {
            return new CellActivation(LSTMActivations.RELU);
        }
        if (type == ActivationLReLU.class) {
            return new CellActivation(
                    LSTMActivations.LEAKY_RELU, ((ActivationLReLU) activation).getAlpha());
        }
        if (type == ActivationELU.class) {
            return new CellActivation(LSTMActivations.ELU, ((ActivationELU) activation).getAlpha());
        }
        return FIXED.get(type);
    }

    Call addTo(Call call) {
        for (double parameter : parameters) {
            call.real(parameter);
        }
        return call.integer(kind.ordinal());
    }
}
