#include "linalg/spectrum.h"

#include "base/context.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "linalg/blas.h"
#include "linalg/gram.h"
#include "linalg/long_vectors.h"
#include "linalg/triangle.h"

#include <cblas.h>
#include <float.h>
#include <math.h>

/* Shares of the first value. Squaring moves a value by about 10^-16 over its share, which is little
 * enough above SURVIVES_SQUARING. LAPACK's SVD moves one by less than SVD_ROUNDING. */
static const double SURVIVES_SQUARING = 0.02, SVD_ROUNDING = 2e-14;

void spectrum_free(spectrum *decomposed)
{
    release(decomposed->sigma);
    eigen_free(&decomposed->gram);
    release(decomposed->triangle);
    *decomposed = (spectrum){0};
}

double spectra_bytes(const svdimg_context *context, const matrix_view *matrices, size_t count,
                     const spectrum *spectra, size_t rank)
{
    size_t n = short_side(matrices), working_vectors = rank;
    for (size_t c = 0; spectra && c < count; c++)
        if (spectra[c].triangle)
            working_vectors = 7 * n;
        else if (eigen_has_ties(&spectra[c].gram, rank))
            working_vectors = 2 * n;
    size_t at_once = context->settings.threads > 1 ? count : 1;
    size_t beside = max_size(at_once * (rank + working_vectors),
                             gram_working_vectors(context, matrices, count));
    return (double)count * matrix_bytes(matrices) +
           (double)(count * n + beside) * (double)n * sizeof(double);
}

static void take_values(spectrum *found)
{
    const double *values = found->gram.values;
    double unit = found->scale * found->matrix.unit;
    /* What is too small to report still counts as error. The rounding errors of those values cancel
     * in their sum, so a whole tail is judged by the same bound as one value. */
    double rounding =
        DBL_EPSILON * (8 + sqrt((double)found->count)) * cblas_dasum((int)found->count, values, 1);
    double tail = -found->gram.excess;
    found->tails[found->count] = 0;
    for (size_t k = found->count; k-- > 0;) {
        tail += values[k];
        found->tails[k] = tail > rounding ? pow(sqrt(tail) / unit, 2) : 0;
        found->sigma[k] = values[k] > rounding ? sqrt(values[k]) / unit : 0;
        found->rank += found->sigma[k] > 0;
    }
}

static svdimg_status decompose(svdimg_context *context, const matrix_set *set, spectrum *spectra)
{
    const matrix_view *matrices = set->matrices;
    size_t count = set->count;
    USE_BLAS(context);
    size_t n = short_side(matrices);
    TRY(context_admit(context, spectra_bytes(context, matrices, count, NULL, 0)));
    double *grams[SVDIMG_MAX_CHANNELS];
    eigen_problem *problems[SVDIMG_MAX_CHANNELS];
    for (size_t c = 0; c < count; c++) {
        spectra[c] = (spectrum){
            .matrix = matrices[c], .count = n, .sigma = allocate(2 * n + 1, sizeof(double))};
        if (!spectra[c].sigma || eigen_create(&spectra[c].gram, n) != SVDIMG_OK)
            return FAIL_MEMORY(context);
        spectra[c].tails = spectra[c].sigma + n;
        spectra[c].scale = set->scales[c];
        grams[c] = spectra[c].gram.matrix;
        problems[c] = &spectra[c].gram;
    }
    TRY(gram_eigenvalues(context, matrices, set->scales, count, grams, problems));
    for (size_t c = 0; c < count; c++)
        take_values(&spectra[c]);
    return SVDIMG_OK;
}

svdimg_status spectra_of_set(svdimg_context *context, const matrix_set *set, spectrum *spectra)
{
    memset(spectra, 0, set->count * sizeof *spectra);
    svdimg_status status = decompose(context, set, spectra);
    for (size_t c = 0; c < set->count && status != SVDIMG_OK; c++)
        spectrum_free(&spectra[c]);
    return status;
}

svdimg_status spectra_compute(svdimg_context *context, const matrix_view *matrices, size_t count,
                              spectrum *spectra)
{
    memset(spectra, 0, count * sizeof *spectra);
    matrix_set set = matrix_set_of(matrices, count);
    TRY(matrix_set_scale(context, &set));
    return spectra_of_set(context, &set, spectra);
}

/* The value under which LAPACK's is given as 0. One that is tiny beside the first is still real if
 * some column is tiny too, as in diag(10^20, 1). */
static double rounding_floor(const spectrum *found, double rank_floor)
{
    double floor = fmin(rank_floor, SVD_ROUNDING * found->sigma[0]);
    for (size_t j = 0; j < found->count; j++) {
        double length = cblas_dnrm2((int)j + 1, found->triangle + j * found->count, 1);
        floor = length > 0 ? fmin(floor, sqrt(DBL_EPSILON) * length) : floor;
    }
    return floor;
}

static svdimg_status find_exact_values(void *argument, size_t index, void *scratch)
{
    (void)index, (void)scratch;
    spectrum *found = argument;
    TRY(triangle_svd(found->triangle, found->count, found->sigma, 0, NULL));
    double rank_floor = found->sigma[0] * (double)long_side(&found->matrix) * DBL_EPSILON;
    double floor = rounding_floor(found, rank_floor), unit = found->scale * found->matrix.unit;
    found->rank = 0;
    for (size_t k = found->count; k-- > 0;) {
        found->rank += found->sigma[k] > rank_floor;
        found->sigma[k] = found->sigma[k] > floor ? found->sigma[k] / unit : 0;
        found->tails[k] = found->tails[k + 1] + found->sigma[k] * found->sigma[k];
    }
    return SVDIMG_OK;
}

static svdimg_status refine(svdimg_context *context, spectrum *found)
{
    USE_BLAS(context);
    eigen_free(&found->gram);
    const matrix_view *matrix = &found->matrix;
    TRY(context_admit(context,
                      spectra_bytes(context, matrix, 1, NULL, 0) + triangle_bytes(matrix)));
    if (!(found->triangle = allocate(found->count, found->count * sizeof(double))))
        return FAIL_MEMORY(context);
    TRY(triangle_of(context, matrix, found->scale, found->triangle));
    return parallel_for(context, 1, 0, find_exact_values, found);
}

svdimg_status spectrum_refine(svdimg_context *context, spectrum *found)
{
    if (found->sigma[found->count - 1] >= SURVIVES_SQUARING * found->sigma[0])
        return SVDIMG_OK;
    svdimg_status status = refine(context, found);
    if (status != SVDIMG_OK)
        spectrum_free(found);
    return status;
}

svdimg_status spectrum_exactly(svdimg_context *context, const matrix_view *matrix, spectrum *found)
{
    TRY(spectra_compute(context, matrix, 1, found));
    return spectrum_refine(context, found);
}

svdimg_status spectrum_short_vectors(const spectrum *found, size_t rank, double *vectors)
{
    return found->triangle ? triangle_svd(found->triangle, found->count, NULL, rank, vectors)
                           : eigen_vectors(&found->gram, rank, vectors);
}

typedef struct {
    const spectrum *spectra;
    svdimg_factors *factors;
} vectors_job;

static svdimg_status find_vectors(void *argument, size_t index, void *scratch)
{
    (void)scratch;
    const vectors_job *job = argument;
    const spectrum *found = &job->spectra[index];
    svdimg_factors *factors = &job->factors[index];
    memcpy(factors->sigma, found->sigma, factors->rank * sizeof(double));
    factors->error = sqrt(found->tails[factors->rank]);
    return spectrum_short_vectors(found, factors->rank, short_vectors(factors));
}

static svdimg_status factorise(svdimg_context *context, const spectrum *spectra, size_t count,
                               size_t rank, svdimg_factors *factors)
{
    USE_BLAS(context);
    const matrix_view *shape = &spectra->matrix;
    double long_vectors = (double)(count * rank) * (double)long_side(shape) * sizeof(double);
    TRY(context_admit(context, spectra_bytes(context, shape, count, spectra, rank) + long_vectors));
    for (size_t c = 0; c < count; c++)
        TRY(factors_create(context, shape->rows, shape->columns, rank, &factors[c]));
    if (rank == 0)
        return SVDIMG_OK;
    TRY(parallel_for(context, count, 0, find_vectors, &(vectors_job){spectra, factors}));
    for (size_t c = 0; c < count; c++)
        TRY(factors_complete(context, &spectra[c].matrix, spectra[c].scale, &factors[c]));
    return SVDIMG_OK;
}

svdimg_status spectra_factors(svdimg_context *context, const spectrum *spectra, size_t count,
                              size_t rank, svdimg_factors *factors)
{
    memset(factors, 0, count * sizeof *factors);
    svdimg_status status = factorise(context, spectra, count, rank, factors);
    for (size_t c = 0; c < count && status != SVDIMG_OK; c++)
        svdimg_factors_free(&factors[c]);
    return status;
}
