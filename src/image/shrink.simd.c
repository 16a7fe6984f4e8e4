#include "image/shrink.h"

#include "image/sample.h"

SIMD_INLINE void add_at_depth(const void *samples, const void *alpha, size_t count, int depth,
                              double share, double *restrict sums)
{
    if (alpha)
        for (size_t x = 0; x < count; x++)
            sums[x] += share * sample_at(samples, depth, x) * sample_at(alpha, depth, x);
    else
        for (size_t x = 0; x < count; x++)
            sums[x] += share * sample_at(samples, depth, x);
}

void SIMD_NAME(add_weighted_row)(const void *samples, const void *alpha, size_t count, int depth,
                                 double share, double *sums)
{
    if (depth == 16)
        add_at_depth(samples, alpha, count, 16, share, sums);
    else
        add_at_depth(samples, alpha, count, 8, share, sums);
}
