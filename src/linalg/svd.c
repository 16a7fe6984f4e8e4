/* The truncated SVD of a caller's matrix. */
#include "base/context.h"
#include "linalg/blas.h"
#include "linalg/long_vectors.h"
#include "linalg/spectrum.h"
#include "linalg/truncated.h"

#include <math.h>

/* The share of the energy above which the Gram matrix gives a tail to far better than is promised.
 */
static const double SURVIVES_SQUARING = 1e-8;

static svdimg_status check_request(svdimg_context *context, const matrix_view *matrix, size_t rank)
{
    if (rank < 1 || rank > short_side(matrix))
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "a %zu x %zu matrix has no rank %zu",
                    matrix->rows, matrix->columns, rank);
    if (short_side(matrix) > SVDIMG_MAX_SIDE || long_side(matrix) > INT32_MAX)
        return FAIL(context, SVDIMG_OVER_LIMIT,
                    "the matrix is past the limit of %d on its short side and %d on its long one",
                    SVDIMG_MAX_SIDE, INT32_MAX);
    const double *entries = matrix->entries;
    for (size_t i = 0; i < matrix->rows * matrix->columns; i++)
        if (!isfinite(entries[i]))
            return FAIL(context, SVDIMG_BAD_ARGUMENT, "row %zu, column %zu is not a finite number",
                        i / matrix->columns + 1, i % matrix->columns + 1);
    return SVDIMG_OK;
}

static svdimg_status widen(svdimg_context *context, const matrix_view *matrix,
                           const truncation *found, svdimg_factors *factors)
{
    TRY(factors_create(context, matrix->rows, matrix->columns, found->rank, factors));
    size_t length = short_side(matrix);
    for (size_t k = 0; k < found->rank; k++) {
        const float *vector = layer_vector(found->layers, short_side_of(found->layers), k);
        for (size_t i = 0; i < length; i++)
            short_vectors(factors)[k * length + i] = vector[i];
        /* Rounding can swap two equal values. */
        factors->sigma[k] = fmin(found->sigma[0][k], k ? factors->sigma[k - 1] : INFINITY);
    }
    factors->error = sqrt(found->tails[0][found->rank]);
    return factors_complete(context, matrix, factors);
}

static svdimg_status solve(svdimg_context *context, const matrix_set *set, size_t rank,
                           svdimg_factors *factors)
{
    USE_BLAS(context);
    truncation found;
    TRY(truncated_by_lanczos(context, set, (rank_goal){.rank = rank}, &found));
    if (found.rank) {
        svdimg_status status = widen(context, set->matrices, &found, factors);
        truncation_free(&found);
        return status;
    }
    spectrum whole;
    TRY(spectra_compute(context, set->matrices, 1, &whole));
    if (whole.tails[rank] < SURVIVES_SQUARING * whole.tails[0])
        TRY(spectrum_refine(context, &whole));
    svdimg_status status = spectra_factors(context, &whole, 1, rank, factors);
    spectrum_free(&whole);
    return status;
}

svdimg_status svdimg_svd(svdimg_context *context, const double *matrix, size_t rows, size_t columns,
                         size_t rank, svdimg_factors *factors)
{
    CALL(context);
    *factors = (svdimg_factors){0};
    matrix_view view = matrix_of(matrix, SVDIMG_ENTRIES_DOUBLE, rows, columns);
    TRY(check_request(context, &view, rank));
    matrix_set set = matrix_set_of(&view, 1);
    svdimg_status status = solve(context, &set, rank, factors);
    if (status != SVDIMG_OK)
        svdimg_factors_free(factors);
    for (size_t k = 0; k < factors->rank; k++)
        factors->sigma[k] /= set.scales[0];
    factors->error /= set.scales[0];
    return status;
}
