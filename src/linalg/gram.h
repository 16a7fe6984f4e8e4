/* The Gram matrix of the short side: T^T T for the tall form T. */
#ifndef SVDIMG_LINALG_GRAM_H
#define SVDIMG_LINALG_GRAM_H

#include "linalg/eigen.h"
#include "linalg/matrix.h"

/* Fills the upper triangle of grams[c], by rows, from matrices[c] times scales[c]. The matrices
 * share a shape and a type. Exact for integer entries. */
svdimg_status gram_matrices(svdimg_context *context, const matrix_view *matrices,
                            const double *scales, size_t count, double *const *grams);

/* The same, and then eigen_values() of the problems whose matrices those are. */
svdimg_status gram_eigenvalues(svdimg_context *context, const matrix_view *matrices,
                               const double *scales, size_t count, double *const *grams,
                               eigen_problem *const *problems);

/* The memory that this works in, as vectors of doubles of the short side. */
size_t gram_working_vectors(const svdimg_context *context, const matrix_view *matrices,
                            size_t count);

#endif
