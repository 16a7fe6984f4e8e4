#include "pca/fit.h"

#include "base/parallel.h"
#include "linalg/blas.h"
#include "linalg/factors.h"
#include "linalg/spectrum.h"
#include "linalg/triangle.h"
#include "linalg/truncated.h"
#include "pca/projection.h"

#include <cblas.h>
#include <math.h>

enum { BLOCK_COLUMNS = 1024 };

/* The whole spectrum costs less than the kept components alone where the short side is under the
 * first, or under the second times their number. */
enum { TRUNCATED_SIDE = 800, SIDE_PER_COMPONENT = 6 };

/* Within these, no square or sum of squares overflows or loses digits. */
static const double LARGEST_SIZE = 1e140, SMALLEST_SPREAD = 1e-140;

svdimg_status pca_allocate(svdimg_context *context, size_t observations, size_t features,
                           const svdimg_pca_options *options, svdimg_pca *pca)
{
    if (observations < 2)
        return FAIL(context, SVDIMG_BAD_ARGUMENT,
                    "principal components need at least 2 observations, and this has %zu",
                    observations);
    if (features == 0 || max_size(features, observations) > INT32_MAX)
        return FAIL(context, SVDIMG_BAD_ARGUMENT,
                    "there must be from 1 to 2^31 features and observations");
    if (!(options->variance >= 0 && options->variance <= 1))
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "the share of variance must be from 0 to 1");
    svdimg_model *model = &pca->model;
    model->observations = observations;
    model->features = features;
    model->center = allocate(features, sizeof(double));
    model->scale = allocate(features, sizeof(double));
    pca->count = min_size(observations, features);
    pca->mean = allocate(features + 3 * pca->count, sizeof(double));
    if (!model->center || !model->scale || !pca->mean)
        return FAIL_MEMORY(context);
    pca->singular_values = pca->mean + features;
    pca->variances = pca->singular_values + pca->count;
    pca->explained = pca->variances + pca->count;
    return SVDIMG_OK;
}

svdimg_status pca_set_center_and_scale(svdimg_context *context, feature_sums found,
                                       const svdimg_pca_options *options, svdimg_pca *pca)
{
    svdimg_model *model = &pca->model;
    double n = (double)model->observations, largest = 0;
    for (size_t j = 0; j < model->features; j++) {
        double shift = found.sums[j] / n / found.unit;
        double squares = found.squares[j] / n / (found.unit * found.unit);
        double spread = sqrt(fmax(squares - shift * shift, 0)),
               mean = found.first[j] / found.unit + shift;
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

/* From the singular values, and the sum of the squares of any that are not listed: the variances
 * and their shares. Returns the total variance. */
static double set_variances(svdimg_pca *pca, double unlisted)
{
    double degrees = (double)(pca->model.observations - 1), total = unlisted / degrees;
    for (size_t k = 0; k < pca->count; k++)
        total += pca->variances[k] = pow(pca->singular_values[k], 2) / degrees;
    for (size_t k = 0; k < pca->count; k++)
        pca->explained[k] = pca->variances[k] / total;
    return total;
}

static void choose_components(const svdimg_pca_options *options, svdimg_pca *pca)
{
    double total = set_variances(pca, 0), kept = 0;
    size_t needed = 0;
    for (size_t k = 0; k < pca->count; k++) {
        /* The margin keeps rounding from adding a component where the share is met exactly. */
        needed += kept < options->variance * total * (1 - 1e-13);
        kept += pca->variances[k];
    }
    pca->model.components = options->components     ? min_size(options->components, pca->count)
                            : options->variance > 0 ? max_size(needed, 1)
                                                    : pca->count;
}

typedef struct {
    const matrix_view *data;
    feature_sums found;
} sums_job;

static svdimg_status sum_columns(void *argument, size_t index, void *scratch)
{
    const sums_job *job = argument;
    size_t left = index * BLOCK_COLUMNS, count = min_size(BLOCK_COLUMNS, job->data->columns - left);
    double *first = job->found.first + left, *sums = job->found.sums + left;
    double *squares = job->found.squares + left, *row = scratch;
    SIMD_CALL(read_doubles)(job->data, (matrix_block){0, left, 1, count}, 1, first, count);
    for (size_t i = 0; i < job->data->rows; i++) {
        SIMD_CALL(read_doubles)(job->data, (matrix_block){i, left, 1, count}, 1, row, count);
#pragma omp simd
        for (size_t j = 0; j < count; j++) {
            double offset = row[j] - first[j];
            sums[j] += offset;
            squares[j] += offset * offset;
        }
    }
    return SVDIMG_OK;
}

/* The directions are the right singular vectors. A tall matrix can spare the left ones. */
static svdimg_status take_directions(svdimg_context *context, const spectrum *found,
                                     svdimg_model *model)
{
    size_t size = model->features;
    if (is_wide(&found->matrix)) {
        svdimg_factors factors;
        TRY(spectra_factors(context, found, 1, model->components, &factors));
        model->directions = factors.v;
        factors.v = NULL;
        svdimg_factors_free(&factors);
        return SVDIMG_OK;
    }
    USE_BLAS(context);
    model->directions = allocate(model->components, size * sizeof(double));
    if (!model->directions)
        return FAIL_MEMORY(context);
    svdimg_status status = spectrum_short_vectors(found, model->components, model->directions);
    if (status == SVDIMG_NO_CONVERGENCE)
        return FAIL(context, status, "LAPACK found no singular vectors");
    if (status != SVDIMG_OK)
        return FAIL_MEMORY(context);
    for (double *v = model->directions; v < model->directions + model->components * size; v += size)
        cblas_dscal((int)size, conventional_sign(v, size), v, 1);
    return SVDIMG_OK;
}

svdimg_status pca_set_directions(svdimg_context *context, spectrum *found,
                                 const svdimg_pca_options *options, svdimg_pca *pca)
{
    choose_components(options, pca);
    svdimg_status status = take_directions(context, found, &pca->model);
    spectrum_free(found);
    return status;
}

/* Rounding to pixel levels hides all that the fast route loses, so only tables need the exact one.
 */
static svdimg_status decompose(svdimg_context *context, const matrix_view *data,
                               const svdimg_pca_options *options, svdimg_pca *pca)
{
    spectrum found;
    TRY(data->type == SVDIMG_ENTRIES_DOUBLE ? spectrum_exactly(context, data, &found)
                                            : spectra_compute(context, data, 1, &found));
    memcpy(pca->singular_values, found.sigma, pca->count * sizeof(double));
    return pca_set_directions(context, &found, options, pca);
}

static bool is_worth_truncating(const matrix_view *data, const svdimg_pca_options *options)
{
    size_t side = short_side(data);
    return side > TRUNCATED_SIDE && data->type != SVDIMG_ENTRIES_DOUBLE &&
           (options->components ? options->components < side / SIDE_PER_COMPONENT
                                : options->variance > 0 && options->variance < 0.999);
}

static svdimg_status find_kept_only(svdimg_context *context, const matrix_view *data,
                                    const svdimg_pca_options *options, svdimg_pca *pca)
{
    matrix_set set = matrix_set_of(data, 1);
    TRY(matrix_set_scale(context, &set));
    rank_goal goal = {options->components, 1 - options->variance, .closely = true};
    SCOPED(svdimg_factors_free) svdimg_factors factors = {0};
    TRY(truncated_factors(context, &set, goal, &factors));
    pca->count = pca->model.components = factors.rank;
    for (size_t k = 0; k < factors.rank; k++)
        pca->singular_values[k] = factors.sigma[k] / data->unit;
    set_variances(pca, pow(factors.error / data->unit, 2));
    pca->model.directions = TAKE(factors.v);
    return SVDIMG_OK;
}

/* With the data. */
static double fit_bytes(const svdimg_context *context, const matrix_view *data,
                        const svdimg_pca_options *options)
{
    size_t side = short_side(data),
           kept = options->components ? min_size(options->components, side) : side;
    double rows = options->no_scores ? 0 : (double)data->rows, columns = (double)data->columns;
    double exact = data->type == SVDIMG_ENTRIES_DOUBLE ? triangle_bytes(data) : 0;
    return spectra_bytes(context, data, 1, NULL, side) + exact +
           ((double)kept * (rows + columns) + 8 * columns) * sizeof(double);
}

svdimg_status pca_fit(svdimg_context *context, matrix_view data, const svdimg_pca_options *options,
                      bool kept_only, svdimg_pca *pca)
{
    TRY(pca_allocate(context, data.rows, data.columns, options, pca));
    bool truncates = kept_only && is_worth_truncating(&data, options);
    if (!truncates)
        TRY(context_admit(context, fit_bytes(context, &data, options)));
    SCOPED_BLOCK double *room = allocate_zeroed(data.columns, 3 * sizeof *room);
    if (!room)
        return FAIL_MEMORY(context);
    svdimg_model *model = &pca->model;
    sums_job job = {&data, {room, room + data.columns, room + 2 * data.columns, data.unit}};
    TRY(parallel_for(context, divide_up(data.columns, BLOCK_COLUMNS),
                     BLOCK_COLUMNS * sizeof(double), sum_columns, &job));
    TRY(pca_set_center_and_scale(context, job.found, options, pca));
    for (size_t j = 0; j < data.columns; j++)
        room[j] = model->center[j] * data.unit;
    data.means = options->no_center ? NULL : room;
    data.divisors = options->standardize ? model->scale : NULL;
    TRY((truncates ? find_kept_only : decompose)(context, &data, options, pca));
    if (options->no_scores)
        return SVDIMG_OK;
    model->scores = allocate(data.rows, model->components * sizeof(double));
    if (!model->scores)
        return FAIL_MEMORY(context);
    return pca_project(context, model, &data, model->scores, NULL);
}

void svdimg_pca_free(svdimg_pca *pca)
{
    svdimg_model_free(&pca->model);
    release(pca->mean);
    release(pca->covariance);
    *pca = (svdimg_pca){0};
}
