/* Pictures as the data of a fit. */
#ifndef SVDIMG_PCA_IMAGES_H
#define SVDIMG_PCA_IMAGES_H

#include "svdimg.h"

/* Refuses pictures that differ in size. */
svdimg_status pictures_check(svdimg_context *context, const svdimg_image *images, size_t count);

/* Some samples of one channel, from 0 to 1. */
void read_samples(const svdimg_image *image, int channel, size_t first, size_t count,
                  double *values);

static inline int model_channels(const svdimg_model *model)
{
    return model->features == model->width * model->height ? 1 : 3;
}

/* The picture's features, as grey or as colour, whichever it is itself. */
void picture_features(const svdimg_image *image, int channels, double *features);

#endif
