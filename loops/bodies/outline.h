/* Draws the outlines of boxes on images. */
#ifndef ND_LOOPS_BODIES_OUTLINE_H
#define ND_LOOPS_BODIES_OUTLINE_H

typedef struct outline_settings {
    int64_t boxes; /* on each image */
} outline_settings;

#endif

/* One row of one image, on which later boxes cover earlier ones.
 * in: int64 corners [images, boxes, 4] as top, left, bottom, right; colours [any, channels].
 * out: images [images, height, width, channels], updated. */
ND_INLINE void F(outline_row)(const nd_body_tensor *in, const nd_body_tensor *out,
                              const outline_settings *settings, int64_t index) {
    int64_t row = nd_split_index(&index, out[0].shape[1]);
    for (int64_t box = 0; box < settings->boxes; box++) {
        int64_t top = ND_AT(int64_t, in[0], index, box, 0);
        int64_t left = ND_AT(int64_t, in[0], index, box, 1);
        int64_t bottom = ND_AT(int64_t, in[0], index, box, 2);
        int64_t right = ND_AT(int64_t, in[0], index, box, 3);
        if (row < top || row > bottom) {
            continue;
        }
        int64_t step = row == top || row == bottom || left == right ? 1 : right - left;
        for (int64_t column = left; left <= right && column <= right; column += step) {
            if (column < 0 || column >= out[0].shape[2]) {
                continue;
            }
            for (int64_t channel = 0; channel < out[0].shape[3]; channel++) {
                ND_AT(T, out[0], index, row, column, channel) =
                    ND_AT(T, in[1], box % in[1].shape[0], channel);
            }
        }
    }
}
