/* Principal components of pixels. */
#include "pca/bands.h"

#include "base/context.h"
#include "base/parallel.h"
#include "base/sizes.h"
#include "image/image.h"
#include "linalg/blas.h"
#include "pca/fit.h"
#include "pca/images.h"
#include "stack/samples.h"

#include <cblas.h>
#include <math.h>

enum { STRIP_SAMPLES = 1 << 14, LEAST_STRIP = 128, GROUPS = 32 };

/* Variances under this share of the first are the covariance's rounding, and are given as 0. */
static const double LEAST_VARIANCE = 1e-12;

size_t strip_length(size_t bands)
{
    return max_size(STRIP_SAMPLES / max_size(bands, 1), LEAST_STRIP);
}

static void read_stack_pixels(const svdimg_stack *stack, size_t first, size_t count, double *strip)
{
    size_t bands = band_count(stack), width = stack->width;
    for (size_t band = 0; band < bands; band++) {
        matrix_view matrix = band_matrix(stack, band);
        for (size_t at = first, run; at < first + count; at += run) {
            run = min_size(width - at % width, first + count - at);
            SIMD_CALL(read_doubles)
            (&matrix, (matrix_block){at / width, at % width, 1, run}, 1,
             strip + band * count + at - first, 0);
        }
    }
    double mark = missing_mark(stack), unit = 1 / type_peak(stack->type);
    /* The first band gathers the marks, and then hands them to the rest. */
    for (size_t band = 0; band < bands && (stack->has_missing || is_float(stack->type)); band++)
        for (size_t i = 0; i < count; i++)
            strip[i] = is_missing(strip[band * count + i], mark) ? NAN : strip[i];
    for (size_t band = 0; band < bands; band++)
        for (size_t i = 0; i < count; i++)
            strip[band * count + i] = isnan(strip[i]) ? NAN : strip[band * count + i] * unit;
}

void read_pixels(const band_source *source, size_t first, size_t count, double *strip)
{
    const svdimg_image *image = source->images;
    if (!image)
        read_stack_pixels(source->stack, first, count, strip);
    for (const double *end = strip + source->bands * count; image && strip < end; image++)
        for (int c = 0; c < image->channels; c++, strip += count)
            read_samples(image, c, first, count, strip);
}

/* Each group of pixels has a sum for every band, and then one for every product of two. */
typedef struct {
    band_source source;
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
        read_pixels(&job->source, first, count, strip);
        for (size_t j = 0; j < bands; j++) {
            double sum = 0, origin = job->first[j];
#pragma omp simd reduction(+ : sum)
            for (size_t i = j * count; i < (j + 1) * count; i++)
                sum += strip[i] = isnan(strip[i]) ? 0 : strip[i] - origin;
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
    TRY(parallel_for(context, GROUPS, strip_length(bands) * bands * sizeof(double), sum_group,
                     job));
    for (size_t i = size; i < GROUPS * size; i++)
        sums[i % size] += sums[i];
    double *products = sums + bands, squares[SVDIMG_MAX_BANDS], n = (double)pca->model.observations;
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

/* Counts the pixels that are missing in no band, and takes the first of them. */
static svdimg_status find_pixels(svdimg_context *context, sums_job *job, size_t *count)
{
    const svdimg_stack *stack = job->source.stack;
    bool may_miss = stack && (stack->has_missing || is_float(stack->type));
    size_t length = strip_length(job->bands), first = 0;
    SCOPED_BLOCK double *strip = allocate(length * job->bands, sizeof *strip);
    if (!strip)
        return FAIL_MEMORY(context);
    *count = may_miss ? 0 : job->pixels;
    for (size_t at = 0; may_miss && at < job->pixels; at += length) {
        size_t size = min_size(length, job->pixels - at);
        read_pixels(&job->source, at, size, strip);
        for (size_t i = 0; i < size; i++)
            if (!isnan(strip[i]) && !(*count)++)
                first = at + i;
    }
    if (!*count)
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "every pixel is missing in some band");
    read_pixels(&job->source, first, 1, job->first);
    return SVDIMG_OK;
}

static svdimg_status fit_bands(svdimg_context *context, band_source source, size_t width,
                               size_t height, const svdimg_pca_options *options, svdimg_pca *pca)
{
    sums_job job = {source, source.bands, .pixels = width * height};
    if (job.bands > SVDIMG_MAX_BANDS)
        return FAIL(context, SVDIMG_OVER_LIMIT, "%zu bands are past the limit of %d", job.bands,
                    SVDIMG_MAX_BANDS);
    SCOPED(svdimg_pca_free)
    svdimg_pca fit = {.model = {SVDIMG_PCA_BANDS, .width = width, .height = height}};
    svdimg_pca_options chosen = options ? *options : (svdimg_pca_options){0};
    size_t observations;
    TRY(find_pixels(context, &job, &observations));
    TRY(pca_allocate(context, observations, job.bands, &chosen, &fit));
    /* The bands are not one matrix in memory, so this decomposes their covariance. */
    TRY(find_covariance(context, &job, &chosen, &fit));
    matrix_view covariance = matrix_of(fit.covariance, SVDIMG_ENTRIES_DOUBLE, job.bands, job.bands);
    spectrum found;
    TRY(spectrum_exactly(context, &covariance, &found));
    for (size_t k = 0; k < fit.count; k++) {
        double variance = found.sigma[k] > LEAST_VARIANCE * found.sigma[0] ? found.sigma[k] : 0;
        fit.singular_values[k] = sqrt(variance * (double)(observations - 1));
    }
    TRY(pca_set_directions(context, &found, &chosen, &fit));
    *pca = TAKE(fit);
    return SVDIMG_OK;
}

svdimg_status svdimg_pca_bands(svdimg_context *context, const svdimg_image *images, size_t count,
                               const svdimg_pca_options *options, svdimg_pca *pca)
{
    CALL(context);
    *pca = (svdimg_pca){0};
    TRY(pictures_check(context, images, count));
    band_source source = {.images = images};
    for (size_t i = 0; i < count; i++)
        source.bands += (size_t)images[i].channels;
    return fit_bands(context, source, images->width, images->height, options, pca);
}

svdimg_status svdimg_pca_stack_bands(svdimg_context *context, const svdimg_stack *stack,
                                     const svdimg_pca_options *options, svdimg_pca *pca)
{
    CALL(context);
    *pca = (svdimg_pca){0};
    TRY(stack_check(context, stack));
    return fit_bands(context, (band_source){NULL, stack, band_count(stack)}, stack->width,
                     stack->height, options, pca);
}
