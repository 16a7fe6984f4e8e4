#include "linalg/matrix.h"

#include "base/context.h"
#include "base/parallel.h"
#include "kernels/squares.h"

#include <math.h>

enum { RUN = 2048, MAX_BANDS = 16, BAND_ENTRIES = 1 << 18 };

/* A largest magnitude within this factor of 1 needs no scale. */
static const double MODEST = 0x1p12;

entry_range matrix_range(const matrix_view *matrix)
{
    entry_range range = {INFINITY, -INFINITY};
    double values[RUN];
    size_t width = min_size(matrix->columns, RUN), height = RUN / width;
    for (size_t row = 0; row < matrix->rows; row += height)
        for (size_t column = 0; column < matrix->columns; column += width) {
            matrix_block block = {row, column, min_size(height, matrix->rows - row),
                                  min_size(width, matrix->columns - column)};
            SIMD_CALL(read_doubles)(matrix, block, 1, values, block.columns);
            if (!SIMD_CALL(widen_range)(values, block.rows * block.columns, &range))
                return (entry_range){NAN, NAN};
        }
    return range;
}

matrix_set matrix_set_of(const matrix_view *matrices, size_t count)
{
    matrix_set set = {.count = count, .scales = {1, 1, 1}};
    memcpy(set.matrices, matrices, count * sizeof *matrices);
    return set;
}

typedef struct {
    const matrix_view *matrix;
    size_t bands;
    double largest[MAX_BANDS];
} largest_job;

static svdimg_status find_largest(void *argument, size_t band, void *scratch)
{
    (void)scratch;
    largest_job *job = argument;
    const matrix_view *matrix = job->matrix;
    bool in_place = matrix->type == SVDIMG_ENTRIES_FLOAT && is_plain(matrix);
    size_t width = min_size(matrix->columns, RUN), height = in_place ? 1 : RUN / width;
    size_t end = matrix->rows * (band + 1) / job->bands;
    double values[RUN], largest = 0;
    for (size_t row = matrix->rows * band / job->bands; row < end; row += height)
        for (size_t column = 0; column < matrix->columns && isfinite(largest); column += width) {
            matrix_block block = {row, column, min_size(height, end - row),
                                  min_size(width, matrix->columns - column)};
            if (!in_place)
                SIMD_CALL(read_doubles)(matrix, block, 1, values, block.columns);
            double here =
                in_place
                    ? SIMD_CALL(largest_float)(entry_address(matrix, row, column), block.columns)
                    : SIMD_CALL(largest_magnitude)(values, block.rows * block.columns);
            largest = here <= largest ? largest : here;
        }
    job->largest[band] = largest;
    return SVDIMG_OK;
}

svdimg_status matrix_set_scale(svdimg_context *context, matrix_set *set)
{
    for (size_t c = 0; c < set->count && set->matrices->type >= SVDIMG_ENTRIES_FLOAT; c++) {
        const matrix_view *matrix = &set->matrices[c];
        largest_job job = {
            matrix,
            .bands = min_size(divide_up(matrix->rows * matrix->columns, BAND_ENTRIES), MAX_BANDS)};
        TRY(parallel_for(context, job.bands, 0, find_largest, &job));
        double largest = SIMD_CALL(largest_magnitude)(job.largest, job.bands);
        if (!isfinite(largest))
            set->scales[c] = 0;
        else if (largest > MODEST || largest < 1 / MODEST)
            set->scales[c] = largest > 0x1p-1000 ? ldexp(1, -ilogb(largest)) : 0x1p1000;
    }
    return SVDIMG_OK;
}
