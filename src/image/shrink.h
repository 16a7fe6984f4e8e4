/* Shrinking by area: a pixel is the mean of what it covers. The arithmetic is in double precision
 * and in a fixed order, so every machine gets the same samples. */
#ifndef SVDIMG_IMAGE_SHRINK_H
#define SVDIMG_IMAGE_SHRINK_H

#include "base/simd.h"
#include "svdimg.h"

/* The first of `size` entries under one of `pixels`. */
static inline size_t first_covered(size_t size, size_t pixel, size_t pixels)
{
    return (size_t)((uint64_t)pixel * size / pixels);
}

/* The share of that pixel which an entry covers: above 0 from first_covered() on, and then 0. */
static inline double coverage(size_t entry, size_t size, size_t pixel, size_t pixels)
{
    uint64_t entry_start = (uint64_t)entry * pixels, pixel_start = (uint64_t)pixel * size;
    uint64_t from = entry_start > pixel_start ? entry_start : pixel_start;
    uint64_t to =
        entry_start + pixels < pixel_start + size ? entry_start + pixels : pixel_start + size;
    return to > from ? (double)(int64_t)(to - from) / (double)size : 0;
}

/* Replaces the first `pixels` of `size` entries with their means. */
void shrink_line(double *entries, size_t size, size_t pixels);

/* sums += share * samples * alpha, where a NULL alpha counts as ones. */
SIMD_DECLARE(void, add_weighted_row,
             (const void *samples, const void *alpha, size_t count, int depth, double share,
              double *sums));

/* Fills the planes and alpha of a picture that is no larger, and otherwise of the same shape. */
svdimg_status shrink_samples(svdimg_context *context, const svdimg_image *image,
                             const svdimg_image *small);

/* Leaves what still holds of a picture that had that size: its colour, and its density, scaled. */
void shrink_metadata(svdimg_image *small, size_t width, size_t height);

#endif
