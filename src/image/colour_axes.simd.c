#include "image/colour_axes.h"

#include "image/image.h"
#include "image/rows.h"

/* By cofactors. */
static void invert_axes(const colour_axes *colour, float scale, float inverse[3][3])
{
    const int(*axes)[3] = colour->axes;
    int cofactors[3][3], determinant = 0;
    for (int p = 0; p < 3; p++)
        for (int c = 0; c < 3; c++)
            cofactors[p][c] = axes[(p + 1) % 3][(c + 1) % 3] * axes[(p + 2) % 3][(c + 2) % 3] -
                              axes[(p + 1) % 3][(c + 2) % 3] * axes[(p + 2) % 3][(c + 1) % 3];
    for (int c = 0; c < 3; c++)
        determinant += axes[0][c] * cofactors[0][c];
    for (int p = 0; p < 3; p++)
        for (int c = 0; c < 3; c++)
            inverse[p][c] = (float)((double)scale * AXIS_UNIT * cofactors[p][c] / determinant);
}

SIMD_INLINE void forward_row(const svdimg_image *image, int depth, size_t y,
                             const colour_axes *colour, float scale, float *const *planes)
{
    size_t width = image->width;
    if (!colour->rotated) {
        for (int c = 0; c < image->channels; c++) {
            const void *restrict row = plane_row(image, image->planes[c], y);
            float *restrict plane = planes[c];
            int offset = colour->offsets[c];
            for (size_t x = 0; x < width; x++)
                plane[x] = (float)(sample_at(row, depth, x) - offset) * scale;
        }
        return;
    }
    float inverse[3][3], offsets[3], *to[3];
    const void *rows[3];
    invert_axes(colour, scale, inverse);
    for (int c = 0; c < 3; c++) {
        rows[c] = plane_row(image, image->planes[c], y);
        offsets[c] = (float)colour->offsets[c];
        to[c] = planes[c];
    }
#pragma omp simd
    for (size_t x = 0; x < width; x++) {
        float red = (float)sample_at(rows[0], depth, x) - offsets[0];
        float green = (float)sample_at(rows[1], depth, x) - offsets[1];
        float blue = (float)sample_at(rows[2], depth, x) - offsets[2];
#pragma GCC unroll 3
        for (int p = 0; p < 3; p++)
            to[p][x] = inverse[p][0] * red + inverse[p][1] * green + inverse[p][2] * blue;
    }
}

void SIMD_NAME(pixels_to_planes)(const svdimg_image *image, size_t y, const colour_axes *colour,
                                 float scale, float *const *planes)
{
    if (image->depth == 16)
        forward_row(image, 16, y, colour, scale, planes);
    else
        forward_row(image, 8, y, colour, scale, planes);
}

SIMD_INLINE void inverse_row(size_t width, int depth, const colour_axes *colour,
                             float *const *planes, int c, void *restrict channel)
{
    const float *restrict first = planes[0], *restrict second = planes[1],
                          *restrict third = planes[2];
    float weights[3], shift = (float)colour->offsets[c] + 0.5f;
    for (int p = 0; p < 3; p++)
        weights[p] = (float)colour->axes[p][c] / AXIS_UNIT;
    for (size_t x = 0; x < width; x++) {
        float value = weights[0] * first[x] + weights[1] * second[x] + weights[2] * third[x];
        sample_set(channel, depth, x, sample_from_float(value + shift, depth));
    }
}

void SIMD_NAME(planes_to_pixels)(const svdimg_image *shape, const colour_axes *colour,
                                 float *const *planes, void *const *channels)
{
    for (int c = 0; c < shape->channels; c++)
        if (!colour->rotated) {
            SIMD_NAME(floats_to_samples)
            (planes[c], shape->width, shape->depth, (float)colour->offsets[c], channels[c]);
        } else if (shape->depth == 16)
            inverse_row(shape->width, 16, colour, planes, c, channels[c]);
        else
            inverse_row(shape->width, 8, colour, planes, c, channels[c]);
}
