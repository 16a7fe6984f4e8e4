/* Pictures of the first layers together, and of one alone. */
#include "analysis/blacken.h"
#include "analysis/shrink.h"
#include "base/context.h"
#include "base/parallel.h"
#include "image/image.h"
#include "image/rows.h"
#include "linalg/blas.h"

#include <cblas.h>
#include <math.h>

enum { STRIP_ROWS = 32 };

typedef struct {
    const svdimg_analysis *analysis;
    size_t first, end; /* the layers to draw */
    bool plaid; /* each channel is a panel in gold and blue, not one of the picture's planes */
    float gain;
    drawn_size size; /* of one channel */
    drawn_layers layers;
    svdimg_image *picture;
} drawing;

/* The values lie from -1 to 1. */
static void paint_plaid(const float *restrict values, size_t count, plaid_ramp ramp,
                        uint8_t *restrict samples)
{
    float upward = ramp.gold - ramp.dark, downward = ramp.dark - ramp.blue;
    for (size_t i = 0; i < count; i++) {
        float above = upward * values[i], below = downward * values[i];
        samples[i] = (uint8_t)(int)((above > below ? above : below) + (ramp.dark + 0.5f));
    }
}

static svdimg_status draw_strip(void *argument, size_t index, void *scratch)
{
    const drawing *job = argument;
    const svdimg_image *picture = job->picture;
    size_t top = index * STRIP_ROWS, rows = min_size(STRIP_ROWS, picture->height - top);
    size_t width = job->size.width;
    float *strip = scratch;
    float offset = (float)(-job->gain * job->analysis->black / job->analysis->range);
    for (int c = 0; c < job->analysis->channels; c++) {
        cblas_sgemm(CblasRowMajor, CblasTrans, CblasNoTrans, (int)rows, (int)width,
                    (int)(job->end - job->first), job->gain, job->layers.left[c] + top,
                    (int)picture->height, job->layers.right[c], (int)width, 0, strip, (int)width);
        if (!job->plaid) {
            void *samples = plane_row(picture, picture->planes[c], top);
            SIMD_CALL(floats_to_samples)(strip, rows * width, picture->depth, offset, samples);
            continue;
        }
        for (size_t y = 0; y < rows; y++)
            for (int colour = 0; colour < 3; colour++) {
                uint8_t *row = plane_row(picture, picture->planes[colour], top + y);
                paint_plaid(strip + y * width, width, PLAID_RAMPS[colour], row + (size_t)c * width);
            }
    }
    return SVDIMG_OK;
}

/* Into a picture like `shape`. */
static svdimg_status draw(svdimg_context *context, drawing job, const svdimg_factors *factors,
                          const svdimg_image *shape, svdimg_image *picture)
{
    USE_BLAS(context);
    SCOPED(svdimg_image_free) svdimg_image made = {0};
    TRY(image_create_like(context, shape, job.picture = &made));
    svdimg_metadata_strip(&made.metadata);
    TRY(shrink_layers(context, job.analysis, factors, job.first, job.end, job.size, &job.layers));
    /* A plaid shows square roots, and the root of a product is the product of the roots. */
    SCOPED_BLOCK float *entries = job.layers.left[0];
    for (size_t i = 0; job.plaid && i < job.layers.floats; i++)
        entries[i] = copysignf(sqrtf(fabsf(entries[i])), entries[i]);
    TRY(parallel_for(context, divide_up(job.size.height, STRIP_ROWS),
                     STRIP_ROWS * job.size.width * sizeof(float), draw_strip, &job));
    blacken_hidden(&made);
    *picture = TAKE(made);
    return SVDIMG_OK;
}

svdimg_status svdimg_draw_rank(svdimg_context *context, const svdimg_analysis *analysis,
                               const svdimg_factors *factors, size_t rank, svdimg_image *picture)
{
    CALL(context);
    *picture = (svdimg_image){0};
    TRY(analysis_check_factors(context, analysis, factors, rank));
    drawn_size size = size_within(analysis, SVDIMG_MAX_SIDE, SVDIMG_MAX_PIXELS);
    svdimg_image grey = {size.width, size.height, 1, .depth = 8};
    const svdimg_image *shape = analysis_is_picture(analysis) ? &analysis->source : &grey;
    drawing job = {analysis, .end = rank, .gain = (float)sample_peak(shape->depth), .size = size};
    return draw(context, job, factors, shape, picture);
}

static double largest_magnitude(const double *vectors, size_t index, size_t size)
{
    double largest = 0;
    for (size_t i = index * size; i < (index + 1) * size; i++)
        largest = fmax(largest, fabs(vectors[i]));
    return largest;
}

svdimg_status svdimg_draw_layer(svdimg_context *context, const svdimg_analysis *analysis,
                                const svdimg_factors *factors, size_t rank, svdimg_image *picture,
                                double *peak)
{
    CALL(context);
    *picture = (svdimg_image){0};
    *peak = 0;
    TRY(analysis_check_factors(context, analysis, factors, rank));
    size_t panels = (size_t)analysis->channels, k = rank - 1;
    for (size_t c = 0; c < panels; c++)
        *peak =
            fmax(*peak, factors[c].sigma[k] * largest_magnitude(factors[c].u, k, analysis->rows) *
                            largest_magnitude(factors[c].v, k, analysis->columns));
    /* The panels multiply the width alone, so they bring only a wide matrix to the limit. */
    bool wide = analysis->columns * panels > SVDIMG_MAX_SIDE;
    drawing job = {.analysis = analysis,
                   .size = size_within(analysis, SVDIMG_MAX_SIDE / (wide ? panels : 1),
                                       SVDIMG_MAX_PIXELS / panels),
                   .first = k,
                   .end = rank,
                   .gain = *peak > 0 ? (float)sqrt(analysis->range / *peak) : 0,
                   .plaid = true};
    svdimg_image shape = {job.size.width * panels, job.size.height, 3, .depth = 8};
    return draw(context, job, factors, &shape, picture);
}
