/* The lapped cosine transform of a row of patches, and its inverse. Between the pass down and the
 * pass across, a row of patches is `side` lines: one for each vertical frequency, as wide as a row
 * of cells. Rows of cells and of lines are pixel_stride apart. */
#ifndef SVDIMG_PATCH_LAPPED_H
#define SVDIMG_PATCH_LAPPED_H

#include "patch/tiling.h"

/* The lines of one plane, or its cells, for a row of patches. */
static inline size_t line_floats(const patch_tiling *tiling)
{
    return tiling->side * tiling->pixel_stride;
}

/* Must be zeroed before its first use. */
static inline size_t lapped_scratch_floats(const patch_tiling *tiling)
{
    return 2 * (tiling->side + 1) * tiling->stride;
}

/* From the rows of cells above and below a row of patches, its first `count` lines. */
SIMD_DECLARE(void, analyse_down,
             (const patch_tiling *tiling, const float *above, const float *below, size_t count,
              float *lines));

/* The layers whose two frequencies are under `count`, padded with zeros. */
SIMD_DECLARE(void, analyse_across,
             (const patch_tiling *tiling, const float *lines, size_t count, float *layers,
              float *scratch));

/* From the layers on the first `reach` diagonals, the first min(reach, side) lines. */
SIMD_DECLARE(void, synthesise_across,
             (const patch_tiling *tiling, const float *layers, size_t reach, float *lines,
              float *scratch));

typedef struct {
    const float *lines;
    size_t count;
    bool mirrored; /* stands in for the row beyond the picture's edge */
} patch_lines;

/* The row of cells between two rows of patches. */
SIMD_DECLARE(void, synthesise_down,
             (const patch_tiling *tiling, patch_lines above, patch_lines below, float *cells));

#endif
