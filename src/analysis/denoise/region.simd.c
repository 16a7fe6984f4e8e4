#include "analysis/denoise/region.h"

#include "kernels/product.h"

#include <math.h>

/* A score under this many deviations of the noise is taken for noise. */
static const float THRESHOLD = 2.3f;

/* The rough scores run small, which counting the noise short makes up for. */
static const float WIENER_NOISE = 0.7f;

SIMD_INLINE float *run_at(region_plane plane, size_t y, size_t x)
{
    return &plane[y][x % 2][x / 2];
}

void SIMD_NAME(gather_patches)(region *area, region_plane *planes, size_t y, size_t shift)
{
    for (size_t c = 0; c < area->channels; c++)
        for (size_t i = 0; i < PATCH; i++)
            for (size_t j = 0; j < PATCH; j++) {
                float *to = area->patches[c * PATCH_AREA + i * PATCH + j];
                const float *from = run_at(planes[c], y + i, shift + j);
                for (size_t p = 0; p < ACROSS; p += SIMD_LANES)
                    store_floats(to + p, load_floats(from + p));
            }
}

static void take_scores(region *area, region_plane *planes, size_t y, size_t shift,
                        patch_row scores)
{
    size_t samples = area->channels * PATCH_AREA;
    SIMD_NAME(gather_patches)(area, planes, y, shift);
    SIMD_NAME(multiply_fused)
    (&(product){area->rank, samples, ACROSS, area->basis, samples, 1, area->patches[0], ACROSS,
                scores[0], ACROSS, false});
}

/* Scales each score by its gain. A patch that lets less noise through gets a greater weight. */
static void shrink_scores(region *area, bool guided, float *restrict weights)
{
    for (size_t p = 0; p < ACROSS; p++)
        weights[p] = 1;
    for (size_t k = 0; k < area->rank; k++) {
        float *restrict scores = area->scores[k];
        const float *restrict guide = guided ? area->rough_scores[k] : NULL;
        for (size_t p = 0; p < ACROSS; p++) {
            float gain = guide ? guide[p] * guide[p] / (guide[p] * guide[p] + WIENER_NOISE)
                               : (float)(fabsf(scores[p]) > THRESHOLD);
            scores[p] *= gain;
            weights[p] += gain * gain;
        }
    }
    for (size_t p = 0; p < ACROSS; p++)
        weights[p] = 1 / weights[p];
    for (size_t k = 0; k < area->rank; k++)
        for (size_t p = 0; p < ACROSS; p++)
            area->scores[k][p] *= weights[p];
}

SIMD_INLINE void add_run(float *to, const float *from, float factor)
{
    for (size_t p = 0; p < ACROSS; p += SIMD_LANES)
        store_floats(to + p, load_floats(to + p) + factor * load_floats(from + p));
}

static void add_patches(region *area, region_plane *sums, size_t y, size_t shift,
                        const float *weights)
{
    size_t samples = area->channels * PATCH_AREA;
    SIMD_NAME(multiply_fused)
    (&(product){samples, area->rank, ACROSS, area->tapered, 1, samples, area->scores[0], ACROSS,
                area->patches[0], ACROSS, false});
    /* In this order no run overlaps the one just stored, which would stall the processor. */
    for (size_t j = 0; j < PATCH; j++)
        for (size_t i = 0; i < PATCH; i++) {
            for (size_t c = 0; c < area->channels; c++)
                add_run(run_at(sums[c], y + i, shift + j),
                        area->patches[c * PATCH_AREA + i * PATCH + j], 1);
            add_run(run_at(area->weights, y + i, shift + j), weights, WINDOW[i] * WINDOW[j]);
        }
}

/* The second pass takes the patches between those of the first. */
static void filter_pass(region *area, bool guided, region_plane *result)
{
    size_t shift = guided, rows = 2 * area->patch_rows + PATCH - 1;
    memset(area->weights, 0, rows * sizeof area->weights[0]);
    for (size_t c = 0; c < area->channels; c++)
        memset(result[c], 0, rows * sizeof result[c][0]);
    for (size_t y = shift; y < 2 * area->patch_rows; y += 2) {
        float weights[ACROSS];
        take_scores(area, area->noisy, y, shift, area->scores);
        if (guided)
            take_scores(area, area->rough, y, shift, area->rough_scores);
        shrink_scores(area, guided, weights);
        add_patches(area, result, y, shift, weights);
    }
    for (size_t c = 0; c < area->channels; c++)
        for (size_t y = 0; y < rows; y++)
            for (size_t half = 0; half < 2; half++)
                for (size_t p = 0; p < HALF_ROW; p++)
                    result[c][y][half][p] /= area->weights[y][half][p] + 1e-20f;
}

void SIMD_NAME(filter_region)(region *area)
{
    filter_pass(area, false, area->rough);
    filter_pass(area, true, area->fine);
}
