/* The patch layout's planes before the post-filter, a band of cell rows at a time. */
#ifndef SVDIMG_PATCH_CELLS_H
#define SVDIMG_PATCH_CELLS_H

#include "patch/syntax.h"

typedef void row_visitor(void *visitor, size_t y, const filter_input *input);

size_t cells_scratch_bytes(const patch_factors *factors);

/* Visits the pixel rows that cell rows `first` up to `end` complete. There is one more row of cells
 * than of patches, and together they complete every row once. */
void walk_cells(const patch_factors *factors, const svdimg_image *shape, size_t first, size_t end,
                void *scratch, row_visitor *visit, void *visitor);

#endif
