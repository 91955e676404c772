/* One call of an op while it is being recorded.
 *
 * The op's function builds lazy values with views.h and compute.h, and hands back its results with
 * nd_return(). Nothing reaches the queue unless the whole call succeeds. A failure, in the op or in
 * any function that takes the call, jumps straight out of the op. So steps need no checks between
 * them, and an op owns nothing: what it needs beyond its stack comes from nd_scratch(). */
#ifndef ND_LIBND4J_CALL_H
#define ND_LIBND4J_CALL_H

#include "helpers/status.h"
#include "libnd4j/array.h"

/* An array inside a call. It lasts until the call ends. */
typedef const nd_array *nd_value;

typedef struct nd_call {
    const char *name;
    const nd_op *op;
    const nd_arguments *arguments;
    const nd_value *in;
    int input_count;
    nd_device device;
    bool inferring;           /* only the results' types and shapes are wanted */
    bool keeps_views;         /* results leave as they are: views of anything, or not stored */
    bool keeps_fractions;     /* a float result is refused an output that is not a float */
    bool is_small;            /* set when the call ends, as small.h defines it */
    nd_dtype float32_results; /* the type that nd_return() gives a float32 result */
    struct nd_recording *recording;
} nd_call;

/* Ends the call with ND_INVALID_ARGUMENT. The message is put after the op's name. */
_Noreturn void nd_refuse(nd_call *c, const char *format, ...) ND_PRINTF(2, 3);

#define nd_require(c, condition, ...) ((condition) ? (void)0 : nd_refuse(c, __VA_ARGS__))

/* Ends the call with `status` and the thread's last error, unless it is ND_OK. */
void nd_check(nd_call *c, nd_status status);

/* Zeroed memory that lasts until the call ends. */
void *nd_scratch(nd_call *c, size_t count, size_t size);

/* Hands back the next result. An output that the caller gave must have the result's shape, axes of
 * size 1 aside, and the result is converted to its type. Outputs are written after the op has read
 * all its inputs, so they may overlap them. The last step writes straight into the output. */
void nd_return(nd_call *c, nd_value result);

/* The output that the caller gave at `index`, or NULL. For ops that take a shape or type from it.
 */
nd_value nd_given_output(const nd_call *c, int index);

/* Records `body`, and queues its work unless `c->inferring`. The caller fills in the name, the op
 * and the arguments. `results` receives the results for which no outputs were given. */
nd_status nd_call_run(nd_call *c, void (*body)(nd_call *c), nd_array_list *results);

#endif
