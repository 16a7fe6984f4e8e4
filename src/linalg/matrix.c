#include "linalg/matrix.h"

#include "kernels/squares.h"

#include <math.h>

enum { RUN = 2048 };

double matrix_scale(const matrix_view *matrix)
{
    if (matrix->type < SVDIMG_ENTRIES_FLOAT)
        return 1;
    double largest = 0, values[RUN];
    size_t width = min_size(matrix->columns, RUN), height = RUN / width;
    for (size_t row = 0; row < matrix->rows; row += height)
        for (size_t column = 0; column < matrix->columns; column += width) {
            matrix_block block = {row, column, min_size(height, matrix->rows - row),
                                  min_size(width, matrix->columns - column)};
            SIMD_CALL(read_doubles)(matrix, block, 1, values, block.columns);
            double here = SIMD_CALL(largest_magnitude)(values, block.rows * block.columns);
            if (!isfinite(here))
                return 0;
            largest = fmax(largest, here);
        }
    return largest > 0x1p-1000 ? ldexp(1, -ilogb(largest)) : 0x1p1000;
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
