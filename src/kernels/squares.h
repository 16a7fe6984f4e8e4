/* Sizes of runs of numbers. Squares are added in double precision. */
#ifndef SVDIMG_KERNELS_SQUARES_H
#define SVDIMG_KERNELS_SQUARES_H

#include "base/simd.h"

#include <stddef.h>

SIMD_DECLARE(double, sum_of_squares, (const float *values, size_t count));
SIMD_DECLARE(double, squared_difference, (const float *a, const float *b, size_t count));

/* NaN if any is. */
SIMD_DECLARE(double, largest_magnitude, (const double *values, size_t count));

#endif
