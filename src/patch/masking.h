/* How much error each zone's texture hides, from the variance of its brightness within spots of 4
 * by 4 pixels and between them. */
#ifndef SVDIMG_PATCH_MASKING_H
#define SVDIMG_PATCH_MASKING_H

#include "patch/eye.h"
#include "patch/maps.h"

enum { SPOT = 4 };

/* In levels of brightness, from -128 to 128. */
typedef struct {
    size_t rows, columns;
    float *means, *variances;
} spot_grid;

/* Sets one row of spots from its rows of pixels. */
SIMD_DECLARE(void, measure_spots,
             (const float *const pixels[SPOT], float unit, spot_grid spots, size_t row));

static inline size_t masking_scratch_bytes(spot_grid spots)
{
    return 8 * (spots.columns + 2 * SPOT) * sizeof(float);
}

/* The coarseness that suits each zone of a row, before rounding. */
SIMD_DECLARE(void, weigh_zone_row,
             (spot_grid spots, size_t zone_row, float *coarseness, float *scratch));

/* A factor for the step, under which busy or dark pictures look as good as others. */
SIMD_DECLARE(float, picture_allowance, (spot_grid spots));

/* Rounds toward what is cheap to store. */
SIMD_DECLARE(void, round_coarseness, (const float *exact, patch_map map));

#endif
