#include "linalg/factors.h"

#include "base/context.h"
#include "base/memory.h"
#include "kernels/squares.h"

#include <math.h>

svdimg_status factors_create(svdimg_context *context, size_t rows, size_t columns, size_t rank,
                             svdimg_factors *factors)
{
    *factors = (svdimg_factors){0};
    TRY(context_admit(context, (double)rank * (double)(rows + columns) * sizeof(double)));
    *factors = (svdimg_factors){.rows = rows,
                                .columns = columns,
                                .rank = rank,
                                .sigma = allocate_zeroed(rank, sizeof(double)),
                                .u = allocate_zeroed(rank, rows * sizeof(double)),
                                .v = allocate_zeroed(rank, columns * sizeof(double))};
    if (factors->sigma && factors->u && factors->v)
        return SVDIMG_OK;
    svdimg_factors_free(factors);
    return FAIL_MEMORY(context);
}

void svdimg_factors_free(svdimg_factors *factors)
{
    release(factors->sigma);
    release(factors->u);
    release(factors->v);
    *factors = (svdimg_factors){0};
}

double conventional_sign(const double *vector, size_t size)
{
    double nearly_largest = SIMD_CALL(largest_magnitude)(vector, size) * (1 - 1e-12);
    for (size_t i = 0; i < size; i++)
        if (fabs(vector[i]) >= nearly_largest)
            return vector[i] < 0 ? -1 : 1;
    return 1;
}

static void set_length(double *vector, size_t size, double signed_length)
{
    double squares = 0;
#pragma omp simd reduction(+ : squares)
    for (size_t i = 0; i < size; i++)
        squares += vector[i] * vector[i];
    double factor = squares > 0 ? signed_length / sqrt(squares) : 0;
    for (size_t i = 0; i < size; i++)
        vector[i] *= factor;
}

void factors_normalise(svdimg_factors *factors)
{
    for (size_t k = 0; k < factors->rank; k++) {
        double *v = factors->v + k * factors->columns;
        double sign = conventional_sign(v, factors->columns);
        set_length(v, factors->columns, sign);
        set_length(factors->u + k * factors->rows, factors->rows, sign);
    }
}
