/* Ops that take a regular part of an array. A gradient is zeros, written through the same view. */
#include "ops/shape/sizes.h"

/* The integer arguments of a strided slice that come before its lists. */
enum {
    BEGIN_MASK,
    ELLIPSIS_MASK,
    END_MASK,
    NEW_AXIS_MASK,
    SHRINK_MASK,
    MASK_COUNT
};

/* Reads `count` lists of one length: from the inputs at `input` on, if `from_inputs`, or else end
 * to end from the integer arguments at `integer`. */
static void read_lists(nd_call *c, bool from_inputs, int input, int integer, int count,
                       nd_integers *lists) {
    nd_integers all = nd_integers_from(c, integer);
    nd_require(c, from_inputs || all.count % count == 0,
               "%d integer arguments do not make %d lists of one length", all.count, count);
    for (int i = 0; i < count; i++) {
        if (from_inputs) {
            lists[i] = nd_integers_of(c, input + i);
            nd_require(c, lists[i].count == lists[0].count, "%s has %d elements, but %s has %d",
                       nd_input_name(c, input + i), lists[i].count, nd_input_name(c, input),
                       lists[0].count);
        } else {
            lists[i] = nd_integers_from(c, integer + i * (all.count / count));
            lists[i].count = all.count / count;
        }
    }
}

/* The block of x that the call names. */
static nd_value block_of(nd_call *c, nd_value x, bool from_inputs) {
    nd_integers lists[2];
    read_lists(c, from_inputs, 1, 0, 2, lists);
    nd_require(c, lists[0].count == x->rank, "begin has %d elements, but the input has rank %d",
               lists[0].count, x->rank);
    nd_value block = x;
    for (int axis = 0; axis < x->rank; axis++) {
        int64_t begin = lists[0].values[axis];
        int64_t size = lists[1].values[axis];
        nd_require(c, begin >= 0 && begin <= x->shape[axis],
                   "begin is %" PRId64 " on axis %d, which is outside shape %s", begin, axis,
                   ND_SHAPE_TEXT(x));
        block = nd_slice(c, block, axis, begin, size == -1 ? x->shape[axis] - begin : size, 1);
    }
    return block;
}

static void slice(nd_call *c) {
    nd_return(c, block_of(c, c->in[0], c->input_count > 1));
}
ND_OP(slice, .summary = "A block of an array. A size of -1 reaches the end of its axis.",
      .inputs = "input [begin] [size]", .outputs = "output", .integers = "[begin_then_size...]");

/* Writes a gradient to its part of the zeros. Axes of size 1 may differ. */
static void place_gradient(nd_call *c, nd_value part, int input) {
    nd_value gradient = c->in[input];
    if (gradient->count != part->count) {
        nd_input_of_shape(c, input, ND_SHAPE_OF(part));
    }
    if (part->count > 0) {
        nd_assign(c, part, nd_reshape(c, gradient, ND_SHAPE_OF(part)));
    }
}

static void slice_bp(nd_call *c) {
    nd_require(c, c->input_count != 3, "3 inputs came, expected 2 or 4");
    nd_value zeros = nd_cleared(c, c->in[0]->dtype, ND_SHAPE_OF(c->in[0]));
    place_gradient(c, block_of(c, zeros, c->input_count > 2), c->input_count - 1);
    nd_return(c, zeros);
}
ND_OP(slice_bp, .summary = "The gradient of slice.",
      .inputs = "input begin_or_gradient [size] [gradient]", .outputs = "input_gradient",
      .integers = "[begin_then_size...]");

static bool is_masked(nd_call *c, int mask, int entry) {
    return entry < 64 && ((uint64_t)nd_integer_argument(c, mask) >> entry & 1) != 0;
}

/* Python's x[begin:end:step] along one axis. */
static nd_value interval(nd_call *c, nd_value x, int axis, int64_t begin, int64_t end,
                         int64_t step) {
    nd_require(c, step != 0, "a stride is 0");
    int64_t size = x->shape[axis];
    int64_t least = step > 0 ? 0 : -1;
    begin = nd_min(nd_max(begin < 0 ? begin + size : begin, least), least + size);
    end = nd_min(nd_max(end < 0 ? end + size : end, least), least + size);
    int64_t span = nd_max(step > 0 ? end - begin : begin - end, 0);
    step = nd_max(step, -ND_MAX_COUNT);
    return nd_slice(c, x, axis, begin, nd_divide_up(span, step > 0 ? step : -step), step);
}

/* Python's x[position] along one axis. */
static nd_value point(nd_call *c, nd_value x, int axis, int64_t position) {
    int64_t size = x->shape[axis];
    nd_require(c, position >= -size && position < size,
               "index %" PRId64 " is outside an axis of size %" PRId64, position, size);
    return nd_select(c, x, axis, position < 0 ? position + size : position);
}

static void require_axis_left(nd_call *c, nd_value part, int axis) {
    nd_require(c, axis >= 0 && axis < part->rank, "there are more indices than shape %s has axes",
               ND_SHAPE_TEXT(c->in[0]));
}

/* The lists begin, end and strides. Strides are 1 if they have no input. */
static void read_strided_lists(nd_call *c, int input, nd_integers *lists) {
    bool from_inputs = c->input_count > input;
    bool has_strides = !from_inputs || c->input_count > input + 2;
    read_lists(c, from_inputs, input, MASK_COUNT, has_strides ? 3 : 2, lists);
    if (!has_strides) {
        int64_t *ones = nd_scratch(c, (size_t)lists[0].count, sizeof *ones);
        for (int i = 0; i < lists[0].count; i++) {
            ones[i] = 1;
        }
        lists[2] = (nd_integers){ones, lists[0].count};
    }
}

/* The part of x that the call names, by TensorFlow's rules. The lists start at `input`. */
static nd_value strided_part(nd_call *c, nd_value x, int input) {
    nd_integers lists[3];
    read_strided_lists(c, input, lists);
    int axis = 0;
    bool had_ellipsis = false;
    for (int entry = 0; entry < lists[0].count; entry++) {
        int64_t begin = lists[0].values[entry];
        int64_t end = lists[1].values[entry];
        int64_t step = lists[2].values[entry];
        if (is_masked(c, ELLIPSIS_MASK, entry)) {
            nd_require(c, !had_ellipsis, "ellipsis_mask has more than one bit");
            had_ellipsis = true;
            int resumed = x->rank;
            for (int later = entry + 1; later < lists[0].count; later++) {
                resumed -= !is_masked(c, NEW_AXIS_MASK, later);
            }
            axis = (int)nd_max(axis, resumed);
        } else if (is_masked(c, NEW_AXIS_MASK, entry)) {
            x = nd_expand(c, x, axis++);
        } else if (is_masked(c, SHRINK_MASK, entry)) {
            require_axis_left(c, x, axis);
            nd_require(c, step != 0, "a stride is 0");
            x = point(c, x, axis, begin);
        } else {
            require_axis_left(c, x, axis);
            int64_t far_end = step > 0 ? INT64_MAX : -INT64_MAX;
            x = interval(c, x, axis++, is_masked(c, BEGIN_MASK, entry) ? -far_end : begin,
                         is_masked(c, END_MASK, entry) ? far_end : end, step);
        }
    }
    return x;
}

static void strided_slice(nd_call *c) {
    nd_value part = strided_part(c, c->in[0], 1);
    /* ND4J gives its empty array where nothing is left of any axis. */
    bool nothing_left = part->count == 0 && part->rank == c->in[0]->rank;
    for (int axis = 0; axis < part->rank; axis++) {
        nothing_left = nothing_left && part->shape[axis] == 0;
    }
    nd_return(c, nothing_left ? nd_reshape(c, part, ND_EMPTY_RANK, part->shape) : part);
}
#define STRIDED_INTEGERS \
    "begin_mask ellipsis_mask end_mask new_axis_mask shrink_mask [begin_then_end_then_strides...]"
ND_OP(strided_slice, .synonyms = "stridedslice",
      .summary = "Python's indexing by intervals, points, new axes and an ellipsis.",
      .inputs = "input [begin] [end] [strides]", .outputs = "output", .integers = STRIDED_INTEGERS);

static void strided_slice_bp(nd_call *c) {
    nd_value zeros = nd_cleared(c, c->in[0]->dtype, ND_SHAPE_OF(c->in[0]));
    place_gradient(c, strided_part(c, zeros, 2), 1);
    nd_return(c, zeros);
}
ND_OP(strided_slice_bp, .summary = "The gradient of strided_slice.",
      .inputs = "input gradient [begin] [end] [strides]", .outputs = "input_gradient",
      .integers = STRIDED_INTEGERS);

/* The kinds of index that ND4J's CreateView encodes, in an index's first element. */
enum {
    POINT,
    INTERVAL,
    ALL,
    NEW_AXIS
};

static void create_view(nd_call *c) {
    static const int lengths[] = {[POINT] = 4, [INTERVAL] = 7, [ALL] = 1, [NEW_AXIS] = 1};
    nd_value x = c->in[0];
    int axis = 0;
    for (int input = 1; input < c->input_count; input++) {
        nd_integers index = nd_integers_of(c, input);
        int64_t kind = index.count > 0 ? index.values[0] : -1;
        nd_require(c, kind >= POINT && kind <= NEW_AXIS && index.count >= lengths[kind],
                   "index %d is %s, which is no point, interval, whole axis or new axis", input - 1,
                   nd_format_shape(index.count, index.values).text);
        x = kind == NEW_AXIS ? nd_expand(c, x, axis) : x;
        require_axis_left(c, x, axis);
        if (kind == POINT) {
            x = point(c, x, axis--, index.values[3]);
        } else if (kind == INTERVAL) {
            int64_t end = nd_min(index.values[4], ND_MAX_COUNT);
            if (index.values[6] > 0) {
                end = end == -1 ? INT64_MAX : end + 1;
            }
            x = interval(c, x, axis, index.values[3], end, index.values[5]);
        }
        axis++;
    }
    nd_return(c, x);
}
ND_OP(create_view, .summary = "The part of an array that indices in CreateView's encoding name.",
      .inputs = "input [indices...]", .outputs = "output", .in_place = true);
