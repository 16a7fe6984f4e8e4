/* The fit. With few features it is the eigenproblem of their covariance, summed strip by strip.
 * With few observations it is the SVD of the centred matrix, solved on that side. */
#include "pca/fit.h"

#include "base/context.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "linalg/blas.h"
#include "linalg/factors.h"
#include "linalg/spectrum.h"

#include <cblas.h>
#include <math.h>

enum {
    STRIP_ENTRIES = 1 << 14,
    PRODUCT_STRIP = 128, /* BLAS is slow on fewer */
    MOST_GROUPS = 32,
    GROUPS_BYTES = 32 << 20,
};

/* Singular values under this share of the first are rounding, and are reported as 0. */
static const double REPORTED_FLOOR = 1e-6;

/* Within these, no square or sum of squares overflows or loses digits. */
static const double LARGEST_SIZE = 1e140, SMALLEST_SPREAD = 1e-140;

/* A sum over the observations. Each group of them has its own, and those are added in order. */
typedef struct sum_job {
    const pca_data *data;
    const svdimg_model *model;
    void (*add_strip)(const struct sum_job *job, size_t first, size_t count, double *strip,
                      double *sums);
    size_t size, strip_length, group_length;
    double *sums;
} sum_job;

size_t pca_strip_length(size_t features)
{
    return features > STRIP_ENTRIES / 2 ? 1 : max_size(STRIP_ENTRIES / features, PRODUCT_STRIP);
}

void pca_read_strip(const pca_data *data, const svdimg_model *model, size_t first, size_t count,
                    double *strip)
{
    data->read(data->source, first, count, strip);
    SIMD_CALL(pca_normalise)(data, model, count, strip);
}

static svdimg_status sum_group(void *argument, size_t index, void *scratch)
{
    const sum_job *job = argument;
    size_t first = index * job->group_length;
    size_t end = min_size(first + job->group_length, job->data->observations);
    for (; first < end; first += job->strip_length)
        job->add_strip(job, first, min_size(job->strip_length, end - first), scratch,
                       job->sums + index * job->size);
    return SVDIMG_OK;
}

/* Leaves the total at the start of job->sums, which the caller frees. */
static svdimg_status sum_observations(svdimg_context *context, sum_job *job)
{
    size_t observations = job->data->observations, bytes = job->size * sizeof(double);
    size_t groups = max_size(2, min_size(MOST_GROUPS, GROUPS_BYTES / bytes));
    job->group_length = max_size(divide_up(observations, groups), PRODUCT_STRIP);
    job->strip_length = min_size(job->strip_length, observations);
    groups = divide_up(observations, job->group_length);
    job->sums = allocate_zeroed(groups, bytes);
    if (!job->sums)
        return FAIL_MEMORY(context);
    TRY(parallel_for(context, groups, job->strip_length * job->data->features * sizeof(double),
                     sum_group, job));
    for (size_t group = 1; group < groups; group++)
        for (size_t i = 0; i < job->size; i++)
            job->sums[i] += job->sums[group * job->size + i];
    return SVDIMG_OK;
}

static void add_moments(const sum_job *job, size_t first, size_t count, double *strip, double *sums)
{
    const pca_data *data = job->data;
    data->read(data->source, first, count, strip);
    SIMD_CALL(pca_add_moments)(data, strip, count, job->model->center, sums, sums + data->features);
}

static void add_products(const sum_job *job, size_t first, size_t count, double *strip,
                         double *sums)
{
    const pca_data *data = job->data;
    int features = (int)data->features;
    pca_read_strip(data, job->model, first, count, strip);
    cblas_dsyrk(CblasRowMajor, CblasUpper, data->by_feature ? CblasNoTrans : CblasTrans, features,
                (int)count, 1, strip, data->by_feature ? (int)count : features, 1, sums, features);
}

static svdimg_status set_center_and_scale(svdimg_context *context, const double *sums,
                                          const svdimg_pca_options *options, svdimg_pca *pca)
{
    svdimg_model *model = &pca->model;
    double n = (double)model->observations, largest = 0;
    for (size_t j = 0; j < model->features; j++) {
        double shift = sums[j] / n, squares = sums[model->features + j] / n;
        double spread = sqrt(fmax(squares - shift * shift, 0)), mean = model->center[j] + shift;
        if (!(fabs(mean) + sqrt(squares) < LARGEST_SIZE))
            return FAIL(context, SVDIMG_BAD_ARGUMENT,
                        "feature %zu holds NaN, infinity or numbers near 1e140 and beyond, whose "
                        "variance can't be stored; rescale it",
                        j + 1);
        if (spread < SMALLEST_SPREAD && (shift != 0 || spread != 0))
            return FAIL(context, SVDIMG_BAD_ARGUMENT,
                        "feature %zu varies by less than 1e-140; rescale it", j + 1);
        pca->mean[j] = mean;
        model->center[j] = options->no_center ? 0 : mean;
        model->scale[j] = options->standardize && spread > 0 ? spread : 1;
        largest = fmax(largest, spread + fabs(mean - model->center[j]));
    }
    if (largest < SMALLEST_SPREAD)
        return FAIL(context, SVDIMG_BAD_ARGUMENT,
                    "all the observations are the same, so there is no variance to explain");
    return SVDIMG_OK;
}

/* Measured from the first observation, a large offset cancels before anything is squared, and a
 * constant feature sums to exactly 0. */
static svdimg_status find_center_and_scale(svdimg_context *context, const pca_data *data,
                                           const svdimg_pca_options *options, svdimg_pca *pca)
{
    data->read(data->source, 0, 1, pca->model.center);
    sum_job job = {.data = data,
                   .model = &pca->model,
                   .add_strip = add_moments,
                   .size = 2 * data->features,
                   .strip_length = pca_strip_length(data->features)};
    svdimg_status status = sum_observations(context, &job);
    if (status == SVDIMG_OK)
        status = set_center_and_scale(context, job.sums, options, pca);
    release(job.sums);
    return status;
}

static svdimg_status find_covariance(svdimg_context *context, const pca_data *data, svdimg_pca *pca)
{
    size_t n = data->features;
    sum_job job = {.data = data,
                   .model = &pca->model,
                   .add_strip = add_products,
                   .size = n * n,
                   .strip_length = max_size(pca_strip_length(n), PRODUCT_STRIP)};
    svdimg_status status = sum_observations(context, &job);
    double *sums = pca->covariance = job.sums;
    for (size_t i = 0; status == SVDIMG_OK && i < n; i++)
        for (size_t j = i; j < n; j++)
            sums[j * n + i] = sums[i * n + j] /= (double)(data->observations - 1);
    return status;
}

/* From the singular values: the variances, their shares, and how many components to keep. */
static void choose_components(const svdimg_pca_options *options, svdimg_pca *pca)
{
    double total = 0, kept = 0;
    for (size_t k = 0; k < pca->count; k++) {
        double sigma = pca->singular_values[k];
        total += pca->variances[k] = sigma * sigma / (double)(pca->model.observations - 1);
    }
    size_t needed = 0;
    for (size_t k = 0; k < pca->count; k++) {
        pca->explained[k] = pca->variances[k] / total;
        /* The margin keeps rounding from adding a component where the share is met exactly. */
        needed += kept < options->variance * total * (1 - 1e-13);
        kept += pca->variances[k];
    }
    pca->model.components = options->components     ? min_size(options->components, pca->count)
                            : options->variance > 0 ? max_size(needed, 1)
                                                    : pca->count;
}

static svdimg_status solve_covariance(eigen_problem *problem, const svdimg_pca_options *options,
                                      svdimg_pca *pca)
{
    svdimg_model *model = &pca->model;
    size_t n = model->features;
    TRY(eigen_create(problem, n));
    double trace = 0;
    for (size_t j = 0; j < n; j++)
        trace += pca->covariance[j * n + j];
    for (size_t i = 0; i < n * n; i++)
        problem->matrix[i] = pca->covariance[i] / trace;
    TRY(eigen_values(problem));
    for (size_t k = 0; k < n; k++) {
        double sigma = sqrt(problem->values[k] * trace * (double)(model->observations - 1));
        bool reported = k == 0 || sigma >= REPORTED_FLOOR * pca->singular_values[0];
        pca->singular_values[k] = reported ? sigma : 0;
    }
    choose_components(options, pca);
    model->directions = allocate(model->components, n * sizeof(double));
    if (!model->directions)
        return SVDIMG_OUT_OF_MEMORY;
    TRY(eigen_vectors(problem, model->components, model->directions));
    for (double *v = model->directions; v < model->directions + model->components * n; v += n)
        cblas_dscal((int)n, conventional_sign(v, n), v, 1);
    return SVDIMG_OK;
}

static svdimg_status fit_tall(svdimg_context *context, const svdimg_pca_options *options,
                              svdimg_pca *pca)
{
    eigen_problem problem;
    svdimg_status status = solve_covariance(&problem, options, pca);
    eigen_free(&problem);
    if (status == SVDIMG_NO_CONVERGENCE)
        return FAIL(context, status, "LAPACK found no eigenvectors of the covariance");
    if (status != SVDIMG_OK)
        return FAIL_MEMORY(context);
    return SVDIMG_OK;
}

typedef struct {
    const pca_data *data;
    const svdimg_model *model;
    bool as_bytes;
    void *matrix;
    double *means;
} gather_job;

static svdimg_status gather_observation(void *argument, size_t index, void *scratch)
{
    (void)scratch;
    const gather_job *job = argument;
    size_t start = index * job->data->features;
    if (job->as_bytes)
        job->data->read_bytes(job->data->source, index, (uint8_t *)job->matrix + start);
    else
        pca_read_strip(job->data, job->model, index, 1, (double *)job->matrix + start);
    return SVDIMG_OK;
}

static svdimg_status decompose_wide(svdimg_context *context, gather_job *job,
                                    const svdimg_pca_options *options, spectrum *found,
                                    svdimg_pca *pca)
{
    size_t rows = job->data->observations, columns = job->data->features;
    TRY(parallel_for(context, rows, 0, gather_observation, job));
    matrix_view matrix = matrix_of(
        job->matrix, job->as_bytes ? SVDIMG_ENTRIES_UINT8 : SVDIMG_ENTRIES_DOUBLE, rows, columns);
    if (job->as_bytes) {
        for (size_t j = 0; j < columns; j++)
            job->means[j] = UINT8_MAX * pca->mean[j];
        matrix.unit = UINT8_MAX;
        matrix.means = options->no_center ? NULL : job->means;
    }
    TRY(job->as_bytes ? spectra_compute(context, &matrix, 1, found)
                      : spectrum_exactly(context, &matrix, found));
    memcpy(pca->singular_values, found->sigma, rows * sizeof(double));
    choose_components(options, pca);
    svdimg_factors factors;
    TRY(spectra_factors(context, found, 1, pca->model.components, &factors));
    pca->model.directions = factors.v;
    factors.v = NULL;
    svdimg_factors_free(&factors);
    return SVDIMG_OK;
}

static svdimg_status fit_wide(svdimg_context *context, const pca_data *data,
                              const svdimg_pca_options *options, svdimg_pca *pca)
{
    bool as_bytes = data->read_bytes && !options->standardize;
    gather_job job = {
        data, &pca->model, as_bytes,
        allocate(data->observations, data->features * (as_bytes ? 1 : sizeof(double))),
        allocate(data->features, sizeof(double))};
    spectrum found = {0};
    svdimg_status status = job.matrix && job.means
                               ? decompose_wide(context, &job, options, &found, pca)
                               : (svdimg_status)FAIL_MEMORY(context);
    spectrum_free(&found);
    release(job.matrix);
    release(job.means);
    return status;
}

static svdimg_status check_request(svdimg_context *context, const pca_data *data,
                                   const svdimg_pca_options *options)
{
    if (data->observations < 2)
        return FAIL(context, SVDIMG_BAD_ARGUMENT,
                    "principal components need at least 2 observations, and this has %zu",
                    data->observations);
    if (data->features == 0 || data->features > INT32_MAX)
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "there must be from 1 to 2^31 features");
    if (!(options->variance >= 0 && options->variance <= 1))
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "the share of variance must be from 0 to 1");
    double rows = (double)data->observations, columns = (double)data->features;
    double side = fmin(rows, columns),
           kept = options->components ? (double)options->components : side;
    double long_vectors = rows < columns ? (rows + fmin(kept, side) + 8) * columns : 0;
    double scores = options->no_scores ? 0 : rows * fmin(kept, side);
    return context_admit(context, (6 * side * side + long_vectors + scores) * sizeof(double));
}

svdimg_status pca_fit(svdimg_context *context, const pca_data *data,
                      const svdimg_pca_options *options, bool wants_covariance, svdimg_pca *pca)
{
    USE_BLAS(context);
    TRY(check_request(context, data, options));
    svdimg_model *model = &pca->model;
    model->observations = data->observations;
    model->features = data->features;
    model->center = allocate(data->features, sizeof(double));
    model->scale = allocate(data->features, sizeof(double));
    pca->count = min_size(data->observations, data->features);
    pca->mean = allocate(data->features + 3 * pca->count, sizeof(double));
    if (!model->center || !model->scale || !pca->mean)
        return FAIL_MEMORY(context);
    pca->singular_values = pca->mean + data->features;
    pca->variances = pca->singular_values + pca->count;
    pca->explained = pca->variances + pca->count;

    bool tall = data->features <= data->observations;
    TRY(find_center_and_scale(context, data, options, pca));
    if (tall || wants_covariance)
        TRY(find_covariance(context, data, pca));
    TRY(tall ? fit_tall(context, options, pca) : fit_wide(context, data, options, pca));
    if (options->no_scores)
        return SVDIMG_OK;
    model->scores = allocate(data->observations, model->components * sizeof(double));
    if (!model->scores)
        return FAIL_MEMORY(context);
    return pca_project(context, model, data, model->scores, NULL);
}

void svdimg_pca_free(svdimg_pca *pca)
{
    svdimg_model_free(&pca->model);
    release(pca->mean);
    release(pca->covariance);
    *pca = (svdimg_pca){0};
}
