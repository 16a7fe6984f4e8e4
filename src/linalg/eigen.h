/* Eigenvalues and eigenvectors of a symmetric matrix, in double precision. One reduction to
 * tridiagonal form gives every value, and vectors are computed only when asked for.
 *
 * These run inside parallel tasks, so they take no context and set no message. They fail with
 * SVDIMG_OUT_OF_MEMORY or SVDIMG_NO_CONVERGENCE. */
#ifndef SVDIMG_LINALG_EIGEN_H
#define SVDIMG_LINALG_EIGEN_H

#include "linalg/factors.h"
#include "linalg/tridiagonal.h"

typedef struct {
    size_t size;
    double *matrix; /* size x size: the caller fills matrix[i * size + j] for j >= i */
    double *values; /* after eigen_values(): all of them, largest first, none below 0 */
    tridiagonal reduced;
} eigen_problem;

/* Allocates the matrix, and leaves it unset. */
svdimg_status eigen_create(eigen_problem *problem, size_t size);

/* Overwrites the matrix, which must be positive semidefinite but for rounding. */
svdimg_status eigen_values(eigen_problem *problem);

/* After eigen_values(): the first `count` unit vectors, one after another. */
svdimg_status eigen_vectors(const eigen_problem *problem, size_t count, double *vectors);

void eigen_free(eigen_problem *problem);

#endif
