/* Small pictures from the patches' means alone, which are a small part of the work of decoding. */
#ifndef SVDIMG_PATCH_PREVIEW_H
#define SVDIMG_PATCH_PREVIEW_H

#include "patch/factors.h"

/* Whether a longer side of `pixels` has at most 10 pixels to 9 patches. */
static inline bool means_suffice(plane_shape shape, size_t side, size_t pixels)
{
    return 9 * side * pixels <= 10 * max_size(shape.width, shape.height);
}

/* Visits the planes at that size. The factors need no scores. */
svdimg_status patches_render_preview(svdimg_context *context, const patch_factors *factors,
                                     size_t width, size_t height, plane_visitor visitor);

#endif
