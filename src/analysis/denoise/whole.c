/* Each channel as one matrix, cut where Gavish and Donoho (2014) show that the error is least. */
#include "analysis/denoise/denoise.h"

#include "base/context.h"
#include "base/parallel.h"
#include "image/image.h"
#include "image/rows.h"
#include "linalg/spectrum.h"

#include <cblas.h>
#include <math.h>

enum { STRIP = 64 };

typedef struct {
    svdimg_factors factors; /* with sigma folded into v */
    const void *noisy;
    double weak_gain; /* what is kept of the other layers */
    int channel;
    svdimg_image *result;
} rebuild_job;

/* For a square matrix this is 4 / sqrt(3) times sqrt(n) times the noise. */
static size_t rank_above_noise(const spectrum *found, double noise)
{
    double n = (double)long_side(&found->matrix), beta = (double)found->count / n;
    double root = sqrt(beta * beta + 14 * beta + 1);
    double threshold = sqrt(2 * (beta + 1) + 8 * beta / (beta + 1 + root)) * sqrt(n) * noise;
    size_t rank = 1;
    while (rank < found->count && found->sigma[rank] > threshold)
        rank++;
    return rank;
}

/* The share of the weaker layers that noise does not explain. Keeping that much of them is a Wiener
 * filter, and stops a picture of high rank from losing more detail than noise. */
static double weak_gain(const spectrum *found, size_t rank, double noise)
{
    double dimensions =
        (double)(found->matrix.rows - rank) * (double)(found->matrix.columns - rank);
    return fmax(0, 1 - noise * noise * dimensions / found->tails[rank]);
}

static svdimg_status rebuild_strip(void *argument, size_t index, void *scratch)
{
    const rebuild_job *job = argument;
    svdimg_image *result = job->result;
    size_t top = index * STRIP, rows = min_size(STRIP, result->height - top), width = result->width;
    double *strip = scratch;
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, (int)rows, (int)width,
                (int)job->factors.rank, sample_peak(result->depth), job->factors.u + top,
                (int)result->height, job->factors.v, (int)width, 0, strip, (int)width);
    float *values = (float *)(void *)(strip + STRIP * width);
    for (size_t i = 0; i < rows * width; i++)
        values[i] = (float)(strip[i] +
                            job->weak_gain *
                                (sample_at(job->noisy, result->depth, top * width + i) - strip[i]));
    void *samples = plane_row(result, result->planes[job->channel], top);
    SIMD_CALL(floats_to_samples)(values, rows * width, result->depth, 0, samples);
    return SVDIMG_OK;
}

static svdimg_status filter_channel(svdimg_context *context, matrix_view matrix, double noise,
                                    rebuild_job *job)
{
    spectrum found;
    TRY(spectra_compute(context, &matrix, 1, &found));
    svdimg_factors *factors = &job->factors;
    size_t rank = rank_above_noise(&found, noise);
    job->weak_gain = weak_gain(&found, rank, noise);
    svdimg_status status = spectra_factors(context, &found, 1, rank, factors);
    spectrum_free(&found);
    TRY(status);
    for (size_t k = 0; k < factors->rank; k++)
        cblas_dscal((int)matrix.columns, factors->sigma[k], factors->v + k * matrix.columns, 1);
    status =
        parallel_for(context, divide_up(matrix.rows, STRIP),
                     STRIP * matrix.columns * (sizeof(double) + sizeof(float)), rebuild_strip, job);
    svdimg_factors_free(factors);
    return status;
}

/* One channel at a time, since each takes some twenty bytes a pixel. */
svdimg_status filter_whole(svdimg_context *context, const svdimg_image *image, double noise,
                           svdimg_image *result)
{
    for (int c = 0; c < image->channels; c++)
        TRY(filter_channel(
            context, matrix_of_channel(image, c), noise,
            &(rebuild_job){.noisy = image->planes[c], .channel = c, .result = result}));
    return SVDIMG_OK;
}
