#include "linalg/tridiagonal.h"

#include "base/memory.h"
#include "base/sizes.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

/* Gaps between values, as shares of the largest. Rounding mixes two vectors by about 10^-16 over
 * their gap: under the first that is worth undoing, and under the second it can't be. */
static const double CLOSE = 1e-9, TIED = 1e-13;

svdimg_status tridiagonal_create(tridiagonal *matrix, size_t size)
{
    /* A fourth part is room for LAPACK to work in. */
    double *entries = allocate(4 * size, sizeof *entries);
    *matrix = entries ? (tridiagonal){size, entries, entries + size, entries + 2 * size, 0}
                      : (tridiagonal){0};
    return entries ? SVDIMG_OK : SVDIMG_OUT_OF_MEMORY;
}

void tridiagonal_free(tridiagonal *matrix)
{
    release(matrix->diagonal);
    *matrix = (tridiagonal){0};
}

svdimg_status tridiagonal_values(tridiagonal *matrix)
{
    size_t size = matrix->size;
    double *values = matrix->values, *work = values + size;
    /* LAPACK puts the smallest first, so it gets the matrix negated. */
    for (size_t i = 0; i < size; i++)
        values[i] = -matrix->diagonal[i];
    cblas_dcopy((int)size - 1, matrix->off_diagonal, 1, work, 1);
    lapack_int info = LAPACKE_dsterf_work((lapack_int)size, values, work);
    matrix->excess = 0;
    for (size_t i = 0; i < size; i++) {
        matrix->excess += fmax(values[i], 0);
        values[i] = values[i] < 0 ? -values[i] : 0;
    }
    return info == 0 ? SVDIMG_OK : SVDIMG_NO_CONVERGENCE;
}

/* All the vectors, by divide and conquer; keeps the first `count`. */
static svdimg_status divide_and_conquer(const tridiagonal *matrix, size_t count, double *vectors)
{
    size_t size = matrix->size, work_size = size * size + 4 * size + 1, index_size = 5 * size + 3;
    if (work_size > INT32_MAX) /* LAPACK counts its workspace in 32 bits */
        return SVDIMG_OUT_OF_MEMORY;
    double *all = allocate(size * size + 2 * size + work_size, sizeof *all);
    lapack_int *indices = allocate(index_size, sizeof *indices);
    svdimg_status status = SVDIMG_OUT_OF_MEMORY;
    if (all && indices) {
        double *diagonal = all + size * size, *off_diagonal = diagonal + size;
        memcpy(diagonal, matrix->diagonal, size * sizeof *all);
        memcpy(off_diagonal, matrix->off_diagonal, (size - 1) * sizeof *all);
        lapack_int info = LAPACKE_dstedc_work(
            LAPACK_COL_MAJOR, 'I', (lapack_int)size, diagonal, off_diagonal, all, (lapack_int)size,
            off_diagonal + size, (lapack_int)work_size, indices, (lapack_int)index_size);
        for (size_t k = 0; k < count; k++)
            memcpy(vectors + k * size, all + (size - 1 - k) * size, size * sizeof *all);
        status = info == 0 ? SVDIMG_OK : SVDIMG_NO_CONVERGENCE;
    }
    release(all);
    release(indices);
    return status;
}

bool tridiagonal_has_ties(const tridiagonal *matrix, size_t count)
{
    for (size_t k = 0; k < count; k++)
        if (matrix->values[k] - (k + 1 < matrix->size ? matrix->values[k + 1] : 0) <=
            TIED * matrix->values[0])
            return true;
    return false;
}

svdimg_status tridiagonal_vectors(const tridiagonal *matrix, size_t count, double *vectors)
{
    if (tridiagonal_has_ties(matrix, count))
        return divide_and_conquer(matrix, count, vectors);
    size_t size = matrix->size, first_close = 0;
    double *work = allocate(2 * size, TWISTS * sizeof *work);
    if (!work)
        return SVDIMG_OUT_OF_MEMORY;
    int n = (int)size;
    const double *values = matrix->values;
    for (size_t k = 0; k < count; k++) {
        double *vector = vectors + k * size;
        if (k % TWISTS == 0)
            SIMD_CALL(twisted_vectors)(matrix, k, min_size(TWISTS, count - k), vectors, work);
        /* Only the nearest few: among many close values, the rest are many gaps away. */
        while (values[first_close] - values[k] > CLOSE * values[0] || k - first_close > 8)
            first_close++;
        for (const double *other = vectors + first_close * size; other < vector; other += size)
            cblas_daxpy(n, -cblas_ddot(n, other, 1, vector, 1), other, 1, vector, 1);
        cblas_dscal(n, 1 / sqrt(cblas_ddot(n, vector, 1, vector, 1)), vector, 1);
    }
    release(work);
    return SVDIMG_OK;
}
