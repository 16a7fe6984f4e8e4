/* The 9/7 wavelet of Cohen, Daubechies and Feauveau, scaled to be nearly orthonormal.
 * docs/format.md, "The wavelet". */
#ifndef SVDIMG_KERNELS_WAVELET_H
#define SVDIMG_KERNELS_WAVELET_H

#include "base/simd.h"

#include <stddef.h>

/* In place, with the coarsest band first. The scratch holds `count` floats. */
SIMD_DECLARE(void, wavelet_forward, (float *values, size_t count, float *scratch));
SIMD_DECLARE(void, wavelet_inverse, (float *values, size_t count, float *scratch));

/* The same for a grid whose rows are `stride` apart. The scratch holds twice its longer side. */
SIMD_DECLARE(void, wavelet_forward_grid,
             (float *values, size_t rows, size_t columns, size_t stride, float *scratch));
SIMD_DECLARE(void, wavelet_inverse_grid,
             (float *values, size_t rows, size_t columns, size_t stride, float *scratch));

#endif
