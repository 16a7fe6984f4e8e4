/* Trellis-coded quantisation: for each column, the run of values that entropy/values.h allows
 * with the least squared error plus lambda times its bits. Columns go side by side, one to a lane.
 */
#ifndef SVDIMG_ENTROPY_TRELLIS_H
#define SVDIMG_ENTROPY_TRELLIS_H

#include "entropy/values.h"

typedef struct {
    size_t rows, columns, stride; /* of both arrays, which are padded with zeros */
    const float *exact;
    const float *scales; /* for each row: what turns an exact value into steps */
    int32_t *values;     /* in: their expected magnitudes; out: the values */
    float lambda;        /* in squared steps */
    double *bits;        /* gains roughly what the values will take */
} trellis_grid;

static inline size_t trellis_scratch_bytes(size_t rows)
{
    return rows * SIMD_MAX_LANES * sizeof(int32_t);
}

/* Returns the squared error, in steps. */
SIMD_DECLARE(double, trellis_quantise, (const trellis_grid *grid, void *scratch));

/* Roughly the magnitudes that the trellis will give a row. Expectations are built from these. */
SIMD_DECLARE(void, guess_magnitudes,
             (const float *exact, float scale, size_t count, int32_t *magnitudes));

/* values = expected + roughly the carry. The magnitudes have two zeros before them. */
SIMD_DECLARE(void, guess_expected,
             (const row_model *model, const int32_t *magnitudes, int32_t *values));

/* Roughly the squared error plus lambda times the bits of a row, without quantising it. */
SIMD_DECLARE(double, guess_cost, (const float *exact, float scale, size_t count, float lambda));

#endif
