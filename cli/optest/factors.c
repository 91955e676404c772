/* Tests the properties that define a factorisation, in float64. Leading axes are a batch. */
#include "factors.h"

#include "allocate.h"
#include "compare.h"

#include <math.h>
#include <string.h>

static int64_t rows(const tensor *matrices) {
    return matrices->shape[matrices->rank - 2];
}

static int64_t columns(const tensor *matrices) {
    return matrices->shape[matrices->rank - 1];
}

static double entry(const tensor *matrices, int64_t matrix, int64_t row, int64_t column) {
    return tensor_real(matrices, (matrix * rows(matrices) + row) * columns(matrices) + column);
}

/* Where a flat index falls in a batch of matrices. */
typedef struct cell {
    int64_t matrix;
    int64_t row;
    int64_t column;
} cell;

static cell cell_at(const tensor *matrices, int64_t index) {
    int64_t row = index / columns(matrices);
    return (cell){row / rows(matrices), row % rows(matrices), index % columns(matrices)};
}

static bool has_shape(const tensor *factor, const tensor *batch, int64_t row_count) {
    return factor->rank == batch->rank && factor->count > 0 && rows(factor) == row_count &&
           memcmp(factor->shape, batch->shape, (size_t)(batch->rank - 2) * sizeof(int64_t)) == 0;
}

/* Compares two float64 tensors with the tolerance of `dtype`, and frees them. */
static bool settle(const char *what, tensor expected, tensor got, nd_dtype dtype, findings *list) {
    bool match = compare_elements(what, &expected, &got, tolerance_for(&expected, dtype), list);
    tensor_free(&expected);
    tensor_free(&got);
    return match;
}

static bool check_orthonormal(const char *what, const tensor *factor, findings *list) {
    tensor square = *factor;
    square.shape[square.rank - 2] = columns(factor);
    square.count = factor->count / rows(factor) * columns(factor);
    tensor identity = tensor_like(&square, ND_FLOAT64);
    tensor products = tensor_like(&square, ND_FLOAT64);
    for (int64_t index = 0; index < square.count; index++) {
        cell at = cell_at(&square, index);
        double sum = 0;
        for (int64_t step = 0; step < rows(factor); step++) {
            sum +=
                entry(factor, at.matrix, step, at.row) * entry(factor, at.matrix, step, at.column);
        }
        tensor_set_real(&products, index, sum);
        tensor_set_real(&identity, index, at.row == at.column);
    }
    return settle(what, identity, products, factor->dtype, list);
}

static bool check_svd(const op_case *call, const tensor *got, findings *list) {
    const tensor *input = &call->inputs[0];
    const tensor *values = &got[0];
    const tensor *left = &got[1];
    const tensor *right = &got[2];
    int64_t value_count = rows(input) < columns(input) ? rows(input) : columns(input);
    if (!has_shape(left, input, rows(input)) || !has_shape(right, input, columns(input)) ||
        columns(left) < value_count || columns(right) < value_count ||
        values->count != input->count / rows(input) / columns(input) * value_count) {
        return found(list, "the outputs do not have the shapes of s, U and V");
    }
    tensor product = tensor_like(input, ND_FLOAT64);
    for (int64_t index = 0; index < input->count; index++) {
        cell at = cell_at(input, index);
        double sum = 0;
        for (int64_t step = 0; step < value_count; step++) {
            sum += entry(left, at.matrix, at.row, step) *
                   tensor_real(values, at.matrix * value_count + step) *
                   entry(right, at.matrix, at.column, step);
        }
        tensor_set_real(&product, index, sum);
    }
    return settle("U diag(s) V^T", tensor_cast(input, ND_FLOAT64), product, left->dtype, list) &&
           compare_output(0, &call->outputs[0], values, list) &&
           check_orthonormal("U^T U", left, list) && check_orthonormal("V^T V", right, list);
}

static bool check_upper_triangular(const tensor *factor, findings *list) {
    tensor upper = tensor_cast(factor, ND_FLOAT64);
    for (int64_t index = 0; index < upper.count; index++) {
        cell at = cell_at(&upper, index);
        if (at.row > at.column) {
            tensor_set_real(&upper, index, 0);
        }
    }
    return settle("R", upper, tensor_cast(factor, ND_FLOAT64), factor->dtype, list);
}

static bool check_qr(const op_case *call, const tensor *got, findings *list) {
    const tensor *input = &call->inputs[0];
    const tensor *q = &got[0];
    const tensor *r = &got[1];
    if (!has_shape(q, input, rows(input)) || !has_shape(r, input, columns(q)) ||
        columns(r) != columns(input)) {
        return found(list, "the outputs do not have the shapes of Q and R");
    }
    tensor product = tensor_like(input, ND_FLOAT64);
    for (int64_t index = 0; index < input->count; index++) {
        cell at = cell_at(input, index);
        double sum = 0;
        for (int64_t step = 0; step < columns(q); step++) {
            sum += entry(q, at.matrix, at.row, step) * entry(r, at.matrix, step, at.column);
        }
        tensor_set_real(&product, index, sum);
    }
    return settle("Q R", tensor_cast(input, ND_FLOAT64), product, q->dtype, list) &&
           check_orthonormal("Q^T Q", q, list) && check_upper_triangular(r, list);
}

/* Complex numbers are pairs along the last axis. */
enum {
    REAL,
    IMAGINARY,
    PARTS
};

static double part(const tensor *numbers, int64_t index, int which) {
    return tensor_real(numbers, index * PARTS + which);
}

/* Pairs each expected eigenvalue with a different one of those found. */
static bool check_eigenvalues(const tensor *expected, const tensor *got, findings *list) {
    int64_t count = expected->count / PARTS;
    tolerance allowed = tolerance_for(expected, expected->dtype);
    bool *taken = allocate((size_t)count, sizeof(bool));
    bool all_found = true;
    for (int64_t wanted = 0; wanted < count; wanted++) {
        double real = part(expected, wanted, REAL);
        double imaginary = part(expected, wanted, IMAGINARY);
        bool paired = false;
        for (int64_t other = 0; other < count && !paired; other++) {
            paired = !taken[other] && reals_match(real, part(got, other, REAL), allowed) &&
                     reals_match(imaginary, part(got, other, IMAGINARY), allowed);
            taken[other] = taken[other] || paired;
        }
        if (!paired) {
            all_found = found(list, "output 0 lacks the eigenvalue %.8g%+.8gi", real, imaginary);
        }
    }
    free(taken);
    return all_found;
}

static bool check_unit_columns(const tensor *vectors, int64_t size, findings *list) {
    tensor list_shape = {.rank = 1, .shape = {size}, .count = size};
    tensor ones = tensor_like(&list_shape, ND_FLOAT64);
    tensor norms = tensor_like(&list_shape, ND_FLOAT64);
    for (int64_t column = 0; column < size; column++) {
        double norm = 0;
        for (int64_t index = column; index < size * size; index += size) {
            norm = hypot(norm, hypot(part(vectors, index, REAL), part(vectors, index, IMAGINARY)));
        }
        tensor_set_real(&norms, column, norm);
        tensor_set_real(&ones, column, 1);
    }
    return settle("the eigenvectors' norms", ones, norms, vectors->dtype, list);
}

static bool check_eig(const op_case *call, const tensor *got, findings *list) {
    const tensor *input = &call->inputs[0];
    const tensor *values = &got[0];
    const tensor *vectors = &got[1];
    int64_t size = rows(input);
    if (input->count != size * size || values->count != size * PARTS ||
        vectors->count != size * size * PARTS) {
        return found(list, "the outputs do not have the shapes of eigenvalues and eigenvectors");
    }
    tensor scaled = tensor_like(vectors, ND_FLOAT64);
    tensor mapped = tensor_like(vectors, ND_FLOAT64);
    for (int64_t index = 0; index < size * size; index++) {
        cell at = cell_at(input, index);
        double real = part(values, at.column, REAL);
        double imaginary = part(values, at.column, IMAGINARY);
        double times_i[PARTS] = {-part(vectors, index, IMAGINARY), part(vectors, index, REAL)};
        for (int which = REAL; which < PARTS; which++) {
            double sum = 0;
            for (int64_t step = 0; step < size; step++) {
                sum +=
                    entry(input, 0, at.row, step) * part(vectors, step * size + at.column, which);
            }
            tensor_set_real(&mapped, index * PARTS + which, sum);
            tensor_set_real(&scaled, index * PARTS + which,
                            real * part(vectors, index, which) + imaginary * times_i[which]);
        }
    }
    return settle("A v against value * v", scaled, mapped, vectors->dtype, list) &&
           check_eigenvalues(&call->outputs[0], values, list) &&
           check_unit_columns(vectors, size, list);
}

factor_check *factor_check_for(const op_case *call) {
    static const struct {
        const char *op;
        int output_count;
        factor_check *check;
    } checks[] = {{"svd", 3, check_svd}, {"qr", 2, check_qr}, {"eig", 2, check_eig}};

    if (call->input_count == 0 || call->inputs[0].rank < 2 || call->inputs[0].count == 0) {
        return NULL;
    }
    for (size_t index = 0; index < sizeof checks / sizeof checks[0]; index++) {
        if (strcmp(call->op, checks[index].op) == 0 &&
            call->output_count == checks[index].output_count) {
            return checks[index].check;
        }
    }
    return NULL;
}
