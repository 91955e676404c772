/* Non-maximum suppression: picks boxes from the best score down, passing over those that overlap
 * an earlier pick. Each pick depends on those before it, and their number is the result's shape,
 * so this runs on the host as the op is called. */
#include "libnd4j/sort.h"
#include "ops/arguments.h"

#include <math.h>

typedef struct variant {
    bool given_overlaps;   /* the first input holds each pair's overlap, and not boxes */
    bool passes_threshold; /* a score or an overlap that equals its threshold lets a box pass */
} variant;

typedef struct box {
    double low[2];
    double high[2];
    double area;
} box;

/* Either pair of opposite corners will do. */
static box box_of(const double *corners) {
    box made = {.area = 1};
    for (int side = 0; side < 2; side++) {
        bool ordered = corners[side] <= corners[2 + side];
        made.low[side] = corners[ordered ? side : 2 + side];
        made.high[side] = corners[ordered ? 2 + side : side];
        made.area *= made.high[side] - made.low[side];
    }
    return made;
}

static double intersection_over_union(const box *first, const box *second) {
    double shared = 1;
    for (int side = 0; side < 2; side++) {
        double low = first->low[side] > second->low[side] ? first->low[side] : second->low[side];
        double high =
            first->high[side] < second->high[side] ? first->high[side] : second->high[side];
        shared *= high > low ? high - low : 0;
    }
    return shared > 0 ? shared / (first->area + second->area - shared) : 0;
}

/* A number that comes as an input, or else as a real argument. ND4J compares in float32. */
static float read_threshold(nd_call *c, int input, int real, double fallback) {
    if (input >= c->input_count) {
        return (float)nd_real_or(c, real, fallback);
    }
    return *(const float *)nd_read(c, nd_input_or_real(c, input, real), ND_FLOAT32);
}

static int64_t read_most_picks(nd_call *c) {
    nd_integers most = nd_input_or_integers(c, 2, 0);
    nd_require(c, most.count >= 1, "max_count is missing");
    nd_require(c, most.values[0] >= 0, "max_count is %" PRId64 ", expected at least 0",
               most.values[0]);
    return most.values[0];
}

/* Fills `picks`, which has room for `most`, and returns how many there are. */
static int64_t pick_boxes(nd_call *c, int64_t most, int32_t *picks) {
    const variant *rules = c->op->data;
    int64_t count = c->in[1]->count;
    float most_overlap = read_threshold(c, 3, 0, 0.5);
    float least_score = read_threshold(c, 4, 1, -INFINITY);
    nd_require(c, rules->given_overlaps || (most_overlap >= 0 && most_overlap <= 1),
               "overlap_threshold is %g, expected 0 to 1", most_overlap);
    nd_sorted ranked = nd_sort(c, nd_input_of_rank(c, 1, 1, 1), 0,
                               (nd_sort_mode){.order = ND_DESCENDING, .with_indices = true});
    const float *scores = nd_read(c, ranked.values, ND_FLOAT32);
    const int32_t *order = nd_read(c, ranked.indices, ND_INT32);
    int64_t width = rules->given_overlaps ? count : 4;
    const void *rows = nd_read(c, nd_input_of_shape(c, 0, ND_SHAPE(count, width)),
                               rules->given_overlaps ? ND_FLOAT32 : ND_FLOAT64);
    box *boxes = nd_scratch(c, (size_t)most, sizeof(box));
    int64_t picked = 0;
    for (int64_t rank = 0; rank < count && picked < most; rank++) {
        int64_t row = order[rank] * width;
        bool passes =
            scores[rank] > least_score || (rules->passes_threshold && scores[rank] == least_score);
        if (!rules->given_overlaps) {
            boxes[picked] = box_of((const double *)rows + row);
        }
        for (int64_t earlier = picked - 1; earlier >= 0 && passes; earlier--) {
            float overlap = (float)(rules->given_overlaps
                                        ? ((const float *)rows)[row + picks[earlier]]
                                        : intersection_over_union(&boxes[picked], &boxes[earlier]));
            passes = !(rules->passes_threshold ? overlap > most_overlap : overlap >= most_overlap);
        }
        if (passes) {
            picks[picked++] = order[rank];
        }
    }
    return picked;
}

static void suppress(nd_call *c) {
    int64_t count = c->in[1]->count;
    nd_require(c, count <= INT32_MAX, "there are %" PRId64 " scores, but the most is %d", count,
               INT32_MAX);
    int64_t most = nd_min(read_most_picks(c), count);
    int32_t *picks = nd_scratch(c, (size_t)most + 1, sizeof(int32_t));
    int64_t picked = most > 0 ? pick_boxes(c, most, picks) : 0;
    nd_return(c, nd_from_host(c, ND_INT32, ND_SHAPE(picked), picks));
}

#define SUPPRESSION(name, first_input, text, ...)                                               \
    ND_OP_AS(name, suppress, .summary = (text), .data = &(const variant){__VA_ARGS__},          \
             .inputs = first_input " scores [max_count] [overlap_threshold] [score_threshold]", \
             .outputs = "indices", .integers = "[max_count]",                                   \
             .reals = "[overlap_threshold] [score_threshold]", .types = ND_NUMBERS,             \
             .on_host = true)

SUPPRESSION(non_max_suppression, "boxes",
            "Picks boxes by score, unless they overlap an earlier pick by more than the threshold.",
            .passes_threshold = true);
SUPPRESSION(non_max_suppression_v3, "boxes",
            "Picks boxes by score, unless they overlap an earlier pick by the threshold or more.",
            .passes_threshold = false);
SUPPRESSION(non_max_suppression_overlaps, "overlaps",
            "non_max_suppression_v3, given the overlap of each pair of boxes.",
            .given_overlaps = true);
