/* Ops that treat an array as a set of values. NaN equals nothing, itself included. */
#include "libnd4j/scan.h"
#include "libnd4j/sort.h"
#include "ops/indexing/indices.h"

/* For each element, the number from 0 of the last mark at or before it. */
static nd_value number_marks(nd_call *c, nd_value marks) {
    nd_value totals = nd_scan(c, nd_cast(c, marks, ND_INT64), 0, (nd_scan_mode){.reducer = ND_SUM});
    return nd_sub(c, totals, nd_integer(c, 1));
}

/* For each element of a vector, where its value first occurs. A stable sort puts that occurrence at
 * the head of the value's run. */
static nd_value first_occurrences(nd_call *c, nd_value x) {
    int64_t count = x->count;
    if (count < 2) {
        return nd_iota(c, count);
    }
    nd_sorted sorted = nd_sort(c, x, 0, (nd_sort_mode){.with_indices = true});
    nd_value heads = nd_new_blank(c, ND_BOOL, ND_SHAPE(count), NULL);
    nd_assign(c, nd_select(c, heads, 0, 0), nd_integer(c, 1));
    nd_assign(c, nd_slice(c, heads, 0, 1, count - 1, 1),
              nd_not_equal(c, nd_slice(c, sorted.values, 0, 1, count - 1, 1),
                           nd_slice(c, sorted.values, 0, 0, count - 1, 1)));
    nd_value of_runs = nd_gather(c, sorted.indices, 0, nd_nonzero(c, heads));
    nd_value firsts = nd_new(c, ND_INT64, ND_SHAPE(count), NULL);
    nd_scatter_distinct(c, firsts, 1, sorted.indices,
                        nd_gather(c, of_runs, 0, number_marks(c, heads)));
    return firsts;
}

static void return_unique(nd_call *c, bool with_counts) {
    nd_value x = nd_vector_of(c, c->in[0]);
    nd_value firsts = first_occurrences(c, x);
    nd_value is_first = nd_equal(c, firsts, nd_iota(c, x->count));
    nd_value values = nd_gather(c, x, 0, nd_nonzero(c, is_first));
    nd_value indices = nd_gather(c, number_marks(c, is_first), 0, firsts);
    nd_return(c, values);
    nd_return(c, indices);
    if (with_counts) {
        nd_return(c, nd_count_indices(c, indices, values->count));
    }
}

static void unique(nd_call *c) {
    return_unique(c, false);
}
ND_OP(unique,
      .summary = "The distinct values in the order that they first occur, and each element's index "
                 "among them.",
      .inputs = "input", .outputs = "values indices");

static void unique_with_counts(nd_call *c) {
    return_unique(c, true);
}
ND_OP(unique_with_counts, .summary = "As unique, with how often each value occurs.",
      .inputs = "input", .outputs = "values indices counts");

static void listdiff(nd_call *c) {
    nd_value x = nd_vector_of(c, nd_input_of_rank(c, 0, 0, 1));
    nd_value excluded = nd_vector_of(c, nd_input_of_rank(c, 1, 0, 1));
    int64_t skipped = excluded->count;
    nd_value both =
        nd_new_blank(c, nd_promote(x->dtype, excluded->dtype), ND_SHAPE(skipped + x->count), NULL);
    nd_assign(c, nd_slice(c, both, 0, 0, skipped, 1), excluded);
    nd_assign(c, nd_slice(c, both, 0, skipped, x->count, 1), x);
    nd_value firsts = nd_slice(c, first_occurrences(c, both), 0, skipped, x->count, 1);
    nd_value kept = nd_nonzero(c, nd_less_or_equal(c, nd_integer(c, skipped), firsts));
    nd_return(c, nd_gather(c, x, 0, kept));
    nd_return(c, kept);
}
ND_OP(listdiff, .summary = "The values of a list that another lacks, and their indices.",
      .inputs = "values excluded", .outputs = "remaining indices");
