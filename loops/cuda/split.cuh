/* Splits a float32 matrix into the parts that blas/cuda/split_product.c multiplies. A block takes a
 * square, which it reads along whichever axis is contiguous, and writes along the depth. */
#ifndef ND_LOOPS_CUDA_SPLIT_CUH
#define ND_LOOPS_CUDA_SPLIT_CUH

#include "loops/formulas/prelude.h"

enum {
    ND_SPLIT_SIDE = 32,
    ND_SPLIT_THREADS = 256,
    ND_SPLIT_PARTS = 3,
    ND_SPLIT_SCALE = 1 << 10 /* keeps a tiny number's tail clear of the subnormal range */
};

/* Each line of `parts` has the heads, then the scaled tails and the heads that are finite, in the
 * order that `tail` gives. Each part is `padded` long, and has zeros after `depth`. */
typedef struct nd_split {
    const float *matrix;
    float *parts;
    int64_t lines;
    int64_t line_stride;
    int64_t depth;
    int64_t depth_stride;
    int64_t padded; /* a multiple of ND_SPLIT_SIDE */
    int64_t tail;   /* 1 or 2 */
} nd_split;

#ifdef __CUDACC_RTC__
/* The nearest TF32 number that is finite, and not zero, if x is. So a product of heads is infinite
 * or NaN where that of the numbers is. */
ND_INLINE float nd_head(float x) {
    const uint32_t unit = 1U << 13;
    const uint32_t infinity = 0x7f800000U;
    uint32_t bits = nd_bits_float32(fabsf(x));
    uint32_t nearest = min(max((bits + unit / 2) & ~(unit - 1), unit), infinity - unit);
    return bits == 0 || bits >= infinity ? x + x : copysignf(nd_from_bits_float32(nearest), x);
}

extern "C" __global__ void __launch_bounds__(ND_SPLIT_THREADS) nd_split_matrix(const nd_split job) {
    __shared__ float square[ND_SPLIT_SIDE][ND_SPLIT_SIDE + 1];
    int64_t first_line = (int64_t)blockIdx.x * ND_SPLIT_SIDE;
    int64_t first_step = (int64_t)blockIdx.y * ND_SPLIT_SIDE;
    int fast = threadIdx.x % ND_SPLIT_SIDE;
#pragma unroll
    for (int round = 0; round < ND_SPLIT_SIDE; round += ND_SPLIT_THREADS / ND_SPLIT_SIDE) {
        int slow = round + threadIdx.x / ND_SPLIT_SIDE;
        int line = job.depth_stride == 1 ? slow : fast;
        int step = job.depth_stride == 1 ? fast : slow;
        bool inside = first_line + line < job.lines && first_step + step < job.depth;
        square[line][step] = inside ? job.matrix[(first_line + line) * job.line_stride +
                                                 (first_step + step) * job.depth_stride]
                                    : 0;
    }
    __syncthreads();
    for (int line = threadIdx.x / ND_SPLIT_SIDE;
         line < ND_SPLIT_SIDE && first_line + line < job.lines;
         line += ND_SPLIT_THREADS / ND_SPLIT_SIDE) {
        float x = square[line][fast];
        float head = nd_head(x);
        bool finite = x - x == 0;
        float *parts =
            job.parts + (first_line + line) * ND_SPLIT_PARTS * job.padded + first_step + fast;
        parts[0] = head;
        parts[job.tail * job.padded] = finite ? nd_head((x - head) * ND_SPLIT_SCALE) : 0;
        parts[(ND_SPLIT_PARTS - job.tail) * job.padded] = finite ? head : 0;
    }
}
#endif

#endif
