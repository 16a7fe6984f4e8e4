/* Quantising the whole layout's layers. Both vectors of a layer are scaled to length sigma, so an
 * error in any coefficient of any layer costs the picture the same, and one step suits them all. */
#ifndef SVDIMG_WHOLE_LAYER_CODER_H
#define SVDIMG_WHOLE_LAYER_CODER_H

#include "linalg/truncated.h"
#include "whole/syntax.h"

typedef struct {
    plane_coder steps; /* only render and write are set */
    svdimg_context *context;
    const plane_source *source;
    bool as_colour;
    struct plane_layers {
        layer_stack *layers; /* borrowed, and turned into wavelet coefficients */
        const double *sigma;
        double unit; /* one unit of the plane's matrix, in levels */
    } planes[SVDIMG_MAX_CHANNELS];
    whole_factors factors;
    layer_stack decoded[SVDIMG_MAX_CHANNELS]; /* kept from one rendering to the next */
} layer_coder;

/* As colour, a single plane is written negated and with two empty ones after it. A colour axis of
 * -1, -1, -1 then gives it to all three channels: the format can store -1, but not 1. */
layer_coder layer_coder_start(svdimg_context *context, const plane_source *source, bool as_colour);
void layer_coder_free(layer_coder *coder);

/* Makes the matrices of a solution the sources of planes, from `first_plane` on. */
svdimg_status layer_coder_adopt(layer_coder *coder, size_t first_plane, truncation *solved,
                                double unit);

/* Quantises the first ranks[p] layers of each plane. Gives roughly the squared error added. */
svdimg_status layer_coder_quantise(layer_coder *coder, const size_t *ranks, double step,
                                   double *added);

/* The rank past which a plane's layers cost more than they give, at this step. */
size_t layer_coder_worthwhile(const layer_coder *coder, size_t plane, double step);

#endif
