#include "kernels/squares.h"

#include <stdbool.h>

/* Each lane adds a few squares in single precision before its sum joins the total. */
enum { TERMS = 8, RUN = TERMS * SIMD_MAX_LANES };

SIMD_INLINE double add_squares(const float *a, const float *b, bool subtract, size_t count)
{
    double sums[SIMD_MAX_LANES] = {0}, total = 0;
    size_t i = 0;
    for (; i + RUN <= count; i += RUN)
#pragma omp simd
        for (size_t lane = 0; lane < SIMD_MAX_LANES; lane++) {
            float sum = 0;
#pragma GCC unroll 8
            for (size_t at = 0; at < RUN; at += SIMD_MAX_LANES) {
                float value = a[i + at + lane] - (subtract ? b[i + at + lane] : 0);
                sum += value * value;
            }
            sums[lane] += sum;
        }
#pragma omp simd reduction(+ : total)
    for (size_t at = i; at < count; at++) {
        double value = a[at] - (subtract ? b[at] : 0);
        total += value * value;
    }
    for (size_t lane = 0; lane < SIMD_MAX_LANES; lane++)
        total += sums[lane];
    return total;
}

double SIMD_NAME(sum_of_squares)(const float *values, size_t count)
{
    return add_squares(values, values, false, count);
}

double SIMD_NAME(squared_difference)(const float *a, const float *b, size_t count)
{
    return add_squares(a, b, true, count);
}

double SIMD_NAME(largest_magnitude)(const double *values, size_t count)
{
    /* Without their signs, doubles sort as their bits do, and NaN comes last. */
    int64_t largest = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t bits;
        memcpy(&bits, values + i, sizeof bits);
        bits &= INT64_MAX;
        largest = bits > largest ? bits : largest;
    }
    double magnitude;
    memcpy(&magnitude, &largest, sizeof magnitude);
    return magnitude;
}
