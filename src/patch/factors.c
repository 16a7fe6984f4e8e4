#include "patch/factors.h"

#include "base/memory.h"
#include "kernels/wavelet.h"

patch_factors *patch_factors_create(plane_shape shape, size_t side, size_t stripe_rows)
{
    patch_factors *factors = allocate_zeroed(1, sizeof *factors);
    if (!factors)
        return NULL;
    const patch_tiling *tiling = &factors->tiling;
    patch_tiling_init(&factors->tiling, shape.width, shape.height, side);
    factors->shape = shape;
    factors->stripe_rows = stripe_rows;
    factors->stripes = divide_up(tiling->rows, stripe_rows);
    factors->score_rows = allocate_zeroed(tiling->rows, sizeof *factors->score_rows);
    factors->scores = allocate_zeroed(factors->stripes, sizeof *factors->scores);
    bool complete = factors->score_rows && factors->scores;
    for (size_t p = 0; p < factors->shape.count; p++) {
        factors->coded_means[p] =
            allocate_zeroed(tiling->rows, padded_stride(tiling->columns) * sizeof(int32_t));
        factors->means[p] = allocate(tiling->rows, padded_stride(tiling->columns) * sizeof(float));
        complete = complete && factors->coded_means[p] && factors->means[p];
    }
    if (complete)
        return factors;
    patch_factors_free(factors);
    return NULL;
}

void patch_factors_free(patch_factors *factors)
{
    if (!factors)
        return;
    for (size_t p = 0; p < factors->shape.count; p++) {
        release(factors->coded_means[p]);
        release(factors->means[p]);
    }
    for (size_t i = 0; factors->scores && i < factors->stripes; i++)
        buffer_free(&factors->scores[i]);
    release(factors->scores);
    release(factors->score_rows);
    release(factors);
}

size_t means_scratch_bytes(const patch_factors *factors)
{
    return history_bytes(max_size(factors->tiling.rows, factors->tiling.columns));
}

void decode_means(patch_factors *factors, size_t plane, void *scratch)
{
    const patch_tiling *tiling = &factors->tiling;
    size_t stride = padded_stride(tiling->columns);
    for (size_t i = 0; i < tiling->rows * stride; i++)
        factors->means[plane][i] = (float)factors->coded_means[plane][i] * MEAN_STEP;
    SIMD_CALL(wavelet_inverse_grid)
    (factors->means[plane], tiling->rows, tiling->columns, stride, scratch);
}
