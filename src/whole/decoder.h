/* The whole layout, from integers to planes. */
#ifndef SVDIMG_WHOLE_DECODER_H
#define SVDIMG_WHOLE_DECODER_H

#include "whole/syntax.h"

/* Each plane's layers as floats. The stacks start zeroed, or as an earlier call left them, and the
 * caller frees them even after a failure. */
svdimg_status whole_dequantise(svdimg_context *context, const whole_factors *factors,
                               layer_stack *planes);

/* Dequantises into the stacks, as above, and visits the sum of each one's layers. */
svdimg_status whole_render(svdimg_context *context, const whole_factors *factors,
                           layer_stack *planes, plane_visitor visitor);

/* The same, shrunken by area to that size. */
svdimg_status whole_render_at(svdimg_context *context, const whole_factors *factors, size_t width,
                              size_t height, layer_stack *planes, plane_visitor visitor);

#endif
