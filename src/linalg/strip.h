/* The products that Lanczos spends its time in: a strip of a matrix's rows times a block of
 * vectors, and then, while it is still in the cache, its transpose times the result.
 *
 * Where the entries are bytes, the vectors can be rounded to 16 bits and multiplied as integers.
 * One instruction then takes a pair of them where it would take one float. */
#ifndef SVDIMG_LINALG_STRIP_H
#define SVDIMG_LINALG_STRIP_H

#include "kernels/product.h"
#include "linalg/matrix.h"

/* The vectors in a block. Fewer converge in fewer products, but each entry that is read does less
 * work. A strip has STRIP_CELLS rows of floats, or of pairs. */
enum { BLOCK = 8, STRIP_CELLS = 32 };

/* Vector j starts at j * stride, and is padded with zeros to a multiple of SIMD_MAX_LANES. */
typedef struct {
    float *entries;
    size_t stride;
} vector_list;

/* Vector j is steps[j] times its integers, which start at 2 * j * pairs_stride(). */
typedef struct {
    int16_t *integers;
    float steps[BLOCK];
} rounded_block;

static inline size_t pairs_stride(size_t length)
{
    return padded_stride(divide_up(length, 2));
}

/* Integers gain only where one instruction multiplies and adds a pair. */
static inline bool suits_integers(const matrix_view *matrix)
{
    return matrix->type == SVDIMG_ENTRIES_UINT8 && is_plain(matrix) &&
           simd_current_level() > SIMD_BASELINE;
}

typedef struct {
    const matrix_view *matrix;
    double scale;
    size_t top, rows;
    vector_list block;            /* with no entries, the images are given */
    const rounded_block *rounded; /* the same, to multiply as integers; or NULL */
    vector_list images, sums;     /* the images start at the strip's top */
    float *cells;                 /* scratch: STRIP_CELLS times padded_stride(columns) */
} strip_job;

/* images = strip times block, and sums += strip^T times images. Where the images are given, this
 * returns the strip's sum of squares. */
SIMD_DECLARE(double, multiply_strip, (const strip_job *job));

/* Rounds a block in place, and gives each vector's squared rounding error. */
SIMD_DECLARE(void, round_block,
             (vector_list block, size_t length, rounded_block *rounded, float *errors));

/* dots[j * count + i] = vector j of the block times vector i of the others, whose count is a
 * multiple of BLOCK. */
SIMD_DECLARE(void, block_dots,
             (vector_list block, vector_list others, size_t count, size_t length, float *dots));

#endif
