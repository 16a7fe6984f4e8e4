#include "codec/stack_detail.h"

#include "base/context.h"
#include "base/random.h"
#include "stack/values.h"

#include <stdlib.h>

enum { PROBES = 512, FEWEST_PROBES = 32 };

/* The bulk is all but this share of the samples at either end. Noise spans about twice its bulk. */
static const double TRIMMED_SHARE = 0.01, BULKS_IN_RANGE = 2;

/* Under the first share, the error asked for would pass single precision. Samples that span less
 * than the second are then lost. */
static const double LEAST_SHARE = 0x1p-14, LOST_SHARE = 0x1p-15;

/* 40 dB of this many levels is one level. Far samples are no reason to go finer. */
static const double FEWEST_LEVELS = 100;

static int ascending(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

/* Flat areas and the extremes themselves do not count, however many samples they have. */
static double bulk_width(const svdimg_stack *stack, size_t frame, tally whole)
{
    double found[PROBES], mark = missing_mark(stack);
    size_t count = 0, bands = frame_bands(stack);
    uint64_t seed = frame;
    for (size_t i = 0; i < PROBES; i++) {
        size_t pixel = (size_t)(random_uniform(&seed) * (double)frame_pixels(stack));
        band_run run = {frame * bands + i % bands, pixel / stack->width, pixel % stack->width, 1};
        run.count += run.x + 1 < stack->width;
        double pair[2] = {NAN, NAN};
        read_run_of(stack, run, pair);
        if (pair[0] > whole.low && pair[0] < whole.high && pair[0] != mark && pair[0] != pair[1])
            found[count++] = pair[0];
    }
    if (count < FEWEST_PROBES)
        return 0;
    qsort(found, count, sizeof *found, ascending);
    size_t trimmed = (size_t)(TRIMMED_SHARE * (double)count);
    return found[count - 1 - trimmed] - found[trimmed];
}

static double width_without(const svdimg_stack *stack, size_t frame, double value)
{
    tally seen = NO_TALLY;
    double samples[RUN], mark = missing_mark(stack);
    for (size_t band = frame * frame_bands(stack); band < (frame + 1) * frame_bands(stack); band++)
        for (size_t y = 0; y < stack->height; y++)
            for (size_t x = 0; x < stack->width; x += RUN) {
                band_run run = {band, y, x, min_size(RUN, stack->width - x)};
                read_run_of(stack, run, samples);
                for (size_t i = 0; i < run.count; i++)
                    samples[i] = samples[i] == value ? NAN : samples[i];
                SIMD_CALL(tally_run)(samples, run.count, mark, &seen);
            }
    return seen.high - seen.low;
}

svdimg_status find_detail_shares(svdimg_context *context, const svdimg_stack *stack,
                                 const tally *tallies, double *shares)
{
    for (size_t frame = 0; frame < stack->frames; frame++) {
        tally whole = frame_tally(stack, tallies, frame);
        double width = whole.high - whole.low, bulk = bulk_width(stack, frame, whole);
        double farthest = whole.high > -whole.low ? whole.high : whole.low;
        double detail = fmax(BULKS_IN_RANGE * bulk, is_float(stack->type) ? 0 : FEWEST_LEVELS);
        shares[frame] = bulk > 0 ? fmin(fmax(detail / width, LEAST_SHARE), 1) : 1;
        if (bulk > 0 && detail < LOST_SHARE * width &&
            width_without(stack, frame, farthest) < LOST_SHARE * width)
            return FAIL(context, SVDIMG_UNREACHABLE,
                        "frame %zu holds the value %g, beside which all its others would be lost; "
                        "if that marks missing data, make it NaN or the no-data value, and "
                        "otherwise give a target",
                        frame + 1, farthest);
    }
    return SVDIMG_OK;
}
