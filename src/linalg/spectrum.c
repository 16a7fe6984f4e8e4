#include "linalg/spectrum.h"

#include "base/context.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "linalg/blas.h"
#include "linalg/gram.h"
#include "linalg/long_vectors.h"

#include <cblas.h>
#include <float.h>
#include <math.h>

void spectrum_free(spectrum *decomposed)
{
    release(decomposed->sigma);
    eigen_free(&decomposed->gram);
    *decomposed = (spectrum){0};
}

double spectra_bytes(const svdimg_context *context, const matrix_view *matrices, size_t count,
                     const spectrum *spectra, size_t rank)
{
    size_t n = short_side(matrices), working_vectors = rank;
    for (size_t c = 0; spectra && c < count; c++)
        if (tridiagonal_has_ties(&spectra[c].gram.reduced, rank))
            working_vectors = 2 * n;
    size_t at_once = context->settings.threads > 1 ? count : 1;
    return (double)count * matrix_bytes(matrices) +
           (double)(count * n + at_once * (rank + working_vectors)) * (double)n * sizeof(double);
}

typedef struct {
    spectrum *spectra;
    double scales[SVDIMG_MAX_CHANNELS];
} values_job;

/* Turns A A^T into that of the centred matrix. For integers, all is exact until the division. */
static void centre(double *gram, size_t size, double *sums)
{
    double n = (double)size, total = 0;
    for (size_t i = 0; i < size; i++) {
        sums[i] = 0;
        for (size_t j = 0; j < size; j++)
            sums[i] += gram[min_size(i, j) * size + max_size(i, j)];
        total += sums[i];
    }
    for (size_t i = 0; i < size; i++)
        for (size_t j = i; j < size; j++)
            gram[i * size + j] =
                (n * (n * gram[i * size + j] - sums[i] - sums[j]) + total) / (n * n);
}

static svdimg_status find_values(void *argument, size_t index, void *scratch)
{
    (void)scratch;
    const values_job *job = argument;
    spectrum *found = &job->spectra[index];
    if (found->matrix.centred)
        centre(found->gram.matrix, found->count, found->sigma);
    TRY(eigen_values(&found->gram));
    const double *values = found->gram.values;
    double unit = job->scales[index] * found->matrix.unit;
    /* What is too small to report still counts as error. The rounding errors of those values cancel
     * in their sum, so only a whole tail is judged against rounding. */
    double rounding =
        DBL_EPSILON * (8 + sqrt((double)found->count)) * cblas_dasum((int)found->count, values, 1);
    double tail = -found->gram.reduced.excess;
    found->tails[found->count] = 0;
    for (size_t k = found->count; k-- > 0;) {
        tail += values[k];
        found->tails[k] = tail > rounding ? pow(sqrt(tail) / unit, 2) : 0;
        bool reported = values[k] >= REPORTED_FLOOR * REPORTED_FLOOR * values[0];
        found->sigma[k] = reported ? sqrt(values[k]) / unit : 0;
        found->rank += found->sigma[k] > 0;
    }
    return SVDIMG_OK;
}

static svdimg_status decompose(svdimg_context *context, const matrix_view *matrices, size_t count,
                               spectrum *spectra)
{
    USE_BLAS(context);
    size_t n = short_side(matrices);
    TRY(context_admit(context, spectra_bytes(context, matrices, count, NULL, 0)));
    values_job job = {.spectra = spectra};
    double *grams[SVDIMG_MAX_CHANNELS];
    for (size_t c = 0; c < count; c++) {
        spectra[c] = (spectrum){
            .matrix = matrices[c], .count = n, .sigma = allocate(2 * n + 1, sizeof(double))};
        if (!spectra[c].sigma || eigen_create(&spectra[c].gram, n) != SVDIMG_OK)
            return FAIL_MEMORY(context);
        spectra[c].tails = spectra[c].sigma + n;
        job.scales[c] = matrix_scale(&matrices[c]);
        grams[c] = spectra[c].gram.matrix;
    }
    TRY(gram_matrices(context, matrices, job.scales, count, grams));
    return parallel_for(context, count, 0, find_values, &job);
}

svdimg_status spectra_compute(svdimg_context *context, const matrix_view *matrices, size_t count,
                              spectrum *spectra)
{
    memset(spectra, 0, count * sizeof *spectra);
    svdimg_status status = decompose(context, matrices, count, spectra);
    for (size_t c = 0; c < count && status != SVDIMG_OK; c++)
        spectrum_free(&spectra[c]);
    return status;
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
    return eigen_vectors(&found->gram, factors->rank, short_vectors(factors));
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
        TRY(factors_complete(context, &spectra[c].matrix, &factors[c]));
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
