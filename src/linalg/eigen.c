#include "linalg/eigen.h"

#include "base/context.h"
#include "linalg/matrix.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>

/* Gaps between values, as shares of the largest. Rounding mixes two vectors by about 10^-16 over
 * their gap: under the first that is worth undoing, and under the second it can't be. */
static const double CLOSE = 1e-9, TIED = 1e-13;

svdimg_status eigen_create(eigen_problem *problem, size_t size)
{
    /* After the matrix come the reflectors' scales, the two diagonals, the values, and work. */
    double *matrix = allocate(size + 4 + LAPACK_WORK_PER_ROW, size * sizeof *matrix);
    *problem = (eigen_problem){size, matrix, .values = matrix ? matrix + (size + 3) * size : NULL};
    return matrix ? SVDIMG_OK : SVDIMG_OUT_OF_MEMORY;
}

void eigen_free(eigen_problem *problem)
{
    release(problem->matrix);
    *problem = (eigen_problem){0};
}

void eigen_reduce(eigen_problem *problem)
{
    lapack_int n = (lapack_int)problem->size;
    double *scales = problem->matrix + problem->size * problem->size;
    problem->is_reduced = true;
    problem->diagonal = scales + n;
    problem->off_diagonal = problem->diagonal + n;
    /* Our upper triangle by rows is LAPACK's lower triangle by columns. */
    LAPACKE_dsytrd_work(LAPACK_COL_MAJOR, 'L', n, problem->matrix, n, problem->diagonal,
                        problem->off_diagonal, scales, problem->values + n,
                        n * LAPACK_WORK_PER_ROW);
}

svdimg_status eigen_values(eigen_problem *problem)
{
    if (!problem->is_reduced)
        eigen_reduce(problem);
    size_t size = problem->size;
    double *values = problem->values, *work = values + size;
    /* LAPACK puts the smallest first, so it gets the matrix negated. */
    for (size_t i = 0; i < size; i++)
        values[i] = -problem->diagonal[i];
    memcpy(work, problem->off_diagonal, (size - 1) * sizeof *work);
    lapack_int info = LAPACKE_dsterf_work((lapack_int)size, values, work);
    problem->excess = 0;
    for (size_t i = 0; i < size; i++) {
        problem->excess += fmax(values[i], 0);
        values[i] = values[i] < 0 ? -values[i] : 0;
    }
    problem->is_reduced = false;
    return info == 0 ? SVDIMG_OK : SVDIMG_NO_CONVERGENCE;
}

/* All the vectors, by divide and conquer; keeps the first `count`. */
static svdimg_status divide_and_conquer(const eigen_problem *problem, size_t count, double *vectors)
{
    size_t size = problem->size, work_size = size * size + 4 * size + 1, index_size = 5 * size + 3;
    if (work_size > INT32_MAX) /* LAPACK counts its workspace in 32 bits */
        return SVDIMG_OUT_OF_MEMORY;
    double *all = allocate(size * size + 2 * size + work_size, sizeof *all);
    lapack_int *indices = allocate(index_size, sizeof *indices);
    svdimg_status status = SVDIMG_OUT_OF_MEMORY;
    if (all && indices) {
        double *diagonal = all + size * size, *off_diagonal = diagonal + size;
        memcpy(diagonal, problem->diagonal, size * sizeof *all);
        memcpy(off_diagonal, problem->off_diagonal, (size - 1) * sizeof *all);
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

bool eigen_has_ties(const eigen_problem *problem, size_t count)
{
    for (size_t k = 0; k < count; k++)
        if (problem->values[k] - (k + 1 < problem->size ? problem->values[k + 1] : 0) <=
            TIED * problem->values[0])
            return true;
    return false;
}

static svdimg_status tridiagonal_vectors(const eigen_problem *problem, size_t count,
                                         double *vectors)
{
    if (eigen_has_ties(problem, count))
        return divide_and_conquer(problem, count, vectors);
    size_t size = problem->size, first_close = 0;
    double *work = allocate(2 * size, TWISTS * sizeof *work);
    if (!work)
        return SVDIMG_OUT_OF_MEMORY;
    int n = (int)size;
    const double *values = problem->values;
    for (size_t k = 0; k < count; k++) {
        double *vector = vectors + k * size;
        if (k % TWISTS == 0)
            SIMD_CALL(twisted_vectors)(problem, k, min_size(TWISTS, count - k), vectors, work);
        /* Make it orthogonal to those with close values. Beyond the last 8 it is already. */
        while (values[first_close] - values[k] > CLOSE * values[0] || k - first_close > 8)
            first_close++;
        for (const double *other = vectors + first_close * size; other < vector; other += size)
            cblas_daxpy(n, -cblas_ddot(n, other, 1, vector, 1), other, 1, vector, 1);
        cblas_dscal(n, 1 / sqrt(cblas_ddot(n, vector, 1, vector, 1)), vector, 1);
    }
    release(work);
    return SVDIMG_OK;
}

svdimg_status eigen_vectors(const eigen_problem *problem, size_t count, double *vectors)
{
    if (count == 0)
        return SVDIMG_OK;
    TRY(tridiagonal_vectors(problem, count, vectors));
    /* dormtr is faster on the transpose, where its own loops run along memory. */
    size_t size = problem->size,
           work_size = (count + LAPACK_WORK_PER_ROW + 1) * LAPACK_WORK_PER_ROW;
    double *by_position = allocate(size * count + work_size, sizeof *by_position);
    if (!by_position)
        return SVDIMG_OUT_OF_MEMORY;
    lapack_int n = (lapack_int)size, k = (lapack_int)count;
    transpose_doubles(vectors, count, size, by_position, count);
    LAPACKE_dormtr_work(LAPACK_COL_MAJOR, 'R', 'L', 'T', k, n, problem->matrix, n,
                        problem->matrix + size * size, by_position, k, by_position + size * count,
                        (lapack_int)work_size);
    transpose_doubles(by_position, size, count, vectors, size);
    release(by_position);
    return SVDIMG_OK;
}
