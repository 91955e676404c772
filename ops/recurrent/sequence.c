/* Views of sequences, their histories and their lengths. */
#include "ops/recurrent/sequence.h"

#include <string.h>

nd_value nd_from_format(nd_call *c, nd_value x, nd_sequence_format format) {
    return nd_move_axis(c, x, (int)format, 0);
}

nd_value nd_to_format(nd_call *c, nd_value sequence, nd_sequence_format format) {
    return nd_move_axis(c, sequence, 0, (int)format);
}

nd_value nd_reverse_time(nd_call *c, nd_value sequence) {
    int64_t steps = sequence->shape[0];
    return steps > 1 ? nd_slice(c, sequence, 0, steps - 1, steps, -1) : sequence;
}

int64_t nd_step_count(nd_value sequence) {
    return sequence->count > 0 ? sequence->shape[0] : 0;
}

nd_value nd_at(nd_call *c, nd_value sequence, int64_t step) {
    return nd_select(c, sequence, 0, step);
}

nd_value nd_part(nd_call *c, nd_value x, int64_t index, int64_t count) {
    int64_t size = x->shape[x->rank - 1] / count;
    return nd_slice(c, x, x->rank - 1, index * size, size, 1);
}

nd_value nd_new_sequence(nd_call *c, nd_value model, int64_t features) {
    return nd_new_blank(c, model->dtype, ND_SHAPE(model->shape[0], model->shape[1], features),
                        NULL);
}

nd_value nd_new_history(nd_call *c, nd_value sequence, int64_t features) {
    return nd_new_blank(c, sequence->dtype,
                        ND_SHAPE(sequence->shape[0] + 1, sequence->shape[1], features), NULL);
}

nd_value nd_start_history(nd_call *c, nd_value sequence, nd_value initial) {
    nd_value history = nd_new_history(c, sequence, initial->shape[1]);
    nd_assign(c, nd_at(c, history, 0), initial);
    return history;
}

nd_value nd_before_steps(nd_call *c, nd_value history) {
    return nd_slice(c, history, 0, 0, history->shape[0] - 1, 1);
}

nd_value nd_after_steps(nd_call *c, nd_value history) {
    return nd_slice(c, history, 0, 1, history->shape[0] - 1, 1);
}

nd_value nd_final_state(nd_call *c, nd_value history) {
    return nd_at(c, history, history->shape[0] - 1);
}

nd_value nd_zero_state(nd_call *c, nd_value sequence, int64_t features) {
    return nd_full(c, nd_integer(c, 0), sequence->dtype, ND_SHAPE(sequence->shape[1], features));
}

nd_value nd_step_weights(nd_call *c, nd_value sequence, nd_value weights) {
    return sequence->shape[0] > 1 ? nd_dense(c, weights, NULL) : weights;
}

nd_value nd_active_steps(nd_call *c, int input, nd_value sequence, int64_t longest) {
    int64_t steps = sequence->shape[0];
    int64_t batch = sequence->shape[1];
    nd_named_parameter(c, input, "lengths", sequence, ND_SHAPE(batch));
    nd_integers lengths = nd_integers_of(c, input);
    for (int example = 0; example < lengths.count; example++) {
        int64_t length = lengths.values[example];
        nd_require(c, length >= 0 && length <= longest,
                   "lengths[%d] is %" PRId64 ", but the input has %" PRId64 " steps", example,
                   length, steps);
    }
    nd_value limits = nd_expand(c, nd_cast(c, c->in[input], ND_INT64), 1);
    return nd_less(c, nd_coordinate(c, ND_SHAPE(steps, batch, 1), 0), limits);
}

nd_value nd_if_active(nd_call *c, nd_value active, nd_value x) {
    return active != NULL ? nd_where(c, active, x, nd_integer(c, 0)) : x;
}

nd_value nd_unless_idle(nd_call *c, nd_value active, int64_t step, nd_value value, nd_value idle) {
    return active != NULL ? nd_where(c, nd_at(c, active, step), value, idle) : value;
}

nd_value nd_side_by_side(nd_call *c, nd_value first, nd_value second, int axis) {
    int64_t shape[ND_MAX_RANK];
    memcpy(shape, first->shape, (size_t)first->rank * sizeof *shape);
    shape[axis] += second->shape[axis];
    nd_value both = nd_new_blank(c, first->dtype, first->rank, shape, NULL);
    nd_assign(c, nd_slice(c, both, axis, 0, first->shape[axis], 1), first);
    nd_assign(c, nd_slice(c, both, axis, first->shape[axis], second->shape[axis], 1), second);
    return both;
}
