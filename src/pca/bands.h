/* Pixels as the observations of a fit: a feature is one band. */
#ifndef SVDIMG_PCA_BANDS_H
#define SVDIMG_PCA_BANDS_H

#include "svdimg.h"

/* The channels of pictures or, if there are none, the bands of a stack. */
typedef struct {
    const svdimg_image *images;
    const svdimg_stack *stack;
    size_t bands;
} band_source;

/* How many pixels to read at a time. */
size_t strip_length(size_t bands);

/* One band after another. A pixel that is missing in any band is NaN in all. */
void read_pixels(const band_source *source, size_t first, size_t count, double *strip);

#endif
