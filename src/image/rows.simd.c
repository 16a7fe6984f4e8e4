#include "image/rows.h"

#include "base/sizes.h"
#include "image/sample.h"

/* Inlined with a constant depth and count of planes, these loops become vector shuffles. */
SIMD_INLINE void move_samples(void *restrict interleaved, size_t width, int depth, size_t planes,
                              void *const *rows, bool split)
{
    void *own[4];
    memcpy(own, rows, planes * sizeof *own);
#pragma omp simd
    for (size_t x = 0; x < width; x++)
        UNROLLED_FOR (size_t p = 0; p < planes; p++)
            if (split)
                sample_set(own[p], depth, x, sample_at(interleaved, depth, x * planes + p));
            else
                sample_set(interleaved, depth, x * planes + p, sample_at(own[p], depth, x));
}

SIMD_INLINE void move_at_depth(void *interleaved, size_t width, int depth, int planes,
                               void *const *rows, bool split)
{
    if (planes == 1)
        move_samples(interleaved, width, depth, 1, rows, split);
    else if (planes == 2)
        move_samples(interleaved, width, depth, 2, rows, split);
    else if (planes == 3)
        move_samples(interleaved, width, depth, 3, rows, split);
    else
        move_samples(interleaved, width, depth, 4, rows, split);
}

void SIMD_NAME(split_row)(const void *interleaved, size_t width, int depth, int planes,
                          void *const *rows)
{
    if (depth == 16)
        move_at_depth((void *)interleaved, width, 16, planes, rows, true);
    else
        move_at_depth((void *)interleaved, width, 8, planes, rows, true);
}

void SIMD_NAME(merge_row)(void *const *rows, size_t width, int depth, int planes, void *interleaved)
{
    if (depth == 16)
        move_at_depth(interleaved, width, 16, planes, rows, false);
    else
        move_at_depth(interleaved, width, 8, planes, rows, false);
}

void SIMD_NAME(mix_to_gray)(void *const *planes, size_t count, int depth)
{
    void *own[] = {planes[0], planes[1], planes[2]};
    for (size_t i = 0; i < count; i++)
        sample_set(own[0], depth, i, (luma_at(own, depth, i) + 500) / 1000);
}

void SIMD_NAME(samples_to_floats)(const void *restrict samples, size_t count, int depth,
                                  float offset, float *restrict values)
{
    for (size_t i = 0; i < count; i++)
        values[i] = (float)sample_at(samples, depth, i) - offset;
}

void SIMD_NAME(floats_to_samples)(const float *restrict values, size_t count, int depth,
                                  float offset, void *restrict samples)
{
    float shift = offset + 0.5f;
    for (size_t i = 0; i < count; i++)
        if (depth == 16)
            sample_set(samples, 16, i, sample_from_float(values[i] + shift, 16));
        else
            sample_set(samples, 8, i, sample_from_float(values[i] + shift, 8));
}

uint64_t SIMD_NAME(squared_distance)(const void *a, const void *b, size_t count, int depth)
{
    uint64_t total = 0;
    if (depth == 16) {
        for (size_t i = 0; i < count; i++) {
            uint32_t difference = (uint32_t)(sample_at(a, 16, i) - (b ? sample_at(b, 16, i) : 0));
            total += difference * difference;
        }
        return total;
    }
    enum { RUN = 1 << 15 }; /* short enough for a 32-bit sum */
    for (size_t start = 0; start < count; start += RUN) {
        int32_t sum = 0;
        for (size_t i = start; i < min_size(count, start + RUN); i++) {
            int16_t difference = (int16_t)(sample_at(a, 8, i) - (b ? sample_at(b, 8, i) : 0));
            sum += difference * difference;
        }
        total += (uint64_t)sum;
    }
    return total;
}

SIMD_INLINE uint64_t distance_at_depth(const void *samples, const float *values, size_t count,
                                       int depth, float offset, double *unrounded)
{
    float shift = offset + 0.5f, squares = 0;
    uint64_t deep = 0;
    uint32_t shallow = 0;
#pragma omp simd reduction(+ : squares, deep, shallow)
    for (size_t i = 0; i < count; i++) {
        int sample = sample_at(samples, depth, i);
        uint32_t difference = (uint32_t)(sample - sample_from_float(values[i] + shift, depth));
        deep += depth == 16 ? difference * difference : 0;
        shallow += depth == 16 ? 0 : difference * difference;
        float error = (float)sample - offset - values[i];
        squares += error * error;
    }
    *unrounded += squares;
    return deep + shallow;
}

uint64_t SIMD_NAME(distance_to_floats)(const void *samples, const float *values, size_t count,
                                       int depth, float offset, double *unrounded)
{
    return depth == 16 ? distance_at_depth(samples, values, count, 16, offset, unrounded)
                       : distance_at_depth(samples, values, count, 8, offset, unrounded);
}
