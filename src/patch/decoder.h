/* The patch layout, from integers to pixels. */
#ifndef SVDIMG_PATCH_DECODER_H
#define SVDIMG_PATCH_DECODER_H

#include "container/sink.h"
#include "patch/syntax.h"

svdimg_status patches_render(svdimg_context *context, const patch_factors *factors, row_sink *sink);

#endif
