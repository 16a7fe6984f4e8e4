#include "linalg/eigen.h"

#include "base/context.h"
#include "base/memory.h"

#include <cblas.h>
#include <lapacke.h>

svdimg_status eigen_create(eigen_problem *problem, size_t size)
{
    /* The reflectors' scales follow the matrix. */
    *problem = (eigen_problem){.size = size, .matrix = allocate(size + 1, size * sizeof(double))};
    if (!problem->matrix || tridiagonal_create(&problem->reduced, size) != SVDIMG_OK) {
        eigen_free(problem);
        return SVDIMG_OUT_OF_MEMORY;
    }
    problem->values = problem->reduced.values;
    return SVDIMG_OK;
}

void eigen_free(eigen_problem *problem)
{
    release(problem->matrix);
    tridiagonal_free(&problem->reduced);
    *problem = (eigen_problem){0};
}

svdimg_status eigen_values(eigen_problem *problem)
{
    size_t size = problem->size;
    double *work = allocate(size * LAPACK_WORK_PER_ROW, sizeof *work);
    if (!work)
        return SVDIMG_OUT_OF_MEMORY;
    /* Our upper triangle by rows is LAPACK's lower triangle by columns. */
    lapack_int n = (lapack_int)size;
    LAPACKE_dsytrd_work(LAPACK_COL_MAJOR, 'L', n, problem->matrix, n, problem->reduced.diagonal,
                        problem->reduced.off_diagonal, problem->matrix + size * size, work,
                        n * LAPACK_WORK_PER_ROW);
    release(work);
    return tridiagonal_values(&problem->reduced);
}

svdimg_status eigen_vectors(const eigen_problem *problem, size_t count, double *vectors)
{
    if (count == 0)
        return SVDIMG_OK;
    TRY(tridiagonal_vectors(&problem->reduced, count, vectors));
    /* dormtr is faster on the transpose, where its own loops run along memory. */
    size_t size = problem->size, work_size = reflection_workspace(count);
    double *by_position = allocate(size * count + work_size, sizeof *by_position);
    if (!by_position)
        return SVDIMG_OUT_OF_MEMORY;
    lapack_int n = (lapack_int)size, k = (lapack_int)count;
    cblas_domatcopy(CblasRowMajor, CblasTrans, k, n, 1, vectors, n, by_position, k);
    LAPACKE_dormtr_work(LAPACK_COL_MAJOR, 'R', 'L', 'T', k, n, problem->matrix, n,
                        problem->matrix + size * size, by_position, k, by_position + size * count,
                        (lapack_int)work_size);
    cblas_domatcopy(CblasRowMajor, CblasTrans, n, k, 1, by_position, k, vectors, n);
    release(by_position);
    return SVDIMG_OK;
}
