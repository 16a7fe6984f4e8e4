/* Principal components of a matrix with an observation in each row. */
#ifndef SVDIMG_PCA_FIT_H
#define SVDIMG_PCA_FIT_H

#include "linalg/spectrum.h"

/* Fills in all but the covariance and the model's kind, size and names. The caller frees it, even
 * after a failure. With `kept_only`, it may leave out the components that are dropped. */
svdimg_status pca_fit(svdimg_context *context, matrix_view data, const svdimg_pca_options *options,
                      bool kept_only, svdimg_pca *pca);

/* The steps of a fit, for data that is not one matrix. */

svdimg_status pca_allocate(svdimg_context *context, size_t observations, size_t features,
                           const svdimg_pca_options *options, svdimg_pca *pca);

/* For each feature x: its value in the first observation, and the sums of x - first and of its
 * square. So a large offset cancels before anything is squared, and a constant gives exactly 0. */
typedef struct {
    double *first, *sums, *squares;
    double unit; /* the value that counts as 1 */
} feature_sums;

svdimg_status pca_set_center_and_scale(svdimg_context *context, feature_sums found,
                                       const svdimg_pca_options *options, svdimg_pca *pca);

/* Given the singular values, chooses the components, and takes their directions from the spectrum,
 * which it frees. */
svdimg_status pca_set_directions(svdimg_context *context, spectrum *found,
                                 const svdimg_pca_options *options, svdimg_pca *pca);

#endif
