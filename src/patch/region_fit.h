/* Choosing the axes of regions. */
#ifndef SVDIMG_PATCH_REGION_FIT_H
#define SVDIMG_PATCH_REGION_FIT_H

#include "patch/factors.h"

static inline size_t region_fit_floats(const patch_factors *factors)
{
    return (pair_count(factors->axes.planes + 1)) * factors->tiling.stride;
}

/* Sets one row of the maps, from the cosine coefficients of its `rows` rows of patches. Each row
 * holds every plane. The row above counts only if this thread has just set it. */
SIMD_DECLARE(void, fit_region_axes,
             (const patch_factors *factors, size_t zone_row, bool has_above, size_t rows,
              const float *layers, float *scratch));

#endif
