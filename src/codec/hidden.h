/* Making fully transparent pixels cheap to code. */
#ifndef SVDIMG_CODEC_HIDDEN_H
#define SVDIMG_CODEC_HIDDEN_H

#include "svdimg.h"

/* A copy of the samples and the alpha, in which hidden pixels smoothly continue the visible ones.
 * What they held has no effect. The caller frees the copy even after a failure. */
svdimg_status fill_hidden(svdimg_context *context, const svdimg_image *image, svdimg_image *filled);

/* The same for each frame of a stack with alpha, without its metadata. Gives the share of each
 * frame that is visible. The caller frees the copy even after a failure. */
svdimg_status fill_hidden_frames(svdimg_context *context, const svdimg_stack *stack,
                                 svdimg_stack *filled, double *visible);

#endif
