/* Word2Vec's two training ops, for one sample or a batch. They change their tables in place, and
 * their outputs are their inputs. */
#include "ops/indexing/indices.h"

#define ND_BODY_FILE "loops/cpu/word2vec.h"
#include "loops/bodies/instances.h"

static nd_status run_training(const nd_launch *launch) {
    if (launch->outputs[WORD2VEC_ROOM].dtype == ND_FLOAT64) {
        nd_word2vec_train_float64(launch);
    } else {
        nd_word2vec_train_float32(launch);
    }
    return ND_OK;
}

static const nd_kernel training_kernel = {
    .name = "Word2Vec", .run = run_training, .updates = true, .on_host = true};

/* Which of an op's inputs has each part. */
typedef struct layout {
    int word;
    int nodes; /* then codes, vectors, node weights, word weights, sigmoid, noise, rate and seed */
    int inferred;
} layout;

enum {
    CODES = 1,
    VECTORS,
    NODE_WEIGHTS,
    WORD_WEIGHTS,
    SIGMOID,
    NOISE,
    RATE,
    SEED
};

/* Models use 5 to 20. Each one costs time and no memory, so nothing else would stop a wild count.
 */
enum {
    MOST_NOISE_WORDS = 1 << 16
};

typedef struct training {
    word2vec_settings settings;
    nd_dtype dtype; /* of the arithmetic */
    int64_t length; /* of a vector */
    nd_value inputs[WORD2VEC_INPUTS];
    nd_value outputs[WORD2VEC_OUTPUTS];
    nd_value tables[WORD2VEC_OUTPUTS]; /* the op's own, which an output may be a copy of */
} training;

/* Every part starts as unused. */
static training start_training(nd_call *c, layout at, int64_t samples) {
    nd_require(c, samples <= INT32_MAX, "there are %" PRId64 " samples, but the most is %d",
               samples, INT32_MAX);
    nd_value vectors = nd_input_of_type(c, at.nodes + VECTORS, ND_FLOATS);
    training t = {.settings = {.samples = (int32_t)samples, .trains_words = true},
                  .dtype = nd_compute_type(vectors->dtype),
                  .length = nd_input_of_rank(c, at.nodes + VECTORS, 2, 2)->shape[1]};
    nd_value unused = nd_new(c, t.dtype, ND_SHAPE(0, 0), NULL);
    for (int i = 0; i < WORD2VEC_INPUTS; i++) {
        t.inputs[i] = unused;
    }
    for (int i = 0; i < WORD2VEC_OUTPUTS; i++) {
        t.outputs[i] = unused;
    }
    return t;
}

static nd_value as_matrix(nd_call *c, int input, int64_t rows, nd_dtype dtype) {
    nd_value x = c->in[input];
    nd_require(c, x->count % rows == 0 && (x->rank < 2 || rows == 1 || x->shape[0] == rows),
               "%s has shape %s, expected a row for each of %" PRId64 " samples",
               nd_input_name(c, input), ND_SHAPE_TEXT(x), rows);
    return x->count == 0 ? nd_new(c, dtype, ND_SHAPE(rows, 0), NULL)
                         : nd_reshape(c, nd_dense(c, nd_cast(c, x, dtype), NULL),
                                      ND_SHAPE(rows, x->count / rows));
}

static nd_value one_for_each_sample(nd_call *c, const training *t, int input, nd_dtype dtype) {
    nd_require(c, c->in[input]->count == t->settings.samples,
               "%s has %" PRId64 " elements for %d samples", nd_input_name(c, input),
               c->in[input]->count, t->settings.samples);
    return as_matrix(c, input, t->settings.samples, dtype);
}

static nd_value lookup_table(nd_call *c, const training *t, int input) {
    nd_require(c, c->in[input]->count > 0, "%s is empty", nd_input_name(c, input));
    return as_matrix(c, input, 1, t->dtype);
}

/* The kernel works on a table itself, unless that is a narrow float or has gaps in its rows. */
static void use_table(nd_call *c, training *t, int output, nd_value table) {
    bool usable = table->dtype == t->dtype && (table->strides[1] == 1 || t->length == 1);
    t->tables[output] = table;
    t->outputs[output] = usable ? table : nd_copy(c, nd_cast(c, table, t->dtype), NULL);
}

/* Uses the table `input`, once the input `indices` is seen to lie within its rows. */
static void use_rows(nd_call *c, training *t, int output, int input, int indices, int64_t least) {
    int64_t rows = nd_input_of_rank(c, input, 2, 2)->shape[0];
    nd_input_of_type(c, input, ND_FLOATS);
    if (c->in[indices]->count > 0) {
        nd_require_indices(c, nd_input_name(c, indices), c->in[indices], least,
                           nd_min(rows - 1, INT32_MAX));
    }
    use_table(c, t, output, nd_input_of_shape(c, input, ND_SHAPE(rows, t->length)));
}

static void use_tree(nd_call *c, training *t, layout at) {
    nd_value nodes = as_matrix(c, at.nodes, t->settings.samples, ND_INT32);
    nd_value codes = as_matrix(c, at.nodes + CODES, t->settings.samples, ND_INT8);
    nd_require(c,
               nodes->count == codes->count ||
                   (t->settings.samples == 1 && nodes->count > codes->count),
               "nodes have shape %s, but codes have shape %s", ND_SHAPE_TEXT(c->in[at.nodes]),
               ND_SHAPE_TEXT(c->in[at.nodes + CODES]));
    t->inputs[WORD2VEC_NODES] = nd_slice(c, nodes, 1, 0, codes->shape[1], 1);
    t->inputs[WORD2VEC_CODES] = codes;
    use_rows(c, t, WORD2VEC_NODE_WEIGHTS, at.nodes + NODE_WEIGHTS, at.nodes, -1);
}

static void use_noise(nd_call *c, training *t, layout at) {
    t->settings.noise_words = (int32_t)nd_integer_within(c, 1, 1, MOST_NOISE_WORDS);
    t->inputs[WORD2VEC_WORDS] = one_for_each_sample(c, t, at.word, ND_INT32);
    t->inputs[WORD2VEC_SEEDS] = one_for_each_sample(c, t, at.nodes + SEED, ND_INT64);
    t->inputs[WORD2VEC_NOISE] = lookup_table(c, t, at.nodes + NOISE);
    use_rows(c, t, WORD2VEC_WORD_WEIGHTS, at.nodes + WORD_WEIGHTS, at.word, 0);
}

static void use_inferred(nd_call *c, training *t, int input) {
    nd_value vector = nd_input_of_type(c, input, ND_FLOATS);
    nd_require(c,
               vector->count == t->length && vector->rank <= 2 &&
                   (vector->rank < 2 || nd_min(vector->shape[0], vector->shape[1]) == 1),
               "inferred has shape %s, expected a vector of %" PRId64, ND_SHAPE_TEXT(vector),
               t->length);
    use_table(c, t, WORD2VEC_INFERRED, nd_reshape(c, vector, ND_SHAPE(1, t->length)));
}

/* Adds the parts that both ops have, and runs the kernel. */
static void train(nd_call *c, training *t, layout at) {
    t->inputs[WORD2VEC_RATES] = one_for_each_sample(c, t, at.nodes + RATE, ND_FLOAT64);
    t->inputs[WORD2VEC_SIGMOID] = lookup_table(c, t, at.nodes + SIGMOID);
    if (c->in[at.nodes]->count > 0 && c->in[at.nodes + CODES]->count > 0) {
        use_tree(c, t, at);
    }
    if (nd_integer_or(c, 1, 0) != 0 && c->in[at.word]->count > 0) {
        use_noise(c, t, at);
    }
    if (c->in[at.inferred]->count > 0) {
        use_inferred(c, t, at.inferred);
    }
    t->outputs[WORD2VEC_ROOM] = nd_new_blank(c, t->dtype, ND_SHAPE(2, t->length), NULL);
    nd_run_kernel(c, &training_kernel, &t->settings, sizeof t->settings,
                  (nd_operands){t->inputs, WORD2VEC_INPUTS},
                  (nd_operands){t->outputs, WORD2VEC_OUTPUTS});
    for (int i = 0; i < WORD2VEC_OUTPUTS; i++) {
        if (t->tables[i] != NULL) {
            nd_assign(c, t->tables[i], t->outputs[i]);
        }
    }
}

static void return_inputs(nd_call *c) {
    for (int i = 0; i < c->input_count; i++) {
        nd_return(c, c->in[i]);
    }
}

#define SHARED_PARTS "nodes codes vectors node_weights word_weights sigmoid noise rate seed "
#define SKIPGRAM_PARTS "context_word word " SHARED_PARTS "inferred"
#define CBOW_PARTS "target word context " SHARED_PARTS "label_count locks inferred"

static void skipgram(nd_call *c) {
    const layout at = {.word = 1, .nodes = 2, .inferred = 11};
    training t = start_training(c, at, nd_max(c->in[0]->count, c->in[at.nodes + RATE]->count));
    t.settings.signed_state = t.settings.samples == 1;
    if (t.settings.samples > 0 && t.length > 0) {
        if (c->in[at.inferred]->count == 0) {
            t.inputs[WORD2VEC_CONTEXTS] = one_for_each_sample(c, &t, 0, ND_INT32);
            use_rows(c, &t, WORD2VEC_VECTORS, at.nodes + VECTORS, 0, 0);
        }
        train(c, &t, at);
    }
    return_inputs(c);
}
ND_OP(skipgram,
      .summary = "Trains Word2Vec's skip-gram model in place, or only the inferred vector if it is "
                 "not empty.",
      .inputs = SKIPGRAM_PARTS, .outputs = SKIPGRAM_PARTS, .integers = "[workers] [noise_words]",
      .in_place = true, .on_host = true);

static void cbow(nd_call *c) {
    enum {
        CONTEXT = 2,
        LABEL_COUNT = 12,
        LOCKS
    };
    const layout at = {.word = 1, .nodes = 3, .inferred = 14};
    bool batched = nd_input_of_rank(c, CONTEXT, 0, 2)->rank == 2;
    training t = start_training(c, at, batched ? c->in[CONTEXT]->shape[0] : 1);
    t.settings.signed_state = !batched;
    t.settings.trains_words = nd_flag_or(c, 0, true);
    if (t.settings.samples > 0 && t.length > 0) {
        t.inputs[WORD2VEC_CONTEXTS] = as_matrix(c, CONTEXT, t.settings.samples, ND_INT32);
        use_rows(c, &t, WORD2VEC_VECTORS, at.nodes + VECTORS, CONTEXT, -1);
        nd_require(c, c->in[LOCKS]->count == 0 || c->in[LOCKS]->count == c->in[CONTEXT]->count,
                   "locks have shape %s, but the context has shape %s", ND_SHAPE_TEXT(c->in[LOCKS]),
                   ND_SHAPE_TEXT(c->in[CONTEXT]));
        t.inputs[WORD2VEC_LOCKS] = as_matrix(c, LOCKS, t.settings.samples, ND_INT32);
        if (!t.settings.trains_words) {
            t.inputs[WORD2VEC_LABELS] =
                c->in[LABEL_COUNT]->count > 0
                    ? one_for_each_sample(c, &t, LABEL_COUNT, ND_INT32)
                    : nd_new(c, ND_INT32, ND_SHAPE(t.settings.samples, 1), NULL);
        }
        train(c, &t, at);
    }
    return_inputs(c);
}
ND_OP(cbow,
      .summary = "Trains Word2Vec's bag-of-words model in place, or only the inferred vector if it "
                 "is not empty.",
      .inputs = CBOW_PARTS, .outputs = CBOW_PARTS, .integers = "[workers] [noise_words]",
      .flags = "[trains_words]", .in_place = true, .on_host = true);
