/* Vector loops over runs of samples of either depth. */
#ifndef SVDIMG_IMAGE_ROWS_H
#define SVDIMG_IMAGE_ROWS_H

#include "base/simd.h"

#include <stddef.h>

/* Between interleaved samples and one row for each of 1 to 4 planes. */
SIMD_DECLARE(void, split_row,
             (const void *interleaved, size_t width, int depth, int planes, void *const *rows));
SIMD_DECLARE(void, merge_row,
             (void *const *rows, size_t width, int depth, int planes, void *interleaved));

/* Overwrites the first of three planes with their luma. */
SIMD_DECLARE(void, mix_to_gray, (void *const *planes, size_t count, int depth));

/* values = samples - offset */
SIMD_DECLARE(void, samples_to_floats,
             (const void *samples, size_t count, int depth, float offset, float *values));

/* samples = values + offset, rounded half up, then clamped. Not-a-number gives 0. */
SIMD_DECLARE(void, floats_to_samples,
             (const float *values, size_t count, int depth, float offset, void *samples));

/* The sum of (a - b)^2, or of a^2 where b is NULL. */
SIMD_DECLARE(uint64_t, squared_distance, (const void *a, const void *b, size_t count, int depth));

/* That distance from the samples to floats_to_samples() of the values, of which there are at most
 * 2^15. Adds to *unrounded the same for the values as they are. */
SIMD_DECLARE(uint64_t, distance_to_floats,
             (const void *samples, const float *values, size_t count, int depth, float offset,
              double *unrounded));

#endif
