#include "patch/post_filter.h"

#include <stdbool.h>

/* Each tap is a pair of opposite neighbours. */
static const struct {
    int down, across;
} TAPS[FILTER_TAPS] = {{0, 1}, {1, 0}, {1, 1}, {1, -1}, {0, 2}, {2, 0}, {2, 2}, {2, -2}};

/* A difference of this many steps is an edge. */
static const float EDGE_STEPS = 1.5f;

SIMD_INLINE float_vector likeness(float_vector difference, float per_level)
{
    float_vector share = 1 - (float_vector)((int_vector)difference & INT32_MAX) * per_level;
    return (float_vector)((int_vector)share & (share > 0));
}

/* Sets the terms of one tap for the first `planes` planes. */
SIMD_INLINE void tap_terms(const filter_input *input, size_t planes, size_t x, size_t tap,
                           float per_level, float_vector terms[][TERM_KINDS])
{
    ptrdiff_t offset = TAPS[tap].down * (ptrdiff_t)input->stride + TAPS[tap].across;
    float_vector before_likeness = {0}, after_likeness = {0};
#pragma GCC unroll 3
    for (size_t p = 0; p < planes; p++) {
        const float *centre = input->rows[p] + x;
        float_vector before = load_floats(centre - offset) - load_floats(centre);
        float_vector after = load_floats(centre + offset) - load_floats(centre);
        if (p == 0) {
            before_likeness = likeness(before, per_level);
            after_likeness = likeness(after, per_level);
        }
        terms[p][TERM_PLAIN] = before + after;
        terms[p][TERM_DAMPED] = before * before_likeness + after * after_likeness;
        terms[p][TERM_FIRST_PLANE] = terms[0][TERM_PLAIN];
    }
}

SIMD_INLINE void filter_planes(const post_filter *filter, const filter_input input, size_t planes,
                               float *const *filtered)
{
    float per_level = 1 / (EDGE_STEPS * input.step), weights[MAX_PLANES][FILTER_TERMS];
    for (size_t p = 0; p < planes; p++)
        for (size_t t = 0; t < FILTER_TERMS; t++)
            weights[p][t] = (float)filter->weights[p][t] / WEIGHT_UNIT;
    for (size_t x = 0; x < input.width; x += SIMD_LANES) {
        float_vector changes[MAX_PLANES] = {{0}}, terms[MAX_PLANES][TERM_KINDS];
#pragma GCC unroll 8
        for (size_t tap = 0; tap < FILTER_TAPS; tap++) {
            tap_terms(&input, planes, x, tap, per_level, terms);
#pragma GCC unroll 3
            for (size_t p = 0; p < planes; p++) {
                float_vector change = weights[p][tap] * terms[p][TERM_PLAIN] +
                                      weights[p][FILTER_TAPS + tap] * terms[p][TERM_DAMPED];
                if (p > 0)
                    change += weights[p][2 * FILTER_TAPS + tap] * terms[p][TERM_FIRST_PLANE];
                changes[p] += change;
            }
        }
#pragma GCC unroll 3
        for (size_t p = 0; p < planes; p++)
            store_floats(filtered[p] + x, load_floats(input.rows[p] + x) + changes[p]);
    }
}

void SIMD_NAME(post_filter_row)(const post_filter *filter, const filter_input *input,
                                float *const *filtered)
{
    static const int32_t NONE[FILTER_TERMS];
    size_t planes = input->planes;
    for (; planes > 0 && memcmp(filter->weights[planes - 1], NONE, sizeof NONE) == 0; planes--)
        memcpy(filtered[planes - 1], input->rows[planes - 1], input->width * sizeof(float));
    if (planes == 1)
        filter_planes(filter, *input, 1, filtered);
    else if (planes == 2)
        filter_planes(filter, *input, 2, filtered);
    else if (planes == 3)
        filter_planes(filter, *input, 3, filtered);
}

void SIMD_NAME(post_filter_terms)(const filter_input *input, float *const *terms, size_t stride)
{
    float per_level = 1 / (EDGE_STEPS * input->step);
    for (size_t tap = 0; tap < FILTER_TAPS; tap++)
        for (size_t x = 0; x < input->width; x += SIMD_LANES) {
            float_vector found[MAX_PLANES][TERM_KINDS];
            tap_terms(input, input->planes, x, tap, per_level, found);
            for (size_t p = 0; p < input->planes; p++)
                for (size_t t = tap; t < filter_terms(p); t += FILTER_TAPS)
                    store_floats(terms[p] + t * stride + x, found[p][t / FILTER_TAPS]);
        }
}
