/* Ops that deal the sub-arrays of one array out to several, and put them together again. */
#include "libnd4j/sort.h"
#include "ops/indexing/indices.h"

enum {
    MOST_PARTITIONS = 1 << 20
};

/* The shape of the data once the axes that the indices cover are one axis of `count` positions. */
static nd_sizes rows_of(nd_call *c, nd_value data, nd_value indices, int64_t count) {
    nd_require(c,
               indices->rank <= data->rank &&
                   nd_shape_equal(ND_SHAPE_OF(indices), indices->rank, data->shape),
               "indices have shape %s, which does not start the data's shape %s",
               ND_SHAPE_TEXT(indices), ND_SHAPE_TEXT(data));
    return nd_replace_axes(c, data, 0, indices->rank, ND_SHAPE(count));
}

typedef struct partitioning {
    int count;
    nd_value rows;     /* the data */
    nd_value *members; /* of each partition, as indices of those rows */
} partitioning;

static partitioning read_partitions(nd_call *c) {
    int count = (int)nd_integer_within(c, 0, 1, MOST_PARTITIONS);
    nd_value partitions = nd_index_input(c, 1, 0, count - 1);
    nd_sizes rows = rows_of(c, c->in[0], partitions, partitions->count);
    partitioning all = {count, nd_reshape(c, c->in[0], ND_SHAPE_OF(&rows)),
                        nd_scratch(c, (size_t)count, sizeof(nd_value))};
    const int64_t *sizes = nd_read(c, nd_count_indices(c, partitions, count), ND_INT64);
    nd_sort_mode mode = {.with_indices = true, .limit = count};
    nd_value order = nd_sort(c, nd_vector_of(c, partitions), 0, mode).indices;
    int64_t start = 0;
    for (int i = 0; i < count; i++) {
        all.members[i] = nd_slice(c, order, 0, start, sizes[i], 1);
        start += sizes[i];
    }
    return all;
}

static void dynamic_partition(nd_call *c) {
    partitioning all = read_partitions(c);
    for (int i = 0; i < all.count; i++) {
        nd_return(c, nd_gather(c, all.rows, 0, all.members[i]));
    }
}
ND_OP(dynamic_partition, .summary = "Deals each sub-array out to the output that its index names.",
      .inputs = "data indices", .outputs = "partitions...", .integers = "partition_count");

static void dynamic_partition_bp(nd_call *c) {
    partitioning all = read_partitions(c);
    nd_require(c, c->input_count - 2 == all.count, "%d gradients came, expected %d",
               c->input_count - 2, all.count);
    nd_value rows = nd_new(c, all.rows->dtype, ND_SHAPE_OF(all.rows), NULL);
    for (int i = 0; i < all.count; i++) {
        if (all.members[i]->count > 0) {
            nd_sizes part = nd_replace_axes(c, rows, 0, 1, ND_SHAPE_OF(all.members[i]));
            nd_scatter_distinct(c, rows, 1, all.members[i],
                                nd_input_of_shape(c, 2 + i, ND_SHAPE_OF(&part)));
        }
    }
    nd_return(c, nd_reshape(c, rows, ND_SHAPE_OF(c->in[0])));
    nd_return(c, c->in[1]);
}
ND_OP(dynamic_partition_bp, .summary = "The gradient of dynamic_partition.",
      .inputs = "data indices gradients...", .outputs = "data_gradient indices",
      .integers = "partition_count");

static void dynamic_stitch(nd_call *c) {
    nd_require(c, c->input_count % 2 == 0, "%d inputs came, expected as many of data as of indices",
               c->input_count);
    int parts = c->input_count / 2;
    nd_value *indices = nd_scratch(c, (size_t)parts, sizeof(nd_value));
    int64_t count = 0;
    int model = 0;
    for (int i = 0; i < parts; i++) {
        indices[i] = nd_index_input(c, i, 0, ND_MAX_COUNT - 1);
        count = nd_max(count, nd_index_extent(c, indices[i]));
        model = indices[model]->count > 0 ? model : i;
    }
    nd_sizes sizes = rows_of(c, c->in[parts + model], indices[model], count);
    nd_value result = nd_new(c, c->in[parts]->dtype, ND_SHAPE_OF(&sizes), NULL);
    for (int i = 0; i < parts; i++) {
        if (indices[i]->count > 0) {
            nd_sizes part = nd_replace_axes(c, result, 0, 1, ND_SHAPE_OF(indices[i]));
            nd_scatter(c, ND_SCATTER_ASSIGN, result, 1, indices[i],
                       nd_input_of_shape(c, parts + i, ND_SHAPE_OF(&part)));
        }
    }
    nd_return(c, result);
}
ND_OP(dynamic_stitch,
      .summary = "Puts the sub-arrays of several arrays in the rows that their indices name.",
      .inputs = "indices more_indices_then_data...", .outputs = "output");
