#include "analysis/denoise/denoise.h"

#include "base/context.h"
#include "image/image.h"
#include "linalg/blas.h"

#include <string.h>

static const double LEVELS = 255;

/* In steps of the picture's own depth: less than this is lost in the rounding. */
static const double NEGLIGIBLE_NOISE = 0.35;

svdimg_status svdimg_denoise(svdimg_context *context, const svdimg_image *image,
                             const svdimg_denoise_options *options, svdimg_image *denoised,
                             double *noise)
{
    CALL(context);
    *denoised = (svdimg_image){0};
    USE_BLAS(context);
    TRY(image_check(context, image));
    svdimg_denoise_options chosen = options ? *options : (svdimg_denoise_options){0};
    if (chosen.noise_known && !(chosen.noise >= 0 && chosen.noise <= LEVELS))
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "the noise must be from 0 to 255 levels");
    /* Grey that is stored as colour has one noise, not three. */
    svdimg_image distinct = *image;
    distinct.channels = image_is_grey_as_colour(image) ? 1 : image->channels;
    SCOPED(svdimg_image_free) svdimg_image made = {0};
    TRY(image_create_like(context, &distinct, &made));
    double deviation = chosen.noise / LEVELS;
    if (!chosen.noise_known)
        TRY(estimate_noise(context, &distinct, chosen.layout != SVDIMG_LAYOUT_WHOLE, &deviation));
    if (noise)
        *noise = chosen.noise_known ? chosen.noise : deviation * LEVELS;

    if (deviation * sample_peak(image->depth) < NEGLIGIBLE_NOISE)
        for (int c = 0; c < distinct.channels; c++)
            memcpy(made.planes[c], image->planes[c], plane_bytes(image));
    else if (chosen.layout == SVDIMG_LAYOUT_WHOLE)
        TRY(filter_whole(context, &distinct, deviation, &made));
    else
        TRY(SIMD_CALL(filter_patches)(context, &distinct, deviation, &made));
    if (made.channels < image->channels)
        TRY(image_to_colour(context, &made));
    *denoised = TAKE(made);
    return SVDIMG_OK;
}
