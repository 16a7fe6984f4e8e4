/* How wide a range each frame's detail has. A hot pixel, or a border of -9999, can make the frame's
 * whole range so much wider that an error which is small against it leaves nothing of the scene. */
#ifndef SVDIMG_CODEC_STACK_DETAIL_H
#define SVDIMG_CODEC_STACK_DETAIL_H

#include "stack/figures.h"

/* Fills a share of its whole range for each frame: 1 unless a few samples lie far from the rest.
 * It refuses a frame with one value so far out that no step could keep the others. */
svdimg_status find_detail_shares(svdimg_context *context, const svdimg_stack *stack,
                                 const tally *tallies, double *shares);

#endif
