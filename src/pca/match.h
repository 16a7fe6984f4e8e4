#ifndef SVDIMG_PCA_MATCH_H
#define SVDIMG_PCA_MATCH_H

#include "svdimg.h"

/* For `count` rows of features: their scores, and the nearest fitted observations. */
svdimg_status pca_match(svdimg_context *context, const svdimg_model *model, const double *rows,
                        size_t count, svdimg_matches *matches);

#endif
