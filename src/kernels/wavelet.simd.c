#include "kernels/wavelet.h"

#include "base/sizes.h"

#include <stdbool.h>

enum { SHORTEST_SPLIT = 4 };

static const float LIFTS[4] = {-1.586134342f, -0.052980118f, 0.882911076f, 0.443506852f};
static const float LOW_GAIN = 1.149604398f, HIGH_GAIN = 0.869864452f;

/* Even steps change the odd samples, and odd steps the even ones. A missing neighbour is the
 * other one. */
SIMD_INLINE void lift(float *low, size_t count, int step, float weight)
{
    size_t evens = (count + 1) / 2, odds = count / 2;
    float *restrict to = step % 2 ? low : low + evens;
    const float *restrict from = step % 2 ? low + evens : low;
    if (step % 2) {
        to[0] += weight * (from[0] + from[0]);
        to++;
    }
    size_t pairs = (step % 2 ? odds : evens) - 1;
    for (size_t i = 0; i < pairs; i++)
        to[i] += weight * (from[i] + from[i + 1]);
    if ((size_t)step % 2 == count % 2)
        to[pairs] += weight * (from[pairs] + from[pairs]);
}

static void split(float *restrict values, size_t count, float *restrict halves)
{
    size_t evens = (count + 1) / 2;
    for (size_t i = 0; i < count / 2; i++) {
        halves[i] = values[2 * i];
        halves[evens + i] = values[2 * i + 1];
    }
    halves[evens - 1] = values[2 * evens - 2];
    for (int step = 0; step < 4; step++)
        lift(halves, count, step, LIFTS[step]);
    for (size_t i = 0; i < evens; i++)
        values[i] = halves[i] * LOW_GAIN;
    for (size_t i = evens; i < count; i++)
        values[i] = halves[i] * HIGH_GAIN;
}

/* Each gain is the other's reciprocal. */
static void merge(float *restrict values, size_t count, float *restrict halves)
{
    size_t evens = (count + 1) / 2;
    for (size_t i = 0; i < evens; i++)
        halves[i] = values[i] * HIGH_GAIN;
    for (size_t i = evens; i < count; i++)
        halves[i] = values[i] * LOW_GAIN;
    for (int step = 3; step >= 0; step--)
        lift(halves, count, step, -LIFTS[step]);
    for (size_t i = 0; i < count / 2; i++) {
        values[2 * i] = halves[i];
        values[2 * i + 1] = halves[evens + i];
    }
    values[2 * evens - 2] = halves[evens - 1];
}

/* The length of the low band after that many splits. */
static size_t low_band(size_t count, int level)
{
    for (; level > 0 && count >= SHORTEST_SPLIT; level--)
        count = (count + 1) / 2;
    return count;
}

static int levels_of(size_t count)
{
    int levels = 0;
    while (low_band(count, levels) >= SHORTEST_SPLIT)
        levels++;
    return levels;
}

void SIMD_NAME(wavelet_forward)(float *values, size_t count, float *scratch)
{
    for (; count >= SHORTEST_SPLIT; count = low_band(count, 1))
        split(values, count, scratch);
}

void SIMD_NAME(wavelet_inverse)(float *values, size_t count, float *scratch)
{
    for (int level = levels_of(count); level-- > 0;)
        merge(values, low_band(count, level), scratch);
}

static void change_lines(float *values, size_t lines, size_t line_step, size_t count, size_t step,
                         bool forward, float *scratch)
{
    for (size_t line = 0; line < lines && count >= SHORTEST_SPLIT; line++, values += line_step) {
        for (size_t i = 0; i < count; i++)
            scratch[i] = values[i * step];
        (forward ? split : merge)(scratch, count, scratch + count);
        for (size_t i = 0; i < count; i++)
            values[i * step] = scratch[i];
    }
}

void SIMD_NAME(wavelet_forward_grid)(float *values, size_t rows, size_t columns, size_t stride,
                                     float *scratch)
{
    for (int level = 0; level < levels_of(max_size(rows, columns)); level++) {
        size_t height = low_band(rows, level), width = low_band(columns, level);
        change_lines(values, height, stride, width, 1, true, scratch);
        change_lines(values, width, 1, height, stride, true, scratch);
    }
}

void SIMD_NAME(wavelet_inverse_grid)(float *values, size_t rows, size_t columns, size_t stride,
                                     float *scratch)
{
    for (int level = levels_of(max_size(rows, columns)); level-- > 0;) {
        size_t height = low_band(rows, level), width = low_band(columns, level);
        change_lines(values, width, 1, height, stride, false, scratch);
        change_lines(values, height, stride, width, 1, false, scratch);
    }
}
