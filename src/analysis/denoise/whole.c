/* Each channel as one matrix, cut where Gavish and Donoho (2014) show that the error is least. */
#include "analysis/denoise/denoise.h"

#include "analysis/analysis.h"
#include "base/context.h"
#include "image/image.h"

#include <math.h>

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

/* A channel's layers above the noise as a picture, and how much to keep of the rest. */
static svdimg_status draw_strong_layers(svdimg_context *context, const svdimg_image *image, int c,
                                        double noise, svdimg_image *strong, double *gain)
{
    svdimg_image channel = {image->width, image->height, 1, image->depth,
                            .planes = {image->planes[c]}};
    svdimg_analysis *analysis;

    TRY(svdimg_analyze_image(context, &channel, &analysis));
    size_t rank = rank_above_noise(analysis->spectra, noise);
    *gain = weak_gain(analysis->spectra, rank, noise);
    svdimg_factors factors[SVDIMG_MAX_CHANNELS] = {0};
    svdimg_status status = svdimg_analysis_factors(context, analysis, rank, factors);
    if (status == SVDIMG_OK)
        status = svdimg_draw_rank(context, analysis, factors, rank, strong);
    svdimg_factors_free(factors);
    svdimg_analysis_free(analysis);
    return status;
}

/* One channel at a time, since each takes some twenty bytes a pixel. */
svdimg_status filter_whole(svdimg_context *context, const svdimg_image *image, double noise,
                           svdimg_image *result)
{
    int depth = image->depth;
    for (int c = 0; c < image->channels; c++) {
        svdimg_image strong;
        double gain;
        TRY(draw_strong_layers(context, image, c, noise, &strong, &gain));
        for (size_t i = 0; i < image->width * image->height; i++) {
            int kept = sample_at(strong.planes[0], depth, i);
            int weak = sample_at(image->planes[c], depth, i) - kept;
            sample_set(result->planes[c], depth, i, (int)(kept + gain * weak + 0.5));
        }
        svdimg_image_free(&strong);
    }
    return SVDIMG_OK;
}
