/* The accurate route. The tall form T is Q R, so the small triangle R has T's singular values and
 * short vectors. Nothing is squared, and values are right to about 10^-15 of the first. */
#ifndef SVDIMG_LINALG_TRIANGLE_H
#define SVDIMG_LINALG_TRIANGLE_H

#include "linalg/matrix.h"

/* R for the matrix times the scale, column by column. */
svdimg_status triangle_of(svdimg_context *context, const matrix_view *matrix, double scale,
                          double *triangle);

/* All its singular values, unless NULL, and its first `count` right vectors, by LAPACK. This may
 * run in a task, so it sets no message. */
svdimg_status triangle_svd(const double *triangle, size_t size, double *sigma, size_t count,
                           double *vectors);

/* The memory that either takes. */
double triangle_bytes(const matrix_view *matrix);

#endif
