/* A borrowed matrix of integers or floating-point numbers, which the solvers read in blocks. */
#ifndef SVDIMG_LINALG_MATRIX_H
#define SVDIMG_LINALG_MATRIX_H

#include "base/simd.h"
#include "base/sizes.h"
#include "svdimg.h"

static inline size_t entry_bytes(svdimg_entry_type type)
{
    static const size_t BYTES[] = {1, 1, 2, 2, 4, 8};
    return BYTES[type];
}

typedef struct {
    const void *entries;
    svdimg_entry_type type;
    size_t rows, columns;
    ptrdiff_t row_stride, column_stride; /* in bytes */
    double unit; /* the entry that counts as 1: 255 for 8-bit samples, 1 for plain numbers */
    /* Unless NULL, each column is read less its mean, in the entries' own units, and then over its
     * divisor. */
    const double *means, *divisors;
} matrix_view;

/* Plain numbers, row by row with no gaps. */
static inline matrix_view matrix_of(const void *entries, svdimg_entry_type type, size_t rows,
                                    size_t columns)
{
    ptrdiff_t bytes = (ptrdiff_t)entry_bytes(type);
    return (matrix_view){entries, type,     rows, columns, (ptrdiff_t)columns * bytes,
                         bytes,   .unit = 1};
}

/* One channel of a picture, on the scale of 0 to 1. */
static inline matrix_view matrix_of_channel(const svdimg_image *image, int channel)
{
    bool deep = image->depth == 16;
    matrix_view matrix =
        matrix_of(image->planes[channel], deep ? SVDIMG_ENTRIES_UINT16 : SVDIMG_ENTRIES_UINT8,
                  image->height, image->width);
    matrix.unit = deep ? UINT16_MAX : UINT8_MAX;
    return matrix;
}

/* Matrices of one shape and type, such as a picture's channels, that are solved side by side. */
typedef struct {
    size_t count;
    matrix_view matrices[SVDIMG_MAX_CHANNELS];
    double scales[SVDIMG_MAX_CHANNELS]; /* results are of the entries times this */
} matrix_set;

/* With scales of 1, which suit integers. */
matrix_set matrix_set_of(const matrix_view *matrices, size_t count);

/* Finds scales that keep the entries' squares from overflowing or vanishing. Each is a power of
 * two, so it rounds nothing. It is 0 if an entry is not finite. */
svdimg_status matrix_set_scale(svdimg_context *context, matrix_set *set);

/* The solvers work on the tall form of a matrix: itself or, if it is wide, its transpose. */
static inline bool is_wide(const matrix_view *matrix)
{
    return matrix->columns > matrix->rows;
}

static inline size_t short_side(const matrix_view *matrix)
{
    return min_size(matrix->rows, matrix->columns);
}

static inline size_t long_side(const matrix_view *matrix)
{
    return max_size(matrix->rows, matrix->columns);
}

static inline double matrix_bytes(const matrix_view *matrix)
{
    return (double)matrix->rows * (double)matrix->columns * (double)entry_bytes(matrix->type);
}

/* Whether the entries of a row lie side by side, and are read as they are. */
static inline bool is_plain(const matrix_view *matrix)
{
    return matrix->column_stride == (ptrdiff_t)entry_bytes(matrix->type) && !matrix->means &&
           !matrix->divisors;
}

static inline const void *entry_address(const matrix_view *matrix, size_t row, size_t column)
{
    return (const char *)matrix->entries + (ptrdiff_t)row * matrix->row_stride +
           (ptrdiff_t)column * matrix->column_stride;
}

/* A rectangle of entries. */
typedef struct {
    size_t row, column, rows, columns;
} matrix_block;

/* Rows `first` on of the tall form, `count` of them, from its column `skip` on. */
static inline matrix_block tall_strip(const matrix_view *matrix, size_t first, size_t count,
                                      size_t skip)
{
    return is_wide(matrix) ? (matrix_block){skip, first, matrix->rows - skip, count}
                           : (matrix_block){first, skip, count, matrix->columns - skip};
}

typedef struct {
    double low, high;
} entry_range;

/* Both are NaN if an entry is not finite. */
entry_range matrix_range(const matrix_view *matrix);

/* False if a value is not finite. */
SIMD_DECLARE(bool, widen_range, (const double *values, size_t count, entry_range *range));

/* The largest magnitude in a run of floats. NaN if any is. */
SIMD_DECLARE(float, largest_float, (const void *floats, size_t count));

/* Copies a block, times the scale, without transposing it. */
SIMD_DECLARE(void, read_floats,
             (const matrix_view *matrix, matrix_block block, double scale, float *values,
              size_t stride));
SIMD_DECLARE(void, read_doubles,
             (const matrix_view *matrix, matrix_block block, double scale, double *values,
              size_t stride));

static inline void transpose_doubles(const double *from, size_t rows, size_t columns, double *to,
                                     size_t to_stride)
{
    for (size_t top = 0; top < rows; top += 8)
        for (size_t j = 0; j < columns; j++)
            for (size_t i = top; i < min_size(top + 8, rows); i++)
                to[j * to_stride + i] = from[i * columns + j];
}

/* sums += values */
SIMD_DECLARE(void, add_to_doubles, (const float *values, size_t count, double *sums));

#endif
