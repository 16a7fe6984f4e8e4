/* The range of levels that a picture uses. */
#ifndef SVDIMG_CODEC_RANGE_H
#define SVDIMG_CODEC_RANGE_H

#include "svdimg.h"

/* In the picture's own levels, over all its channels. */
typedef struct {
    int low, high;
} sample_range;

/* Where the picture's detail lies: flat areas, hidden pixels, and a few hot or dead ones do not
 * count. The range is at least 32 levels wide. */
svdimg_status find_range(svdimg_context *context, const svdimg_image *image, sample_range *range);

#endif
