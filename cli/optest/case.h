/* One call of an op and what it must give. docs/testing.md describes the format. */
#ifndef OPTEST_CASE_H
#define OPTEST_CASE_H

#include "findings.h"
#include "tensor.h"

#include <jansson.h>
#include <regex.h>

enum {
    NO_ALIAS = -1
};

/* Arguments are held as nd_arguments takes them, for numbered ops too. Strings belong to the JSON
 * object that the case was parsed from. */
typedef struct op_case {
    const char *op;
    const char *kind;
    int number;
    bool numbered;

    tensor *inputs;
    int input_count;
    tensor *outputs;
    int *aliases; /* for each output, the input that it is, or NO_ALIAS */
    int output_count;
    int64_t *integers;
    int integer_count;
    double *reals;
    int real_count;
    bool *flags;
    int flag_count;
    nd_dtype *dtypes;
    int dtype_count;
    nd_random random;

    bool is_seed; /* it expects nothing, and serves only the checks that derive calls from it */
    bool draws;
    bool given_outputs;
    bool zeroed;

    const char *refusal; /* if not NULL, the call must fail with a message that matches this */
    regex_t refusal_pattern;
} op_case;

/* False if the case is damaged. Either way it is to be freed. */
bool case_parse(json_t *object, op_case *call, findings *damage);
void case_free(op_case *call);

nd_status case_find_op(const op_case *call, const nd_op **op);

#endif
