/* The truncated SVD of a set of matrices, by the cheaper route: Lanczos for low ranks, and the
 * whole spectrum for high ranks and for errors too small for Lanczos to judge. */
#ifndef SVDIMG_LINALG_TRUNCATED_H
#define SVDIMG_LINALG_TRUNCATED_H

#include "kernels/layers.h"
#include "linalg/lanczos.h"

typedef struct {
    size_t count, rank;
    /* The left vector of a layer has length sigma, and the right one has length 1. */
    layer_stack layers[SVDIMG_MAX_CHANNELS];
    double *sigma[SVDIMG_MAX_CHANNELS];
    /* rank + 1 squared errors: tails[c][0] is the energy. Those before the last are of the first
     * layers of this solution, which converge sooner than the last. */
    double *tails[SVDIMG_MAX_CHANNELS];
} truncation;

/* On failure the result is left empty. */
svdimg_status truncated_svd(svdimg_context *context, const matrix_set *set, rank_goal goal,
                            truncation *result);

/* For a set of one, in the entries' own units and in double precision. The error is true however
 * small it is. On failure the factors are left empty. */
svdimg_status truncated_factors(svdimg_context *context, const matrix_set *set, rank_goal goal,
                                svdimg_factors *factors);

/* Summed over the set. */
double truncation_tail(const truncation *result, size_t rank);

void truncation_free(truncation *result);

#endif
