/* The plain sums are a matrix product for each tap, of rows gathered from the uneven tiles. */
#include "loops/products/winograd_outliers.h"

#include "helpers/memory.h"
#include "helpers/shape.h"
#include "helpers/threads.h"

#include <math.h>
#include <string.h>

/* docs/accuracy.md states both. Two factors below the limit leave room for any transform and sum.
 */
#define MOST_RATIO 64.0
#define MOST_PEAK 0x1p40

enum {
    SIDE = ND_WINOGRAD_SIDE,
    PIXELS = ND_WINOGRAD_POINTS,
    RESULTS = ND_WINOGRAD_RESULTS * ND_WINOGRAD_RESULTS,
    TAPS = ND_WINOGRAD_TAPS * ND_WINOGRAD_TAPS,
    GROUP = ND_WINOGRAD_GROUP,
    INNER_RESULT = ND_WINOGRAD_RESULTS + 1, /* the first whose taps are clear of usual padding */
    MOST_TERMS = 128                        /* of the gradient's sums, at a time */
};

/* Which of a tile's pixels a result has under a tap. */
static int pixel_under(int result, int tap) {
    return (result / ND_WINOGRAD_RESULTS + tap / ND_WINOGRAD_TAPS) * SIDE +
           result % ND_WINOGRAD_RESULTS + tap % ND_WINOGRAD_TAPS;
}

/* ---- Telling ---- */

static double peak_of(const nd_winograd_job *job, int64_t channels, float *const *pixels,
                      int count) {
    return job->strips->peak(channels, (const float *const *)pixels, count);
}

/* A tile's peak, or infinity if it has NaN or if a few channels stand far above the rest. Those
 * would raise the peak of every reach, and so hide an outlier in another channel. */
static double peak_of_tile(const nd_winograd_job *job, int64_t channels, float *const *pixels,
                           int count) {
    float lanes[ND_WINOGRAD_CHANNELS];
    job->strips->lane_peaks(channels, (const float *const *)pixels, count, lanes);
    float peak = 0;
    int nan_lanes = 0;
    for (int lane = 0; lane < ND_WINOGRAD_CHANNELS; lane++) {
        peak = lanes[lane] > peak ? lanes[lane] : peak;
        nan_lanes += isnan(lanes[lane]) != 0;
    }
    int low_lanes = 0;
    for (int lane = 0; lane < ND_WINOGRAD_CHANNELS; lane++) {
        low_lanes += (lanes[lane] > 0) & (lanes[lane] < peak / (float)MOST_RATIO);
    }
    return nan_lanes == 0 && low_lanes < ND_WINOGRAD_CHANNELS / 2 ? peak : INFINITY;
}

bool nd_winograd_taps_are_even(const float *peaks) {
    bool is_even = true;
    for (int tap = 0; tap < TAPS; tap++) {
        for (int other = 0; other < TAPS; other++) {
            is_even &= peaks[tap] <= MOST_PEAK && peaks[tap] <= MOST_RATIO * peaks[other];
        }
    }
    return is_even;
}

static bool reaches_are_even(const nd_winograd_job *job, int64_t tile, float *const *pixels,
                             double peak) {
    /* Each result has one of the four middle pixels under a tap, which nearly always settles it. */
    bool is_even = true;
    for (int middle = 0; is_even && middle < 4; middle++) {
        float *const *pixel = &pixels[(2 + middle / 2) * SIDE + 2 + middle % 2];
        is_even = peak <= MOST_RATIO * peak_of(job, job->channels, pixel, 1);
    }
    if (is_even || !(peak <= MOST_PEAK)) {
        return peak <= MOST_PEAK;
    }
    float *results[RESULTS];
    nd_winograd_list_results(job, tile, 0, NULL, results);
    for (int result = 0; result < RESULTS; result++) {
        float *reach[TAPS];
        for (int tap = 0; tap < TAPS; tap++) {
            reach[tap] = pixels[pixel_under(result, tap)];
        }
        if (results[result] != NULL &&
            peak > MOST_RATIO * peak_of(job, job->channels, reach, TAPS)) {
            return false;
        }
    }
    return true;
}

bool nd_winograd_is_even(const nd_winograd_job *job, int64_t tile, float *const *pixels) {
    return reaches_are_even(job, tile, pixels, peak_of_tile(job, job->channels, pixels, PIXELS));
}

/* Whether each quarter of a tile's results, apart from those past the edge, comes near the peak. */
static bool quarters_are_even(const nd_winograd_job *job, int64_t tile, double peak) {
    float *results[RESULTS];
    nd_winograd_list_results(job, tile, 0, NULL, results);
    for (int quarter = 0; quarter < 4; quarter++) {
        int corner = quarter / 2 * 2 * ND_WINOGRAD_RESULTS + quarter % 2 * 2;
        bool is_even = results[corner] == NULL;
        for (int step = 0; !is_even && step < 4; step++) {
            float *const *result = &results[corner + step / 2 * ND_WINOGRAD_RESULTS + step % 2];
            is_even = *result != NULL && peak <= MOST_RATIO * peak_of(job, job->filters, result, 1);
        }
        if (!is_even) {
            return false;
        }
    }
    return true;
}

bool nd_winograd_gradient_is_even(const nd_winograd_job *job, int64_t tile, float *const *pixels,
                                  float *const *results) {
    double pixels_peak = peak_of_tile(job, job->channels, pixels, PIXELS);
    double results_peak = peak_of_tile(job, job->filters, results, RESULTS);
    if (!(results_peak <= MOST_PEAK) || !quarters_are_even(job, tile, results_peak) ||
        !reaches_are_even(job, tile, pixels, pixels_peak)) {
        return false;
    }
    bool has_large_term[TAPS] = {false};
    bool is_even = false;
    for (int step = 0; !is_even && step < RESULTS; step++) {
        int result = (INNER_RESULT + step) % RESULTS;
        double factor = MOST_RATIO * peak_of(job, job->filters, &results[result], 1);
        is_even = true;
        for (int tap = 0; tap < TAPS; tap++) {
            has_large_term[tap] =
                has_large_term[tap] ||
                pixels_peak * results_peak <=
                    factor * peak_of(job, job->channels, &pixels[pixel_under(result, tap)], 1);
            is_even &= has_large_term[tap];
        }
    }
    return is_even;
}

/* ---- The results ---- */

static void multiply_tap(const nd_winograd_job *job, const nd_winograd_room *room, int rows,
                         int64_t filter, int tap) {
    const int64_t *strides = job->weights->strides;
    const float *weights = (const float *)job->weights->data + filter * strides[0] +
                           tap / ND_WINOGRAD_TAPS * strides[2] +
                           tap % ND_WINOGRAD_TAPS * strides[3];
    int filters = (int)nd_min(GROUP, job->filters - filter);
    for (int64_t channel = 0; channel < job->channels; channel += job->panels->depth) {
        int depth = (int)nd_min(job->panels->depth, job->channels - channel);
        job->panels->pack(depth, filters, room->panels, weights + channel * strides[1],
                          (nd_spacing){strides[1], strides[0]});
        job->panels->multiply(&(nd_block_product){.rows = rows,
                                                  .columns = filters,
                                                  .depth = depth,
                                                  .adds = channel > 0,
                                                  .left = room->pixels + channel,
                                                  .left_stride = job->channels,
                                                  .panels = room->panels,
                                                  .out = room->products,
                                                  .out_stride = GROUP});
    }
}

/* Copies the pixels that a tap meets in a tile, and lists the results that they add to. */
static int gather_tile(const nd_winograd_job *job, const nd_winograd_room *room, int64_t tile,
                       int64_t filter, int tap, int rows) {
    float *pixels[PIXELS];
    float *results[RESULTS];
    nd_winograd_list_pixels(job, tile, job->skips_padding ? NULL : room->zeros, pixels);
    nd_winograd_list_results(job, tile, filter, NULL, results);
    for (int result = 0; result < RESULTS; result++) {
        const float *pixel = pixels[pixel_under(result, tap)];
        if (results[result] != NULL && tap == 0) {
            memset(results[result], 0,
                   (size_t)nd_min(GROUP, job->filters - filter) * sizeof(float));
        }
        if (results[result] != NULL && pixel != NULL) {
            memcpy(room->pixels + rows * job->channels, pixel,
                   (size_t)job->channels * sizeof(float));
            room->results[rows++] = results[result];
        }
    }
    return rows;
}

void nd_winograd_sum_results(const nd_winograd_job *job, const nd_winograd_room *room,
                             const int64_t *tiles, int count, int64_t filter) {
    int64_t filters = nd_min(GROUP, job->filters - filter);
    for (int tap = 0; tap < TAPS; tap++) {
        int rows = 0;
        for (int index = 0; index < count; index++) {
            rows = gather_tile(job, room, tiles[index], filter, tap, rows);
        }
        if (rows > 0) {
            multiply_tap(job, room, rows, filter, tap);
        }
        for (int64_t row = 0; row < rows; row++) {
            for (int64_t column = 0; column < filters; column++) {
                room->results[row][column] += room->products[row * GROUP + column];
            }
        }
    }
}

/* ---- The weights' gradient ---- */

typedef struct gradient_job {
    const nd_winograd_job *job;
    const bool *is_uneven;
    float *zeros;
    float *gradient;
} gradient_job;

/* What one tap of one group of filters has yet to add. */
typedef struct terms {
    int count;
    const float *pixels[MOST_TERMS];
    float results[MOST_TERMS][GROUP];
} terms;

static void add_terms(const nd_winograd_job *job, const terms *found, int filters, float *sums) {
    _Alignas(ND_CACHE_LINE) float panels[MOST_TERMS * GROUP];
    float pixels[ND_WINOGRAD_CHANNELS][MOST_TERMS];
    job->panels->pack(found->count, filters, panels, found->results, (nd_spacing){GROUP, 1});
    for (int64_t first = 0; first < job->channels; first += ND_WINOGRAD_CHANNELS) {
        for (int term = 0; term < found->count; term++) {
            for (int channel = 0; channel < ND_WINOGRAD_CHANNELS; channel++) {
                pixels[channel][term] = found->pixels[term][first + channel];
            }
        }
        job->panels->multiply(&(nd_block_product){.rows = ND_WINOGRAD_CHANNELS,
                                                  .columns = filters,
                                                  .depth = found->count,
                                                  .adds = true,
                                                  .left = pixels,
                                                  .left_stride = MOST_TERMS,
                                                  .panels = panels,
                                                  .out = sums + first * job->filters,
                                                  .out_stride = job->filters});
    }
}

static void add_tiles(const gradient_job *all, int tap, int64_t filter) {
    const nd_winograd_job *job = all->job;
    int filters = (int)nd_min(GROUP, job->filters - filter);
    float *sums = all->gradient + tap * job->channels * job->filters + filter;
    terms found;
    found.count = 0;
    for (int64_t tile = 0; tile < job->tiles; tile++) {
        if (!all->is_uneven[tile]) {
            continue;
        }
        if (found.count + RESULTS > MOST_TERMS) {
            add_terms(job, &found, filters, sums);
            found.count = 0;
        }
        float *pixels[PIXELS];
        float *results[RESULTS] = {0};
        nd_winograd_list_pixels(job, tile, all->zeros, pixels);
        nd_winograd_list_results(job, tile, filter, NULL, results);
        for (int result = 0; result < RESULTS; result++) {
            if (results[result] != NULL) {
                found.pixels[found.count] = pixels[pixel_under(result, tap)];
                memcpy(found.results[found.count++], results[result],
                       (size_t)filters * sizeof(float));
            }
        }
    }
    if (found.count > 0) {
        add_terms(job, &found, filters, sums);
    }
}

static void add_taps(void *context, int64_t first, int64_t last) {
    for (int64_t task = first; task < last; task++) {
        add_tiles(context, (int)(task % TAPS), task / TAPS * GROUP);
    }
}

void nd_winograd_add_gradient(const nd_winograd_job *job, const bool *is_uneven, float *zeros,
                              float *gradient) {
    double uneven = 0;
    for (int64_t tile = 0; tile < job->tiles; tile++) {
        uneven += is_uneven[tile];
    }
    int64_t tasks = TAPS * nd_divide_up(job->filters, GROUP);
    gradient_job all = {.job = job, .is_uneven = is_uneven};
    all.zeros = zeros;
    all.gradient = gradient;
    nd_parallel_for(tasks, uneven * RESULTS * (double)(tasks * job->channels), add_taps, &all);
}
