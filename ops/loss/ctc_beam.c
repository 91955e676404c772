/* Decodes connectionist temporal classification by a beam search over prefixes, on the host. */
#include "helpers/threads.h"
#include "libnd4j/scatter.h"
#include "ops/activations/softmax.h"
#include "ops/arguments.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    NONE = -1
};

/* A node of the tree of every prefix that has been in the beam. The root is the empty one. */
typedef struct prefix {
    int32_t parent;
    int32_t label;
    int32_t length;
    int32_t first_child;
    int32_t next_sibling;
    int32_t place; /* in the beam, or NONE */
} prefix;

/* A prefix, and the log probabilities of the alignments that give it. */
typedef struct hypothesis {
    int32_t prefix;
    int32_t appended; /* a label that follows the prefix and has no node yet, or NONE */
    double ends_blank;
    double ends_label;
    double total;
} hypothesis;

typedef struct beam_settings {
    int64_t blank;
    int64_t width;
} beam_settings;

typedef struct search {
    beam_settings settings;
    int64_t classes;
    prefix *tree;
    int32_t tree_size;
    hypothesis *beam; /* best first */
    int32_t beam_size;
    hypothesis *next;
    int32_t next_size;
    bool
        *in_beam; /* for each label, whether it extends the current prefix to another of the beam */
} search;

static double add_logs(double x, double y) {
    return x == -INFINITY ? y : fmax(x, y) + log1p(exp(-fabs(x - y)));
}

/* Keeps the best, in order. Once the beam is full, most candidates fail at the first test. */
static void offer(search *s, hypothesis candidate) {
    int32_t place = s->next_size;
    if (place < s->settings.width) {
        s->next_size++;
    } else if (!(candidate.total > s->next[--place].total)) {
        return;
    }
    for (; place > 0 && candidate.total > s->next[place - 1].total; place--) {
        s->next[place] = s->next[place - 1];
    }
    s->next[place] = candidate;
}

/* A label can follow itself only after a blank. */
static double chance_to_append(const search *s, const hypothesis *from, int32_t label) {
    return s->tree[from->prefix].label == label ? from->ends_blank : from->total;
}

static void offer_unchanged(search *s, const hypothesis *from, const double *frame) {
    const prefix *node = &s->tree[from->prefix];
    hypothesis same = {from->prefix, NONE, from->total + frame[s->settings.blank], -INFINITY, 0};
    if (node->parent != NONE) {
        int32_t place = s->tree[node->parent].place;
        double arrives =
            place == NONE ? -INFINITY : chance_to_append(s, &s->beam[place], node->label);
        same.ends_label = add_logs(from->ends_label, arrives) + frame[node->label];
    }
    same.total = add_logs(same.ends_blank, same.ends_label);
    offer(s, same);
}

static void offer_extensions(search *s, const hypothesis *from, const double *frame) {
    memset(s->in_beam, 0, (size_t)s->classes);
    for (int32_t child = s->tree[from->prefix].first_child; child != NONE;
         child = s->tree[child].next_sibling) {
        s->in_beam[s->tree[child].label] = s->tree[child].place != NONE;
    }
    for (int32_t label = 0; label < s->classes; label++) {
        if (label != s->settings.blank && !s->in_beam[label]) {
            double chance = chance_to_append(s, from, label) + frame[label];
            offer(s, (hypothesis){from->prefix, label, -INFINITY, chance, chance});
        }
    }
}

static int32_t child_of(search *s, int32_t parent, int32_t label) {
    prefix *node = &s->tree[parent];
    for (int32_t child = node->first_child; child != NONE; child = s->tree[child].next_sibling) {
        if (s->tree[child].label == label) {
            return child;
        }
    }
    s->tree[s->tree_size] =
        (prefix){parent, label, node->length + 1, NONE, node->first_child, NONE};
    node->first_child = s->tree_size;
    return s->tree_size++;
}

static void advance(search *s, const double *frame) {
    s->next_size = 0;
    for (int32_t i = 0; i < s->beam_size; i++) {
        offer_unchanged(s, &s->beam[i], frame);
        offer_extensions(s, &s->beam[i], frame);
    }
    for (int32_t i = 0; i < s->beam_size; i++) {
        s->tree[s->beam[i].prefix].place = NONE;
    }
    for (int32_t i = 0; i < s->next_size; i++) {
        hypothesis kept = s->next[i];
        kept.prefix = kept.appended == NONE ? kept.prefix : child_of(s, kept.prefix, kept.appended);
        s->tree[kept.prefix].place = i;
        s->beam[i] = kept;
    }
    s->beam_size = s->next_size;
}

/* Where there are too few sequences, the rest are empty and impossible. */
static void write_best(const search *s, const nd_tensor *outputs, int64_t item) {
    int64_t best = outputs[0].shape[1];
    int64_t frames = outputs[0].shape[2];
    for (int64_t rank = 0; rank < best; rank++) {
        int64_t at = item * best + rank;
        const prefix *node = &s->tree[rank < s->beam_size ? s->beam[rank].prefix : 0];
        ((double *)outputs[1].data)[at] = rank < s->beam_size ? s->beam[rank].total : -INFINITY;
        ((int32_t *)outputs[2].data)[at] = node->length;
        int32_t *labels = (int32_t *)outputs[0].data + at * frames;
        memset(labels, 0, (size_t)frames * sizeof *labels);
        for (; node->length > 0; node = &s->tree[node->parent]) {
            labels[node->length - 1] = node->label;
        }
    }
}

typedef struct decoding {
    const nd_launch *launch;
    atomic_bool out_of_memory;
} decoding;

static void decode_items(void *context, int64_t first, int64_t last) {
    decoding *job = context;
    const nd_tensor *inputs = job->launch->inputs;
    int64_t frames = inputs[0].shape[1];
    search s = {.classes = inputs[0].shape[2]};
    memcpy(&s.settings, job->launch->settings, sizeof s.settings);
    s.tree = calloc((size_t)(frames * s.settings.width + 1), sizeof *s.tree);
    s.beam = calloc((size_t)s.settings.width, sizeof *s.beam);
    s.next = calloc((size_t)s.settings.width, sizeof *s.next);
    s.in_beam = calloc((size_t)s.classes, sizeof *s.in_beam);
    bool has_room = s.tree != NULL && s.beam != NULL && s.next != NULL && s.in_beam != NULL;
    for (int64_t item = first; item < last && has_room; item++) {
        s.tree[0] = (prefix){NONE, NONE, 0, NONE, NONE, 0};
        s.beam[0] = (hypothesis){0, NONE, 0, -INFINITY, 0};
        s.tree_size = 1;
        s.beam_size = 1;
        for (int64_t frame = 0; frame < ((const int64_t *)inputs[1].data)[item]; frame++) {
            advance(&s, (const double *)inputs[0].data + (item * frames + frame) * s.classes);
        }
        write_best(&s, job->launch->outputs, item);
    }
    if (!has_room) {
        job->out_of_memory = true;
    }
    free(s.tree);
    free(s.beam);
    free(s.next);
    free(s.in_beam);
}

static nd_status decode(const nd_launch *launch) {
    const int64_t *shape = launch->inputs[0].shape;
    const beam_settings *settings = launch->settings;
    decoding job = {launch, false};
    double work = 5.0 * (double)(shape[0] * shape[1] * shape[2]) * (double)settings->width;
    nd_parallel_for(shape[0], work, decode_items, &job);
    return job.out_of_memory ? nd_fail(ND_OUT_OF_MEMORY, "no memory for a beam of width %" PRId64,
                                       settings->width)
                             : ND_OK;
}

static bool has_dense_outputs(const nd_launch *launch) {
    bool dense = true;
    for (int i = 0; i < launch->output_count; i++) {
        dense = dense &&
                nd_has_order(ND_SHAPE_OF(&launch->outputs[i]), launch->outputs[i].strides, 'c');
    }
    return dense;
}

static const nd_kernel beam_kernel = {
    .name = "a beam search", .accepts = has_dense_outputs, .run = decode, .on_host = true};

static void ctc_beam(nd_call *c) {
    nd_value logits = nd_cast(c, nd_input_of_rank(c, 0, 3, 3), ND_FLOAT64);
    int64_t batch = logits->shape[0];
    int64_t frames = logits->shape[1];
    int64_t classes = logits->shape[2];
    nd_require(c, frames > 0 && classes > 0 && classes <= INT32_MAX,
               "logits have shape %s, expected a frame and from 1 to %d classes",
               ND_SHAPE_TEXT(logits), INT32_MAX);
    nd_value counts = nd_cast(c, nd_input_of_shape(c, 1, ND_SHAPE(batch)), ND_INT64);
    nd_require_indices(c, "frame_counts", counts, 0, frames);
    int given = c->arguments->integer_count;
    int64_t blank = given > 0 ? nd_integer_within(c, 0, -classes, classes - 1) : -1;
    beam_settings settings = {blank < 0 ? blank + classes : blank, nd_integer_or(c, 1, 25)};
    nd_require(c, settings.width >= 1 && settings.width < INT32_MAX / frames,
               "beam_width is %" PRId64 ", expected 1 to %" PRId64, settings.width,
               INT32_MAX / frames - 1);
    int64_t best = given > 2 ? nd_integer_within(c, 2, 1, settings.width) : 1;
    logits = nd_flag_or(c, 0, false) ? nd_log_softmax(c, logits, ND_AXIS(2)) : logits;
    nd_value sequences = nd_new(c, ND_INT32, ND_SHAPE(batch, best, frames), NULL);
    nd_value chances = nd_new(c, ND_FLOAT64, ND_SHAPE(batch, best), NULL);
    nd_value lengths = nd_new(c, ND_INT32, ND_SHAPE(batch, best), NULL);
    if (batch > 0) {
        nd_run_kernel(c, &beam_kernel, &settings, sizeof settings,
                      ND_OPERANDS(nd_dense(c, logits, NULL), nd_dense(c, counts, NULL)),
                      ND_OPERANDS(sequences, chances, lengths));
    }
    nd_return(c, nd_cast(c, sequences, c->in[1]->dtype));
    nd_return(c, nd_cast(c, chances, c->in[0]->dtype));
    nd_return(c, nd_cast(c, lengths, c->in[1]->dtype));
}
ND_OP(ctc_beam,
      .summary = "The likeliest label sequences, by beam search. The logits are log probabilities "
                 "unless normalise is set.",
      .inputs = "logits frame_counts", .outputs = "sequences log_probabilities lengths",
      .integers = "[blank] [beam_width] [best_count]", .flags = "[normalise]", .types = ND_FLOATS,
      .on_host = true);
