/* Builds uniform and normal values from the hash of each index. */
#include "ops/random/draws.h"

#include "loops/formulas/random.h"

static _Thread_local nd_traced_generator *traced;

void nd_trace_generator(nd_traced_generator *generator) {
    traced = generator;
}

static bool is_traced(const nd_call *c) {
    return traced != NULL && c->arguments->random == &traced->state;
}

nd_random *nd_generator(nd_call *c) {
    nd_require(c, !is_traced(c), "a traced generator has no state");
    nd_require(c, c->arguments->random != NULL, "draws random numbers, but was given no generator");
    return c->arguments->random;
}

void nd_use_generator(nd_call *c, nd_random generator) {
    nd_arguments *arguments = nd_scratch(c, 1, sizeof *arguments);
    *arguments = *c->arguments;
    arguments->random = nd_scratch(c, 1, sizeof generator);
    *arguments->random = generator;
    c->arguments = arguments;
}

nd_value nd_draw_indices(nd_call *c, int rank, const int64_t *shape, char order) {
    int64_t count = 0;
    nd_check(c, nd_shape_count(rank, shape, &count));
    int64_t strides[ND_MAX_RANK] = {0};
    nd_dense_strides(rank, shape, order, strides);
    return nd_view(c, nd_iota(c, count), rank, shape, strides, 0);
}

void nd_generator_words(nd_random generator, nd_array words[2]) {
    words[0] = nd_array_scalar(ND_INT32, (nd_scalar){.int32 = (int32_t)(uint32_t)generator.root});
    words[1] = nd_array_scalar(ND_INT32, (nd_scalar){.int32 = (int32_t)(uint32_t)generator.node});
}

static nd_value hash(nd_call *c, nd_value indices) {
    if (is_traced(c) && !traced->draws.finished) {
        traced->draws.made = true;
        return nd_map(c, ND_F_RANDOM_BITS, indices, traced->root, traced->node);
    }
    nd_array words[2];
    nd_generator_words(*nd_generator(c), words);
    return nd_map(c, ND_F_RANDOM_BITS, indices, &words[0], &words[1]);
}

/* A narrow float may round up to 1. */
static nd_value rounded_fraction(nd_call *c, nd_value indices, nd_dtype dtype) {
    nd_value bits = hash(c, nd_cast(c, indices, ND_INT32));
    nd_value unused = nd_integer(c, 32 - ND_RANDOM_FRACTION_BITS);
    nd_value whole = nd_cast(c, nd_binary(c, ND_F_SHIFT_RIGHT_LOGICAL, bits, unused), ND_FLOAT32);
    return nd_cast(c, nd_mul(c, whole, nd_real(c, 1.0 / (1 << ND_RANDOM_FRACTION_BITS))), dtype);
}

nd_value nd_draw_fraction(nd_call *c, nd_value indices, nd_dtype dtype) {
    nd_value fraction = rounded_fraction(c, indices, dtype);
    if (dtype != ND_FLOAT16 && dtype != ND_BFLOAT16) {
        return fraction;
    }
    return nd_minimum(c, fraction, nd_real(c, 1 - (dtype == ND_FLOAT16 ? 0x1p-11 : 0x1p-8)));
}

static nd_value constant(nd_call *c, double value, nd_dtype dtype) {
    return nd_cast(c, nd_real(c, value), dtype);
}

nd_value nd_draw_uniform(nd_call *c, nd_value indices, nd_dtype dtype, double from, double to) {
    if (from == 0 && to == 1) {
        return rounded_fraction(c, indices, dtype);
    }
    nd_value start = constant(c, from, dtype);
    nd_value width = nd_sub(c, constant(c, to, dtype), start);
    return nd_add(c, nd_mul(c, rounded_fraction(c, indices, dtype), width), start);
}

/* Box and Muller's method: two uniform draws give a point whose coordinates are normal. */
typedef struct polar_points {
    nd_value radii;
    nd_value angles;
} polar_points;

/* `count` points from `first` on. The draw for each angle is `half` further on than its radius. */
static polar_points draw_points(nd_call *c, int64_t first, int64_t count, int64_t half,
                                nd_dtype dtype) {
    const double least = 1e-5;
    const double turn = 6.283185307179586;
    nd_value indices = nd_iota(c, first + half + count);
    nd_value outward =
        nd_draw_uniform(c, nd_slice(c, indices, 0, first, count, 1), dtype, least, 1);
    nd_value around =
        nd_draw_uniform(c, nd_slice(c, indices, 0, first + half, count, 1), dtype, least, 1);
    nd_value square = nd_mul(c, nd_unary(c, ND_F_LOG, outward), nd_real(c, -2));
    return (polar_points){nd_unary(c, ND_F_SQRT, square),
                          nd_mul(c, around, constant(c, turn, dtype))};
}

static nd_value coordinates(nd_call *c, polar_points points, nd_formula projection) {
    return nd_mul(c, points.radii, nd_unary(c, projection, points.angles));
}

static nd_value if_within_two(nd_call *c, nd_value x, nd_value otherwise) {
    return nd_where(c, nd_less_or_equal(c, nd_unary(c, ND_F_ABS, x), nd_real(c, 2)), x, otherwise);
}

/* The first half of the elements takes the points' abscissas, and the second their ordinates. A
 * redraw is the abscissa of the element's own point, which in the first half is nothing new. */
static nd_value draw_normal(nd_call *c, nd_value indices, nd_dtype dtype, bool truncated) {
    int64_t half = nd_divide_up(indices->count, 2);
    polar_points points = draw_points(c, 0, half, half, dtype);
    nd_value first = coordinates(c, points, ND_F_COS);
    nd_value second = coordinates(c, points, ND_F_SIN);
    if (truncated) {
        nd_value redrawn = coordinates(c, draw_points(c, half, half, half, dtype), ND_F_COS);
        first = if_within_two(c, first, nd_real(c, 0));
        second = if_within_two(c, second, if_within_two(c, redrawn, nd_real(c, 0)));
    }
    nd_value halves = nd_new_blank(c, dtype, ND_SHAPE(2, half), NULL);
    nd_assign(c, nd_select(c, halves, 0, 0), first);
    nd_assign(c, nd_select(c, halves, 0, 1), second);
    return nd_view(c, halves, ND_SHAPE_OF(indices), indices->strides, 0);
}

nd_value nd_draw_normal(nd_call *c, nd_value indices, nd_dtype dtype) {
    return draw_normal(c, indices, dtype, false);
}

nd_value nd_draw_truncated_normal(nd_call *c, nd_value indices, nd_dtype dtype) {
    return draw_normal(c, indices, dtype, true);
}

void nd_finish_draws(nd_call *c, int64_t count) {
    if (is_traced(c) && !traced->draws.finished) {
        traced->draws.finished = true;
        traced->draws.count = count;
    } else if (c->arguments->random) {
        nd_random_advance(nd_generator(c), (uint64_t)count);
    }
}
