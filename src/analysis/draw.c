/* Pictures of the first layers together, and of one alone. */
#include "analysis/plaid.h"
#include "analysis/shrink.h"
#include "base/context.h"
#include "base/parallel.h"
#include "base/sizes.h"
#include "image/image.h"
#include "image/rows.h"
#include "linalg/blas.h"

#include <cblas.h>
#include <math.h>

enum { STRIP_ROWS = 32 };

typedef struct {
    const svdimg_analysis *analysis;
    drawn_size size;
    size_t first, end; /* the layers to draw */
    float gain;
    bool roots; /* draw the square root of each magnitude */
    drawn_layers layers;
    svdimg_image *picture;
} drawing;

static svdimg_status draw_rank_strip(void *argument, size_t strip, void *scratch)
{
    const drawing *job = argument;
    const svdimg_image *picture = job->picture;
    size_t top = strip * STRIP_ROWS, rows = min_size(STRIP_ROWS, picture->height - top);
    int width = (int)picture->width;
    float offset = (float)(-job->gain * job->analysis->black / job->analysis->range);
    for (int c = 0; c < picture->channels; c++) {
        cblas_sgemm(CblasRowMajor, CblasTrans, CblasNoTrans, (int)rows, width, (int)job->end,
                    job->gain, job->layers.left[c] + top, (int)picture->height,
                    job->layers.right[c], width, 0, scratch, width);
        void *samples = plane_row(picture, picture->planes[c], top);
        SIMD_CALL(floats_to_samples)
        (scratch, rows * picture->width, picture->depth, offset, samples);
    }
    if (picture->alpha)
        memcpy(plane_row(picture, picture->alpha, top),
               plane_row(picture, job->analysis->source.alpha, top),
               rows * picture->width * sample_bytes(picture->depth));
    return SVDIMG_OK;
}

static svdimg_status draw_layer_strip(void *argument, size_t strip, void *scratch)
{
    (void)scratch;
    const drawing *job = argument;
    const svdimg_image *picture = job->picture;
    size_t width = job->size.width, end = min_size((strip + 1) * STRIP_ROWS, picture->height);
    for (size_t y = strip * STRIP_ROWS; y < end; y++)
        for (int colour = 0; colour < 3; colour++) {
            uint8_t *row = plane_row(picture, picture->planes[colour], y);
            for (int c = 0; c < job->analysis->channels; c++, row += width) {
                float gain = job->gain * job->layers.left[c][y];
                SIMD_CALL(paint_plaid)(job->layers.right[c], width, gain, PLAID_RAMPS[colour], row);
            }
        }
    return SVDIMG_OK;
}

/* Fills the job's picture, or frees it. */
static svdimg_status draw(svdimg_context *context, drawing *job, const svdimg_factors *factors,
                          parallel_task *task, size_t scratch_bytes)
{
    svdimg_status status = shrink_layers(context, job->analysis, factors, job->first, job->end,
                                         job->size, &job->layers);
    /* The root of a product is the product of the roots, so the vectors' will do. */
    float *entries = job->layers.left[0];
    for (size_t i = 0; status == SVDIMG_OK && job->roots && i < job->layers.floats; i++)
        entries[i] = copysignf(sqrtf(fabsf(entries[i])), entries[i]);
    if (status == SVDIMG_OK)
        status = parallel_for(context, divide_up(job->size.height, STRIP_ROWS), scratch_bytes, task,
                              job);
    drawn_layers_free(&job->layers);
    if (status != SVDIMG_OK)
        svdimg_image_free(job->picture);
    return status;
}

svdimg_status svdimg_draw_rank(svdimg_context *context, const svdimg_analysis *analysis,
                               const svdimg_factors *factors, size_t rank, svdimg_image *picture)
{
    CALL(context);
    *picture = (svdimg_image){0};
    TRY(analysis_check_factors(context, analysis, factors, rank));
    USE_BLAS(context);
    const svdimg_image *source = &analysis->source;
    int depth = analysis_is_picture(analysis) ? source->depth : 8;
    drawing job = {.analysis = analysis,
                   .size = size_within(analysis, SVDIMG_MAX_SIDE, SVDIMG_MAX_PIXELS),
                   .end = rank,
                   .gain = (float)sample_peak(depth),
                   .picture = picture};
    TRY(svdimg_image_create(context, job.size.width, job.size.height, analysis->channels, depth,
                            source->alpha != NULL, picture));
    svdimg_status status = metadata_copy(context, &source->metadata, &picture->metadata);
    if (status != SVDIMG_OK) {
        svdimg_image_free(picture);
        return status;
    }
    svdimg_metadata_strip(&picture->metadata);
    return draw(context, &job, factors, draw_rank_strip,
                STRIP_ROWS * job.size.width * sizeof(float));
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
                   .roots = true,
                   .picture = picture};
    TRY(svdimg_image_create(context, job.size.width * panels, job.size.height, 3, 8, false,
                            picture));
    return draw(context, &job, factors, draw_layer_strip, 0);
}
