/* How much error each block's texture hides, from the variance of its brightness within tiles of 4
 * by 4 pixels and between them. */
#ifndef SVDIMG_PATCH_MASKING_H
#define SVDIMG_PATCH_MASKING_H

#include "patch/eye.h"
#include "patch/maps.h"

enum { TILE = 4 };

/* In levels of brightness, from -128 to 128. */
typedef struct {
    size_t rows, columns;
    float *means, *variances;
} tile_grid;

/* Sets one row of tiles from its rows of pixels. */
SIMD_DECLARE(void, measure_tiles,
             (const float *const pixels[TILE], float unit, tile_grid tiles, size_t row));

static inline size_t masking_scratch_bytes(tile_grid tiles)
{
    return 8 * (tiles.columns + 2 * TILE) * sizeof(float);
}

/* The coarseness that suits each block of a band, before rounding. */
SIMD_DECLARE(void, weigh_band, (tile_grid tiles, size_t band, float *coarseness, float *scratch));

/* Rounds toward what is cheap to store. */
SIMD_DECLARE(void, round_coarseness, (const float *exact, patch_map map));

#endif
