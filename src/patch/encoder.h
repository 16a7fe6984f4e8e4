/* The patch layout, from planes to integers. */
#ifndef SVDIMG_PATCH_ENCODER_H
#define SVDIMG_PATCH_ENCODER_H

#include "image/planes.h"

/* Of the format. No other is written. */
enum { PATCH_VERSION = 2 };

typedef struct {
    size_t side;
    size_t turned_planes; /* the first planes, 8 at most, that get axes for each region */
    float eye_unit;       /* of patch/eye.h, for 1 or 3 planes; 0 for the least squared error */
} patch_style;

/* The coder borrows the source. Unless it is NULL, the caller destroys it even after
 * a failure. */
svdimg_status patch_coder_create(svdimg_context *context, const plane_source *source,
                                 patch_style style, plane_coder **coder);

typedef struct {
    double bytes, squared_error; /* the error is of no use for the eye */
} patch_estimate;

/* Roughly what a step would give, for a tenth of the work of quantising, which must follow. */
svdimg_status patch_coder_estimate(plane_coder *coder, double step, patch_estimate *estimate);

#endif
