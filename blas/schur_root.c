/* Takes the roots of the two halves of the diagonal, and joins them by a Sylvester equation. */
#include "blas/schur_root.h"

#include "blas/lapack.h"

#include <float.h>
#include <math.h>

/* A block [a b; c a] has the eigenvalues a +- i sqrt(-b c). */
static void root_of_pair(double *block, int leading) {
    double real = block[0];
    double imaginary = sqrt(fabs(block[1])) * sqrt(fabs(block[leading]));
    double larger_part = sqrt(hypot(real, imaginary) / 2 + fabs(real) / 2);
    double root = real >= 0 ? larger_part : imaginary / (2 * larger_part);
    block[0] = root;
    block[1] /= 2 * root;
    block[leading] /= 2 * root;
    block[leading + 1] = root;
}

static void root_of_block(double *block, int size, int leading) {
    if (size == 1) {
        block[0] = sqrt(fmax(block[0], 0));
        return;
    }
    if (size == 2 && block[1] != 0) {
        root_of_pair(block, leading);
        return;
    }
    int first = size / 2;
    bool splits_pair = block[(int64_t)(first - 1) * leading + first] != 0;
    first += splits_pair;
    int second = size - first;
    double *corner = block + (int64_t)first * leading;
    root_of_block(block, first, leading);
    root_of_block(corner + first, second, leading);
    /* dtrsyl scales a solution only to avoid overflow, and then there is no root to be had. */
    const int plus = 1;
    double scale = 1;
    int perturbed = 0;
    nd_lapack(ND_FLOAT64)
        ->trsyl("N", "N", &plus, &first, &second, block, &leading, corner + first, &leading, corner,
                &leading, &scale, &perturbed, 1, 1);
}

/* Rounding errors that couple two eigenvalues of 0 would make a singular matrix seem rootless. */
static void drop_noise(double *matrix, int64_t size) {
    double largest = 0;
    for (int64_t index = 0; index < size * size; index++) {
        largest = fmax(largest, fabs(matrix[index]));
    }
    double noise = largest * (4 * DBL_EPSILON * (double)size);
    for (int64_t column = 0; column < size; column++) {
        for (int64_t row = 0; row < column; row++) {
            double *above = &matrix[column * size + row];
            double *below = &matrix[row * size + column];
            if (fabs(*above) <= noise && fabs(*below) <= noise) {
                *above = 0;
                *below = 0;
            }
        }
    }
}

void nd_schur_root(double *matrix, int size) {
    drop_noise(matrix, size);
    root_of_block(matrix, size, size);
}
