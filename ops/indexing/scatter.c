/* Ops that combine updates into an array at indices. */
#include "ops/indexing/coordinates.h"
#include "ops/indexing/lines.h"

/* The first input itself where it is also the output, so that the cost is that of the updates. */
static nd_value target_of(nd_call *c) {
    nd_value output = nd_given_output(c, 0);
    bool in_place = !c->inferring && output != NULL && nd_array_same_view(output, c->in[0]);
    return in_place ? c->in[0] : nd_copy(c, c->in[0], NULL);
}

/* The updates in the shape that the indices call for. Axes of size 1 may differ. */
static nd_value updates_input(nd_call *c, int input, nd_sizes wanted) {
    nd_value updates = c->in[input];
    int64_t count = 0;
    nd_check(c, nd_shape_count(ND_SHAPE_OF(&wanted), &count));
    bool agrees = updates->count == count;
    for (int axis = 0, own = 0; agrees && count > 0 && axis < wanted.rank; axis++) {
        if (wanted.shape[axis] != 1) {
            while (updates->shape[own] == 1) {
                own++;
            }
            agrees = updates->shape[own++] == wanted.shape[axis];
        }
    }
    nd_require(c, agrees, "updates have shape %s, but the indices call for %s",
               ND_SHAPE_TEXT(updates), ND_SHAPE_TEXT(&wanted));
    return count > 0 ? nd_reshape(c, updates, ND_SHAPE_OF(&wanted)) : updates;
}

static void scatter_rows_with(nd_call *c, nd_combiner combiner) {
    nd_value x = nd_input_of_rank(c, 0, 1, ND_MAX_RANK);
    nd_value indices = nd_index_input(c, 1, 0, x->shape[0] - 1);
    nd_value updates = updates_input(c, 2, nd_replace_axes(c, x, 0, 1, ND_SHAPE_OF(indices)));
    nd_value target = target_of(c);
    nd_scatter(c, combiner, target, 1, indices, updates);
    nd_return(c, target);
}

static void scatter_rows(nd_call *c) {
    scatter_rows_with(c, *(const nd_combiner *)c->op->data);
}

static void scatter_at_coordinates(nd_call *c) {
    nd_coordinates at = nd_coordinates_input(c, 1, c->in[0]);
    nd_value updates = updates_input(c, 2, at.taken);
    nd_value target = target_of(c);
    nd_scatter(c, *(const nd_combiner *)c->op->data, target, at.leading, at.positions, updates);
    nd_return(c, target);
}

#define SCATTER(op, function, combiner, other_names, text)                                 \
    {                                                                                      \
        .name = #op, .run = function, .data = &(const nd_combiner){ND_SCATTER_##combiner}, \
        .synonyms = other_names, .summary = text, .inputs = "input indices updates",       \
        .outputs = "output", .in_place = true                                              \
    }
#define ROWS(op, combiner, synonym, text) \
    SCATTER(op, scatter_rows, combiner, synonym, text " the rows that the indices name, in order.")
#define SUB_ARRAYS(op, combiner, text)                  \
    SCATTER(op, scatter_at_coordinates, combiner, NULL, \
            text " the sub-arrays at the coordinates in the indices, in order.")

static const nd_op scatters[] = {
    ROWS(scatter_upd, ASSIGN, "ScatterUpdate", "Assigns updates to"),
    ROWS(scatter_add, ADD, "ScatterAdd", "Adds updates to"),
    ROWS(scatter_sub, SUBTRACT, "ScatterSub", "Subtracts updates from"),
    ROWS(scatter_mul, MULTIPLY, "ScatterMul", "Multiplies by updates"),
    ROWS(scatter_div, DIVIDE, "ScatterDiv", "Divides by updates"),
    ROWS(scatter_max, MAXIMUM, "ScatterMax", "Raises to at least the updates"),
    ROWS(scatter_min, MINIMUM, "ScatterMin", "Lowers to at most the updates"),
    SUB_ARRAYS(scatter_nd_update, ASSIGN, "Assigns updates to"),
    SUB_ARRAYS(scatter_nd_add, ADD, "Adds updates to"),
    SUB_ARRAYS(scatter_nd_sub, SUBTRACT, "Subtracts updates from"),
};
ND_OP_TABLE(scatters);

static void scatter_nd(nd_call *c) {
    nd_integers shape = nd_integers_of(c, 2);
    nd_value target = nd_new(c, c->in[1]->dtype, shape.count, shape.values, NULL);
    nd_coordinates at = nd_coordinates_input(c, 0, target);
    nd_scatter(c, ND_SCATTER_ADD, target, at.leading, at.positions, updates_input(c, 1, at.taken));
    nd_return(c, target);
}
ND_OP(scatter_nd, .summary = "Zeros of a shape, plus updates at the coordinates in the indices.",
      .inputs = "indices updates shape", .outputs = "output");

/* The integers are an operation, a counted list of the axes that a sub-array spans, and a counted
 * list of indices unless those are the third input. Without integers the call is scatter_upd's. */
static void scatter_update(nd_call *c) {
    static const nd_combiner operations[] = {
        ND_SCATTER_ADD,    ND_SCATTER_SUBTRACT,         ND_SCATTER_MULTIPLY,
        ND_SCATTER_DIVIDE, ND_SCATTER_REVERSE_SUBTRACT, ND_SCATTER_REVERSE_DIVIDE,
        ND_SCATTER_ASSIGN};
    if (c->input_count > 2 && c->arguments->integer_count == 0) {
        scatter_rows_with(c, ND_SCATTER_ASSIGN);
        return;
    }
    nd_value x = c->in[0];
    nd_combiner combiner = operations[nd_integer_within(c, 0, 0, 6)];
    int spanned = (int)nd_integer_within(c, 1, 0, nd_max(0, c->arguments->integer_count - 2));
    nd_integers listed = {nd_integers_from(c, 2).values, spanned};
    nd_axes axes = spanned > 0 ? nd_axis_set(c, listed, x->rank) : 0;
    nd_integers list = nd_integers_from(c, 3 + spanned);
    nd_value indices = c->input_count > 2
                           ? nd_vector_of(c, nd_input_of_type(c, 2, ND_INTEGERS))
                           : nd_from_host(c, ND_INT64, ND_SHAPE(list.count), list.values);
    nd_value target = nd_lines_of(c, x, axes);
    int leading = target->rank - 1;
    int64_t width = target->shape[leading];
    nd_require_indices(c, "indices", indices, 0, x->count / nd_max(width, 1) - 1);
    nd_value updates = c->in[1];
    updates = updates->rank == x->rank ? nd_lines_of(c, updates, axes) : updates;
    nd_require(c,
               width > 0 && updates->count % width == 0 && updates->count / width == indices->count,
               "updates have shape %s, expected %" PRId64 " sub-arrays of %" PRId64 " elements",
               ND_SHAPE_TEXT(c->in[1]), indices->count, width);
    if (!c->inferring && indices->count > 0) {
        nd_scatter(c, combiner, target, leading, indices,
                   nd_reshape(c, updates, ND_SHAPE(indices->count, width)));
        nd_assign(c, x, nd_from_lines(c, target, x, axes));
    }
    nd_return(c, x);
}
ND_OP(scatter_update, .synonyms = "scatterupdate",
      .summary = "Changes sub-arrays of its input. The operations from 0 are add, subtract, "
                 "multiply, divide, reverse subtract, reverse divide and assign.",
      .inputs = "input updates [indices]", .outputs = "output",
      .integers = "[operation] [axis_count] [axes_then_index_count_then_indices...]",
      .in_place = true);

static void invert_permutation(nd_call *c) {
    nd_value x = c->in[0];
    nd_value places = nd_vector_of(c, nd_index_input(c, 0, 0, x->count - 1));
    nd_value inverse =
        nd_copy(c, nd_full(c, nd_integer(c, -1), ND_INT64, ND_SHAPE(x->count)), NULL);
    nd_scatter(c, ND_SCATTER_ASSIGN, inverse, 1, places, nd_iota(c, x->count));
    if (!c->inferring && x->count > 0) {
        const int64_t *least = nd_read(c, nd_reduce(c, ND_MINIMUM, inverse, ND_AXIS(0)), ND_INT64);
        nd_require(c, *least >= 0, "the permutation holds a value twice, expected each once");
    }
    nd_return(c, x->count > 0 ? nd_cast(c, nd_reshape(c, inverse, ND_SHAPE_OF(x)), x->dtype) : x);
}
ND_OP(invert_permutation, .synonyms = "InvertPermutation",
      .summary = "The permutation that undoes another.", .inputs = "permutation",
      .outputs = "inverse");
