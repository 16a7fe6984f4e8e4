/* Principal components of pixels, and pictures of their scores. */
#include "pca/images.h"

#include "base/context.h"
#include "base/parallel.h"
#include "base/sizes.h"
#include "image/image.h"
#include "linalg/blas.h"
#include "pca/fit.h"

#include <cblas.h>
#include <math.h>

enum { STRIP_SAMPLES = 1 << 14, LEAST_STRIP = 128, STRIPS_TO_A_TASK = 16, GROUPS = 32 };

static const double FALSE_COLOR_DEVIATIONS = 2.5; /* each way from the mean */

/* Variances under this share of the first are the covariance's rounding, and are given as 0. */
static const double LEAST_VARIANCE = 1e-12;

/* How many pixels to read at a time. */
static size_t strip_length(size_t bands)
{
    return max_size(STRIP_SAMPLES / bands, LEAST_STRIP);
}

/* Fills the strip with `count` pixels of one band after another. */
static void read_pixels(const svdimg_image *image, size_t bands, size_t first, size_t count,
                        double *strip)
{
    for (const double *end = strip + bands * count; strip < end; image++)
        for (int c = 0; c < image->channels; c++, strip += count)
            read_samples(image, c, first, count, strip);
}

/* Each group of pixels has a sum for every band, and then one for every product of two. */
typedef struct {
    const svdimg_image *images;
    size_t bands, pixels;
    double first[SVDIMG_MAX_BANDS]; /* the pixel that the others are measured from */
    double *sums;
} sums_job;

static svdimg_status sum_group(void *argument, size_t index, void *scratch)
{
    const sums_job *job = argument;
    size_t bands = job->bands, length = strip_length(bands),
           end = job->pixels * (index + 1) / GROUPS;
    double *sums = job->sums + index * bands * (bands + 1), *strip = scratch;
    for (size_t first = job->pixels * index / GROUPS; first < end; first += length) {
        size_t count = min_size(length, end - first);
        read_pixels(job->images, bands, first, count, strip);
        for (size_t j = 0; j < bands; j++) {
            double sum = 0, origin = job->first[j];
#pragma omp simd reduction(+ : sum)
            for (size_t i = j * count; i < (j + 1) * count; i++)
                sum += strip[i] -= origin;
            sums[j] += sum;
        }
        cblas_dsyrk(CblasRowMajor, CblasUpper, CblasNoTrans, (int)bands, (int)count, 1, strip,
                    (int)count, 1, sums + bands, (int)bands);
    }
    return SVDIMG_OK;
}

static svdimg_status find_covariance(svdimg_context *context, sums_job *job,
                                     const svdimg_pca_options *options, svdimg_pca *pca)
{
    USE_BLAS(context);
    size_t bands = job->bands, size = bands * (bands + 1);
    SCOPED_BLOCK double *sums = job->sums = allocate_zeroed(GROUPS, size * sizeof *sums);
    pca->covariance = allocate(bands, bands * sizeof(double));
    if (!sums || !pca->covariance)
        return FAIL_MEMORY(context);
    read_pixels(job->images, bands, 0, 1, job->first);
    TRY(parallel_for(context, GROUPS, strip_length(bands) * bands * sizeof(double), sum_group,
                     job));
    for (size_t i = size; i < GROUPS * size; i++)
        sums[i % size] += sums[i];
    double *products = sums + bands, squares[SVDIMG_MAX_BANDS], n = (double)job->pixels;
    cblas_dcopy((int)bands, products, (int)bands + 1, squares, 1);
    TRY(pca_set_center_and_scale(context, (feature_sums){job->first, sums, squares, 1}, options,
                                 pca));
    const double *mean = pca->mean, *scale = pca->model.scale;
    for (size_t i = 0; i < bands; i++)
        for (size_t j = i; j < bands; j++) {
            double product = products[i * bands + j] - sums[i] * sums[j] / n;
            product += options->no_center ? n * mean[i] * mean[j] : 0;
            pca->covariance[i * bands + j] = pca->covariance[j * bands + i] =
                product / (scale[i] * scale[j] * (n - 1));
        }
    return SVDIMG_OK;
}

svdimg_status svdimg_pca_bands(svdimg_context *context, const svdimg_image *images, size_t count,
                               const svdimg_pca_options *options, svdimg_pca *pca)
{
    CALL(context);
    *pca = (svdimg_pca){0};
    TRY(pictures_check(context, images, count));
    sums_job job = {.images = images, .pixels = images->width * images->height};
    for (size_t i = 0; i < count; i++)
        job.bands += (size_t)images[i].channels;
    if (job.bands > SVDIMG_MAX_BANDS)
        return FAIL(context, SVDIMG_OVER_LIMIT, "%zu bands are past the limit of %d", job.bands,
                    SVDIMG_MAX_BANDS);
    SCOPED(svdimg_pca_free)
    svdimg_pca fit = {
        .model = {SVDIMG_PCA_BANDS, .width = images->width, .height = images->height}};
    svdimg_pca_options chosen = options ? *options : (svdimg_pca_options){0};
    TRY(pca_allocate(context, job.pixels, job.bands, &chosen, &fit));
    /* The bands are not one matrix in memory, so this decomposes their covariance. */
    TRY(find_covariance(context, &job, &chosen, &fit));
    matrix_view covariance = matrix_of(fit.covariance, SVDIMG_ENTRIES_DOUBLE, job.bands, job.bands);
    spectrum found;
    TRY(spectrum_exactly(context, &covariance, &found));
    for (size_t k = 0; k < fit.count; k++) {
        double variance = found.sigma[k] > LEAST_VARIANCE * found.sigma[0] ? found.sigma[k] : 0;
        fit.singular_values[k] = sqrt(variance * (double)(job.pixels - 1));
    }
    TRY(pca_set_directions(context, &found, &chosen, &fit));
    *pca = TAKE(fit);
    return SVDIMG_OK;
}

typedef struct {
    double low, high;
} score_range;

typedef struct {
    const svdimg_model *model;
    const svdimg_image *images;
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

/* Centring would shift the scores and their range alike, so it is left out. */
static svdimg_status score_strips(void *argument, size_t index, void *scratch)
{
    const drawing_job *job = argument;
    const svdimg_model *model = job->model;
    double *strip = scratch, *scores = strip + job->strip_length * model->features;
    size_t first = index * STRIPS_TO_A_TASK * job->strip_length;
    size_t end = min_size(first + STRIPS_TO_A_TASK * job->strip_length, model->observations);
    for (; first < end; first += job->strip_length) {
        size_t length = min_size(job->strip_length, end - first);
        int bands = (int)model->features, n = (int)length;
        read_pixels(job->images, model->features, first, length, strip);
        for (size_t j = 0; j < model->features; j++)
            if (model->scale[j] != 1)
                cblas_dscal(n, 1 / model->scale[j], strip + j * length, 1);
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)job->count, n, bands, 1,
                    model->directions + job->first * model->features, bands, strip, n, 0, scores,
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
    size_t scratch = job->strip_length * (job->model->features + job->count) * sizeof(double);
    return parallel_for(context, job->tasks, scratch, score_strips, job);
}

static svdimg_status start_drawing(svdimg_context *context, const svdimg_pca *pca,
                                   const svdimg_image *images, drawing_job *job)
{
    const svdimg_model *model = job->model = &pca->model;
    if (model->kind != SVDIMG_PCA_BANDS || job->count == 0 || job->first >= model->components ||
        job->count > model->components - job->first)
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "the fit has no such components of bands");
    job->images = images;
    job->strip_length = strip_length(model->features);
    job->tasks = divide_up(model->observations, job->strip_length * STRIPS_TO_A_TASK);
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
    TRY(start_drawing(context, pca, images, job));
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

static score_range usual_range(const svdimg_pca *pca, size_t component)
{
    const svdimg_model *model = &pca->model;
    double mean = 0, center = 0, sigma = pca->singular_values[component];
    for (size_t j = 0; j < model->features; j++) {
        double weight = model->directions[component * model->features + j] / model->scale[j];
        mean += weight * pca->mean[j];
        center += weight * model->center[j];
    }
    double variance =
        sigma * sigma / (double)model->observations - (mean - center) * (mean - center);
    double half = FALSE_COLOR_DEVIATIONS * sqrt(fmax(variance, 0));
    return (score_range){mean - half, mean + half};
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
