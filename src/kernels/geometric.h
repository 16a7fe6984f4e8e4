/* Positive numbers that a file stores as integers. Every one is exact in single precision. */
#ifndef SVDIMG_KERNELS_GEOMETRIC_H
#define SVDIMG_KERNELS_GEOMETRIC_H

#include <math.h>
#include <stdint.h>
#include <string.h>

/* Code 0 is 1. Each octave has 2^bits codes, evenly spaced. The octave must be within +-126. */
static inline float geometric_value(int32_t code, int bits)
{
    uint32_t pattern = (UINT32_C(127) << 23) + ((uint32_t)code << (23 - bits));
    float value;
    memcpy(&value, &pattern, sizeof value);
    return value;
}

/* The nearest code, from -limit to limit. */
static inline int32_t geometric_code(double value, int bits, int32_t limit)
{
    int octave;
    double fraction = frexp(fmin(fmax(value, 0x1p-126), 0x1p126), &octave);
    double code = ldexp(octave - 2 + 2 * fraction, bits);
    return (int32_t)lround(fmin(fmax(code, -limit), limit));
}

#endif
