/* The patch layout's planes before the post-filter, a strip at a time. */
#ifndef SVDIMG_PATCH_CELLS_H
#define SVDIMG_PATCH_CELLS_H

#include "patch/factors.h"
#include "patch/lapped.h"

typedef struct {
    const patch_factors *factors;
    float *layers; /* of the planes that turn together, or of one */
    float *transform_scratch, *turning_scratch, *sharpness, *limits;
    int32_t *coarseness;

    /* These hold one plane after another. */
    float *lines[2];        /* by parity of the patch row */
    size_t *line_counts[2]; /* how many of those are set */
    float *pixels; /* the rows that the filter looks back at, then the newest row of cells */
} cell_walk;

cell_walk cell_walk_start(carver *block, const patch_factors *factors);

typedef void row_visitor(void *visitor, size_t y, const filter_input *input);

/* Visits the pixel rows that cell rows `first` up to `end` complete. There is one more row of cells
 * than of patches, and together they complete every row once. */
void walk_cells(cell_walk *walk, size_t first, size_t end, row_visitor *visit, void *visitor);

#endif
