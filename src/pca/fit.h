/* Principal components of any data that can be read a few observations at a time. */
#ifndef SVDIMG_PCA_FIT_H
#define SVDIMG_PCA_FIT_H

#include "base/simd.h"
#include "svdimg.h"

typedef struct {
    size_t observations, features;
    bool by_feature; /* a strip comes one feature after another, not one observation */
    void (*read)(const void *source, size_t first, size_t count, double *strip);
    const void *source;
    /* Unless NULL, gives one observation as 8-bit samples, which take an eighth of the memory. */
    void (*read_bytes)(const void *source, size_t index, uint8_t *samples);
} pca_data;

/* Fills in all but the model's kind, size and names. The caller frees it, even after a failure. */
svdimg_status pca_fit(svdimg_context *context, const pca_data *data,
                      const svdimg_pca_options *options, bool wants_covariance, svdimg_pca *pca);

/* The scores of the data, and where it lies beside the fitted observations. */
svdimg_status pca_match(svdimg_context *context, const svdimg_model *model, const pca_data *data,
                        svdimg_matches *matches);

/* Fills in the scores of every observation and, unless NULL, their residuals. */
svdimg_status pca_project(svdimg_context *context, const svdimg_model *model, const pca_data *data,
                          double *scores, double *residuals);

/* How many observations to read at a time. */
size_t pca_strip_length(size_t features);

/* Reads a strip, centred and scaled. */
void pca_read_strip(const pca_data *data, const svdimg_model *model, size_t first, size_t count,
                    double *strip);

/* Adds x - origin to each feature's sum, and its square to each feature's squares. */
SIMD_DECLARE(void, pca_add_moments,
             (const pca_data *data, const double *strip, size_t count, const double *origin,
              double *sums, double *squares));
SIMD_DECLARE(void, pca_normalise,
             (const pca_data *data, const svdimg_model *model, size_t count, double *strip));

#endif
