#include "entropy/grid_quantiser.h"

grid_quantiser grid_quantiser_start(carver *block, value_grid grid)
{
    grid_quantiser work = {.grid = grid};
    work.scales = carve(block, grid.rows, sizeof(float));
    work.history = history_start(block, grid.rule, grid.columns);
    carve_zeroed(block, GROUP, sizeof(int32_t)); /* the magnitudes left of the first */
    work.magnitudes = carve(block, padded_stride(grid.columns), sizeof(int32_t));
    work.trellis_scratch = carve(block, trellis_scratch_bytes(grid.rows), 1);
    return work;
}

double quantise_grid(grid_quantiser *work, const float *exact, float lambda)
{
    value_grid grid = work->grid;
    size_t stride = padded_stride(grid.columns);
    int32_t *magnitudes = work->magnitudes;
    for (size_t y = 0; y < grid.rows; y++) {
        SIMD_CALL(guess_magnitudes)(exact + y * stride, work->scales[y], grid.columns, magnitudes);
        SIMD_CALL(guess_expected)(&work->history.model, magnitudes, grid.values + y * stride);
        SIMD_CALL(history_add)(&work->history, magnitudes);
    }
    return SIMD_CALL(trellis_quantise)(&(trellis_grid){grid.rows, grid.columns, stride, exact,
                                                       work->scales, grid.values, lambda,
                                                       &work->bits},
                                       work->trellis_scratch);
}
