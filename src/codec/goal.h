/* The layout and the target that a caller asks for. */
#ifndef SVDIMG_CODEC_GOAL_H
#define SVDIMG_CODEC_GOAL_H

#include "svdimg.h"

/* Checks the options, and fills in the defaults. The layout is never left as SVDIMG_LAYOUT_AUTO. */
svdimg_status goal_from_options(svdimg_context *context, const svdimg_options *options,
                                svdimg_compress_options *goal);

/* The other way, for the plain call. The options start empty. */
svdimg_status goal_to_options(svdimg_context *context, const svdimg_compress_options *goal,
                              svdimg_options *options);

/* Whether the whole layout meets this target with a rank, and not with a quantiser step. */
bool is_met_by_rank(svdimg_target target);

#endif
