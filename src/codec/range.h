/* The range of levels that a picture uses. */
#ifndef SVDIMG_CODEC_RANGE_H
#define SVDIMG_CODEC_RANGE_H

#include "svdimg.h"

/* In a narrower range, the detail is mostly rounding and noise. */
enum { NARROWEST_RANGE = 32 };

/* In the picture's own levels, over all its channels. */
typedef struct {
    int low, high;
    bool is_mostly_flat; /* most samples equal the next one, as in a drawing or a screenshot */
} sample_range;

/* Where the picture's detail lies: flat areas, hidden pixels, and a few hot or dead ones do not
 * count. The range is at least NARROWEST_RANGE wide. */
svdimg_status find_range(svdimg_context *context, const svdimg_image *image, sample_range *range);

#endif
