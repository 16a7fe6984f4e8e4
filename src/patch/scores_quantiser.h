/* Quantising the patch layout's scores. */
#ifndef SVDIMG_PATCH_SCORES_QUANTISER_H
#define SVDIMG_PATCH_SCORES_QUANTISER_H

#include "codec/encoding.h"
#include "patch/syntax.h"

/* With the factors' step, bases and means. Sets the header's ranks, and the truncation's errors. */
svdimg_status quantise_scores(encoding *job, patch_factors *factors, float lambda);

#endif
