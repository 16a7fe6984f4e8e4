#include "image/colour_axes.h"

#include "image/image.h"
#include "image/rows.h"

/* By cofactors. */
static void invert_axes(const colour_axes *colour, float inverse[3][3])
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
            inverse[p][c] = (float)((double)AXIS_UNIT * cofactors[p][c] / determinant);
}

SIMD_INLINE void forward_row(const svdimg_image *image, int depth, size_t y,
                             const colour_axes *colour, float *const *planes)
{
    size_t width = image->width;
    float inverse[3][3], offsets[3], *to[3];
    const void *rows[3];
    invert_axes(colour, inverse);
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

void SIMD_NAME(read_picture_row)(const void *picture, size_t y, float *const *planes)
{
    const svdimg_image *image = ((const picture_planes *)picture)->image;
    const colour_axes *colour = &((const picture_planes *)picture)->colour;
    if (!colour->rotated)
        for (int c = 0; c < image->channels; c++) {
            SIMD_NAME(samples_to_floats)
            (plane_row(image, image->planes[c], y), image->width, image->depth,
             (float)colour->offsets[c], planes[c]);
        }
    else if (image->depth == 16)
        forward_row(image, 16, y, colour, planes);
    else
        forward_row(image, 8, y, colour, planes);
}

SIMD_INLINE void inverse_run(const colour_axes *colour, int depth, float *const *planes,
                             size_t start, size_t count, int c, void *restrict samples)
{
    const float *restrict first = planes[0] + start, *restrict second = planes[1] + start,
                          *restrict third = planes[2] + start;
    float weights[3], shift = (float)colour->offsets[c] + 0.5f;
    for (int p = 0; p < 3; p++)
        weights[p] = axis_weight(colour, p, c);
    for (size_t x = 0; x < count; x++) {
        float value = weights[0] * first[x] + weights[1] * second[x] + weights[2] * third[x];
        sample_set(samples, depth, x, sample_from_float(value + shift, depth));
    }
}

void SIMD_NAME(planes_to_channel)(const picture_planes *picture, float *const *planes, size_t x,
                                  size_t count, int c, void *samples)
{
    const colour_axes *colour = &picture->colour;
    int depth = picture->image->depth;
    if (!colour->rotated)
        SIMD_NAME(floats_to_samples)
        (planes[c] + x, count, depth, (float)colour->offsets[c], samples);
    else if (depth == 16)
        inverse_run(colour, 16, planes, x, count, c, samples);
    else
        inverse_run(colour, 8, planes, x, count, c, samples);
}

void SIMD_NAME(write_picture_row)(void *picture, size_t y, float *const *planes)
{
    const svdimg_image *image = ((const picture_planes *)picture)->image;
    for (int c = 0; c < image->channels; c++) {
        void *row = plane_row(image, image->planes[c], y);
        SIMD_NAME(planes_to_channel)(picture, planes, 0, image->width, c, row);
    }
}
