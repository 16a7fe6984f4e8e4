/* The post-filter's weights, by least squares on a sample of rows. */
#ifndef SVDIMG_PATCH_FILTER_FIT_H
#define SVDIMG_PATCH_FILTER_FIT_H

#include "patch/factors.h"

/* For the scores as they stand. Lambda is the worth of a bit, in squared steps. */
svdimg_status fit_filter(svdimg_context *context, const plane_source *source,
                         patch_factors *factors, double lambda);

#endif
