/* Scans rows, where inner is 1. A warp takes a piece 32 elements at a time, so that its reads and
 * writes are neighbours in memory. */
#include "loops/bodies/scan.h"

/* An index is [outer, piece, lane of the warp]. */
ND_INLINE void F(scan_warp)(const nd_body_tensor *in, const nd_body_tensor *out,
                            const scan_settings *settings, int64_t index) {
    const unsigned everyone = 0xffffffffU;
    int lane = (int)nd_split_index(&index, 32);
    int64_t piece = nd_split_index(&index, settings->pieces);
    scan_span span = scan_span_of(settings, in[0].shape[1], piece);
    TOTAL carry = F(scan_carry)(in, settings, index, piece, 0);
    for (int64_t done = 0; done < span.count; done += 32) {
        int live = done + lane < span.count;
        int64_t position = span.first + (done + lane) * span.step;
        TOTAL total = live ? (TOTAL)ND_AT(T, in[0], index, position) : (TOTAL)settings->multiplies;
        for (int distance = 1; distance < 32; distance *= 2) {
            TOTAL earlier = __shfl_up_sync(everyone, total, distance);
            total = lane >= distance ? F(scan_fold)(settings, earlier, total) : total;
        }
        total = F(scan_fold)(settings, carry, total);
        TOTAL previous = __shfl_up_sync(everyone, total, 1);
        previous = lane > 0 ? previous : carry;
        if (live) {
            ND_AT(T, out[0], index, position) = (T)(settings->exclusive ? previous : total);
        }
        carry = __shfl_sync(everyone, total, 31);
    }
}
