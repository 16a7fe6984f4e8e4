/* The structural similarity of two pictures' luma (Wang, Bovik, Sheikh and Simoncelli). */
#ifndef SVDIMG_IMAGE_SSIM_H
#define SVDIMG_IMAGE_SSIM_H

#include "base/simd.h"
#include "svdimg.h"

/* The mean over the pixels, with the pictures mirrored at their edges. Pixels that both hide are
 * left out of the mean, and are black to their neighbours. */
svdimg_status image_ssim(svdimg_context *context, const svdimg_image *a, const svdimg_image *b,
                         double *ssim);

enum { SSIM_RADIUS = 5, SSIM_WINDOW = 2 * SSIM_RADIUS + 1, SSIM_MOMENTS = 4, SSIM_TILE = 128 };

/* What one tile works in. The moments are of x, y, x^2 + y^2 and xy. */
typedef struct {
    double weights[SSIM_WINDOW];
    double moments[SSIM_MOMENTS][SSIM_TILE + 2 * SSIM_RADIUS];
    double blurred_rows[SSIM_WINDOW][SSIM_MOMENTS][SSIM_TILE];
} ssim_workspace;

/* The sum of the index over columns `left` on, SSIM_TILE at most, from top to bottom. */
SIMD_DECLARE(double, ssim_of_columns,
             (const svdimg_image *a, const svdimg_image *b, size_t left, ssim_workspace *work));

#endif
