/* Between a picture's channels and the planes that are coded. docs/format.md, "Colour axes". */
#ifndef SVDIMG_IMAGE_COLOUR_AXES_H
#define SVDIMG_IMAGE_COLOUR_AXES_H

#include "base/simd.h"
#include "svdimg.h"

enum { AXIS_UNIT = 128 };

/* channel c = offsets[c] + the sum over p of plane p times axes[p][c] / AXIS_UNIT */
typedef struct {
    bool rotated; /* if not, plane c is channel c less its offset, and the axes are unused */
    int axes[SVDIMG_MAX_CHANNELS][SVDIMG_MAX_CHANNELS];
    int offsets[SVDIMG_MAX_CHANNELS];
} colour_axes;

/* Row y of every plane, times the scale. The axes must be independent. */
SIMD_DECLARE(void, pixels_to_planes,
             (const svdimg_image *image, size_t y, const colour_axes *colour, float scale,
              float *const *planes));

/* One row of every channel, rounded and clamped. `shape` gives the width, channels and depth. */
SIMD_DECLARE(void, planes_to_pixels,
             (const svdimg_image *shape, const colour_axes *colour, float *const *planes,
              void *const *channels));

#endif
