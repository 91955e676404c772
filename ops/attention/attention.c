/* Dot-product attention, with one head or several, and its gradients. ND4J puts the positions last,
 * as [batch, features, time]. Here they are rows, so that the softmax runs along memory. */
#include "ops/activations/softmax.h"
#include "ops/linalg/product.h"
#include "ops/parameters.h"

#include <math.h>

enum {
    QUERIES,
    KEYS,
    VALUES,
    OPERANDS,
    OUTPUT_WEIGHTS = 2 * OPERANDS
};

/* Finite, so that an example whose keys are all masked still gets weights that sum to 1. */
static const double mask_penalty = 1e9;

typedef struct attention {
    nd_value operands[OPERANDS]; /* [batch, heads..., positions, features] */
    nd_value scale;
    nd_value weights; /* [batch, heads..., queries, keys] */
    nd_value output;
} attention;

/* Reads the first three inputs as rows. Each may have features of its own. */
static void read_rows(nd_call *c, int most_rank, nd_value rows[OPERANDS]) {
    nd_value queries = nd_input_of_rank(c, QUERIES, 3, most_rank);
    int rank = queries->rank;
    for (int index = 0; index < OPERANDS; index++) {
        nd_value input = nd_input_of_rank(c, index, rank, rank);
        int64_t shape[4] = {queries->shape[0], queries->shape[1]};
        shape[rank - 2] = input->shape[rank - 2];
        shape[rank - 1] = c->in[index == VALUES ? KEYS : index]->shape[rank - 1];
        rows[index] = nd_transpose_matrices(c, nd_parameter(c, index, queries, rank, shape));
    }
}

/* What to add to the scores, from a mask of [batch, keys]. */
static nd_value penalties(nd_call *c, int input, nd_value keys) {
    int64_t count = keys->shape[keys->rank - 2];
    int64_t batch = nd_input_of_rank(c, input, 2, 2)->shape[0] == 1 ? 1 : keys->shape[0];
    nd_value mask = nd_parameter(c, input, keys, ND_SHAPE(batch, count));
    while (mask->rank < keys->rank) {
        mask = nd_expand(c, mask, 1);
    }
    return nd_mul(c, nd_sub(c, mask, nd_real(c, 1)), nd_real(c, mask_penalty));
}

static void attend(nd_call *c, attention *a, int mask_input) {
    nd_value keys = a->operands[KEYS];
    int last = keys->rank - 1;
    int64_t features = keys->shape[last];
    nd_require(c, a->operands[QUERIES]->shape[last] == features,
               "queries have %" PRId64 " features, but keys have %" PRId64,
               a->operands[QUERIES]->shape[last], features);
    bool scales = nd_integer_argument(c, 0) != 0 && features > 0;
    a->scale = nd_real(c, scales ? 1 / sqrt((double)features) : 1);
    nd_value penalty = mask_input < c->input_count ? penalties(c, mask_input, keys) : NULL;
    nd_value scores = nd_matmul(c, a->operands[QUERIES], nd_transpose_matrices(c, keys));
    scores = nd_mul(c, scores, a->scale);
    scores = penalty != NULL ? nd_add(c, scores, penalty) : scores;
    a->weights = nd_softmax(c, scores, ND_AXIS(last));
    a->output = nd_matmul(c, a->weights, a->operands[VALUES]);
}

static void attend_backward(nd_call *c, const attention *a, nd_value given,
                            nd_value gradients[OPERANDS]) {
    nd_value weights = nd_matmul(c, given, nd_transpose_matrices(c, a->operands[VALUES]));
    nd_value scores = nd_softmax_gradient(c, a->weights, weights, ND_AXIS(weights->rank - 1));
    scores = nd_mul(c, scores, a->scale);
    gradients[QUERIES] = nd_matmul(c, scores, a->operands[KEYS]);
    gradients[KEYS] = nd_matmul(c, nd_transpose_matrices(c, scores), a->operands[QUERIES]);
    gradients[VALUES] = nd_matmul(c, nd_transpose_matrices(c, a->weights), given);
}

static void return_attended(nd_call *c, const attention *a, nd_value output) {
    nd_return(c, nd_transpose_matrices(c, output));
    if (nd_integer_argument(c, 1) != 0) {
        nd_return(c, nd_transpose_matrices(c, a->weights));
    }
}

/* The gradient for `output`, which is in rows. */
static nd_value read_gradient(nd_call *c, int input, nd_value output) {
    nd_value model = nd_transpose_matrices(c, output);
    return nd_transpose_matrices(c, nd_parameter(c, input, model, ND_SHAPE_OF(model)));
}

static void dot_product_attention(nd_call *c) {
    attention a;
    read_rows(c, 4, a.operands);
    attend(c, &a, OPERANDS);
    return_attended(c, &a, a.output);
}
ND_OP(dot_product_attention,
      .summary = "For each query, the mean of the values weighted by softmax(keys . query).",
      .inputs = "queries keys values [mask]", .outputs = "output [weights]",
      .integers = "scale return_weights", .types = ND_FLOATS, .wide = true);

static void dot_product_attention_bp(nd_call *c) {
    attention a;
    read_rows(c, 4, a.operands);
    attend(c, &a, OPERANDS + 1);
    nd_value gradients[OPERANDS];
    attend_backward(c, &a, read_gradient(c, OPERANDS, a.output), gradients);
    for (int index = 0; index < OPERANDS; index++) {
        nd_return(c, nd_transpose_matrices(c, gradients[index]));
    }
}
ND_OP(dot_product_attention_bp, .summary = "The gradients of dot_product_attention.",
      .inputs = "queries keys values gradient [mask]",
      .outputs = "queries_gradient keys_gradient values_gradient", .integers = "scale",
      .types = ND_FLOATS, .wide = true);

/* ---- Several heads ---- */

typedef struct heads {
    int64_t count;
    nd_value rows[OPERANDS];
    nd_value projections[OPERANDS]; /* [heads * size, features] */
    attention attention;
    nd_value merged;
    nd_value output_weights;
    nd_value output;
} heads;

/* Between [batch, positions, heads * size] and [batch, heads, positions, size]. */
static nd_value split_heads(nd_call *c, nd_value x, int64_t count) {
    x = nd_reshape(c, x, ND_SHAPE(x->shape[0], x->shape[1], count, x->shape[2] / count));
    return nd_dense(c, nd_move_axis(c, x, 2, 1), NULL);
}

static nd_value merge_heads(nd_call *c, nd_value x) {
    return nd_reshape(c, nd_move_axis(c, x, 1, 2),
                      ND_SHAPE(x->shape[0], x->shape[2], x->shape[1] * x->shape[3]));
}

static heads attend_by_heads(nd_call *c, int mask_input) {
    heads h = {.count = nd_input_of_rank(c, OPERANDS, 3, 3)->shape[0]};
    nd_require(c, h.count > 0, "query_weights have shape %s, expected at least one head",
               ND_SHAPE_TEXT(c->in[OPERANDS]));
    read_rows(c, 3, h.rows);
    for (int index = 0; index < OPERANDS; index++) {
        nd_value x = h.rows[index];
        int64_t size = nd_input_of_rank(c, OPERANDS + index, 3, 3)->shape[1];
        nd_value weights =
            nd_parameter(c, OPERANDS + index, x, ND_SHAPE(h.count, size, x->shape[2]));
        h.projections[index] = nd_reshape(c, weights, ND_SHAPE(h.count * size, x->shape[2]));
        h.attention.operands[index] =
            split_heads(c, nd_matmul(c, x, nd_transpose(c, h.projections[index])), h.count);
    }
    attend(c, &h.attention, mask_input);
    h.merged = merge_heads(c, h.attention.output);
    int64_t outputs = nd_input_of_rank(c, OUTPUT_WEIGHTS, 2, 2)->shape[1];
    h.output_weights =
        nd_parameter(c, OUTPUT_WEIGHTS, h.merged, ND_SHAPE(h.merged->shape[2], outputs));
    h.output = nd_matmul(c, h.merged, h.output_weights);
    return h;
}

#define HEAD_INPUTS "queries keys values query_weights key_weights value_weights output_weights"

static void multi_head_dot_product_attention(nd_call *c) {
    heads h = attend_by_heads(c, OUTPUT_WEIGHTS + 1);
    return_attended(c, &h.attention, h.output);
}
ND_OP(multi_head_dot_product_attention,
      .summary = "dot_product_attention on a projection for each head, projected to one output.",
      .inputs = HEAD_INPUTS " [mask]", .outputs = "output [weights]",
      .integers = "scale return_weights", .types = ND_FLOATS, .wide = true);

static void multi_head_dot_product_attention_bp(nd_call *c) {
    heads h = attend_by_heads(c, OUTPUT_WEIGHTS + 2);
    nd_value given = nd_dense(c, read_gradient(c, OUTPUT_WEIGHTS + 1, h.output), NULL);
    nd_value merged = nd_matmul(c, given, nd_transpose(c, h.output_weights));
    nd_value projected[OPERANDS];
    attend_backward(c, &h.attention, split_heads(c, merged, h.count), projected);
    for (int index = 0; index < OPERANDS; index++) {
        projected[index] = merge_heads(c, projected[index]);
        nd_return(c,
                  nd_transpose_matrices(c, nd_matmul(c, projected[index], h.projections[index])));
    }
    for (int index = 0; index < OPERANDS; index++) {
        nd_return(c, nd_reshape(c, nd_matrix_gradient(c, projected[index], h.rows[index]),
                                ND_SHAPE_OF(c->in[OPERANDS + index])));
    }
    nd_return(c, nd_matrix_gradient(c, h.merged, given));
}
ND_OP(multi_head_dot_product_attention_bp,
      .summary = "The gradients of multi_head_dot_product_attention.",
      .inputs = HEAD_INPUTS " gradient [mask]",
      .outputs = "queries_gradient keys_gradient values_gradient query_weights_gradient "
                 "key_weights_gradient value_weights_gradient output_weights_gradient",
      .integers = "scale", .types = ND_FLOATS, .wide = true);
