/* Gets an op's results to its caller: into the outputs that were given, or as new arrays. */
#include "libnd4j/compute.h"
#include "libnd4j/recording.h"

/* How far back among the call's nodes to look for the one that makes a result. */
enum {
    LOOK_BACK = 32
};

nd_value nd_given_output(const nd_call *c, int index) {
    return index < c->arguments->output_count ? c->arguments->outputs[index] : NULL;
}

void nd_return(nd_call *c, nd_value result) {
    nd_value output = nd_given_output(c, c->recording->results.count);
    if (result->dtype == ND_FLOAT32 && (output == NULL || output->dtype != ND_FLOAT32)) {
        result = nd_cast(c, result, c->float32_results);
    }
    nd_pointers_add(c, &c->recording->results, result);
}

/* The output, seen in the result's shape. */
static nd_value conform(nd_call *c, int index, nd_value result) {
    nd_value output = c->arguments->outputs[index];
    if (output->count == result->count &&
        (output->count == 0 || nd_shape_equal(ND_SHAPE_OF(output), ND_SHAPE_OF(result)))) {
        return output;
    }
    bool agrees = output->count == result->count;
    for (int axis = 0, other = 0; agrees && axis < result->rank; axis++) {
        if (result->shape[axis] != 1) {
            while (output->shape[other] == 1) {
                other++;
            }
            agrees = output->shape[other++] == result->shape[axis];
        }
    }
    nd_require(c, agrees, "output %d has shape %s, but the result has shape %s", index,
               output->rank == 0 && output->count == 0 ? "(empty)" : ND_SHAPE_TEXT(output),
               ND_SHAPE_TEXT(result));
    return nd_reshape(c, output, ND_SHAPE_OF(result));
}

static bool is_temporary(const nd_call *c, nd_value value) {
    return value->storage != NULL && value->storage->maker == c->recording;
}

static bool shares_storage(const nd_call *c, int index, int others) {
    const nd_value *results = (const nd_value *)c->recording->results.items;
    for (int i = 0; i < others; i++) {
        if (i != index && results[i]->storage == results[index]->storage) {
            return true;
        }
    }
    return false;
}

/* `written` and `result` are two views of the whole of one temporary. Finds the strides that stand
 * to `output` as those of `written` stand to `result`. */
static bool translate_strides(nd_value written, nd_value result, nd_value output,
                              int64_t *strides) {
    int64_t shapes[2][ND_MAX_RANK];
    int64_t in_memory_order[2][ND_MAX_RANK] = {{0}};
    int axes[ND_MAX_RANK] = {0};
    nd_order_axes(ND_SHAPE_OF(result), result->strides, axes);
    for (int place = 0; place < result->rank; place++) {
        shapes[0][place] = result->shape[axes[place]];
        in_memory_order[0][place] = output->strides[axes[place]];
    }
    nd_order_axes(ND_SHAPE_OF(written), written->strides, axes);
    for (int place = 0; place < written->rank; place++) {
        shapes[1][place] = written->shape[axes[place]];
    }
    if (!nd_reshape_strides(result->rank, shapes[0], in_memory_order[0], written->rank, shapes[1],
                            in_memory_order[1])) {
        return false;
    }
    for (int place = 0; place < written->rank; place++) {
        strides[axes[place]] = in_memory_order[1][place];
    }
    return true;
}

static bool redirect(nd_node *node, int index, nd_value result, nd_value output) {
    int64_t strides[ND_MAX_RANK];
    nd_array view = node->operands[index].array;
    if (!nd_node_overwrites(node, index) || view.dtype != output->dtype ||
        !translate_strides(&view, result, output, strides)) {
        return false;
    }
    view.storage = output->storage;
    view.offset = output->offset;
    view.strides = strides;
    for (int i = 0; i < node->count; i++) {
        if (nd_node_touches(node, i, &view) &&
            !(node->kind == ND_NODE_MAP && nd_array_same_view(&node->operands[i].array, &view))) {
            return false;
        }
    }
    if (node->kind == ND_NODE_KERNEL && node->kernel->accepts != NULL) {
        nd_launch launch = nd_node_launch(node);
        node->tensors[index].strides = strides;
        if (!node->kernel->accepts(&launch)) {
            return false;
        }
    }
    nd_node_redirect(node, index, &view);
    return true;
}

/* Makes the node that computes a result write it into the output, if nothing else uses the result
 * and no later node minds the output changing that early. */
static bool write_directly(nd_call *c, int index, nd_value output) {
    nd_value result = c->recording->results.items[index];
    enum {
        OWNER_AND_WRITER = 2
    };
    if (!is_temporary(c, result) || result->storage->references != OWNER_AND_WRITER ||
        result->dtype != output->dtype || !nd_array_is_whole(result) || output->storage->pinned ||
        shares_storage(c, index, c->recording->results.count)) {
        return false;
    }
    nd_node *node = c->recording->nodes.last;
    for (int step = 0; step < LOOK_BACK && node != NULL; step++, node = node->previous) {
        for (int i = 0; i < node->output_count; i++) {
            if (node->operands[i].array.storage == result->storage) {
                return redirect(node, i, result, output);
            }
        }
        for (int i = 0; i < node->count; i++) {
            if (nd_node_touches(node, i, output)) {
                return false;
            }
        }
    }
    return false;
}

static void fill_outputs(nd_call *c) {
    const nd_arguments *given = c->arguments;
    nd_pointers *results = &c->recording->results;
    nd_require(c, given->output_count >= results->count, "it has %d results, but %d outputs came",
               results->count, given->output_count);
    for (int i = 0; i < results->count && results->count > 1; i++) {
        nd_value result = results->items[i];
        for (int other = 0; other < i; other++) {
            if (given->outputs[other]->storage != NULL && !is_temporary(c, result) &&
                nd_array_overlaps(result, given->outputs[other])) {
                results->items[i] = nd_copy(c, result, NULL); /* before that output is written */
                break;
            }
        }
    }
    for (int i = 0; i < results->count; i++) {
        nd_value output = conform(c, i, results->items[i]);
        if (output->count == 0) {
            continue;
        }
        nd_require_writable(c, output);
        if (!write_directly(c, i, output)) {
            nd_assign(c, output, results->items[i]);
        }
    }
    results->count = 0;
}

/* A result leaves as the whole of a storage of its own, in c or f order. */
static void set_apart(nd_call *c, int index) {
    nd_value result = c->recording->results.items[index];
    if (result->count == 0) {
        return;
    }
    bool c_order = nd_has_order(ND_SHAPE_OF(result), result->strides, 'c');
    bool f_order = !c_order && nd_has_order(ND_SHAPE_OF(result), result->strides, 'f');
    if (!(c_order || f_order) || !is_temporary(c, result) || !nd_array_is_whole(result) ||
        shares_storage(c, index, index)) {
        result = f_order ? nd_transpose(c, nd_copy(c, nd_transpose(c, result), NULL))
                         : nd_copy(c, result, NULL);
    }
    nd_check(c, nd_storage_check_size(result->storage->bytes));
    int64_t strides[ND_MAX_RANK];
    nd_dense_strides(ND_SHAPE_OF(result), f_order ? 'f' : 'c', strides);
    c->recording->results.items[index] = nd_view(c, result, ND_SHAPE_OF(result), strides, 0);
}

void nd_deliver_results(nd_call *c) {
    if (c->arguments->output_count > 0 && !c->inferring) {
        fill_outputs(c);
    }
    for (int i = 0; i < c->recording->results.count; i++) {
        set_apart(c, i);
    }
}
