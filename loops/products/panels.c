/* The nd_panels of one instruction set. The build compiles this file once for each, with ND_ISA as
 * its name, and lets it fuse multiplications with additions. */
#include "loops/products/panels.h"

#include "helpers/shape.h"
#include "loops/products/vectors.h"

enum {
    /* The sums then take three quarters of the registers. */
    PANEL_VECTORS = ND_VECTOR_REGISTERS / 8,
    PANEL_BYTES = PANEL_VECTORS * ND_VECTOR_BYTES,
    /* Of a strip's row, so that the strip stays in the L1 cache while panels stream past. */
    DEPTH_BYTES = 2 << 10,
    /* The next block arrives in the L2 cache, which is larger with AVX-512, while one is in use. */
    BLOCK_BYTES = ND_VECTOR_BYTES == 64 ? 384 << 10 : 192 << 10,
    STEPS_IN_A_ROUND = PANEL_BYTES > ND_CACHE_LINE ? 2 : 4, /* a round fetches one line ahead */
    ROWS_AHEAD = 8,
    PANELS_FOR_A_ROW = ND_VECTOR_REGISTERS == 32 ? 2 : 4,
    LINES_AT_A_TIME = 4 /* of a matrix that meets a vector */
};

/* Runs through the sums of a tile. With fixed bounds, clang too keeps them in registers. */
/* clang-format off */
#define FOR_EACH_SUM(row, at, rows, vectors)                      \
    ND_UNROLLED for (int (row) = 0; (row) < ND_STRIP_ROWS; (row)++)   \
        ND_UNROLLED for (int (at) = 0; (at) < PANEL_VECTORS; (at)++)  \
            if ((row) < (rows) && (at) < (vectors))
/* clang-format on */

#define TYPE float32
#include "loops/products/panel_loops.h"
#define TYPE float64
#include "loops/products/panel_loops.h"

#define PANELS(type)                                                          \
    {                                                                         \
        .size = sizeof(nd_##type), .width = PANEL_BYTES / sizeof(nd_##type),  \
        .depth = DEPTH_BYTES / sizeof(nd_##type), .block_bytes = BLOCK_BYTES, \
        .multiply = multiply_##type, .pack = pack_##type,                     \
        .multiply_vector = multiply_vector_##type                             \
    }

const nd_panels ND_PASTE(nd_panels_, ND_ISA)[2] = {PANELS(float32), PANELS(float64)};
