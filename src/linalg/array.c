#include "linalg/array.h"

#include "base/context.h"

#include <math.h>

svdimg_array array_of_doubles(const double *entries, size_t rows, size_t columns)
{
    return (svdimg_array){(void *)entries, SVDIMG_ENTRIES_DOUBLE, 2, .shape = {rows, columns},
                          .strides = {(ptrdiff_t)(columns * sizeof *entries), sizeof *entries}};
}

svdimg_status matrix_of_array(svdimg_context *context, const svdimg_array *array,
                              matrix_view *matrix)
{
    if (array->axes != 2)
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "a matrix has 2 axes, not %d", array->axes);
    if ((unsigned)array->type > SVDIMG_ENTRIES_DOUBLE)
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "there is no such type of entry");
    *matrix = matrix_of(array->data, array->type, array->shape[0], array->shape[1]);
    if (!array->data || short_side(matrix) == 0)
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "the matrix has no entries");
    if (short_side(matrix) > SVDIMG_MAX_SIDE || long_side(matrix) > INT32_MAX)
        return FAIL(context, SVDIMG_OVER_LIMIT,
                    "the matrix is past the limit of %d on its short side and %d on its long one",
                    SVDIMG_MAX_SIDE, INT32_MAX);
    matrix->row_stride = array->strides[0];
    matrix->column_stride = array->strides[1];
    return SVDIMG_OK;
}

svdimg_status matrix_refuse_infinite(svdimg_context *context, const matrix_view *matrix)
{
    matrix_block place = {.rows = 1, .columns = 1};
    double entry = 0;
    for (size_t i = 0; i < matrix->rows * matrix->columns && isfinite(entry); i++) {
        place.row = i / matrix->columns;
        place.column = i % matrix->columns;
        SIMD_CALL(read_doubles)(matrix, place, 1, &entry, 1);
    }
    return FAIL(context, SVDIMG_BAD_ARGUMENT, "row %zu, column %zu is not a finite number",
                place.row + 1, place.column + 1);
}
