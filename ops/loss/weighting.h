/* What the losses with the inputs "predictions weights labels" share: the weights, ND4J's four
 * reductions, and the gradients of both. A loss only says how it scores predictions. */
#ifndef ND_OPS_LOSS_WEIGHTING_H
#define ND_OPS_LOSS_WEIGHTING_H

#include "ops/arguments.h"

/* The derivatives of the scores, each in the shape of the predictions. */
typedef struct nd_loss_slopes {
    nd_value predictions;
    nd_value labels;
} nd_loss_slopes;

/* Both functions get predictions and labels of one shape, in float32 or float64. */
typedef struct nd_loss {
    /* The unweighted losses, in the rank of the predictions. */
    nd_value (*score)(nd_call *c, nd_value predictions, nd_value labels);
    nd_loss_slopes (*slopes)(nd_call *c, nd_value predictions, nd_value labels);
    /* It folds the last axis, which the weights and the unreduced result may then lack. */
    bool over_classes;
} nd_loss;

/* These run the loss that is the op's data. */
void nd_run_loss(nd_call *c);
void nd_run_loss_gradient(nd_call *c);

#define ND_LOSS_RECORD(op_name, function, loss, ...)                                           \
    {                                                                                          \
        .name = (op_name), .run = (function), .data = &(loss),                                 \
        .inputs = "predictions weights labels", .types = ND_NUMBERS, .wide = true, __VA_ARGS__ \
    }

/* The records of a loss and of its gradient. The first integer argument is the reduction. */
#define ND_LOSS_OPS(op_name, loss, integer_names, real_names, ...)                                 \
    ND_LOSS_RECORD(op_name, nd_run_loss, loss, .integers = (integer_names), .reals = (real_names), \
                   .outputs = "loss", __VA_ARGS__),                                                \
        ND_LOSS_RECORD(op_name "_grad", nd_run_loss_gradient, loss, .integers = (integer_names),   \
                       .reals = (real_names),                                                      \
                       .summary =                                                                  \
                           "The gradients of " op_name ", or of its sum if it is not reduced.",    \
                       .outputs = "predictions_gradient weights_gradient labels_gradient")

#endif
