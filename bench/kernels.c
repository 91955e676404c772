/* Prints the memory bandwidth that maps and sums reach on square arrays.
 *
 *   nd4c-bench-kernels [DEVICE [TYPE [SIDE]]]
 *
 * It counts each input as read once and each output as written once. */
#include "nd4c/nd4c.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    CALLS = 51
};

typedef struct arrays {
    nd_array *x;
    nd_array *y;
    nd_array *y_in_f_order;
    nd_array *result;
    nd_array *line;
    nd_array *scalar;
} arrays;

static void check(nd_status status) {
    if (status != ND_OK) {
        fprintf(stderr, "nd4c-bench-kernels: %s\n", nd_last_error());
        exit(EXIT_FAILURE);
    }
}

static void run_numbered(const char *kind, int number, const nd_arguments *arguments) {
    const nd_op *op = NULL;
    check(nd_op_find_numbered(kind, number, &op));
    check(nd_op_run(op, arguments, NULL));
}

static void combine(const char *name, const nd_array *x, const nd_array *y, const nd_array *z) {
    const nd_array *inputs[] = {x, y};
    nd_arguments arguments = {.inputs = inputs, .input_count = 2, .outputs = &z, .output_count = 1};
    const nd_op *op = NULL;
    check(nd_op_find(name, &op));
    check(nd_op_run(op, &arguments, NULL));
}

static void reduce(const nd_array *x, int axis_count, int64_t axis, const nd_array *z) {
    run_numbered("reduce_same", 0,
                 &(nd_arguments){.inputs = &x,
                                 .input_count = 1,
                                 .outputs = &z,
                                 .output_count = 1,
                                 .integers = &axis,
                                 .integer_count = axis_count});
}

static void copy(const arrays *data) {
    const nd_array *x = data->x;
    const nd_array *z = data->result;
    run_numbered("transform_any", 0,
                 &(nd_arguments){.inputs = &x, .input_count = 1, .outputs = &z, .output_count = 1});
}

static void add(const arrays *data) {
    combine("add", data->x, data->y, data->result);
}

static void add_transposed(const arrays *data) {
    combine("add", data->x, data->y_in_f_order, data->result);
}

static void chain(const arrays *data) {
    add(data);
    combine("multiply", data->result, data->x, data->result);
    combine("subtract", data->result, data->y, data->result);
    combine("subtract", data->result, data->x, data->result);
    combine("multiply", data->result, data->y, data->result);
    combine("add", data->result, data->x, data->result);
}

static void sum_rows(const arrays *data) {
    reduce(data->x, 1, 1, data->line);
}

static void sum_columns(const arrays *data) {
    reduce(data->x, 1, 0, data->line);
}

static void sum_all(const arrays *data) {
    reduce(data->x, 0, 0, data->scalar);
}

static const struct {
    const char *name;
    void (*run)(const arrays *data);
    int arrays_moved;
} cases[] = {
    {"copy", copy, 2},          {"add", add, 3},           {"add transposed", add_transposed, 3},
    {"six-op chain", chain, 3}, {"row sums", sum_rows, 1}, {"column sums", sum_columns, 1},
    {"full sum", sum_all, 1}};

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int compare(const void *first, const void *second) {
    double difference = *(const double *)first - *(const double *)second;
    return (difference > 0) - (difference < 0);
}

/* The median seconds of a call. Each is waited for, or the planner would drop all but the last. */
static double measure(void (*run)(const arrays *data), const arrays *data) {
    double seconds[CALLS];
    size_t count = sizeof seconds / sizeof *seconds;
    for (size_t i = 0; i < count; i++) {
        double start = now();
        run(data);
        check(nd_synchronize());
        seconds[i] = now() - start;
    }
    qsort(seconds, count, sizeof *seconds, compare);
    return seconds[count / 2];
}

static nd_array *uniform(nd_dtype dtype, int rank, int64_t side, char order) {
    static nd_random random = {1, 2};
    nd_array *array = NULL;
    check(nd_array_create(dtype, rank, (const int64_t[]){side, side}, order, &array));
    const nd_array *z = array;
    run_numbered("random", 0,
                 &(nd_arguments){.outputs = &z,
                                 .output_count = 1,
                                 .reals = (const double[]){-1, 1},
                                 .real_count = 2,
                                 .random = &random});
    check(nd_synchronize());
    return array;
}

int main(int count, char **arguments) {
    nd_dtype dtype = ND_FLOAT32;
    check(count > 1 ? nd_set_device(arguments[1]) : ND_OK);
    check(count > 2 ? nd_dtype_find(arguments[2], &dtype) : ND_OK);
    int64_t side = count > 3 ? strtoll(arguments[3], NULL, 10) : 8192;
    arrays data = {uniform(dtype, 2, side, 'c'), uniform(dtype, 2, side, 'c'),
                   uniform(dtype, 2, side, 'f'), uniform(dtype, 2, side, 'c'),
                   uniform(dtype, 1, side, 'c'), uniform(dtype, 0, side, 'c')};
    double bytes = (double)nd_array_count(data.x) * (double)nd_dtype_size(dtype);
    printf("%s, %lld x %lld\n", nd_dtype_name(dtype), (long long)side, (long long)side);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        double seconds = measure(cases[i].run, &data);
        printf("%-16s %10.1f us %8.1f GB/s\n", cases[i].name, 1e6 * seconds,
               1e-9 * bytes * cases[i].arrays_moved / seconds);
    }
    nd_array_free(data.x);
    nd_array_free(data.y);
    nd_array_free(data.y_in_f_order);
    nd_array_free(data.result);
    nd_array_free(data.line);
    nd_array_free(data.scalar);
    return EXIT_SUCCESS;
}
