/* The patch size for a picture, and a first step for its target, from a few strips of it. */
#ifndef SVDIMG_PATCH_PLAN_H
#define SVDIMG_PATCH_PLAN_H

#include "codec/encoding.h"

/* Sets the header's patch size. The colour axes must be set. */
svdimg_status plan_patches(encoding *job, const svdimg_compress_options *options, float lambda,
                           double *step);

#endif
