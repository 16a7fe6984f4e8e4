/* The whole spectrum of a matrix, and any number of its layers, in double precision. */
#ifndef SVDIMG_LINALG_SPECTRUM_H
#define SVDIMG_LINALG_SPECTRUM_H

#include "linalg/eigen.h"
#include "linalg/matrix.h"

typedef struct {
    matrix_view matrix;
    double scale;  /* from matrix_set_scale() */
    size_t count;  /* min(rows, columns) */
    double *sigma; /* all of them, largest first; 0 for those that are only rounding */
    double *tails; /* count + 1: tails[k] is the squared error at rank k, and tails[0] is |A|^2 */
    size_t rank;   /* how many stand clear of rounding */
    /* One of these gives the vectors. */
    eigen_problem gram;
    double *triangle;
} spectrum;

/* The fast route, by the Gram matrix of the short side. Squaring loses what lies under about 10^-7
 * of the first value, which suits pictures.
 *
 * Decomposes `count` matrices of one shape side by side, at most SVDIMG_MAX_CHANNELS. Their entries
 * must be finite, and must outlive the spectra. On failure the spectra are left empty. */
svdimg_status spectra_compute(svdimg_context *context, const matrix_view *matrices, size_t count,
                              spectrum *spectra);

/* The same for a set that has its scales. */
svdimg_status spectra_of_set(svdimg_context *context, const matrix_set *set, spectrum *spectra);

/* Makes every value right to 10^-13 of the first, by LAPACK's SVD unless they are already. The rank
 * is then NumPy's matrix_rank. On failure the spectrum is left empty. */
svdimg_status spectrum_refine(svdimg_context *context, spectrum *found);

/* Both of those, for tables and plain matrices. A tall one is read in strips, and never copied. */
svdimg_status spectrum_exactly(svdimg_context *context, const matrix_view *matrix, spectrum *found);

/* The first `rank` unit vectors of the short side, of either sign, one after another. This needs
 * USE_BLAS, and may run in a task, so it sets no message. */
svdimg_status spectrum_short_vectors(const spectrum *found, size_t rank, double *vectors);

/* The first `rank` layers of each. The vectors are orthonormal even where sigma is 0. On failure
 * the factors are left empty. */
svdimg_status spectra_factors(svdimg_context *context, const spectrum *spectra, size_t count,
                              size_t rank, svdimg_factors *factors);

/* The memory for the matrices, their spectra and `rank` short vectors of each. Tied values take
 * more, which is counted unless `spectra` is NULL. */
double spectra_bytes(const svdimg_context *context, const matrix_view *matrices, size_t count,
                     const spectrum *spectra, size_t rank);

void spectrum_free(spectrum *decomposed);

#endif
