/* The whole layout at a step: each plane keeps the layers that save more error than they cost. */
#ifndef SVDIMG_WHOLE_ENCODER_H
#define SVDIMG_WHOLE_ENCODER_H

#include "image/planes.h"

/* The coder borrows the source. Unless it is NULL, the caller destroys it even after a failure.
 * layer_coder.h explains `as_colour`. */
svdimg_status whole_coder_create(svdimg_context *context, const plane_source *source,
                                 bool as_colour, plane_coder **coder);

#endif
