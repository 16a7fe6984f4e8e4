/* The first layers of a whole-layout file. */
#ifndef SVDIMG_WHOLE_FIRST_LAYERS_H
#define SVDIMG_WHOLE_FIRST_LAYERS_H

#include "whole/syntax.h"

/* Reads the factors, keeps `rank` layers (0 for all), and makes the contents describe what is kept.
 * Refuses the patch layout. The caller frees the factors even after a failure. */
svdimg_status read_first_layers(svdimg_context *context, container *contents, size_t rank,
                                whole_factors *factors);

#endif
