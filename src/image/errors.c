#include "image/errors.h"

#include "base/context.h"
#include "base/parallel.h"
#include "base/sizes.h"
#include "image/image.h"
#include "image/rows.h"
#include "image/ssim.h"

#include <math.h>

enum { RUN_SAMPLES = 1 << 18 };

static double relative_error(double squared_error, double energy)
{
    return squared_error > 0 ? sqrt(squared_error / energy) : 0;
}

svdimg_errors errors_from_squares(const double *squared_errors, const double *energies,
                                  int channels, size_t pixels)
{
    svdimg_errors errors = {0};
    double squared_error = 0, energy = 0;
    for (int c = 0; c < channels; c++) {
        errors.channels[c] = relative_error(squared_errors[c], energies[c]);
        squared_error += squared_errors[c];
        energy += energies[c];
    }
    errors.frobenius = sqrt(squared_error);
    errors.relative = relative_error(squared_error, energy);
    errors.psnr = 0 - 10 * log10(squared_error / ((double)max_size(pixels, 1) * channels));
    return errors;
}

typedef struct {
    const svdimg_image *a, *b, *other;          /* b is the other picture, or NULL for energies */
    _Atomic uint64_t sums[SVDIMG_MAX_CHANNELS]; /* integers add up the same in any order */
} distance_job;

static const void *samples_from(const svdimg_image *image, size_t channel, size_t start)
{
    return (const char *)image->planes[image->channels == 1 ? 0 : channel] +
           start * sample_bytes(image->depth);
}

static void measure_run(distance_job *job, size_t start, size_t count, void *scratch)
{
    const svdimg_image *a = job->a, *b = job->b;
    for (size_t c = 0; c < (size_t)(b && b->channels > a->channels ? b : a)->channels; c++) {
        const void *ours = samples_from(a, c, start),
                   *theirs = b ? samples_from(b, c, start) : NULL;
        if (b && b->depth < a->depth) {
            for (size_t i = 0; i < count; i++)
                sample_set(scratch, 16, i, 257 * sample_at(theirs, 8, i));
            theirs = scratch;
        }
        job->sums[c] += SIMD_CALL(squared_distance)(ours, theirs, count, a->depth);
    }
}

static svdimg_status measure_part(void *argument, size_t index, void *scratch)
{
    distance_job *job = argument;
    size_t at = index * RUN_SAMPLES,
           end = min_size(at + RUN_SAMPLES, job->a->width * job->a->height);
    for (size_t count; (count = visible_run(job->a, job->other, &at, end)); at += count)
        measure_run(job, at, count, scratch);
    return SVDIMG_OK;
}

static svdimg_status sum_squares(svdimg_context *context, const svdimg_image *a,
                                 const svdimg_image *b, const svdimg_image *other,
                                 double squares[SVDIMG_MAX_CHANNELS])
{
    distance_job job = {.a = a, .b = b, .other = other};
    TRY(parallel_for(context, divide_up(a->width * a->height, RUN_SAMPLES),
                     b && b->depth != a->depth ? RUN_SAMPLES * sizeof(uint16_t) : 0, measure_part,
                     &job));
    double peak = sample_peak(job.a->depth);
    for (int c = 0; c < SVDIMG_MAX_CHANNELS; c++)
        squares[c] = (double)job.sums[c] / (peak * peak);
    return SVDIMG_OK;
}

svdimg_status image_distances(svdimg_context *context, const svdimg_image *a, const svdimg_image *b,
                              double squares[SVDIMG_MAX_CHANNELS])
{
    if (b && b->depth > a->depth)
        return sum_squares(context, b, a, a, squares);
    return sum_squares(context, a, b, b ? b : a, squares);
}

svdimg_status svdimg_compare(svdimg_context *context, const svdimg_image *a, const svdimg_image *b,
                             svdimg_errors *errors, double *ssim)
{
    CALL(context);
    *errors = (svdimg_errors){0};
    TRY(image_check(context, a));
    TRY(image_check(context, b));
    if (a->width != b->width || a->height != b->height)
        return FAIL(context, SVDIMG_BAD_ARGUMENT,
                    "the pictures differ in size: %zu x %zu against %zu x %zu", a->width, a->height,
                    b->width, b->height);
    double squared_errors[SVDIMG_MAX_CHANNELS] = {0}, energies[SVDIMG_MAX_CHANNELS] = {0};
    TRY(image_distances(context, a, b, squared_errors));
    TRY(sum_squares(context, a, NULL, b, energies));
    if (ssim)
        TRY(image_ssim(context, a, b, ssim));
    for (int c = a->channels; c < b->channels; c++)
        energies[c] = energies[0];
    *errors = errors_from_squares(squared_errors, energies, a->channels > 1 ? 3 : b->channels,
                                  visible_pixels(a, b));
    return SVDIMG_OK;
}
