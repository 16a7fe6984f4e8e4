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
    /* If so, that sum is not a channel but the answer of one of the eye's three kinds of cone: a
     * weighted root mean square of the channels, each counted from `black`. Needs `rotated`. */
    bool cones;
    int black;
} colour_axes;

/* Each cone's weights of red, green and blue, and the inverse of that matrix. */
static const float CONE_WEIGHTS[3][3] = {
    {0.296875f, 0.609375f, 0.09375f}, {0.2265625f, 0.6796875f, 0.09375f}, {0.25f, 0.25f, 0.5f}};
static const float CHANNEL_WEIGHTS[3][3] = {{11.0769231f, -9.8461538f, -0.2307692f},
                                            {-3.1452991f, 4.3760684f, -0.2307692f},
                                            {-3.9658120f, 2.7350427f, 2.2307692f}};

/* How much of plane p goes into channel c: through cones, only near grey. */
static inline float axis_weight(const colour_axes *colour, int p, int c)
{
    float weight = 0;
    for (int k = 0; k < 3; k++)
        weight +=
            (colour->cones ? CHANNEL_WEIGHTS[c][k] : (float)(k == c)) * (float)colour->axes[p][k];
    return colour->rotated ? weight / AXIS_UNIT : (float)(p == c);
}

/* A picture, seen as planes. The axes must be independent. */
typedef struct {
    const svdimg_image *image;
    colour_axes colour;
} picture_planes;

/* For a plane_source and a plane_visitor whose `self` is a picture_planes. */
SIMD_DECLARE(void, read_picture_row, (const void *picture, size_t y, float *const *planes));
SIMD_DECLARE(void, write_picture_row, (void *picture, size_t y, float *const *planes));

/* Each channel of `count` pixels from column x on, rounded and clamped. */
SIMD_DECLARE(void, planes_to_channels,
             (const picture_planes *picture, float *const *planes, size_t x, size_t count,
              void *const *samples));

#endif
