/* How a plane is cut into lapped patches, and the order of their layers. docs/format.md, "The patch
 * layout".
 *
 * A row of patches is held by layer: each layer is a row of numbers, one for each patch, so that
 * vector lanes work on different patches. */
#ifndef SVDIMG_PATCH_TILING_H
#define SVDIMG_PATCH_TILING_H

#include "kernels/product.h"

enum { MAX_PATCH = 16, MAX_LAYERS = MAX_PATCH * MAX_PATCH, MAX_DIAGONALS = 2 * MAX_PATCH - 1 };

typedef struct {
    uint8_t across, down; /* the frequencies of a cosine pattern */
} frequency;

typedef struct {
    size_t side;
    size_t columns, rows; /* of patches */
    size_t lanes;         /* columns, rounded up to whole vectors */
    size_t stride;        /* between layers; at least one entry of padding follows the lanes */

    /* A cell is a patch's worth of pixels, centred on a corner between patches. A row of cells
     * starts half a patch left of the picture. */
    size_t cell_lanes, pixel_stride;

    /* Layers go by diagonals, on which across + down is constant. */
    size_t diagonals;
    size_t first_layer[MAX_DIAGONALS + 1];
    frequency frequencies[MAX_LAYERS];
    uint16_t layer_at[MAX_PATCH][MAX_PATCH]; /* by down, then across */

    /* Each frequency's function over the two cells that its patch overlaps. */
    float analysis[MAX_PATCH][2 * MAX_PATCH];
    float synthesis[2][MAX_PATCH][2 * MAX_PATCH]; /* as they are, and mirrored */
} patch_tiling;

void patch_tiling_init(patch_tiling *tiling, size_t width, size_t height, size_t side);

static inline size_t layer_count(const patch_tiling *tiling)
{
    return tiling->side * tiling->side;
}

/* All the layers of one plane, for a row of patches. */
static inline size_t plane_floats(const patch_tiling *tiling)
{
    return layer_count(tiling) * tiling->stride;
}

#endif
