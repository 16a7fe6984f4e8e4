/* Principal components of pixels, and pictures of their scores. */
#include "pca/pictures.h"

#include "base/context.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/sizes.h"
#include "image/image.h"
#include "linalg/blas.h"

#include <cblas.h>
#include <math.h>

enum { STRIPS_TO_A_TASK = 16 };

static const double FALSE_COLOR_REACH = 2.5; /* standard deviations, each way */

typedef struct {
    const svdimg_image *images;
    size_t bands;
} band_source;

static void read_pixels(const void *argument, size_t first, size_t count, double *strip)
{
    const band_source *source = argument;
    const double *end = strip + source->bands * count;
    for (const svdimg_image *image = source->images; strip < end; image++)
        for (int c = 0; c < image->channels; c++, strip += count)
            read_samples(image, c, first, count, strip);
}

static pca_data data_of(const band_source *source)
{
    size_t pixels = source->images->width * source->images->height;
    return (pca_data){pixels, source->bands, true, read_pixels, source, NULL};
}

svdimg_status svdimg_pca_bands(svdimg_context *context, const svdimg_image *images, size_t count,
                               const svdimg_pca_options *options, svdimg_pca *pca)
{
    CALL(context);
    *pca = (svdimg_pca){0};
    TRY(pictures_check(context, images, count));
    band_source source = {images, 0};
    for (size_t i = 0; i < count; i++)
        source.bands += (size_t)images[i].channels;
    if (source.bands > SVDIMG_MAX_BANDS)
        return FAIL(context, SVDIMG_OVER_LIMIT, "%zu bands are past the limit of %d", source.bands,
                    SVDIMG_MAX_BANDS);
    svdimg_pca_options chosen = options ? *options : (svdimg_pca_options){0};
    chosen.no_scores = true;
    pca->model =
        (svdimg_model){.kind = SVDIMG_PCA_BANDS, .width = images->width, .height = images->height};
    pca_data data = data_of(&source);
    svdimg_status status = pca_fit(context, &data, &chosen, true, pca);
    if (status != SVDIMG_OK)
        svdimg_pca_free(pca);
    return status;
}

typedef struct {
    double low, high;
} score_range;

typedef struct {
    const svdimg_model *model;
    band_source source;
    size_t first, count; /* the components */
    size_t strip_length, tasks;
    score_range *task_ranges; /* while measuring: `count` of them for each task */
    score_range ranges[SVDIMG_MAX_BANDS];
    void *planes[SVDIMG_MAX_BANDS];
    int depth;
} drawing_job;

static void widen_range(score_range *range, const double *scores, size_t count)
{
    double low = range->low, high = range->high;
#pragma omp simd reduction(min : low) reduction(max : high)
    for (size_t i = 0; i < count; i++) {
        low = scores[i] < low ? scores[i] : low;
        high = scores[i] > high ? scores[i] : high;
    }
    *range = (score_range){low, high};
}

/* An empty range gives mid-grey. */
static void paint(const double *scores, size_t count, score_range range, int depth, void *samples)
{
    double peak = sample_peak(depth), middle = (range.low + range.high) / 2;
    double gain = range.high > range.low ? peak / (range.high - range.low) : 0;
    for (size_t i = 0; i < count; i++) {
        double level = (scores[i] - middle) * gain + peak / 2 + 0.5;
        level = level > 0 ? level : 0;
        sample_set(samples, depth, i, (int)(level < peak ? level : peak));
    }
}

static svdimg_status score_strips(void *argument, size_t index, void *scratch)
{
    const drawing_job *job = argument;
    pca_data data = data_of(&job->source);
    double *strip = scratch, *scores = strip + job->strip_length * data.features;
    size_t first = index * STRIPS_TO_A_TASK * job->strip_length;
    size_t end = min_size(first + STRIPS_TO_A_TASK * job->strip_length, data.observations);
    for (; first < end; first += job->strip_length) {
        size_t length = min_size(job->strip_length, end - first);
        int bands = (int)data.features, n = (int)length;
        pca_read_strip(&data, job->model, first, length, strip);
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)job->count, n, bands, 1,
                    job->model->directions + job->first * data.features, bands, strip, n, 0, scores,
                    n);
        for (size_t k = 0; k < job->count; k++)
            if (job->task_ranges)
                widen_range(&job->task_ranges[index * job->count + k], scores + k * length, length);
            else
                paint(scores + k * length, length, job->ranges[k], job->depth,
                      (char *)job->planes[k] + first * sample_bytes(job->depth));
    }
    return SVDIMG_OK;
}

static svdimg_status score_pixels(svdimg_context *context, drawing_job *job)
{
    USE_BLAS(context);
    size_t scratch = job->strip_length * (job->source.bands + job->count) * sizeof(double);
    return parallel_for(context, job->tasks, scratch, score_strips, job);
}

static svdimg_status start_drawing(svdimg_context *context, const svdimg_pca *pca,
                                   const svdimg_image *images, drawing_job *job)
{
    const svdimg_model *model = job->model = &pca->model;
    if (model->kind != SVDIMG_PCA_BANDS || job->count == 0 || job->first >= model->components ||
        job->count > model->components - job->first)
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "the fit has no such components of bands");
    job->source = (band_source){images, model->features};
    job->strip_length = pca_strip_length(model->features);
    job->tasks = divide_up(model->observations, job->strip_length * STRIPS_TO_A_TASK);
    job->depth = 8;
    return SVDIMG_OK;
}

/* The scores of a component with no variance are only rounding, which is not worth stretching. */
static svdimg_status measure_ranges(svdimg_context *context, const svdimg_pca *pca,
                                    drawing_job *job)
{
    size_t size = job->tasks * job->count;
    score_range *found = job->task_ranges = allocate(size, sizeof *found);
    if (!found)
        return FAIL_MEMORY(context);
    for (size_t i = 0; i < size; i++)
        found[i] = job->ranges[i % job->count] = (score_range){INFINITY, -INFINITY};
    svdimg_status status = score_pixels(context, job);
    for (size_t i = 0; status == SVDIMG_OK && i < size; i++)
        widen_range(&job->ranges[i % job->count], (const double[]){found[i].low, found[i].high}, 2);
    for (size_t k = 0; k < job->count; k++)
        if (pca->singular_values[job->first + k] == 0)
            job->ranges[k] = (score_range){0, 0};
    release(found);
    job->task_ranges = NULL;
    return status;
}

static svdimg_status draw_bands(svdimg_context *context, const svdimg_pca *pca,
                                const svdimg_image *images, drawing_job *job,
                                svdimg_image *pictures)
{
    TRY(start_drawing(context, pca, images, job));
    for (size_t i = 0, bands = 0; bands < job->source.bands; bands += (size_t)images[i++].channels)
        job->depth = images[i].depth > job->depth ? images[i].depth : job->depth;
    for (size_t k = 0; k < job->count; k++) {
        TRY(svdimg_image_create(context, images->width, images->height, 1, job->depth, false,
                                &pictures[k]));
        job->planes[k] = pictures[k].planes[0];
    }
    TRY(measure_ranges(context, pca, job));
    return score_pixels(context, job);
}

svdimg_status svdimg_draw_bands(svdimg_context *context, const svdimg_pca *pca,
                                const svdimg_image *images, size_t first, size_t count,
                                svdimg_image *pictures)
{
    CALL(context);
    memset(pictures, 0, count * sizeof *pictures);
    drawing_job job = {.first = first, .count = count};
    svdimg_status status = draw_bands(context, pca, images, &job, pictures);
    for (size_t k = 0; k < count && status != SVDIMG_OK; k++)
        svdimg_image_free(&pictures[k]);
    return status;
}

/* Without centring, the scores have a mean of their own. */
static score_range usual_range(const svdimg_pca *pca, size_t component)
{
    const svdimg_model *model = &pca->model;
    double mean = 0, sigma = pca->singular_values[component];
    for (size_t j = 0; j < model->features; j++)
        mean += model->directions[component * model->features + j] *
                (pca->mean[j] - model->center[j]) / model->scale[j];
    double variance = sigma * sigma / (double)model->observations - mean * mean;
    double reach = FALSE_COLOR_REACH * sqrt(fmax(variance, 0));
    return (score_range){mean - reach, mean + reach};
}

svdimg_status svdimg_draw_false_color(svdimg_context *context, const svdimg_pca *pca,
                                      const svdimg_image *images, svdimg_image *picture)
{
    CALL(context);
    *picture = (svdimg_image){0};
    drawing_job job = {.count = min_size(3, pca->model.components)};
    TRY(start_drawing(context, pca, images, &job));
    TRY(svdimg_image_create(context, images->width, images->height, 3, 8, false, picture));
    for (size_t k = 0; k < 3; k++) {
        job.planes[k] = picture->planes[k];
        if (k < job.count)
            job.ranges[k] = usual_range(pca, k);
        else
            memset(job.planes[k], 128, pca->model.observations);
    }
    svdimg_status status = score_pixels(context, &job);
    if (status != SVDIMG_OK)
        svdimg_image_free(picture);
    return status;
}
