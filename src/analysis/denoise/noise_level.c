/* White noise adds its variance to every principal component of a picture's patches. The picture
 * itself fills mostly the first ones, so the flat tail of their spectrum is the noise. Fine texture
 * reaches the tail too, so the estimate is made again from the patches that are no rougher than
 * such noise would make them, until it settles. Pixel art and small blocks fill the tail
 * everywhere, so the steps between neighbours set a ceiling. */
#include "analysis/denoise/denoise.h"

#include "base/context.h"
#include "base/random.h"
#include "base/sizes.h"
#include "image/image.h"
#include "linalg/spectrum.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_PATCHES = 6000,
    LEAST_PATCHES_PER_SAMPLE = 3,
    SMALL_PICTURE = 48 * 48, /* pixels; such a picture gets patches of half the side */
    MOST_ROUNDS = 8,
    FEWEST_LEVELS = 24, /* from black to white; fewer are a palette, and their steps no noise */
};

/* In a drawing or a screenshot, more than this share of the quiet patches have no noise. */
static const double MOSTLY_NOISELESS = 0.7;

/* In pure noise, a patch of n samples is rarely rougher than usual by this / sqrt(n). */
static const double ROUGHNESS_SPREAD = 4.5;

/* Fewer steps than this share say nothing of the whole picture. */
static const double TELLING_SHARE = 1.0 / 8;

/* The estimate has settled once a round leaves this much of it. */
static const double SETTLED = 0.95;

/* A channel that seems this many times as noisy as all three shares its noise with them. */
static const double SHARED_NOISE = 3;

/* Shared variation up to this is found in most clean photos, and is left in them. */
static const double FINE_GRAIN = 2.5 / 255;

typedef enum { PATCH_NOISY, PATCH_CLIPPED, PATCH_NOISELESS, PATCH_KINDS } patch_kind;

typedef struct {
    size_t corner;
    double roughness; /* half the mean squared step between neighbours: for noise, its variance */
    patch_kind kind;
} patch;

typedef struct {
    const svdimg_image *image;
    size_t side, samples; /* of a patch */
    patch patches[MOST_PATCHES];
    size_t corners[MOST_PATCHES]; /* of the chosen ones */
    size_t count, chosen;
    uint32_t steps[UINT16_MAX + 1]; /* how often neighbours differ by each amount */
} patch_sample;

/* Noise leaves few neighbours equal, and not all samples black or white. Near those it is clipped,
 * and looks weaker. Unless the histogram is NULL, the steps between neighbours are counted in it.
 */
static patch examine(const patch_sample *sample, size_t corner, uint32_t *histogram)
{
    const svdimg_image *image = sample->image;
    size_t equal = 0, clipped = 0, steps = 0;
    double squares = 0;
    for (int c = 0; c < image->channels; c++)
        for (size_t y = 1; y < sample->side; y++)
            for (size_t x = 1; x < sample->side; x++)
                for (int down = 0; down < 2; down++, steps++) {
                    size_t at = corner + y * image->width + x;
                    size_t before = at - (down ? image->width : 1);
                    int value = sample_at(image->planes[c], image->depth, at);
                    int step = abs(value - sample_at(image->planes[c], image->depth, before));
                    bool extreme = value == 0 || value == sample_peak(image->depth);
                    clipped += extreme;
                    equal += step == 0;
                    squares += (double)step * step;
                    /* Two samples that are clipped alike are equal whatever the noise. */
                    if (histogram && (step || !extreme))
                        histogram[step]++;
                }
    patch_kind kind = equal * 5 > steps * 2 || clipped == steps ? PATCH_NOISELESS
                      : clipped * 16 > steps                    ? PATCH_CLIPPED
                                                                : PATCH_NOISY;
    return (patch){corner, squares / (double)(2 * steps), kind};
}

/* Cuts the list of all places into equal parts and picks one from each, so that none comes twice.
 */
static void take_sample(patch_sample *sample)
{
    const svdimg_image *image = sample->image;
    size_t across = image->width - sample->side + 1;
    size_t places = across * (image->height - sample->side + 1),
           count = min_size(places, MOST_PATCHES);
    uint64_t seed = 1;
    for (uint64_t i = 0; i < count; i++) {
        uint64_t first = i * places / count, end = (i + 1) * places / count;
        size_t place = first + random_bits(&seed) % (end - first);
        size_t corner = place / across * image->width + place % across;
        if (!image->alpha || sample_at(image->alpha, image->depth, corner) != 0)
            sample->patches[sample->count++] = examine(sample, corner, NULL);
    }
}

/* Chooses the patches within the limit: the clipped ones only if the others are too few. Returns
 * whether the picture has noise at all. */
static bool choose_quiet(patch_sample *sample, double limit)
{
    size_t counts[PATCH_KINDS] = {0};
    for (const patch *at = sample->patches; at < sample->patches + sample->count; at++)
        counts[at->kind] += at->roughness <= limit;
    bool scarce = counts[PATCH_NOISY] <
                  max_size(sample->samples * LEAST_PATCHES_PER_SAMPLE, counts[PATCH_CLIPPED] / 8);
    sample->chosen = 0;
    for (const patch *at = sample->patches; at < sample->patches + sample->count; at++)
        if (at->roughness <= limit && at->kind <= (scarce ? PATCH_CLIPPED : PATCH_NOISY))
            sample->corners[sample->chosen++] = at->corner;
    size_t all = counts[PATCH_NOISY] + counts[PATCH_CLIPPED] + counts[PATCH_NOISELESS];
    return (double)counts[PATCH_NOISELESS] <= MOSTLY_NOISELESS * (double)all;
}

static void read_patches(const patch_sample *sample, uint16_t *rows)
{
    const svdimg_image *image = sample->image;
    for (size_t i = 0; i < sample->chosen; i++)
        for (int c = 0; c < image->channels; c++)
            for (size_t y = 0; y < sample->side; y++)
                for (size_t x = 0; x < sample->side; x++)
                    *rows++ = (uint16_t)sample_at(image->planes[c], image->depth,
                                                  sample->corners[i] + y * image->width + x);
}

/* The mean of the longest tail whose mean has not been pulled above its median by the picture
 * (Chen, Zhu and Heng, 2015). Few patches spread the noise's own values, and skew them too. */
static double tail_variance(const double *variances, size_t count, size_t patches)
{
    double sum = 0, skew = 1 + (double)count / (double)patches / 2;
    for (size_t k = 0; k < count; k++)
        sum += variances[k];
    for (size_t first = 0; first + 1 < count; sum -= variances[first++]) {
        double mean = sum / (double)(count - first);
        double median = (variances[(first + count - 1) / 2] + variances[(first + count) / 2]) / 2;
        if (mean <= median * skew)
            return fmax(mean, 0);
    }
    return variances[count - 1];
}

static svdimg_status measure(svdimg_context *context, const patch_sample *sample, double *variance)
{
    SCOPED_BLOCK uint16_t *rows = allocate(sample->chosen, sample->samples * sizeof *rows);
    if (!rows)
        return FAIL_MEMORY(context);
    read_patches(sample, rows);
    matrix_view patches = matrix_of(rows, SVDIMG_ENTRIES_UINT16, sample->chosen, sample->samples);
    SCOPED(spectrum_free) spectrum found = {0};
    TRY(spectra_compute(context, &patches, 1, &found));
    for (size_t k = 0; k < found.count; k++)
        found.sigma[k] *= found.sigma[k] / (double)(sample->chosen - 1);
    *variance = tail_variance(found.sigma, sample->samples, sample->chosen);
    return SVDIMG_OK;
}

/* Brightening a picture, or widening it to 16 bits, spreads its levels apart, and the steps of 0
 * then stand alone. Noise makes steps of one such level at least as frequent. */
static int level_spacing(const uint32_t *steps, int peak)
{
    uint32_t small = 0;
    for (int step = 1; step * FEWEST_LEVELS <= peak; step++)
        if ((small += steps[step]) >= steps[0])
            return step;
    return 1;
}

/* Noise blurs the histogram of the steps between neighbours, so its peak at 0 is no narrower than
 * the noise, whatever the picture. Under a Gaussian window of variance w, a peak of variance p
 * shows the variance v for which 1/v = 1/p + 1/w. The narrowest peak that any window finds counts.
 */
static double variance_ceiling(patch_sample *sample)
{
    for (size_t i = 0; i < sample->chosen; i++)
        examine(sample, sample->corners[i], sample->steps);
    double total = 0, narrowest = INFINITY;
    for (size_t step = 0; step < COUNT_OF(sample->steps); step++)
        total += sample->steps[step];
    int peak = sample_peak(sample->image->depth);
    for (int width = level_spacing(sample->steps, peak); width < peak; width += (width + 3) / 4) {
        double window = (double)width * width, weights = 0, squares = 0;
        for (int step = 0; step <= peak && step < 6 * width; step++) {
            double square = (double)step * step;
            double weight = sample->steps[step] * exp(-square / (2 * window));
            weights += weight;
            squares += weight * square;
        }
        /* A window says little of a peak that is wider than itself. */
        if (weights > TELLING_SHARE * total && squares < 0.7 * weights * window)
            narrowest = fmin(narrowest, 1 / (weights / squares - 1 / window));
    }
    return narrowest / 2; /* a step holds the noise of two samples */
}

/* Measures ever quieter patches, until the variance stops falling. */
static svdimg_status settle(svdimg_context *context, patch_sample *sample, double *variance)
{
    double last = INFINITY, allowance = 1 + ROUGHNESS_SPREAD / sqrt((double)sample->samples);
    for (int round = 0; round < MOST_ROUNDS; round++) {
        if (!choose_quiet(sample, last * allowance)) {
            *variance = 0;
            break;
        }
        if (sample->chosen < sample->samples * LEAST_PATCHES_PER_SAMPLE)
            break;
        TRY(measure(context, sample, variance));
        if (*variance > SETTLED * last) {
            /* The last level was right, and picking quiet patches has only biased this one. */
            *variance = last;
            break;
        }
        last = *variance;
    }
    return SVDIMG_OK;
}

static svdimg_status estimate_white_noise(svdimg_context *context, const svdimg_image *image,
                                          double *noise)
{
    size_t side = image->width * image->height < SMALL_PICTURE ? PATCH / 2 : PATCH;
    *noise = 0;
    if (image->width < side || image->height < side)
        return SVDIMG_OK;
    SCOPED_BLOCK patch_sample *sample = allocate_zeroed(1, sizeof *sample);
    if (!sample)
        return FAIL_MEMORY(context);
    sample->image = image;
    sample->side = side;
    sample->samples = (size_t)image->channels * side * side;
    take_sample(sample);
    choose_quiet(sample, INFINITY);
    double variance = 0, ceiling = variance_ceiling(sample);
    TRY(settle(context, sample, &variance));
    *noise = sqrt(fmin(variance, ceiling)) / sample_peak(image->depth);
    return SVDIMG_OK;
}

/* JPEG and cameras smooth the colour, which empties the tail. The noise that is left is shared by
 * the channels, so in their sum it is as strong as separate noise of sqrt(3) times its level. */
svdimg_status estimate_noise(svdimg_context *context, const svdimg_image *image,
                             bool channels_together, double *noise)
{
    TRY(estimate_white_noise(context, image, noise));
    if (image->channels == 1)
        return SVDIMG_OK;
    svdimg_image green = *image;
    green.channels = 1;
    green.planes[0] = image->planes[1];
    double shared;
    TRY(estimate_white_noise(context, &green, &shared));
    if (shared > SHARED_NOISE * *noise && shared > FINE_GRAIN)
        *noise = channels_together ? sqrt(3) * shared : shared;
    return SVDIMG_OK;
}
