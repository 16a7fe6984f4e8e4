/* The post-filter's weights, by least squares on a sample of rows. */
#ifndef SVDIMG_PATCH_FILTER_FIT_H
#define SVDIMG_PATCH_FILTER_FIT_H

#include "codec/encoding.h"
#include "patch/syntax.h"

/* For the scores as they stand. Lambda is the worth of a bit, in squared steps. */
svdimg_status fit_filter(const encoding *job, patch_factors *factors, double lambda);

#endif
