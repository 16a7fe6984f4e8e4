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

/* Mixes squares, and takes the roots. Both keep the sign, so that nothing below black is lost. */
SIMD_INLINE void mix_squares(const float weights[3][3], float *a, float *b, float *c)
{
    float first = *a * __builtin_fabsf(*a), second = *b * __builtin_fabsf(*b),
          third = *c * __builtin_fabsf(*c);
    float *results[3] = {a, b, c};
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        float sum = weights[i][0] * first + weights[i][1] * second + weights[i][2] * third;
        *results[i] = __builtin_copysignf(__builtin_sqrtf(__builtin_fabsf(sum)), sum);
    }
}

SIMD_INLINE void forward_row(const svdimg_image *image, int depth, bool cones, size_t y,
                             const colour_axes *colour, float *const *planes)
{
    size_t width = image->width;
    float inverse[3][3], offsets[3], black = (float)colour->black, *to[3];
    const void *rows[3];
    invert_axes(colour, inverse);
    for (int c = 0; c < 3; c++) {
        rows[c] = plane_row(image, image->planes[c], y);
        offsets[c] = (float)colour->offsets[c] - black;
        to[c] = planes[c];
    }
#pragma omp simd
    for (size_t x = 0; x < width; x++) {
        float a = (float)sample_at(rows[0], depth, x) - black;
        float b = (float)sample_at(rows[1], depth, x) - black;
        float c = (float)sample_at(rows[2], depth, x) - black;
        if (cones)
            mix_squares(CONE_WEIGHTS, &a, &b, &c);
#pragma GCC unroll 3
        for (int p = 0; p < 3; p++)
            to[p][x] = inverse[p][0] * (a - offsets[0]) + inverse[p][1] * (b - offsets[1]) +
                       inverse[p][2] * (c - offsets[2]);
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
        colour->cones ? forward_row(image, 16, true, y, colour, planes)
                      : forward_row(image, 16, false, y, colour, planes);
    else
        colour->cones ? forward_row(image, 8, true, y, colour, planes)
                      : forward_row(image, 8, false, y, colour, planes);
}

SIMD_INLINE void inverse_run(const colour_axes *colour, int depth, bool cones, float *const *planes,
                             size_t start, size_t count, void *const *samples)
{
    const float *first = planes[0] + start, *second = planes[1] + start, *third = planes[2] + start;
    void *red = samples[0], *green = samples[1], *blue = samples[2];
    float weights[3][3], shifts[3], last_shift = cones ? (float)colour->black + 0.5f : 0;
    for (int c = 0; c < 3; c++) {
        shifts[c] = (float)(colour->offsets[c] - colour->black) + (cones ? 0 : 0.5f);
        for (int p = 0; p < 3; p++)
            weights[c][p] = (float)colour->axes[p][c] / AXIS_UNIT;
    }
#pragma omp simd
    for (size_t x = 0; x < count; x++) {
        float a = weights[0][0] * first[x] + weights[0][1] * second[x] + weights[0][2] * third[x] +
                  shifts[0];
        float b = weights[1][0] * first[x] + weights[1][1] * second[x] + weights[1][2] * third[x] +
                  shifts[1];
        float c = weights[2][0] * first[x] + weights[2][1] * second[x] + weights[2][2] * third[x] +
                  shifts[2];
        if (cones)
            mix_squares(CHANNEL_WEIGHTS, &a, &b, &c);
        sample_set(red, depth, x, sample_from_float(a + last_shift, depth));
        sample_set(green, depth, x, sample_from_float(b + last_shift, depth));
        sample_set(blue, depth, x, sample_from_float(c + last_shift, depth));
    }
}

void SIMD_NAME(planes_to_channels)(const picture_planes *picture, float *const *planes, size_t x,
                                   size_t count, void *const *samples)
{
    const colour_axes *colour = &picture->colour;
    int depth = picture->image->depth;
    if (!colour->rotated)
        for (int c = 0; c < picture->image->channels; c++)
            SIMD_NAME(floats_to_samples)
    (planes[c] + x, count, depth, (float)colour->offsets[c], samples[c]);
    else if (depth == 16) colour->cones ? inverse_run(colour, 16, true, planes, x, count, samples)
                                        : inverse_run(colour, 16, false, planes, x, count, samples);
    else colour->cones ? inverse_run(colour, 8, true, planes, x, count, samples)
                       : inverse_run(colour, 8, false, planes, x, count, samples);
}

void SIMD_NAME(write_picture_row)(void *picture, size_t y, float *const *planes)
{
    const svdimg_image *image = ((const picture_planes *)picture)->image;
    void *rows[SVDIMG_MAX_CHANNELS] = {0};
    for (int c = 0; c < image->channels; c++)
        rows[c] = plane_row(image, image->planes[c], y);
    SIMD_NAME(planes_to_channels)(picture, planes, 0, image->width, rows);
}
