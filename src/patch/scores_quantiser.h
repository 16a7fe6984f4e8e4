/* Quantising the patch layout's scores. */
#ifndef SVDIMG_PATCH_SCORES_QUANTISER_H
#define SVDIMG_PATCH_SCORES_QUANTISER_H

#include "patch/factors.h"

/* The worth of a bit to the encoder, in squared steps, where it minimises the squared error. */
#define SCORE_LAMBDA 0.28f

typedef struct {
    float lambdas[2]; /* for the first plane, and for the others */
    bool fits_axes;   /* or else keeps the regions' axes as they are */
} score_choices;

/* With the factors' steps and means. A stripe must begin where a row of zones does. */
svdimg_status quantise_scores(svdimg_context *context, const plane_source *source,
                              score_choices choices, patch_factors *factors, kept_layers *kept);

/* The error is in squared steps, and counts each score in its own step. */
typedef struct {
    double bits, squared_error;
} score_cost;

/* What that would cost, judged from a few rows of zones. It spoils the factors' scores. */
svdimg_status estimate_scores(svdimg_context *context, const plane_source *source,
                              score_choices choices, patch_factors *factors, score_cost *cost);

#endif
