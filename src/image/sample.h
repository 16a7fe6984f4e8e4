/* Single samples of 8 or 16 bits. */
#ifndef SVDIMG_IMAGE_SAMPLE_H
#define SVDIMG_IMAGE_SAMPLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline size_t sample_bytes(int depth)
{
    return (size_t)depth / 8;
}

/* The sample that counts as 1. */
static inline int sample_peak(int depth)
{
    return depth == 16 ? 65535 : 255;
}

static inline int sample_at(const void *plane, int depth, size_t index)
{
    return depth == 16 ? ((const uint16_t *)plane)[index] : ((const uint8_t *)plane)[index];
}

static inline void sample_set(void *plane, int depth, size_t index, int value)
{
    if (depth == 16)
        ((uint16_t *)plane)[index] = (uint16_t)value;
    else
        ((uint8_t *)plane)[index] = (uint8_t)value;
}

/* Clamps, then rounds down. Not-a-number gives 0. */
static inline int sample_from_float(float value, int depth)
{
    /* Positive floats sort as their bits do, and compilers take the lesser integer in one step. */
    union {
        float number;
        int32_t bits;
    } peak = {(float)sample_peak(depth)}, level = {value};
    level.bits &= -(int32_t)(value > 0);
    level.bits = level.bits < peak.bits ? level.bits : peak.bits;
    return (int)level.number;
}

/* In thousandths of a level. */
static inline int luma_at(void *const *planes, int depth, size_t index)
{
    return 299 * sample_at(planes[0], depth, index) + 587 * sample_at(planes[1], depth, index) +
           114 * sample_at(planes[2], depth, index);
}

#endif
