#include "linalg/matrix.h"

#include <math.h>

enum { RUN = 2048 };

entry_range matrix_range(const matrix_view *matrix)
{
    entry_range range = {INFINITY, -INFINITY};
    double values[RUN];
    size_t width = min_size(matrix->columns, RUN), height = RUN / width;
    for (size_t row = 0; row < matrix->rows; row += height)
        for (size_t column = 0; column < matrix->columns; column += width) {
            matrix_block block = {row, column, min_size(height, matrix->rows - row),
                                  min_size(width, matrix->columns - column)};
            SIMD_CALL(read_doubles)(matrix, block, 1, values, block.columns);
            if (!SIMD_CALL(widen_range)(values, block.rows * block.columns, &range))
                return (entry_range){NAN, NAN};
        }
    return range;
}

double matrix_scale(const matrix_view *matrix)
{
    if (matrix->type < SVDIMG_ENTRIES_FLOAT)
        return 1;
    entry_range range = matrix_range(matrix);
    double largest = fmax(-range.low, range.high);
    return isnan(largest) ? 0 : largest > 0x1p-1000 ? ldexp(1, -ilogb(largest)) : 0x1p1000;
}

matrix_set matrix_set_of(const matrix_view *matrices, size_t count)
{
    matrix_set set = {.count = count};
    for (size_t c = 0; c < count; c++) {
        set.matrices[c] = matrices[c];
        set.scales[c] = matrix_scale(&matrices[c]);
        set.matrices[c].unit = 1 / set.scales[c];
    }
    return set;
}
