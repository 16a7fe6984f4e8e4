#include "codec/range.h"

#include "base/context.h"
#include "base/sizes.h"
#include "image/image.h"

#include <math.h>

enum { SAMPLED_ROWS = 64, SAMPLED_COLUMNS = 512 };

/* The bulk of the samples is all but this share at either end. A sample counts if it lies within
 * a share of the bulk's width of it: highlights do, and a hot pixel far above them does not. */
static const double TRIMMED_SHARE = 0.01, NEARBY_SHARE = 0.25;

/* Counts the samples that differ from the next one. So a blank page, or a border of missing data,
 * counts only along its edges. */
static size_t count_levels(const svdimg_image *image, uint32_t *counts, size_t *looked_at)
{
    size_t rows = min_size(image->height, SAMPLED_ROWS), total = 0;
    size_t pixels = image->width * image->height,
           spacing = divide_up(image->width, SAMPLED_COLUMNS);
    for (size_t row = 0; row < rows; row++) {
        size_t start = (2 * row + 1) * image->height / (2 * rows) * image->width;
        for (size_t at = start + row % spacing; at < min_size(start + image->width, pixels - 1);
             at += spacing) {
            if (is_hidden(image, at) || is_hidden(image, at + 1))
                continue;
            for (int c = 0; c < image->channels; c++) {
                int level = sample_at(image->planes[c], image->depth, at);
                bool differs = level != sample_at(image->planes[c], image->depth, at + 1);
                counts[level] += differs;
                total += differs;
                ++*looked_at;
            }
        }
    }
    return total;
}

/* The level of the first sample after `skipped` others, going from `level` up (1) or down (-1). */
static int level_after(const uint32_t *counts, int level, int direction, size_t skipped)
{
    for (; counts[level] <= skipped; level += direction)
        skipped -= counts[level];
    return level;
}

static sample_range range_of_counts(const uint32_t *counts, size_t total, int peak)
{
    size_t trimmed = (size_t)(TRIMMED_SHARE * (double)total);
    int low = level_after(counts, 0, 1, trimmed), high = level_after(counts, peak, -1, trimmed);
    double nearby = NEARBY_SHARE * (high - low);
    return (sample_range){.low = level_after(counts, (int)fmax(low - nearby, 0), 1, 0),
                          .high = level_after(counts, (int)fmin(high + nearby, peak), -1, 0)};
}

svdimg_status find_range(svdimg_context *context, const svdimg_image *image, sample_range *range)
{
    int peak = sample_peak(image->depth);
    uint32_t *counts = allocate_zeroed((size_t)peak + 1, sizeof *counts);
    if (!counts)
        return FAIL_MEMORY(context);
    size_t looked_at = 0, total = count_levels(image, counts, &looked_at);
    int first = is_hidden(image, 0) ? 0 : sample_at(image->planes[0], image->depth, 0);
    *range =
        total ? range_of_counts(counts, total, peak) : (sample_range){.low = first, .high = first};
    range->is_mostly_flat = 2 * total < looked_at;
    release(counts);
    if (range->high - range->low < NARROWEST_RANGE) {
        range->low = (int)fmin(fmax((range->low + range->high - NARROWEST_RANGE) / 2.0, 0),
                               peak - NARROWEST_RANGE);
        range->high = range->low + NARROWEST_RANGE;
    }
    return SVDIMG_OK;
}
