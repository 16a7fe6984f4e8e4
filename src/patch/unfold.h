/* A picture's planes as matrices of lapped patches in the cosine basis, a row of patches at a time.
 */
#ifndef SVDIMG_PATCH_UNFOLD_H
#define SVDIMG_PATCH_UNFOLD_H

#include "codec/encoding.h"
#include "patch/lapped.h"

typedef struct {
    const encoding *job;
    const patch_grid *grid;
    size_t row; /* the one that the cells are around */
    bool has_row;
    float *cells[2]; /* by parity of the cell row; the planes follow each other */
    float *lines, *transform_scratch;
    float *layers; /* the result */
} unfolder;

size_t unfolder_bytes(const patch_grid *grid, size_t planes);

unfolder unfolder_start(const encoding *job, const patch_grid *grid, void *scratch);

/* Sets the layers whose two frequencies are under `count`. Cheapest row after row. */
void unfold_row(unfolder *walk, size_t row, size_t plane, size_t count);

#endif
