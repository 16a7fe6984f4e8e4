/* The product of small float matrices, for strips that are already in the cache. Unlike BLAS it
 * packs nothing, which pays when one side is only 16 wide, and it adds in a fixed order. */
#ifndef SVDIMG_KERNELS_PRODUCT_H
#define SVDIMG_KERNELS_PRODUCT_H

#include "base/simd.h"
#include "base/sizes.h"

#include <stdbool.h>

/* c[i][j] = a[i][0] b[0][j] + a[i][1] b[1][j] + ..., added from the left. When accumulating, the
 * finished sum is added to c. */
typedef struct {
    size_t rows, depth, columns; /* columns is a multiple of SIMD_MAX_LANES */
    const float *a;
    size_t a_row_step, a_depth_step;
    const float *b;
    size_t b_stride;
    float *c;
    size_t c_stride;
    bool accumulate;
} product;

/* Rounds after every multiplication and addition: the same bits on every machine. */
SIMD_DECLARE(void, multiply_exactly, (const product *job));

/* Fuses the two where the processor can, which on many is twice as fast. */
SIMD_DECLARE(void, multiply_fused, (const product *job));

/* Room for a row in whole vectors. An odd count of cache lines keeps rows from evicting each other.
 */
static inline size_t padded_stride(size_t entries)
{
    return (divide_up(entries, SIMD_MAX_LANES) | 1) * SIMD_MAX_LANES;
}

#endif
