/* How large each score is expected to be, from the magnitudes already coded around it: in its own
 * patch, in the patches beside and above, and in the planes before. docs/format.md, "Expected
 * scores". */
#ifndef SVDIMG_PATCH_NEIGHBOURS_H
#define SVDIMG_PATCH_NEIGHBOURS_H

#include "patch/context_weights.h"

/* Magnitudes by layer. Those from `count` on are 0, and are not stored. */
typedef struct {
    int32_t *layers;
    size_t count;
} magnitude_rows;

struct plane_neighbours {
    magnitude_rows current, above;
    magnitude_rows trend; /* a running mean over the rows above, times 16 */
};

/* A walk down one stripe. */
typedef struct {
    const patch_factors *factors;
    bool first_row;
    size_t plane;
    const context_weights *weights;
    struct plane_neighbours *planes;
    int32_t *zeros, *slopes[2], *recent, *expected;
    int32_t *inside; /* all ones for each patch, and 0 in the padding */
    int32_t *spare;  /* a row for the caller */
    uint8_t *states;
    row_model model; /* as of the last expect_layer() */
} score_neighbours;

score_neighbours neighbours_start(carver *block, const patch_factors *factors);

/* Planes go in order within a row. */
SIMD_DECLARE(void, begin_plane, (score_neighbours * around, size_t row, size_t plane));

/* Layers go in order from 1, each after the one before it has its magnitudes. */
SIMD_DECLARE(void, expect_layer, (score_neighbours * around, size_t layer));

/* Sets a layer's magnitudes, and makes it the plane's last so far. */
SIMD_DECLARE(void, note_layer, (score_neighbours * around, size_t layer, const int32_t *values));

SIMD_DECLARE(void, end_row, (score_neighbours * around));

#endif
