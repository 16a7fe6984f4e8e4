/* The whole layout, from integers to pixels. */
#ifndef SVDIMG_WHOLE_DECODER_H
#define SVDIMG_WHOLE_DECODER_H

#include "container/sink.h"
#include "whole/syntax.h"

/* Each plane's layers as floats. The caller zeroes them first, and frees them even after a failure.
 */
svdimg_status whole_dequantise(svdimg_context *context, const whole_factors *factors,
                               layer_stack *planes);

/* The sum of each plane's layers. */
svdimg_status whole_render_layers(svdimg_context *context, const layer_stack *planes,
                                  row_sink *sink);

/* Both steps. */
svdimg_status whole_render(svdimg_context *context, const whole_factors *factors, row_sink *sink);

#endif
