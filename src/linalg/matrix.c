#include "linalg/matrix.h"

#include "kernels/squares.h"

#include <math.h>

double matrix_scale(const matrix_view *matrix)
{
    if (matrix->type != ENTRIES_DOUBLE)
        return 1;
    double largest = SIMD_CALL(largest_magnitude)(matrix->entries, matrix->rows * matrix->columns);
    return largest > 0x1p-1000 ? ldexp(1, -ilogb(largest)) : 0x1p1000;
}
