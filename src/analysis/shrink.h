/* A matrix and its layers as they are drawn, in picture files and in the lab alike.
 *
 * Shrinking averages areas, first down and then across, which is P A Q^T for two fixed matrices. So
 * the shrunken layers, (P u) sigma (Q v)^T, still add up to the shrunken matrix. */
#ifndef SVDIMG_ANALYSIS_SHRINK_H
#define SVDIMG_ANALYSIS_SHRINK_H

#include "analysis/analysis.h"

typedef struct {
    size_t width, height;
} drawn_size;

/* Layer k of channel c is the product of left[c][k * height + y] and right[c][k * width + x], on
 * the scale where white is 1 above black. */
typedef struct {
    float *left[SVDIMG_MAX_CHANNELS], *right[SVDIMG_MAX_CHANNELS];
    size_t floats; /* in all: they lie in one block, from left[0] on, channel by channel */
} drawn_layers;

/* A layer is gold above zero, blue below, and dark at zero. These are its red, green and blue at 1,
 * 0 and -1, between which each runs straight. */
typedef struct {
    float gold, dark, blue;
} plaid_ramp;
static const plaid_ramp PLAID_RAMPS[3] = {{255, 14, 56}, {196, 14, 150}, {48, 14, 255}};

/* The matrix's own size, or the largest within both limits. A picture keeps its proportions. */
drawn_size size_within(const svdimg_analysis *analysis, size_t most_side, size_t most_pixels);

/* The layers from index `first` up to `end`. Release layers->left[0] afterwards. */
svdimg_status shrink_layers(svdimg_context *context, const svdimg_analysis *analysis,
                            const svdimg_factors *factors, size_t first, size_t end,
                            drawn_size size, drawn_layers *layers);

/* The source as planes of 8 bits, one after another: its channels, then its alpha if it has any. */
svdimg_status shrink_source(svdimg_context *context, const svdimg_analysis *analysis,
                            drawn_size size, uint8_t *planes);

#endif
