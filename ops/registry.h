/* How an op is declared. An op is one function and one record, in one file:
 *
 *     static void apply_sgd(nd_call *c) { ... nd_return(c, ...); }
 *     ND_OP(apply_sgd, .summary = "...", .inputs = "parameters gradients [rate]", .reals =
 * "[rate]", .outputs = "updated", .types = ND_FLOATS);
 */
#ifndef ND_OPS_REGISTRY_H
#define ND_OPS_REGISTRY_H

#include "libnd4j/call.h"

struct nd_op {
    const char *name;
    void (*run)(nd_call *c);
    const void *data; /* for a function that serves several ops: c->op->data */
    const char *synonyms;
    const char *summary; /* one line, for the op reference */

    /* Names, in the notation of nd_op_description. They give the counts that a call is checked
     * against, and the words for its errors. Surplus arguments are ignored, since ND4J sends some;
     * surplus inputs are refused. */
    const char *inputs;
    const char *outputs;
    const char *integers;
    const char *reals;
    const char *flags;
    const char *dtypes;

    nd_dtype_set types; /* what the first input may be; 0 is anything */
    /* If the first input is a narrow float, then narrow inputs arrive as float32, and float32
     * results go back in its type. So a formula of many steps is rounded once. */
    bool wide;
    bool in_place; /* ND4J's allowsInplace */
    bool on_host;  /* its kernel is serial by nature, and runs on the CPU */

    const char *kind; /* a numbered op's kind and number; NULL for a declarable op */
    int number;
};

/* Records that are registered together. It lives as long as the process. */
typedef struct nd_op_table {
    const nd_op *ops;
    size_t count;
    struct nd_op_table *next;
} nd_op_table;

void nd_register(nd_op_table *table);

/* Registers an array of records when the library is loaded. */
#define ND_OP_TABLE(records)                                                               \
    static nd_op_table records##_table = {records, sizeof(records) / sizeof(nd_op), NULL}; \
    __attribute__((constructor)) static void records##_register(void) {                    \
        nd_register(&records##_table);                                                     \
    }                                                                                      \
    extern int nd_takes_a_semicolon

/* Declares the op `op_name`, which runs `function`. */
#define ND_OP_AS(op_name, function, ...)                                                        \
    static const nd_op op_name##_record[] = {{.name = #op_name, .run = function, __VA_ARGS__}}; \
    ND_OP_TABLE(op_name##_record)

/* Declares an op that has the name of its function. */
#define ND_OP(function, ...) ND_OP_AS(function, function, __VA_ARGS__)

#endif
