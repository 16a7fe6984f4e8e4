/* A picture's own colour axes. */
#ifndef SVDIMG_CODEC_AXES_H
#define SVDIMG_CODEC_AXES_H

#include "codec/range.h"
#include "image/colour_axes.h"

/* The principal axes of the differences between nearby pixels, which is where the bytes go, with
 * the mean colour as the offset. Grey gets only the offset. */
svdimg_status fit_colour_axes(svdimg_context *context, const svdimg_image *image,
                              colour_axes *colour);

/* The axes that the eye has, for the range that the picture uses. Returns their unit, as
 * patch/eye.h has it. */
float set_eye_axes(const svdimg_image *image, sample_range range, colour_axes *colour);

#endif
