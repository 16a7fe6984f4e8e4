/* Files in which no sample is off by more than a tolerance. Both calls set the result's file and
 * report, or change nothing. */
#ifndef SVDIMG_CODEC_BOUNDED_H
#define SVDIMG_CODEC_BOUNDED_H

#include "svdimg.h"

/* The exact layout, if that takes at most so many bytes. */
svdimg_status try_exact_layout(svdimg_context *context, const svdimg_image *image, int tolerance,
                               double most_bytes, svdimg_compressed *result);

/* Adds to a lossy result what brings its worst samples within the tolerance. */
svdimg_status mend_outliers(svdimg_context *context, const svdimg_image *image, int tolerance,
                            svdimg_compressed *result);

#endif
