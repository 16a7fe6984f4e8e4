#include "entropy/grid_quantiser.h"

size_t grid_scratch_bytes(size_t rows, size_t columns)
{
    return max_size(trellis_scratch_bytes(rows),
                    history_bytes(columns) + (GROUP + padded_stride(columns)) * sizeof(int32_t));
}

double quantise_grid(value_grid grid, const float *exact, const float *scales, float lambda,
                     void *scratch)
{
    size_t stride = padded_stride(grid.columns);
    row_history history = history_start(&grid, scratch);
    int32_t *magnitudes = (int32_t *)((char *)scratch + history_bytes(grid.columns)) + GROUP;
    magnitudes[-1] = magnitudes[-2] = 0;
    for (size_t row = 0; row < grid.rows; row++) {
        SIMD_CALL(guess_magnitudes)(exact + row * stride, scales[row], grid.columns, magnitudes);
        SIMD_CALL(guess_expected)(&history.model, magnitudes, grid.values + row * stride);
        SIMD_CALL(history_add)(&history, magnitudes);
    }
    return SIMD_CALL(trellis_quantise)(
        &(trellis_grid){grid.rows, grid.columns, stride, exact, scales, grid.values, lambda},
        scratch);
}
