/* Eigenvalues and eigenvectors of a symmetric matrix, in double precision. One reduction to
 * tridiagonal form gives every value, and vectors are computed only when asked for.
 *
 * These run inside parallel tasks, so they take no context and set no message. They fail with
 * SVDIMG_OUT_OF_MEMORY or SVDIMG_NO_CONVERGENCE. */
#ifndef SVDIMG_LINALG_EIGEN_H
#define SVDIMG_LINALG_EIGEN_H

#include "base/simd.h"
#include "linalg/factors.h"

typedef struct {
    size_t size;
    double *matrix; /* size x size: the caller fills matrix[i * size + j] for j >= i */
    double *values; /* after eigen_values(): all of them, largest first, none below 0 */
    double excess;  /* what raising the negative ones to 0 added to their sum */
    double *diagonal, *off_diagonal; /* the tridiagonal form */
    bool is_reduced;                 /* between eigen_reduce() and eigen_values() */
} eigen_problem;

/* Workspace for LAPACK's blocked code. Its own answers to a workspace query pass through floating
 * point, and can come back too small. */
enum { LAPACK_WORK_PER_ROW = 64 };

/* Allocates the matrix, and leaves it unset. */
svdimg_status eigen_create(eigen_problem *problem, size_t size);
void eigen_free(eigen_problem *problem);

/* Overwrites the matrix, which must be positive semidefinite but for rounding. eigen_reduce() is
 * the first and longer part of this, for those who want to run it apart. */
svdimg_status eigen_values(eigen_problem *problem);
void eigen_reduce(eigen_problem *problem);

/* After eigen_values(): the first `count` unit vectors, one after another. */
svdimg_status eigen_vectors(const eigen_problem *problem, size_t count, double *vectors);

/* Whether those vectors will need a workspace of two full matrices. */
bool eigen_has_ties(const eigen_problem *problem, size_t count);

/* The tridiagonal form's vectors from `first` on, TWISTS at most, of any length. The work holds
 * 2 * TWISTS * size doubles. */
enum { TWISTS = 16 };
SIMD_DECLARE(void, twisted_vectors,
             (const eigen_problem *problem, size_t first, size_t count, double *vectors,
              double *work));

#endif
