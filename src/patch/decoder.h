/* The patch layout, from integers to planes. */
#ifndef SVDIMG_PATCH_DECODER_H
#define SVDIMG_PATCH_DECODER_H

#include "patch/factors.h"

svdimg_status patches_render(svdimg_context *context, const patch_factors *factors,
                             plane_visitor visitor);

/* Small planes, with one pixel for each patch. These need no scores. */
svdimg_status patches_render_means(svdimg_context *context, const patch_factors *factors,
                                   plane_visitor visitor);

#endif
