/* Compiled twice at each level: as it stands, and by product_fused.simd.c. */
#include "kernels/product.h"

#ifndef MULTIPLY
#define MULTIPLY multiply_exactly
#endif
#define AT_THIS_LEVEL(name) SIMD_NAME(name)

enum { WIDE_VECTORS = SIMD_LANES == 16 ? 4 : 2, WIDE_ROWS = 4, NARROW_ROWS = 8 };

/* With a constant height and width, the sums live in registers. */
SIMD_INLINE void multiply_tile(const product *job, size_t row, size_t column, size_t height,
                               size_t vectors)
{
    float_vector sums[NARROW_ROWS][WIDE_VECTORS];
    const float *a = job->a + row * job->a_row_step, *b = job->b + column;
    float *c = job->c + row * job->c_stride + column;
    size_t a_row_step = job->a_row_step, c_stride = job->c_stride;
    UNROLLED_FOR (size_t i = 0; i < height; i++)
        UNROLLED_FOR (size_t j = 0; j < vectors; j++)
            sums[i][j] = (float_vector){0};
    for (size_t k = 0; k < job->depth; k++, a += job->a_depth_step, b += job->b_stride)
        UNROLLED_FOR (size_t i = 0; i < height; i++)
            UNROLLED_FOR (size_t j = 0; j < vectors; j++)
                sums[i][j] += a[i * a_row_step] * load_floats(b + j * SIMD_LANES);
    UNROLLED_FOR (size_t i = 0; i < height; i++)
        UNROLLED_FOR (size_t j = 0; j < vectors; j++) {
            float *to = c + i * c_stride + j * SIMD_LANES;
            store_floats(to, job->accumulate ? load_floats(to) + sums[i][j] : sums[i][j]);
        }
}

SIMD_INLINE void multiply_panel(const product *job, size_t column, size_t height, size_t vectors)
{
    size_t row = 0, width = vectors * SIMD_LANES, k = 0;
    size_t share =
        column + 2 * width <= job->columns ? job->depth * height / (job->rows + 1) + 1 : 0;
    for (; row + height <= job->rows; row += height) {
        /* The processor does not foresee a walk down b, so each tile fetches part of the next. */
        for (size_t end = min_size(k + share, job->depth); k < end; k++)
            UNROLLED_FOR (size_t j = 0; j < width; j += SIMD_MAX_LANES)
                __builtin_prefetch(job->b + k * job->b_stride + column + width + j);
        multiply_tile(job, row, column, height, vectors);
    }
    for (; row < job->rows; row++)
        multiply_tile(job, row, column, 1, vectors);
}

void AT_THIS_LEVEL(MULTIPLY)(const product *job)
{
    const product own = *job; /* a copy that no store can alias */
    size_t column = 0, wide = (size_t)WIDE_VECTORS * SIMD_LANES;
    for (; column + wide <= own.columns; column += wide)
        multiply_panel(&own, column, WIDE_ROWS, WIDE_VECTORS);
    for (; column < own.columns; column += SIMD_LANES)
        multiply_panel(&own, column, NARROW_ROWS, 1);
}
