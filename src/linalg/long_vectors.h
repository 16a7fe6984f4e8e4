/* From the singular vectors of the short side to those of the long one. */
#ifndef SVDIMG_LINALG_LONG_VECTORS_H
#define SVDIMG_LINALG_LONG_VECTORS_H

#include "kernels/layers.h"
#include "linalg/matrix.h"

static inline double *short_vectors(const svdimg_factors *factors)
{
    return factors->columns > factors->rows ? factors->u : factors->v;
}

/* Given sigma and the short vectors, fills in the long ones and sets the signs. */
svdimg_status factors_complete(svdimg_context *context, const matrix_view *matrix, double scale,
                               svdimg_factors *factors);

/* In single precision: the long vector of each layer becomes T times its short one. */
svdimg_status layers_complete(svdimg_context *context, const matrix_view *matrix, double scale,
                              layer_stack *layers);

#endif
