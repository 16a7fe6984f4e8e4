/* Memory for the public factors of a matrix. */
#ifndef SVDIMG_LINALG_FACTORS_H
#define SVDIMG_LINALG_FACTORS_H

#include "svdimg.h"

/* All zero. */
svdimg_status factors_create(svdimg_context *context, size_t rows, size_t columns, size_t rank,
                             svdimg_factors *factors);

/* The sign, 1 or -1, that makes the vector's largest entry positive. Among entries that tie but for
 * rounding, the first decides. */
double conventional_sign(const double *vector, size_t size);

/* Scales both vectors of every layer to length 1 (unless they are zero), and sets their sign. */
void factors_normalise(svdimg_factors *factors);

#endif
