/* Quantising the patch layout's scores. */
#ifndef SVDIMG_PATCH_SCORES_QUANTISER_H
#define SVDIMG_PATCH_SCORES_QUANTISER_H

#include "patch/factors.h"

/* With the factors' step and means. */
svdimg_status quantise_scores(svdimg_context *context, const plane_source *source,
                              patch_factors *factors, kept_layers *kept);

#endif
