/* The patch layout, from planes to integers. */
#ifndef SVDIMG_PATCH_ENCODER_H
#define SVDIMG_PATCH_ENCODER_H

#include "image/planes.h"

/* The coder borrows the source. Unless it is NULL, the caller destroys it even after a failure. */
svdimg_status patch_coder_create(svdimg_context *context, const plane_source *source, size_t side,
                                 plane_coder **coder);

#endif
