/* The weights of what an expected score is made of. docs/format.md, "Expected scores". */
#ifndef SVDIMG_PATCH_CONTEXT_WEIGHTS_H
#define SVDIMG_PATCH_CONTEXT_WEIGHTS_H

#include "patch/factors.h"

/* Parents are the layers one frequency lower, across or down. The same layer of the patch to the
 * left would save 2% more, but each symbol would have to wait for the one before. */
typedef struct {
    int32_t above, above_beside, above_finer; /* in the row of patches above */
    int32_t trend, trend_parents, trend_finer;
    int32_t parent_across, parent_down, parents_beside, grandparents, corner, sibling, recent;
    int32_t first_plane, second_plane; /* the same layer of the same patch */
    int32_t constant;
} context_weights;

/* For patterns that change only across, only down, and both ways. */
const context_weights *plane_weights(const patch_factors *factors, size_t plane);

#endif
