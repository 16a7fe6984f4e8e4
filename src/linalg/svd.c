/* The truncated SVD of a caller's matrix. */
#include "base/context.h"
#include "base/options.h"
#include "linalg/array.h"
#include "linalg/truncated.h"

#include <math.h>
#include <stdlib.h>

static svdimg_status read_goal(svdimg_context *context, const matrix_view *matrix,
                               const svdimg_options *options, rank_goal *goal)
{
    bool by_rank = option_given(options, SVDIMG_OPTION_RANK);
    if (by_rank == option_given(options, SVDIMG_OPTION_ERROR))
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "give either a rank or an error");
    double value = options->values[by_rank ? SVDIMG_OPTION_RANK : SVDIMG_OPTION_ERROR];
    if (by_rank && !(value >= 1 && value <= (double)short_side(matrix) && value == floor(value)))
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "a %zu x %zu matrix has no rank %.15g",
                    matrix->rows, matrix->columns, value);
    if (!by_rank && !(value > 0 && value < 1))
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "an error is between 0 and 1");
    *goal = by_rank ? (rank_goal){.rank = (size_t)value} : (rank_goal){.tail_share = value * value};
    return SVDIMG_OK;
}

static matrix_view transposed(matrix_view matrix)
{
    return (matrix_view){matrix.entries,       matrix.type,       matrix.columns,     matrix.rows,
                         matrix.column_stride, matrix.row_stride, .unit = matrix.unit};
}

svdimg_status svdimg_svd_with(svdimg_context *context, const svdimg_array *matrix,
                              const svdimg_options *options, svdimg_factors *factors)
{
    CALL(context);
    *factors = (svdimg_factors){0};
    matrix_view view;
    rank_goal goal;
    TRY(matrix_of_array(context, matrix, &view));
    TRY(read_goal(context, &view, options, &goal));
    /* The solver reads along rows, so those should lie along memory. */
    bool turns = labs(view.row_stride) < labs(view.column_stride);
    matrix_view by_rows = turns ? transposed(view) : view;
    matrix_set set = matrix_set_of(&by_rows, 1);
    TRY(matrix_set_scale(context, &set));
    if (set.scales[0] == 0)
        return matrix_refuse_infinite(context, &view);
    TRY(truncated_factors(context, &set, goal, factors));
    if (turns) {
        *factors = (svdimg_factors){view.rows,  view.columns, factors->rank, factors->sigma,
                                    factors->v, factors->u,   factors->error};
        factors_normalise(factors);
    }
    return SVDIMG_OK;
}

svdimg_status svdimg_svd(svdimg_context *context, const double *matrix, size_t rows, size_t columns,
                         size_t rank, svdimg_factors *factors)
{
    svdimg_array array = array_of_doubles(matrix, rows, columns);
    svdimg_options options = {0};
    svdimg_options_set(&options, SVDIMG_OPTION_RANK, (double)rank);
    return svdimg_svd_with(context, &array, &options, factors);
}
