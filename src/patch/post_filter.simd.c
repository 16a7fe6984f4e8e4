#include "patch/post_filter.h"

#include "patch/maps.h"

/* Each tap is a pair of opposite neighbours. */
static const struct {
    int down, across;
} TAPS[FILTER_TAPS] = {{0, 1}, {1, 0}, {1, 1}, {1, -1}, {0, 2}, {2, 0}, {2, 2}, {2, -2}};

/* The first plane guides the others, which are filtered this many at a time beside it. */
enum { TOGETHER = 3 };

SIMD_INLINE float_vector likeness(float_vector difference, float per_level)
{
    float_vector share = 1 - (float_vector)((int_vector)difference & INT32_MAX) * per_level;
    return (float_vector)((int_vector)share & (share > 0));
}

SIMD_INLINE float_vector limited(float_vector change, float limit)
{
    int_vector sign = (int_vector)change & INT32_MIN,
               most = (int_vector)((float_vector){0} + limit);
    int_vector over = (float_vector)((int_vector)change ^ sign) > limit;
    return (float_vector)((over & (most | sign)) | (~over & (int_vector)change));
}

/* Sets the terms of one tap for some planes' rows, of which the first is the guide's. */
SIMD_INLINE void tap_terms(const filter_input *input, const float *const *rows, size_t planes,
                           size_t x, size_t tap, float_vector terms[][TERM_KINDS])
{
    ptrdiff_t offset = TAPS[tap].down * (ptrdiff_t)input->stride + TAPS[tap].across;
    float_vector before_likeness = {0}, after_likeness = {0};
    UNROLLED_FOR (size_t p = 0; p < planes; p++) {
        const float *centre = rows[p] + x;
        float_vector before = load_floats(centre - offset) - load_floats(centre);
        float_vector after = load_floats(centre + offset) - load_floats(centre);
        if (p == 0) {
            before_likeness = likeness(before, input->sharpness[x / ZONE]);
            after_likeness = likeness(after, input->sharpness[x / ZONE]);
        }
        terms[p][TERM_PLAIN] = before + after;
        terms[p][TERM_DAMPED] = before * before_likeness + after * after_likeness;
        terms[p][TERM_FIRST_PLANE] = terms[0][TERM_PLAIN];
    }
}

/* The first of the chosen planes is plane 0. */
SIMD_INLINE void filter_planes(const plane_filter *filters, const filter_input input,
                               const size_t *chosen, size_t planes, bool lean,
                               float *const *filtered)
{
    float weights[TOGETHER][FILTER_TERMS], *results[TOGETHER];
    const float *rows[TOGETHER];
    for (size_t p = 0; p < planes; p++) {
        rows[p] = input.first + chosen[p] * input.apart;
        results[p] = filtered[chosen[p]];
        for (size_t t = 0; t < FILTER_TERMS; t++)
            weights[p][t] = (float)filters[chosen[p]].weights[t] / WEIGHT_UNIT;
    }
    for (size_t x = 0; x < input.width; x += SIMD_LANES) {
        float_vector changes[TOGETHER] = {{0}}, terms[TOGETHER][TERM_KINDS];
        UNROLLED_FOR (size_t tap = 0; tap < FILTER_TAPS; tap++) {
            tap_terms(&input, rows, planes, x, tap, terms);
            UNROLLED_FOR (size_t p = 0; p < planes; p++) {
                float_vector change = weights[p][FILTER_TAPS + tap] * terms[p][TERM_DAMPED];
                if (!lean)
                    change = weights[p][tap] * terms[p][TERM_PLAIN] + change;
                if (!lean && p > 0)
                    change += weights[p][2 * FILTER_TAPS + tap] * terms[p][TERM_FIRST_PLANE];
                if (FILTER_TAPS + tap >= terms_of(p, lean).first)
                    changes[p] += change;
            }
        }
        UNROLLED_FOR (size_t p = 0; p < planes; p++)
            store_floats(results[p] + x,
                         load_floats(rows[p] + x) + limited(changes[p], input.limits[x / ZONE]));
    }
}

static bool is_zero(const plane_filter *filter, size_t first, size_t end)
{
    static const plane_filter NONE;
    return memcmp(filter->weights + first, &NONE, (end - first) * sizeof *filter->weights) == 0;
}

SIMD_INLINE void filter_chosen(const plane_filter *filters, const filter_input *input,
                               const size_t *chosen, size_t planes, float *const *filtered)
{
    bool lean = true;
    for (size_t p = 0; p < planes; p++)
        lean = lean && is_zero(&filters[chosen[p]], 0, terms_of(p, true).first) &&
               is_zero(&filters[chosen[p]], terms_of(p, true).end, FILTER_TERMS);
    if (lean)
        filter_planes(filters, *input, chosen, planes, true, filtered);
    else
        filter_planes(filters, *input, chosen, planes, false, filtered);
}

void SIMD_NAME(post_filter_row)(const plane_filter *filters, const filter_input *input,
                                float *const *filtered)
{
    size_t chosen[TOGETHER] = {0}, count = 1;
    bool first_is_due = false;
    for (size_t p = 0; p < input->planes; p++) {
        if (is_zero(&filters[p], 0, FILTER_TERMS))
            memcpy(filtered[p], input->first + p * input->apart, input->width * sizeof(float));
        else if (p == 0)
            first_is_due = true;
        else
            chosen[count++] = p;
        if (count == TOGETHER) {
            filter_chosen(filters, input, chosen, TOGETHER, filtered);
            count = 1;
            first_is_due = false;
        }
    }
    if (count == 2)
        filter_chosen(filters, input, chosen, 2, filtered);
    else if (first_is_due)
        filter_chosen(filters, input, chosen, 1, filtered);
}

void SIMD_NAME(post_filter_terms)(const filter_input *input, size_t plane, term_range range,
                                  float *terms, size_t stride)
{
    const float *rows[2] = {input->first, input->first + plane * input->apart};
    for (size_t tap = range.first % FILTER_TAPS; tap < FILTER_TAPS; tap++)
        for (size_t x = 0; x < input->width; x += SIMD_LANES) {
            float_vector found[2][TERM_KINDS];
            tap_terms(input, rows, 2, x, tap, found);
            for (size_t t = range.first / FILTER_TAPS * FILTER_TAPS + tap; t < range.end;
                 t += FILTER_TAPS)
                store_floats(terms + (t - range.first) * stride + x, found[1][t / FILTER_TAPS]);
        }
}
