/* Runs the cases of kernel_cases.py through the C API. It reads the requests of comparison.py:
 *
 *   printf 'prepare sum_0 float32:2048x2048:c\ntime 1\n' | nd4c-bench-kernels */
#include "nd4c/nd4c.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    PERIOD = 65537,
    SAMPLES = 1000,
    MOST_CALLS = 6,
    MOST_OPERANDS = 3,
    MOST_INTEGERS = 9,
    MOST_REALS = 4,
    FEW_BYTES = 128 /* A result of this size is read whole. */
};

/* What a call can take. */
typedef enum role {
    NONE,
    X,
    Y,
    Z,
    HALF,
    QUARTER,
    LAST, /* the result of the call before */
    ROLE_COUNT
} role;

typedef struct call {
    const char *op; /* a declarable op, or "random" with a number */
    role inputs[MOST_OPERANDS];
    role outputs[MOST_OPERANDS]; /* none: the op makes its own */
    int integer_count;
    int64_t integers[MOST_INTEGERS];
    int real_count;
    double reals[MOST_REALS];
    int number;
    nd_dtype dtype; /* of a cast */
} call;

typedef struct operation {
    const char *name;
    call calls[MOST_CALLS];
} operation;

#define COUNT(type, ...) (int)(sizeof((type[]){__VA_ARGS__}) / sizeof(type))
#define INTEGERS(...) .integer_count = COUNT(int64_t, __VA_ARGS__), .integers = {__VA_ARGS__}
#define REALS(...) .real_count = COUNT(double, __VA_ARGS__), .reals = {__VA_ARGS__}

static const operation operations[] = {
    {"copy", {{"assign", {X, Y}, .outputs = {X}}}},
    {"fill", {{"assign", {X, HALF}, .outputs = {X}}}},
    {"add", {{"add", .inputs = {X, Y}}}},
    {"add_in_place", {{"add", {X, Y}, .outputs = {X}}}},
    {"greater", {{"greater", .inputs = {X, Y}}}},
    {"tanh", {{"tanh", .inputs = {X}}}},
    {"chain",
     {{"add", .inputs = {X, Y}},
      {"multiply", .inputs = {LAST, HALF}},
      {"subtract", .inputs = {LAST, QUARTER}},
      {"multiply", .inputs = {LAST, Y}},
      {"add", .inputs = {LAST, HALF}},
      {"multiply", .inputs = {LAST, QUARTER}}}},
    {"chain_in_place",
     {{"add", {X, Y}, .outputs = {X}},
      {"multiply", {X, HALF}, .outputs = {X}},
      {"subtract", {X, QUARTER}, .outputs = {X}},
      {"multiply", {X, Y}, .outputs = {X}},
      {"add", {X, HALF}, .outputs = {X}},
      {"multiply", {X, QUARTER}, .outputs = {X}}}},
    {"cast_float16", {{"cast", {X}, .dtype = ND_FLOAT16}}},
    {"cast_float32", {{"cast", {X}, .dtype = ND_FLOAT32}}},
    {"mean", {{"reduce_mean", .inputs = {X}}}},
    {"sum_0", {{"reduce_sum", {X}, INTEGERS(0)}}},
    {"sum_1", {{"reduce_sum", {X}, INTEGERS(1)}}},
    {"variance_1", {{"reduce_variance", {X}, INTEGERS(1), REALS(0, 1)}}},
    {"argmax_0", {{"argmax", {X}, INTEGERS(0)}}},
    {"argmax_1", {{"argmax", {X}, INTEGERS(1)}}},
    {"softmax", {{"softmax", {X}, INTEGERS(1)}}},
    {"cumsum_0", {{"cumsum", {X}, INTEGERS(0, 0, 0)}}},
    {"cumsum_1", {{"cumsum", {X}, INTEGERS(0, 0, 1)}}},
    {"sort_1", {{"sort", {X}, INTEGERS(1)}}},
    {"gather", {{"gather", {X, Y}, INTEGERS(0)}}},
    {"concat_1", {{"concat", {X, Y}, INTEGERS(1)}}},
    {"uniform", {{"random", .outputs = {X}, REALS(0, 1), .number = 0}}},
    {"normal", {{"random", .outputs = {X}, REALS(0, 1), .number = 6}}},
    {"matmul", {{"matmul", .inputs = {X, Y}}}},
    {"dilation2d", {{"dilation2d", {X, Y}, INTEGERS(0, 1, 1, 1, 1, 1, 1, 1, 1)}}},
    {"adam", {{"adam_updater", {X, Y, Z}, {X, Y, Z}, INTEGERS(0), REALS(1e-3, 0.9, 0.999, 1e-8)}}},
    {"rmsprop", {{"rms_prop_updater", {X, Y}, {X, Y}, REALS(1e-3, 0.95, 1e-8)}}}};

static nd_array *arrays[ROLE_COUNT];
static const call *calls;
static const nd_op *ops[MOST_CALLS];
static nd_random generator = {119, 5};

static _Noreturn void refuse(const char *reason) {
    printf("refusal %s\n", reason);
    exit(EXIT_FAILURE);
}

static void check(nd_status status) {
    if (status != ND_OK) {
        refuse(nd_last_error());
    }
}

/* ---- Operands ---- */

static nd_array *view_of(const nd_array *base, int rank, const int64_t *shape,
                         const int64_t *strides, int64_t offset) {
    nd_array *view = NULL;
    check(nd_array_view(base, rank, shape, strides, offset, &view));
    return view;
}

/* A new array in c order with the elements of `source`, which is freed. */
static nd_array *converted(nd_array *source, nd_dtype dtype) {
    nd_array *target = NULL;
    check(nd_array_create(dtype, nd_array_rank(source), nd_array_shape(source), 'c', &target));
    const nd_op *assign = NULL;
    check(nd_op_find("assign", &assign));
    const nd_array *inputs[] = {target, source};
    nd_arguments arguments = {inputs, 2, inputs, .output_count = 1};
    check(nd_op_run(assign, &arguments, NULL));
    nd_array_free(source);
    return target;
}

static nd_array *from_floats(const float *values, int rank, int64_t count) {
    nd_array *array = NULL;
    check(nd_array_create(ND_FLOAT32, rank, &count, 'c', &array));
    check(nd_array_write(array, values, (size_t)count * sizeof *values));
    return array;
}

static nd_array *periodic_memory(nd_dtype dtype, int64_t count, int64_t place) {
    static float values[PERIOD];
    for (int i = 0; i < PERIOD; i++) {
        int64_t base = i + 1000 * place;
        values[i] = (float)(base * base * base % PERIOD) / (PERIOD - 1);
        values[i] *= dtype == ND_INT32 ? (float)(count - 1) : 1;
    }
    nd_array *period = from_floats(values, 1, PERIOD);
    nd_array *rows = view_of(period, 2, (const int64_t[]){count / PERIOD + 1, PERIOD},
                             (const int64_t[]){0, 1}, 0);
    nd_array_free(period);
    return converted(rows, dtype);
}

static nd_array *make_operand(char *description, int place) {
    char *text = strchr(description, ':');
    if (text == NULL) {
        refuse("an operand is TYPE:SHAPE:LAYOUT");
    }
    *text = '\0';
    nd_dtype dtype = ND_FLOAT32;
    check(nd_dtype_find(description, &dtype));
    int64_t shape[ND_MAX_RANK];
    int rank = 0;
    do {
        shape[rank++] = strtoll(text + 1, &text, 10);
    } while (*text == 'x' && rank < ND_MAX_RANK);
    int64_t strides[ND_MAX_RANK];
    int64_t span = strcmp(text, ":s") == 0 ? 2 : 1;
    for (int i = 0; i < rank; i++) {
        int axis = strcmp(text, ":t") == 0 ? i : rank - 1 - i;
        strides[axis] = span;
        span *= shape[axis];
    }
    nd_array *memory = periodic_memory(dtype, span, place);
    nd_array *operand = view_of(memory, rank, shape, strides, 0);
    nd_array_free(memory);
    return operand;
}

/* ---- Calls ---- */

static int look_up(const role *roles, const nd_array **found) {
    int count = 0;
    for (; count < MOST_OPERANDS && roles[count] != NONE; count++) {
        found[count] = arrays[roles[count]];
    }
    return count;
}

static void replace(role which, nd_array *array) {
    nd_array_free(arrays[which]);
    arrays[which] = array;
}

/* Gives the result, which lasts until LAST is replaced. */
static const nd_array *run_calls(void) {
    for (int i = 0; i < MOST_CALLS && calls[i].op != NULL; i++) {
        const nd_array *inputs[MOST_OPERANDS];
        const nd_array *outputs[MOST_OPERANDS];
        nd_arguments arguments = {.inputs = inputs,
                                  .input_count = look_up(calls[i].inputs, inputs),
                                  .outputs = outputs,
                                  .output_count = look_up(calls[i].outputs, outputs),
                                  .integers = calls[i].integers,
                                  .integer_count = calls[i].integer_count,
                                  .reals = calls[i].reals,
                                  .real_count = calls[i].real_count,
                                  .dtypes = &calls[i].dtype,
                                  .dtype_count = calls[i].dtype != ND_BOOL,
                                  .random = &generator};
        nd_array_list results = {0};
        check(nd_op_run(ops[i], &arguments, arguments.output_count == 0 ? &results : NULL));
        if (results.count > 0) {
            replace(LAST, results.arrays[0]);
            results.arrays[0] = NULL;
            nd_array_list_free(&results);
        }
    }
    return arrays[calls[0].outputs[0] == NONE ? LAST : X];
}

static void read_some(const nd_array *result) {
    char bytes[FEW_BYTES];
    size_t width = nd_dtype_size(nd_array_dtype(result));
    size_t size = width * (size_t)nd_array_count(result);
    if (size <= sizeof bytes) {
        check(nd_array_read(result, bytes, size));
        return;
    }
    nd_array *first = view_of(result, 0, NULL, NULL, 0);
    check(nd_array_read(first, bytes, width));
    nd_array_free(first);
}

/* ---- Requests ---- */

static void choose_operation(const char *name) {
    calls = NULL;
    for (size_t i = 0; name != NULL && i < sizeof operations / sizeof *operations; i++) {
        calls = strcmp(operations[i].name, name) == 0 ? operations[i].calls : calls;
    }
    if (calls == NULL) {
        refuse("there is no such operation");
    }
    for (int i = 0; i < MOST_CALLS && calls[i].op != NULL; i++) {
        check(strcmp(calls[i].op, "random") == 0
                  ? nd_op_find_numbered(calls[i].op, calls[i].number, &ops[i])
                  : nd_op_find(calls[i].op, &ops[i]));
    }
}

static double element_at(const nd_array *array, int64_t position) {
    int64_t offset = 0;
    for (int axis = nd_array_rank(array) - 1; axis >= 0; axis--) {
        offset += position % nd_array_shape(array)[axis] * nd_array_strides(array)[axis];
        position /= nd_array_shape(array)[axis];
    }
    nd_array *element = converted(view_of(array, 0, NULL, NULL, offset), ND_FLOAT64);
    double value = 0;
    check(nd_array_read(element, &value, sizeof value));
    nd_array_free(element);
    return value;
}

static void prepare(char *workload) {
    choose_operation(strtok(workload, " \n"));
    for (int place = X; place <= Z; place++) {
        char *description = strtok(NULL, " \n");
        replace((role)place, description != NULL ? make_operand(description, place) : NULL);
    }
    if (arrays[X] == NULL) {
        refuse("the operation has no operands");
    }
    nd_dtype dtype = nd_array_dtype(arrays[X]);
    replace(HALF, converted(from_floats(&(float){0.5F}, 0, 1), dtype));
    replace(QUARTER, converted(from_floats(&(float){0.25F}, 0, 1), dtype));
    check(nd_synchronize());
    const nd_array *result = run_calls();
    check(nd_synchronize());
    int64_t length = nd_array_count(result);
    int64_t count = length < SAMPLES ? length : SAMPLES;
    printf("answer %zu %" PRId64, nd_dtype_size(nd_array_dtype(result)), length);
    for (int64_t i = 0; i < count; i++) {
        printf(" %.17g", element_at(result, i == 0 ? 0 : i * (length - 1) / (count - 1)));
    }
    putchar('\n');
    replace(LAST, NULL);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* The clock is read between ever longer runs of calls, since it can cost as much as one. */
static double microseconds_per_call(double seconds) {
    double start = now();
    double elapsed = 0;
    int64_t count = 0;
    do {
        for (int64_t goal = count + count / 4 + 1; count < goal; count++) {
            read_some(run_calls());
            replace(LAST, NULL);
        }
        elapsed = now() - start;
    } while (elapsed < seconds);
    return 1e6 * elapsed / (double)count;
}

int main(void) {
    char line[1024];
    while (fgets(line, sizeof line, stdin) != NULL) {
        if (strncmp(line, "prepare ", strlen("prepare ")) == 0) {
            prepare(line + strlen("prepare "));
        } else if (strncmp(line, "time ", strlen("time ")) == 0 && calls != NULL) {
            printf("answer %g\n", microseconds_per_call(strtod(line + strlen("time "), NULL)));
        } else {
            refuse("a request is `prepare WORKLOAD`, or after that `time SECONDS`");
        }
        fflush(stdout);
    }
    for (int i = 0; i < ROLE_COUNT; i++) {
        nd_array_free(arrays[i]);
    }
    return EXIT_SUCCESS;
}
