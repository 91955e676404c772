/* Maximum pooling of dense images with their channels last. A thread takes ND_VECTOR channels of
 * one pixel or window, of the type ND_TYPE, which lies in memory as ND_ELEMENT.
 *
 * The gradient takes two kernels and no atomics: one finds each window's winning pixel, and in the
 * other each pixel sums the windows that it won. The host reads only the structures. */
#ifndef ND_LOOPS_CUDA_MAX_POOLING_CUH
#define ND_LOOPS_CUDA_MAX_POOLING_CUH

typedef struct nd_pooled_axis {
    int pixels;
    int windows;
    int taps;
    int stride;
    int dilation;
    int padding;
} nd_pooled_axis;

typedef struct nd_max_pooling {
    const void *image;
    const void *gradient;
    void *output;
    void *winners; /* an int for each pooled element: its pixel's number in its image, or -1 */
    int threads;
    int vectors;            /* in a pixel */
    nd_pooled_axis axes[3]; /* a plane has a depth of 1 */
} nd_max_pooling;

#ifdef __CUDACC_RTC__
#include "loops/formulas/conversions.h"

#define widen ND_PASTE(nd_widen_, ND_TYPE)
#define narrow ND_PASTE(nd_narrow_, ND_TYPE)

typedef decltype(widen(0)) nd_value;

template <class Element> struct alignas(sizeof(Element) * ND_VECTOR) nd_channels {
    Element at[ND_VECTOR];
};

typedef nd_channels<ND_ELEMENT> nd_elements;

struct nd_position {
    int image;
    int at[3];
    int vector;
};

ND_INLINE nd_position nd_position_of(const nd_max_pooling &job, unsigned thread,
                                     int nd_pooled_axis::*size) {
    nd_position position;
    position.vector = thread % job.vectors;
    unsigned rest = thread / job.vectors;
#pragma unroll
    for (int axis = 2; axis >= 0; axis--) {
        position.at[axis] = rest % (job.axes[axis].*size);
        rest /= job.axes[axis].*size;
    }
    position.image = rest;
    return position;
}

/* The number of a pixel or a window in its image. */
ND_INLINE int nd_number(const nd_max_pooling &job, int nd_pooled_axis::*size, int z, int y, int x) {
    return (z * job.axes[1].*size + y) * job.axes[2].*size + x;
}

/* Where a thread's channels of that pixel or window lie, in vectors. */
ND_INLINE int nd_offset(const nd_max_pooling &job, int nd_pooled_axis::*size,
                        const nd_position &position, int number) {
    int count = job.axes[0].*size * job.axes[1].*size * job.axes[2].*size;
    return (position.image * count + number) * job.vectors + position.vector;
}

struct nd_range {
    int first;
    int end;
};

/* The pixels of a window that are inside the image, a dilation apart. */
ND_INLINE nd_range nd_pixels_of(const nd_pooled_axis &axis, int window) {
    int first = window * axis.stride - axis.padding;
    int end = min(first + (axis.taps - 1) * axis.dilation + 1, axis.pixels);
    while (first < 0) {
        first += axis.dilation;
    }
    return {first, end};
}

/* The windows whose span holds a pixel. */
ND_INLINE nd_range nd_windows_over(const nd_pooled_axis &axis, int pixel) {
    int padded = pixel + axis.padding;
    int earliest = max(padded - (axis.taps - 1) * axis.dilation, 0);
    return {(earliest + axis.stride - 1) / axis.stride,
            min(padded / axis.stride + 1, axis.windows)};
}

/* Writes the winners if there is room for them, and otherwise the maxima. */
extern "C" __global__ void nd_find_maxima(const nd_max_pooling job) {
    unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
    if (thread >= job.threads) {
        return;
    }
    nd_position window = nd_position_of(job, thread, &nd_pooled_axis::windows);
    nd_range deep = nd_pixels_of(job.axes[0], window.at[0]);
    nd_range down = nd_pixels_of(job.axes[1], window.at[1]);
    nd_range across = nd_pixels_of(job.axes[2], window.at[2]);
    nd_value maxima[ND_VECTOR];
    nd_channels<int> winners;
    for (int i = 0; i < ND_VECTOR; i++) {
        maxima[i] = nd_from_bits_float32(0xff800000U); /* minus infinity */
        winners.at[i] = -1;
    }
    for (int z = deep.first; z < deep.end; z += job.axes[0].dilation) {
        for (int y = down.first; y < down.end; y += job.axes[1].dilation) {
            for (int x = across.first; x < across.end; x += job.axes[2].dilation) {
                int pixel = nd_number(job, &nd_pooled_axis::pixels, z, y, x);
                nd_elements elements =
                    ((const nd_elements *)
                         job.image)[nd_offset(job, &nd_pooled_axis::pixels, window, pixel)];
                for (int i = 0; i < ND_VECTOR; i++) {
                    nd_value value = widen(elements.at[i]);
                    /* The first NaN wins, and otherwise the first maximum. */
                    if (winners.at[i] < 0 || (maxima[i] == maxima[i] && !(value <= maxima[i]))) {
                        maxima[i] = value;
                        winners.at[i] = pixel;
                    }
                }
            }
        }
    }
    if (job.winners != nullptr) {
        ((nd_channels<int> *)job.winners)[thread] = winners;
        return;
    }
    nd_elements results;
    for (int i = 0; i < ND_VECTOR; i++) {
        results.at[i] = narrow(maxima[i]);
    }
    ((nd_elements *)job.output)[thread] = results;
}

extern "C" __global__ void nd_collect_wins(const nd_max_pooling job) {
    unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
    if (thread >= job.threads) {
        return;
    }
    nd_position position = nd_position_of(job, thread, &nd_pooled_axis::pixels);
    int pixel =
        nd_number(job, &nd_pooled_axis::pixels, position.at[0], position.at[1], position.at[2]);
    nd_range deep = nd_windows_over(job.axes[0], position.at[0]);
    nd_range down = nd_windows_over(job.axes[1], position.at[1]);
    nd_range across = nd_windows_over(job.axes[2], position.at[2]);
    nd_value sums[ND_VECTOR] = {};
    for (int z = deep.first; z < deep.end; z++) {
        for (int y = down.first; y < down.end; y++) {
            for (int x = across.first; x < across.end; x++) {
                int window = nd_number(job, &nd_pooled_axis::windows, z, y, x);
                int offset = nd_offset(job, &nd_pooled_axis::windows, position, window);
                nd_channels<int> winners = ((const nd_channels<int> *)job.winners)[offset];
                nd_elements shares = ((const nd_elements *)job.gradient)[offset];
                for (int i = 0; i < ND_VECTOR; i++) {
                    sums[i] += winners.at[i] == pixel ? widen(shares.at[i]) : 0;
                }
            }
        }
    }
    nd_elements results;
    for (int i = 0; i < ND_VECTOR; i++) {
        results.at[i] = narrow(sums[i]);
    }
    ((nd_elements *)job.output)[thread] = results;
}

#endif
#endif
