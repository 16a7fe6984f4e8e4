/* The scores of pixels, as numbers and as pictures. */
#include "pca/bands.h"

#include "base/context.h"
#include "base/parallel.h"
#include "image/image.h"
#include "linalg/blas.h"
#include "stack/samples.h"

#include <cblas.h>

enum { STRIPS_TO_A_TASK = 16 };

static const double FALSE_COLOR_DEVIATIONS = 2.5; /* each way from the mean */

typedef struct {
    double low, high;
} score_range;

typedef struct {
    const svdimg_model *model;
    band_source source;
    size_t pixels, first, count; /* of the pixels; and the components */
    size_t strip_length, tasks;
    score_range *task_ranges; /* while measuring: `count` of them for each task */
    score_range ranges[SVDIMG_MAX_BANDS];
    void *planes[SVDIMG_MAX_BANDS];
    int depth; /* 32 for floats, which are the scores less these centres, times these weights */
    double centers[SVDIMG_MAX_BANDS], weights[SVDIMG_MAX_BANDS];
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

/* An empty range gives mid-grey, and NaN black. */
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

/* Centring would shift the scores and their range alike, so it is left out. */
static svdimg_status score_strips(void *argument, size_t index, void *scratch)
{
    const drawing_job *job = argument;
    const svdimg_model *model = job->model;
    double *strip = scratch, *scores = strip + job->strip_length * model->features;
    size_t first = index * STRIPS_TO_A_TASK * job->strip_length;
    size_t end = min_size(first + STRIPS_TO_A_TASK * job->strip_length, job->pixels);
    for (; first < end; first += job->strip_length) {
        size_t length = min_size(job->strip_length, end - first);
        int bands = (int)model->features, n = (int)length;
        read_pixels(&job->source, first, length, strip);
        for (size_t j = 0; j < model->features; j++)
            if (model->scale[j] != 1)
                cblas_dscal(n, 1 / model->scale[j], strip + j * length, 1);
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)job->count, n, bands, 1,
                    model->directions + job->first * model->features, bands, strip, n, 0, scores,
                    n);
        for (size_t k = 0; k < job->count; k++)
            if (job->task_ranges)
                widen_range(&job->task_ranges[index * job->count + k], scores + k * length, length);
            else if (job->depth == 32)
                for (size_t i = 0; i < length; i++)
                    ((float *)job->planes[k])[first + i] =
                        (float)((scores[k * length + i] - job->centers[k]) * job->weights[k]);
            else
                paint(scores + k * length, length, job->ranges[k], job->depth,
                      (char *)job->planes[k] + first * sample_bytes(job->depth));
    }
    return SVDIMG_OK;
}

static svdimg_status score_pixels(svdimg_context *context, drawing_job *job)
{
    USE_BLAS(context);
    size_t scratch = job->strip_length * (job->model->features + job->count) * sizeof(double);
    return parallel_for(context, job->tasks, scratch, score_strips, job);
}

static svdimg_status start_drawing(svdimg_context *context, const svdimg_pca *pca,
                                   band_source source, drawing_job *job)
{
    const svdimg_model *model = job->model = &pca->model;
    if (model->kind != SVDIMG_PCA_BANDS || job->count == 0 || job->first >= model->components ||
        job->count > model->components - job->first)
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "the fit has no such components of bands");
    const svdimg_stack *stack = source.images ? NULL : source.stack;
    if (!source.images && (!stack || stack->width != model->width ||
                           stack->height != model->height || band_count(stack) != model->features))
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "this is not the stack that was fitted");
    job->source = (band_source){source.images, stack, model->features};
    job->pixels = model->width * model->height;
    job->strip_length = strip_length(model->features);
    job->tasks = divide_up(job->pixels, job->strip_length * STRIPS_TO_A_TASK);
    job->depth = 8;
    return SVDIMG_OK;
}

/* The scores of a component with no variance are only rounding, which is not worth stretching. */
static svdimg_status measure_ranges(svdimg_context *context, const svdimg_pca *pca,
                                    drawing_job *job)
{
    size_t size = job->tasks * job->count;
    SCOPED_BLOCK score_range *found = job->task_ranges = allocate(size, sizeof *found);
    if (!found)
        return FAIL_MEMORY(context);
    for (size_t i = 0; i < size; i++)
        found[i] = job->ranges[i % job->count] = (score_range){INFINITY, -INFINITY};
    TRY(score_pixels(context, job));
    for (size_t i = 0; i < size; i++)
        widen_range(&job->ranges[i % job->count], (const double[]){found[i].low, found[i].high}, 2);
    for (size_t k = 0; k < job->count; k++)
        if (pca->singular_values[job->first + k] == 0)
            job->ranges[k] = (score_range){0, 0};
    job->task_ranges = NULL;
    return SVDIMG_OK;
}

static svdimg_status draw_bands(svdimg_context *context, const svdimg_pca *pca,
                                const svdimg_image *images, drawing_job *job,
                                svdimg_image *pictures)
{
    TRY(start_drawing(context, pca, (band_source){images, .stack = NULL}, job));
    for (size_t i = 0, bands = 0; bands < job->model->features;
         bands += (size_t)images[i++].channels)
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

/* Before centring. */
static double score_of(const svdimg_model *model, size_t component, const double *features)
{
    double score = 0;
    for (size_t j = 0; j < model->features; j++)
        score += model->directions[component * model->features + j] / model->scale[j] * features[j];
    return score;
}

static score_range usual_range(const svdimg_pca *pca, size_t component)
{
    const svdimg_model *model = &pca->model;
    double mean = score_of(model, component, pca->mean),
           center = score_of(model, component, model->center);
    double sigma = pca->singular_values[component];
    double variance =
        sigma * sigma / (double)model->observations - (mean - center) * (mean - center);
    double half = FALSE_COLOR_DEVIATIONS * sqrt(fmax(variance, 0));
    return (score_range){mean - half, mean + half};
}

static svdimg_status draw_false_color(svdimg_context *context, const svdimg_pca *pca,
                                      band_source source, svdimg_image *picture)
{
    CALL(context);
    *picture = (svdimg_image){0};
    drawing_job job = {.count = min_size(3, pca->model.components)};
    TRY(start_drawing(context, pca, source, &job));
    TRY(svdimg_image_create(context, pca->model.width, pca->model.height, 3, 8, false, picture));
    for (size_t k = 0; k < 3; k++) {
        job.planes[k] = picture->planes[k];
        if (k < job.count)
            job.ranges[k] = usual_range(pca, k);
        else
            memset(job.planes[k], 128, job.pixels);
    }
    svdimg_status status = score_pixels(context, &job);
    if (status != SVDIMG_OK)
        svdimg_image_free(picture);
    return status;
}

svdimg_status svdimg_draw_false_color(svdimg_context *context, const svdimg_pca *pca,
                                      const svdimg_image *images, svdimg_image *picture)
{
    return draw_false_color(context, pca, (band_source){images, .stack = NULL}, picture);
}

svdimg_status svdimg_draw_stack_false_color(svdimg_context *context, const svdimg_pca *pca,
                                            const svdimg_stack *stack, svdimg_image *picture)
{
    return draw_false_color(context, pca, (band_source){.stack = stack}, picture);
}

svdimg_status svdimg_band_scores(svdimg_context *context, const svdimg_pca *pca,
                                 const svdimg_image *images, const svdimg_stack *stack,
                                 float *scores)
{
    CALL(context);
    const svdimg_model *model = &pca->model;
    drawing_job job = {.count = model->components};
    TRY(start_drawing(context, pca, (band_source){images, stack, 0}, &job));
    job.depth = 32;
    for (size_t k = 0; k < job.count; k++) {
        job.planes[k] = scores + k * job.pixels;
        job.weights[k] = pca->singular_values[k] > 0;
        job.centers[k] = score_of(model, k, model->center);
    }
    return score_pixels(context, &job);
}
