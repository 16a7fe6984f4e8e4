/* The parts of the denoiser. Noise is a standard deviation on the scale of 0 to 1. Each filter
 * fills the planes of `result`, which has the picture's shape. */
#ifndef SVDIMG_ANALYSIS_DENOISE_DENOISE_H
#define SVDIMG_ANALYSIS_DENOISE_DENOISE_H

#include "base/simd.h"
#include "svdimg.h"

enum { PATCH = 6, PATCH_AREA = PATCH * PATCH, MOST_PATCH_SAMPLES = 3 * PATCH_AREA };

/* For a filter that takes the channels together, or each alone. 0 for a picture too small to tell.
 */
svdimg_status estimate_noise(svdimg_context *context, const svdimg_image *image,
                             bool channels_together, double *noise);

SIMD_DECLARE(svdimg_status, filter_patches,
             (svdimg_context * context, const svdimg_image *image, double noise,
              svdimg_image *result));

svdimg_status filter_whole(svdimg_context *context, const svdimg_image *image, double noise,
                           svdimg_image *result);

#endif
