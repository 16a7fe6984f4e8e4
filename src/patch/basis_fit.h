/* A plane's eigenpatches, from the SVD of its own patches. */
#ifndef SVDIMG_PATCH_BASIS_FIT_H
#define SVDIMG_PATCH_BASIS_FIT_H

#include "patch/basis.h"
#include "svdimg.h"

/* The leading cosine coefficients of some of a plane's patches. */
typedef struct {
    float *layers; /* 1 to BASIS_LAYERS, `stride` apart, after room for layer 0 */
    size_t count, stride;
    double share; /* of all the patches */
} patch_sample;

/* Leaves the basis empty unless it saves more than it costs. Overwrites the sample. Runs inside a
 * parallel task, so it sets no message. */
svdimg_status fit_basis(patch_sample sample, float step, float lambda, patch_basis *basis);

#endif
