#include "patch/steps.h"

float SIMD_NAME(level_layers)(const patch_tiling *tiling, const layer_step *steps, size_t count,
                              const int32_t *coarseness, float *layers, float *largest)
{
    float_vector sums = {0};
    int_vector peaks = {0}; /* magnitudes compare as their bits do */
    for (size_t layer = 0, lanes = tiling->lanes; layer < count; layer++) {
        layer_step step = steps[layer];
        float *row = layers + layer * tiling->stride;
        for (size_t x = 0; x < lanes; x += SIMD_LANES) {
            float_vector scores = load_floats(row + x);
            sums += scores * scores;
            if (step.code || step.follow)
                store_floats(row + x, scores /= step_factors(step, coarseness + x));
            int_vector magnitudes = (int_vector)scores & INT32_MAX, larger = magnitudes > peaks;
            peaks = (magnitudes & larger) | (peaks & ~larger);
        }
    }
    float sum = 0, peak = 0;
    float_vector magnitudes = (float_vector)peaks;
#pragma omp simd reduction(+ : sum) reduction(max : peak)
    for (size_t lane = 0; lane < SIMD_LANES; lane++) {
        sum += sums[lane];
        peak = magnitudes[lane] > peak ? magnitudes[lane] : peak;
    }
    *largest = peak;
    return sum;
}
