/* Planes as matrices of lapped patches in the cosine basis, a row of patches at a time. */
#ifndef SVDIMG_PATCH_UNFOLD_H
#define SVDIMG_PATCH_UNFOLD_H

#include "base/carver.h"
#include "image/planes.h"
#include "patch/lapped.h"

typedef struct {
    const plane_source *source;
    const patch_tiling *tiling;
    size_t row; /* the one that the cells are around */
    bool has_row;
    float *cells[2]; /* by parity of the cell row; the planes follow each other */
    float *lines, *transform_scratch;
} unfolder;

unfolder unfolder_start(carver *block, const plane_source *source, const patch_tiling *tiling);

/* Sets the layers whose two frequencies are under `count`. Cheapest row after row. */
void unfold_row(unfolder *walk, size_t row, size_t plane, size_t count, float *layers);

/* Row i of the first plane's pixels within the last row of patches, filled up to a whole patch. */
const float *unfolded_pixels(const unfolder *walk, size_t i);

#endif
