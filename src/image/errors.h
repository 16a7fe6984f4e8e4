/* The error figures that every report gives. */
#ifndef SVDIMG_IMAGE_ERRORS_H
#define SVDIMG_IMAGE_ERRORS_H

#include "svdimg.h"

/* From each channel's |A - B|^2 and |A|^2, both on the scale of 0 to 1. */
svdimg_errors errors_from_squares(const double *squared_errors, const double *energies,
                                  int channels, size_t pixels);

/* Those squares for two pictures of one size or, where b is NULL, the energies of a. Pixels
 * that both hide are left out. */
svdimg_status image_distances(svdimg_context *context, const svdimg_image *a, const svdimg_image *b,
                              double squares[SVDIMG_MAX_CHANNELS]);

/* k(m + n + 1): the numbers in k layers of an m x n matrix. */
static inline double stored_numbers(size_t rank, size_t rows, size_t columns)
{
    return (double)rank * (double)(rows + columns + 1);
}

#endif
