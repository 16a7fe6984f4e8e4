/* Observations to scores. svdimg_reconstruct() goes the other way. */
#ifndef SVDIMG_PCA_PROJECTION_H
#define SVDIMG_PCA_PROJECTION_H

#include "linalg/matrix.h"

/* Fills in the scores of each row and, unless NULL, its residual. The view centres and scales. */
svdimg_status pca_project(svdimg_context *context, const svdimg_model *model,
                          const matrix_view *data, double *scores, double *residuals);

#endif
