#include "analysis/denoise/denoise.h"

#include "base/context.h"
#include "image/image.h"
#include "linalg/blas.h"

#include <string.h>

static const double LEVELS = 255;

/* In steps of the picture's own depth: less than this is lost in the rounding. */
static const double NEGLIGIBLE_NOISE = 0.35;

static svdimg_status denoise(svdimg_context *context, const svdimg_image *image,
                             const svdimg_denoise_options *options, svdimg_image *denoised,
                             double *levels)
{
    USE_BLAS(context);
    TRY(image_check(context, image));
    if (options->noise_known && !(options->noise >= 0 && options->noise <= LEVELS))
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "the noise must be from 0 to 255 levels");
    TRY(svdimg_image_create(context, image->width, image->height, image->channels, image->depth,
                            image->alpha != NULL, denoised));
    TRY(metadata_copy(context, &image->metadata, &denoised->metadata));
    size_t bytes = image->width * image->height * sample_bytes(image->depth);
    if (image->alpha)
        memcpy(denoised->alpha, image->alpha, bytes);

    /* Grey that is stored as colour has one noise, not three. */
    svdimg_image distinct = *image;
    if (image->channels == 3 && memcmp(image->planes[0], image->planes[1], bytes) == 0 &&
        memcmp(image->planes[0], image->planes[2], bytes) == 0)
        distinct.channels = 1;
    double noise = options->noise / LEVELS;
    if (!options->noise_known)
        TRY(estimate_noise(context, &distinct, options->layout != SVDIMG_LAYOUT_WHOLE, &noise));
    *levels = options->noise_known ? options->noise : noise * LEVELS;

    if (noise * sample_peak(image->depth) < NEGLIGIBLE_NOISE)
        for (int c = 0; c < distinct.channels; c++)
            memcpy(denoised->planes[c], image->planes[c], bytes);
    else if (options->layout == SVDIMG_LAYOUT_WHOLE)
        TRY(filter_whole(context, &distinct, noise, denoised));
    else
        TRY(SIMD_CALL(filter_patches)(context, &distinct, noise, denoised));
    for (int c = distinct.channels; c < image->channels; c++)
        memcpy(denoised->planes[c], denoised->planes[0], bytes);
    return SVDIMG_OK;
}

svdimg_status svdimg_denoise(svdimg_context *context, const svdimg_image *image,
                             const svdimg_denoise_options *options, svdimg_image *denoised,
                             double *noise)
{
    CALL(context);
    *denoised = (svdimg_image){0};
    double levels = 0;
    svdimg_status status = denoise(context, image, options ? options : &(svdimg_denoise_options){0},
                                   denoised, &levels);
    if (status != SVDIMG_OK)
        svdimg_image_free(denoised);
    if (noise)
        *noise = levels;
    return status;
}
