#include "codec/axes.h"

#include "base/context.h"
#include "base/fitted.h"
#include "base/random.h"
#include "base/sizes.h"
#include "image/image.h"
#include "linalg/eigen.h"

#include <math.h>
#include <string.h>

/* Pixels are sampled in runs, to spare the cache, and compared with those REACH away. */
enum { SAMPLES = 4096, RUN = 8, REACH = 3 };

static void add_difference(const svdimg_image *image, size_t from, size_t to, double *covariance)
{
    double difference[3];
    for (int c = 0; c < 3; c++)
        difference[c] = (double)(sample_at(image->planes[c], image->depth, to) -
                                 sample_at(image->planes[c], image->depth, from)) /
                        sample_peak(image->depth);
    for (int i = 0; i < 9; i++)
        covariance[i] += difference[i / 3] * difference[i % 3];
}

static void gather(const svdimg_image *image, colour_axes *colour, double *covariance)
{
    uint64_t seed = 0, sums[SVDIMG_MAX_CHANNELS] = {0};
    size_t pixels = image->width * image->height, at = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        at = i % RUN ? (at + REACH) % pixels : random_bits(&seed) % pixels;
        for (int c = 0; c < image->channels; c++)
            sums[c] += (uint64_t)sample_at(image->planes[c], image->depth, at);
        if (image->channels == 3)
            add_difference(image, at, (at + REACH * (i / RUN % 2 ? image->width : 1)) % pixels,
                           covariance);
    }
    for (int c = 0; c < image->channels; c++)
        colour->offsets[c] = (int)((sums[c] + SAMPLES / 2) / SAMPLES);
}

svdimg_status fit_colour_axes(svdimg_context *context, const svdimg_image *image,
                              colour_axes *colour)
{
    *colour = (colour_axes){.rotated = image->channels == 3};
    eigen_problem problem;
    if (eigen_create(&problem, 3) != SVDIMG_OK)
        return FAIL_MEMORY(context);
    /* With nothing to go by, the axes are grey, red against blue, and green against both. */
    static const double PRIOR[9] = {9, 7, 6, 7, 8, 7, 6, 7, 9};
    for (int i = 0; i < 9; i++)
        problem.matrix[i] = 1e-4 * PRIOR[i];
    gather(image, colour, problem.matrix);
    double vectors[3][3];
    svdimg_status status = eigen_values(&problem);
    if (status == SVDIMG_OK)
        status = eigen_vectors(&problem, 3, vectors[0]);
    eigen_free(&problem);
    if (status != SVDIMG_OK)
        return FAIL(context, status, "out of memory");
    for (int p = 0; p < 3; p++)
        for (int c = 0; c < 3; c++)
            colour->axes[p][c] =
                (int)lround((AXIS_UNIT - 1) * conventional_sign(vectors[p], 3) * vectors[p][c]);
    return SVDIMG_OK;
}

/* Brightness; the red cone against the green; and the blue one against both. */
FITTED int OPPONENT_AXES[3][3] = {{74, 74, 74}, {6, -21, -7}, {0, 0, 127}};

/* The eye sees no detail in the darkest shadows, as if they had this share of the range added. */
FITTED float GLARE = 0.033f;

float set_eye_axes(const svdimg_image *image, sample_range range, colour_axes *colour)
{
    float width = (float)(range.high - range.low);
    int middle = (range.low + range.high) / 2;
    *colour = (colour_axes){.offsets = {middle, middle, middle}};
    if (image->channels == 1)
        return width / 255;
    colour->rotated = colour->cones = true;
    colour->black = range.low - (int)lroundf(GLARE * width);
    memcpy(colour->axes, OPPONENT_AXES, sizeof colour->axes);
    return width / 255 * AXIS_UNIT / (float)OPPONENT_AXES[0][0];
}
