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

/* How much of plane p goes into channel c. */
static inline float axis_weight(const colour_axes *colour, int p, int c)
{
    return colour->rotated ? (float)colour->axes[p][c] / AXIS_UNIT : (float)(p == c);
}

/* A picture, seen as planes. The axes must be independent. */
typedef struct {
    const svdimg_image *image;
    colour_axes colour;
} picture_planes;

/* For a plane_source and a plane_visitor whose `self` is a picture_planes. */
SIMD_DECLARE(void, read_picture_row, (const void *picture, size_t y, float *const *planes));
SIMD_DECLARE(void, write_picture_row, (void *picture, size_t y, float *const *planes));

/* Channel c of `count` pixels from column x on, rounded and clamped. */
SIMD_DECLARE(void, planes_to_channel,
             (const picture_planes *picture, float *const *planes, size_t x, size_t count, int c,
              void *samples));

#endif
