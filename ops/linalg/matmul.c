/* The ops that multiply matrices, and their gradients. */
#include "ops/arguments.h"
#include "ops/linalg/product.h"

/* ---- matmul ---- */

static nd_value transposed_if(nd_call *c, bool transposed, nd_value x) {
    return transposed ? nd_transpose_matrices(c, x) : x;
}

/* Input 0 or 1 as it enters the product. A vector is a row on the left, a column on the right. */
static nd_value factor(nd_call *c, int index) {
    nd_value x = nd_input_of_rank(c, index, 1, ND_MAX_RANK);
    nd_input_of_type(c, index, ND_NUMBERS);
    if (x->rank == 1) {
        return nd_expand(c, x, index);
    }
    return transposed_if(c, nd_integer_or(c, index, 0) != 0, x);
}

static bool transposes_product(const nd_call *c) {
    return nd_integer_or(c, 2, 0) != 0 && c->in[0]->rank > 1 && c->in[1]->rank > 1;
}

/* The axes of the product that only stand in for a vector's missing one. */
static nd_axes vector_axes(const nd_call *c, int rank) {
    return (c->in[0]->rank == 1 ? ND_AXIS(rank - 2) : 0) |
           (c->in[1]->rank == 1 ? ND_AXIS(rank - 1) : 0);
}

/* What the caller's output holds before the call, in the shape of the product. */
static nd_value previous_output(nd_call *c, int index, nd_value product) {
    nd_value output = nd_given_output(c, index);
    nd_require(c, output->count == product->count, "the output has shape %s, expected %s",
               ND_SHAPE_TEXT(output), ND_SHAPE_TEXT(product));
    return nd_widen(c, nd_reshape(c, output, ND_SHAPE_OF(product)));
}

static nd_value scaled(nd_call *c, nd_value x, double scale) {
    return scale == 1 ? x : nd_mul(c, x, nd_real(c, scale));
}

/* What beta scales: the third input, which SameDiff imports from ONNX's Gemm, or else the output.
 */
static nd_value addend(nd_call *c, nd_value product) {
    if (c->input_count < 3) {
        return previous_output(c, 0, product);
    }
    return nd_broadcast(c, nd_widen(c, nd_input_of_type(c, 2, ND_NUMBERS)), ND_SHAPE_OF(product));
}

static void matmul(nd_call *c) {
    nd_value a = factor(c, 0);
    nd_value b = factor(c, 1);
    nd_dtype dtype = nd_promote(a->dtype, b->dtype);
    double alpha = nd_real_or(c, 0, 1);
    bool has_addend = c->input_count == 3;
    double beta = has_addend || nd_given_output(c, 0) != NULL ? nd_real_or(c, 1, has_addend) : 0;
    if (alpha != 1) {
        /* The product alone may be out of a narrow float's range. */
        a = nd_widen(c, a);
    }
    nd_value product = transposed_if(c, transposes_product(c), nd_matmul(c, a, b));
    product = scaled(c, nd_squeeze(c, product, vector_axes(c, product->rank)), alpha);
    if (beta != 0) {
        product = nd_add(c, product, scaled(c, addend(c, product), beta));
    }
    nd_return(c, nd_cast(c, product, dtype));
}
ND_OP(matmul, .synonyms = "mmul mMul gemm gemv dot",
      .summary = "alpha * a * b + beta * (addend, or output), for vectors, matrices or batches.",
      .inputs = "a b [addend]", .outputs = "product",
      .integers = "[transpose_a] [transpose_b] [transpose_product]", .reals = "[alpha] [beta]");

/* Input `index`, the gradient of a result of this shape. A scalar stands for every element. */
static nd_value result_gradient(nd_call *c, int index, int rank, const int64_t *shape) {
    nd_value gradient = nd_input_of_type(c, index, ND_FLOATS);
    if (gradient->count == 1) {
        return nd_broadcast(c, nd_reshape(c, gradient, 0, NULL), rank, shape);
    }
    return nd_input_of_shape(c, index, rank, shape);
}

/* Hands back the gradient of input 0 or 1, given that of its factor before broadcasting. */
static void return_factor_gradient(nd_call *c, int index, nd_value gradient) {
    nd_value input = c->in[index];
    nd_value entered = factor(c, index);
    int added = gradient->rank - entered->rank;
    nd_axes repeated = 0;
    for (int axis = 0; axis < gradient->rank - 2; axis++) {
        if (gradient->shape[axis] != (axis < added ? 1 : entered->shape[axis - added])) {
            repeated |= ND_AXIS(axis);
        }
    }
    gradient = repeated == 0 ? gradient : nd_sum(c, gradient, repeated);
    gradient = transposed_if(c, nd_integer_or(c, index, 0) != 0, gradient);
    gradient = scaled(c, nd_reshape(c, gradient, ND_SHAPE_OF(input)), nd_real_or(c, 0, 1));
    nd_return(c, nd_cast(c, gradient, input->dtype));
}

static void matmul_bp(nd_call *c) {
    nd_value a = factor(c, 0);
    nd_value b = factor(c, 1);
    nd_input_of_type(c, 1, ND_FLOATS);
    nd_value product = nd_matmul(c, a, b); /* only its shape is used, so it is never computed */
    product = transposed_if(c, transposes_product(c), product);
    nd_value result = nd_squeeze(c, product, vector_axes(c, product->rank));
    nd_value gradient = result_gradient(c, 2, ND_SHAPE_OF(result));
    gradient =
        transposed_if(c, transposes_product(c), nd_reshape(c, gradient, ND_SHAPE_OF(product)));
    return_factor_gradient(c, 0, nd_matmul(c, gradient, nd_transpose_matrices(c, b)));
    return_factor_gradient(c, 1, nd_matmul(c, nd_transpose_matrices(c, a), gradient));
}
ND_OP(matmul_bp, .summary = "The gradients of matmul.", .inputs = "a b gradient",
      .outputs = "a_gradient b_gradient",
      .integers = "[transpose_a] [transpose_b] [transpose_product]", .reals = "[alpha]",
      .types = ND_FLOATS);

/* ---- batched_gemm ---- */

/* Matrix `input`, transposed if integer argument `option` says so, as 0 or 1 or in CBLAS's codes.
 */
static nd_value gemm_factor(nd_call *c, int input, int option) {
    enum {
        AS_IS = 111,
        TRANSPOSED = 112
    };
    int64_t form = nd_integer_argument(c, option);
    nd_require(c, form == 0 || form == 1 || form == AS_IS || form == TRANSPOSED,
               "transpose_%c is %" PRId64 ", expected 0, 1, 111 or 112", 'a' + option, form);
    nd_input_of_type(c, input, ND_FLOATS);
    return transposed_if(c, form == 1 || form == TRANSPOSED, nd_input_of_rank(c, input, 2, 2));
}

/* One product's number from input 0 or 1, which has one for each product or one for all. */
static nd_value gemm_scale(nd_call *c, int input, int product, int count) {
    nd_value scales = c->in[input];
    nd_require(c, scales->count == 1 || scales->count == count,
               "%s has shape %s, expected 1 or %d elements", nd_input_name(c, input),
               ND_SHAPE_TEXT(scales), count);
    scales = nd_broadcast(c, nd_reshape(c, scales, ND_SHAPE(scales->count)), ND_SHAPE(count));
    return nd_select(c, scales, 0, product);
}

/* The matrices' own shapes decide the sizes, since SameDiff sends wrong leading dimensions. */
static void batched_gemm(nd_call *c) {
    int count = (int)nd_integer_within(c, 8, 1, INT32_MAX / 4);
    nd_require(c, c->input_count == 2 + 2 * count, "got %d inputs, expected %d for %d products",
               c->input_count, 2 + 2 * count, count);
    for (int index = 0; index < count; index++) {
        nd_value product =
            nd_matmul(c, gemm_factor(c, 2 + index, 0), gemm_factor(c, 2 + count + index, 1));
        nd_value result = nd_mul(c, nd_widen(c, product), gemm_scale(c, 0, index, count));
        nd_value beta = gemm_scale(c, 1, index, count);
        if (nd_given_output(c, index) != NULL) {
            nd_value sum = nd_add(c, result, nd_mul(c, previous_output(c, index, product), beta));
            result = nd_where(c, nd_equal(c, beta, nd_integer(c, 0)), result, sum);
        }
        nd_return(c, nd_cast(c, result, product->dtype));
    }
}
ND_OP(batched_gemm,
      .summary = "alpha * a * b + beta * output for a list of matrices a, then a list of b.",
      .inputs = "alphas betas matrices...", .outputs = "products...",
      .integers = "transpose_a transpose_b m n k lda ldb ldc count", .types = ND_FLOATS);

/* ---- tensormmul ---- */

/* An input with its axes regrouped as a matrix of those that are kept by those that are summed. */
typedef struct contracted {
    int order[ND_MAX_RANK]; /* the kept axes, then the summed ones as they were listed */
    int kept;
    nd_value permuted;
    nd_value matrix;
} contracted;

/* Reads a count and that many axes from the integer arguments at `*next`, and moves past them. */
static contracted read_contracted(nd_call *c, int input, int *next) {
    nd_value x = nd_input_of_type(c, input, ND_NUMBERS);
    int64_t count = nd_integer_argument(c, (*next)++);
    nd_require(c, count >= 0 && count <= x->rank, "cannot sum %" PRId64 " axes of %s, of shape %s",
               count, nd_input_name(c, input), ND_SHAPE_TEXT(x));
    contracted side = {.kept = x->rank - (int)count};
    int64_t sizes[] = {1, 1};
    nd_axes summed = 0;
    for (int index = side.kept; index < x->rank; index++) {
        int axis = nd_axis(c, nd_integer_argument(c, (*next)++), x->rank);
        nd_require(c, !(summed & ND_AXIS(axis)), "axis %d of %s is listed twice", axis,
                   nd_input_name(c, input));
        summed |= ND_AXIS(axis);
        side.order[index] = axis;
        sizes[1] *= x->shape[axis];
    }
    for (int axis = 0, index = 0; axis < x->rank; axis++) {
        if (!(summed & ND_AXIS(axis))) {
            side.order[index++] = axis;
            sizes[0] *= x->shape[axis];
        }
    }
    side.permuted = nd_permute(c, x, side.order);
    side.matrix = nd_reshape(c, side.permuted, 2, sizes);
    return side;
}

typedef struct contraction {
    contracted a;
    contracted b;
    int rank;
    int64_t shape[2 * ND_MAX_RANK];
} contraction;

static contraction read_contraction(nd_call *c) {
    int next = 0;
    contraction pair = {.a = read_contracted(c, 0, &next)};
    pair.b = read_contracted(c, 1, &next);
    nd_value a = pair.a.permuted;
    nd_value b = pair.b.permuted;
    nd_require(c,
               nd_shape_equal(a->rank - pair.a.kept, a->shape + pair.a.kept, b->rank - pair.b.kept,
                              b->shape + pair.b.kept),
               "the summed axes have sizes %s in a but %s in b",
               nd_format_shape(a->rank - pair.a.kept, a->shape + pair.a.kept).text,
               nd_format_shape(b->rank - pair.b.kept, b->shape + pair.b.kept).text);
    pair.rank = pair.a.kept + pair.b.kept;
    nd_require(c, pair.rank <= ND_MAX_RANK, "the product has rank %d, expected at most %d",
               pair.rank, ND_MAX_RANK);
    for (int axis = 0; axis < pair.rank; axis++) {
        pair.shape[axis] = axis < pair.a.kept ? a->shape[axis] : b->shape[axis - pair.a.kept];
    }
    return pair;
}

static void tensormmul(nd_call *c) {
    contraction pair = read_contraction(c);
    nd_value product = nd_matmul(c, pair.a.matrix, nd_transpose(c, pair.b.matrix));
    nd_return(c, nd_reshape(c, product, pair.rank, pair.shape));
}
ND_OP(tensormmul, .synonyms = "tensordot",
      .summary = "Sums products over pairs of axes: a count and axes of a, then the same of b.",
      .inputs = "a b", .outputs = "product", .integers = "axes...");

/* Hands back the gradient of an input, given that of its matrix. */
static void return_contracted_gradient(nd_call *c, const contracted *side, nd_value gradient) {
    int inverse[ND_MAX_RANK];
    for (int index = 0; index < side->permuted->rank; index++) {
        inverse[side->order[index]] = index;
    }
    gradient = nd_permute(c, nd_reshape(c, gradient, ND_SHAPE_OF(side->permuted)), inverse);
    nd_return(c, nd_cast(c, gradient, side->matrix->dtype));
}

static void tensormmul_bp(nd_call *c) {
    contraction pair = read_contraction(c);
    nd_input_of_type(c, 1, ND_FLOATS);
    nd_value gradient = nd_reshape(c, result_gradient(c, 2, pair.rank, pair.shape),
                                   ND_SHAPE(pair.a.matrix->shape[0], pair.b.matrix->shape[0]));
    return_contracted_gradient(c, &pair.a, nd_matmul(c, gradient, pair.b.matrix));
    return_contracted_gradient(c, &pair.b, nd_matmul(c, nd_transpose(c, gradient), pair.a.matrix));
}
ND_OP(tensormmul_bp, .summary = "The gradients of tensormmul.", .inputs = "a b gradient",
      .outputs = "a_gradient b_gradient", .integers = "axes...", .types = ND_FLOATS);
