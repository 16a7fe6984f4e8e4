#include "patch/score_store.h"

/* A layer is a width, then its values. The width takes four bytes, to keep them aligned. */
enum { WIDTH_BYTES = sizeof(int32_t) };

void SIMD_NAME(store_layer)(byte_buffer *stripe, const int32_t *restrict values, size_t lanes)
{
    int32_t bits = 0;
    for (size_t x = 0; x < lanes; x++)
        bits |= values[x] < 0 ? -values[x] : values[x];
    size_t width = bits > INT16_MAX ? 4 : bits > INT8_MAX ? 2 : bits > 0;
    uint8_t *stored = buffer_extend(stripe, WIDTH_BYTES + width * lanes);
    if (!stored)
        return;
    stored[0] = (uint8_t)width;
    void *restrict to = stored + WIDTH_BYTES;
    for (size_t x = 0; width == 1 && x < lanes; x++)
        ((int8_t *)to)[x] = (int8_t)values[x];
    for (size_t x = 0; width == 2 && x < lanes; x++)
        ((int16_t *)to)[x] = (int16_t)values[x];
    if (width == 4)
        memcpy(to, values, lanes * width);
}

/* The encoder rounds toward 0 to save bits, so a value stands for a score a little further out. */
SIMD_INLINE float score_in_steps(int32_t value)
{
    float steps = (float)value, magnitude = __builtin_fabsf(steps);
    float outward = magnitude > 1 ? 0.09375f : magnitude * 0.375f;
    return __builtin_copysignf(magnitude + outward, steps);
}

SIMD_INLINE void load_run(const void *restrict from, size_t width, size_t lanes, bool scaled,
                          float step, void *restrict to)
{
    for (size_t start = 0; start < lanes; start += SIMD_MAX_LANES)
#pragma omp simd
        for (size_t x = start; x < start + SIMD_MAX_LANES; x++) {
            int32_t value = width == 0   ? 0
                            : width == 1 ? ((const int8_t *)from)[x]
                            : width == 2 ? ((const int16_t *)from)[x]
                                         : ((const int32_t *)from)[x];
            if (scaled)
                ((float *)to)[x] = score_in_steps(value) * step;
            else
                ((int32_t *)to)[x] = value;
        }
}

SIMD_INLINE const uint8_t *load(const uint8_t *stored, size_t lanes, bool scaled, float step,
                                void *to)
{
    size_t width = stored[0];
    stored += WIDTH_BYTES;
    if (width == 0)
        load_run(stored, 0, lanes, scaled, step, to);
    else if (width == 1)
        load_run(stored, 1, lanes, scaled, step, to);
    else if (width == 2)
        load_run(stored, 2, lanes, scaled, step, to);
    else
        load_run(stored, 4, lanes, scaled, step, to);
    return stored + width * lanes;
}

const uint8_t *SIMD_NAME(load_layer)(const uint8_t *stored, size_t lanes, int32_t *values)
{
    return load(stored, lanes, false, 0, values);
}

const uint8_t *SIMD_NAME(load_scaled_layer)(const uint8_t *stored, size_t lanes,
                                            const score_scale *scale, float *scores)
{
    const score_scale own = *scale;
    stored = load(stored, lanes, true, own.step, scores);
    for (size_t x = 0; (own.factor.code || own.factor.follow) && x < lanes; x += SIMD_LANES)
        store_floats(scores + x,
                     load_floats(scores + x) * step_factors(own.factor, own.coarseness + x));
    return stored;
}
