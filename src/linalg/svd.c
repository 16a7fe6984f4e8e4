/* The truncated SVD of a caller's matrix. */
#include "base/context.h"
#include "linalg/truncated.h"

#include <math.h>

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

svdimg_status svdimg_svd(svdimg_context *context, const double *matrix, size_t rows, size_t columns,
                         size_t rank, svdimg_factors *factors)
{
    CALL(context);
    *factors = (svdimg_factors){0};
    matrix_view view = matrix_of(matrix, SVDIMG_ENTRIES_DOUBLE, rows, columns);
    TRY(check_request(context, &view, rank));
    matrix_set set = matrix_set_of(&view, 1);
    return truncated_factors(context, &set, (rank_goal){.rank = rank}, factors);
}
