/* The steps of Barnes-Hut t-SNE and of nearest-neighbour trees. A sparse matrix is three inputs:
 * where each row starts, and each entry's column and weight. */
#include "libnd4j/bodies.h"
#include "libnd4j/sort.h"
#include "ops/indexing/indices.h"
#include "ops/reduce/statistics.h"

#define ND_BODY_FILE "loops/bodies/edge_forces.h"
#include "loops/bodies/instances.h"

ND_BODY(edge_forces, edge_settings);

/* The first `count` elements of an input. */
static nd_value leading(nd_call *c, int input, int64_t count) {
    nd_require(c, count >= 0 && c->in[input]->count >= count,
               "%s has %" PRId64 " elements, but %" PRId64 " are needed", nd_input_name(c, input),
               c->in[input]->count, count);
    return nd_slice(c, nd_vector_of(c, c->in[input]), 0, 0, count, 1);
}

typedef struct sparse {
    nd_value starts;
    nd_value columns;
    nd_value weights;
} sparse;

static sparse read_sparse(nd_call *c, int64_t rows, int64_t columns) {
    int64_t entries = nd_min(c->in[1]->count, c->in[2]->count);
    sparse matrix = {leading(c, 0, rows + 1), leading(c, 1, entries), leading(c, 2, entries)};
    nd_require_indices(c, "row_starts", matrix.starts, 0, nd_min(entries, INT32_MAX));
    nd_require_indices(c, "columns", matrix.columns, 0, nd_min(columns - 1, INT32_MAX));
    matrix.starts = nd_cast(c, matrix.starts, ND_INT32);
    matrix.columns = nd_cast(c, matrix.columns, ND_INT32);
    return matrix;
}

static void barnes_edge_forces(nd_call *c) {
    nd_value points = nd_as_real(c, nd_input_of_rank(c, 3, 2, 2));
    edge_settings settings = {nd_integer_within(c, 0, 0, points->shape[0])};
    sparse edges = read_sparse(c, settings.rows, points->shape[0]);
    nd_value forces = nd_new(c, points->dtype, ND_SHAPE_OF(points), NULL);
    if (forces->count > 0) {
        double cost = 20.0 * (double)edges.columns->count / (double)points->shape[0];
        nd_run_body(c, &edge_forces_body, (nd_body_work){points->dtype, points->shape[0], cost},
                    &settings,
                    ND_OPERANDS(edges.starts, edges.columns,
                                nd_cast(c, edges.weights, points->dtype), points),
                    ND_OPERANDS(forces));
    }
    nd_return(c, nd_cast(c, forces, c->in[3]->dtype));
}
ND_OP(barnes_edge_forces, .summary = "The pull on each point of t-SNE from its neighbours.",
      .inputs = "row_starts columns weights points", .outputs = "forces", .integers = "row_count",
      .types = ND_INTEGERS);

static void barnes_gains(nd_call *c) {
    nd_value gains = c->in[0];
    nd_value agree =
        nd_equal(c, nd_unary(c, ND_F_SIGN, nd_input_of_shape(c, 1, ND_SHAPE_OF(gains))),
                 nd_unary(c, ND_F_SIGN, nd_input_of_shape(c, 2, ND_SHAPE_OF(gains))));
    nd_value changed =
        nd_where(c, agree, nd_mul(c, gains, nd_real(c, 0.8)), nd_add(c, gains, nd_real(c, 0.2)));
    nd_return(c, nd_maximum(c, changed, nd_real(c, 0.01)));
}
ND_OP(barnes_gains,
      .summary = "t-SNE's gains: 0.8 times where gradient and step agree in sign, else 0.2 more.",
      .inputs = "gains gradient step", .outputs = "updated", .types = ND_FLOATS, .wide = true,
      .in_place = true);

/* ---- Symmetrising. The pattern decides the results' shapes, so the host works it out. ---- */

/* An entry (row, column) of the input, and the entry (column, row) if there is one. */
typedef struct pair {
    int32_t row;
    int32_t column;
    int32_t entries[2]; /* one past the last stands for none */
} pair;

/* Finds the entry of a row that has a column. `order` lists the entries by row, then column. */
static int32_t find_entry(const int32_t *starts, const int32_t *columns, const int32_t *order,
                          int32_t row, int32_t column, int32_t none) {
    int32_t low = starts[row];
    for (int32_t high = starts[row + 1]; low < high;) {
        int32_t middle = low + (high - low) / 2;
        if (columns[order[middle]] < column) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < starts[row + 1] && columns[order[low]] == column ? order[low] : none;
}

static const int32_t *order_entries(nd_call *c, const int32_t *starts, const int32_t *columns,
                                    int32_t rows) {
    int64_t *keys = nd_scratch(c, (size_t)starts[rows] + 1, sizeof *keys);
    for (int32_t row = 0; row < rows; row++) {
        nd_require(c, starts[row] <= starts[row + 1] && starts[row + 1] <= starts[rows],
                   "row_starts must not fall, but has %d and %d before it ends with %d",
                   starts[row], starts[row + 1], starts[rows]);
        for (int32_t entry = starts[row]; entry < starts[row + 1]; entry++) {
            keys[entry] = (int64_t)row * rows + columns[entry];
        }
    }
    nd_sort_mode mode = {.with_indices = true, .limit = (int64_t)rows * rows};
    nd_value unsorted = nd_from_host(c, ND_INT64, ND_SHAPE(starts[rows]), keys);
    return nd_read(c, nd_sort(c, unsorted, 0, mode).indices, ND_INT32);
}

/* Lists each pair of neighbours once, in the order in which they first appear. */
static pair *list_pairs(nd_call *c, sparse matrix, int32_t rows, int32_t *count) {
    const int32_t *starts = nd_read(c, matrix.starts, ND_INT32);
    const int32_t *columns = nd_read(c, matrix.columns, ND_INT32);
    const int32_t *order = order_entries(c, starts, columns, rows);
    int32_t none = (int32_t)matrix.weights->count;
    pair *pairs = nd_scratch(c, (size_t)none + 1, sizeof *pairs);
    for (int32_t row = 0; row < rows; row++) {
        for (int32_t entry = starts[row]; entry < starts[row + 1]; entry++) {
            int32_t mirror = find_entry(starts, columns, order, columns[entry], row, none);
            if (mirror == none || row <= columns[entry]) {
                pairs[(*count)++] = (pair){row, columns[entry], {entry, mirror}};
            }
        }
    }
    return pairs;
}

static void barnes_symmetrized(nd_call *c) {
    int64_t rows = nd_integer_or(c, 0, c->in[0]->count - 1);
    nd_require(c, rows >= 0 && nd_max(rows, c->in[1]->count) < INT32_MAX / 2,
               "there are %" PRId64 " rows and %" PRId64 " entries, expected 0 to %d of each", rows,
               c->in[1]->count, INT32_MAX / 2 - 1);
    sparse matrix = read_sparse(c, rows, rows);
    int32_t count = 0;
    const pair *pairs = list_pairs(c, matrix, (int32_t)rows, &count);
    /* Each row's start stands one place late until the row is filled, and is then its end. */
    int32_t *starts = nd_scratch(c, (size_t)rows + 2, sizeof *starts);
    for (int32_t i = 0; i < count; i++) {
        starts[pairs[i].row + 2]++;
        starts[pairs[i].column + 2] += pairs[i].row != pairs[i].column;
    }
    for (int64_t row = 0; row < rows; row++) {
        starts[row + 2] += starts[row + 1];
    }
    int32_t total = starts[rows + 1];
    int32_t(*placed)[3] = nd_scratch(c, (size_t)total + 1, sizeof *placed);
    for (int32_t i = 0; i < count; i++) {
        const int32_t ends[2] = {pairs[i].row, pairs[i].column};
        for (int end = 0; end < 1 + (ends[0] != ends[1]); end++) {
            const int32_t entry[3] = {ends[1 - end], pairs[i].entries[0], pairs[i].entries[1]};
            memcpy(placed[starts[ends[end] + 1]++], entry, sizeof entry);
        }
    }
    nd_value table = nd_transpose(c, nd_from_host(c, ND_INT32, ND_SHAPE(total, 3), placed));
    nd_value weights = nd_as_real(c, matrix.weights);
    nd_value padded = nd_new(c, weights->dtype, ND_SHAPE(weights->count + 1), NULL);
    nd_assign(c, nd_slice(c, padded, 0, 0, weights->count, 1), weights);
    nd_value both = nd_gather(c, padded, 0, nd_slice(c, table, 0, 1, 2, 1));
    nd_return(c, nd_from_host(c, ND_INT32, ND_SHAPE(1, rows + 1), starts));
    nd_return(c, nd_slice(c, table, 0, 0, 1, 1));
    nd_return(c, nd_cast(c, nd_mean(c, both, ND_AXIS(0)), matrix.weights->dtype));
}
ND_OP(barnes_symmetrized, .summary = "The mean of a sparse matrix and its transpose.",
      .inputs = "row_starts columns weights", .outputs = "row_starts columns weights",
      .integers = "[row_count]", .types = ND_INTEGERS, .on_host = true);

/* ---- Boxes ---- */

static void cell_contains(nd_call *c) {
    int64_t dimensions = nd_integer_argument(c, 0);
    nd_value centre = leading(c, 0, dimensions);
    nd_value reach = leading(c, 1, dimensions);
    nd_value point = leading(c, 2, dimensions);
    nd_value within = nd_binary(c, ND_F_AND, nd_less_or_equal(c, nd_sub(c, centre, reach), point),
                                nd_less_or_equal(c, point, nd_add(c, centre, reach)));
    nd_return(c, nd_select(c, nd_all(c, within, ND_AXIS(0)), 0, 0));
}
ND_OP(cell_contains, .summary = "Whether a point lies in a box.",
      .inputs = "centre half_width point", .outputs = "contains", .integers = "dimensions",
      .types = ND_NUMBERS, .wide = true);

static void knn_mindistance(nd_call *c) {
    nd_value point = nd_vector_of(c, c->in[0]);
    for (int input = 1; input < 3; input++) {
        nd_require(c, c->in[input]->count == point->count, "%s has shape %s, but the point has %s",
                   nd_input_name(c, input), ND_SHAPE_TEXT(c->in[input]), ND_SHAPE_TEXT(c->in[0]));
    }
    nd_value nearest =
        nd_map(c, ND_F_CLAMP, point, nd_vector_of(c, c->in[1]), nd_vector_of(c, c->in[2]));
    nd_return(c, nd_select(c, nd_norm2(c, nd_sub(c, point, nearest), ND_AXIS(0)), 0, 0));
}
ND_OP(knn_mindistance, .summary = "The distance from a point to the nearest point of a box.",
      .inputs = "point lowest highest", .outputs = "distance", .types = ND_FLOATS, .wide = true);
