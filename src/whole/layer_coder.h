/* Quantising the whole layout's layers. Both vectors of a layer are scaled to length sigma, so an
 * error in any coefficient of any layer costs the picture the same, and one step suits them all. */
#ifndef SVDIMG_WHOLE_LAYER_CODER_H
#define SVDIMG_WHOLE_LAYER_CODER_H

#include "codec/encoding.h"
#include "linalg/truncated.h"
#include "whole/syntax.h"

typedef struct {
    encoding *job;
    struct plane_layers {
        layer_stack *layers; /* borrowed, and turned into wavelet coefficients */
        const double *sigma;
        double unit; /* one unit of the plane's matrix, in levels */
    } planes[SVDIMG_MAX_CHANNELS];
    whole_factors factors;
} layer_coder;

/* Makes the matrices of a solution the sources of planes, from `first_plane` on. */
svdimg_status layer_coder_adopt(layer_coder *coder, size_t first_plane, truncation *solved,
                                double unit);

/* Quantises the first ranks[p] layers of each plane. Gives roughly the squared error that it adds.
 */
svdimg_status layer_coder_quantise(layer_coder *coder, const size_t *ranks, double step,
                                   double *added);

/* The rank past which a plane's layers cost more than they give, at this step. */
size_t layer_coder_worthwhile(const layer_coder *coder, size_t plane, double step);

/* Without a way to quantise, which the caller adds if it needs one. */
layout_coder layer_coder_steps(layer_coder *coder);

#endif
