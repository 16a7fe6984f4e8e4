/* Each region of a picture has axes of its own across the first planes: the singular vectors of its
 * cosine coefficients, as a turn for each pair of planes. Turning coefficients instead of pixels
 * leaves no seams. docs/format.md, "Axes of regions". */
#ifndef SVDIMG_PATCH_REGIONS_H
#define SVDIMG_PATCH_REGIONS_H

#include "patch/basis.h"
#include "patch/maps.h"

/* A region is one zone tall. */
enum { REGION_WIDTH = 64, MAX_TURNED_PLANES = 8 };

/* A map's entry is the tangent of half the angle, times MAP_LIMIT. */
enum { TANGENT_PER_ENTRY = TANGENT_UNIT / MAP_LIMIT };

typedef struct {
    size_t planes;   /* that turn */
    patch_map first; /* of planes 0 and 1; those of (0, 2), ..., (1, 2), ... follow it in memory */
} region_axes;

static inline size_t pair_count(size_t planes)
{
    return planes ? planes * (planes - 1) / 2 : 0;
}

static inline patch_map pair_map(const region_axes *axes, size_t pair)
{
    patch_map map = axes->first;
    map.values += pair * map.rows * map.columns;
    return map;
}

static inline size_t turning_scratch_floats(const region_axes *axes, const patch_tiling *tiling)
{
    return 2 * pair_count(axes->planes) * tiling->stride;
}

/* Turns layers 1 up to `count` of a row of patches, onto its regions' axes or back. Each plane's
 * layers follow those of the one before. */
SIMD_DECLARE(void, turn_planes,
             (const region_axes *axes, const patch_tiling *tiling, size_t row, bool back,
              size_t count, float *layers, float *scratch));

#endif
