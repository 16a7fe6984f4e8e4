#include "linalg/long_vectors.h"

#include "base/context.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "linalg/factors.h"

#include <cblas.h>
#include <lapacke.h>

enum { STRIP = 256, WORK_PER_VECTOR = 64 };

/* The long vector T v / sigma strays from orthogonality by about 10^-16 (sigma_1 / sigma)^2. */
static const double WEAK_LAYER = 1e-4;

typedef struct {
    const matrix_view *matrix;
    double scale;
    size_t rank;
    const double *short_vectors;
    double *long_vectors;
} projection_job;

static svdimg_status project_strip(void *argument, size_t index, void *scratch)
{
    const projection_job *job = argument;
    const matrix_view *matrix = job->matrix;
    size_t start = index * STRIP, length = min_size(STRIP, long_side(matrix) - start);
    matrix_block block = tall_strip(matrix, start, length, 0);
    int n = (int)short_side(matrix);
    SIMD_CALL(read_doubles)(matrix, block, job->scale, scratch, block.columns);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, is_wide(matrix) ? CblasNoTrans : CblasTrans,
                (int)job->rank, (int)length, n, 1, job->short_vectors, n, scratch,
                (int)block.columns, 0, job->long_vectors + start, (int)long_side(matrix));
    return SVDIMG_OK;
}

/* Householder QR, which also makes up a direction for a vector that is zero. */
static svdimg_status orthonormalise(svdimg_context *context, double *vectors, size_t count,
                                    size_t length)
{
    double *scales = allocate(count, (2 + WORK_PER_VECTOR) * sizeof *scales);
    if (!scales)
        return FAIL_MEMORY(context);
    double *diagonal = scales + count, *work = diagonal + count;
    lapack_int m = (lapack_int)length, k = (lapack_int)count;
    LAPACKE_dgeqrf_work(LAPACK_COL_MAJOR, m, k, vectors, m, scales, work, k * WORK_PER_VECTOR);
    for (size_t i = 0; i < count; i++)
        diagonal[i] = vectors[i * length + i];
    LAPACKE_dorgqr_work(LAPACK_COL_MAJOR, m, k, k, vectors, m, scales, work, k * WORK_PER_VECTOR);
    for (size_t i = 0; i < count; i++)
        if (diagonal[i] < 0)
            cblas_dscal(m, -1, vectors + i * length, 1);
    release(scales);
    return SVDIMG_OK;
}

svdimg_status factors_complete(svdimg_context *context, const matrix_view *matrix,
                               svdimg_factors *factors)
{
    size_t rank = factors->rank, length = long_side(matrix);
    double *long_vectors = is_wide(matrix) ? factors->v : factors->u;
    projection_job job = {matrix, matrix_scale(matrix), rank, short_vectors(factors), long_vectors};
    TRY(parallel_for(context, divide_up(length, STRIP), STRIP * short_side(matrix) * sizeof(double),
                     project_strip, &job));
    if (factors->sigma[rank - 1] <= WEAK_LAYER * factors->sigma[0])
        TRY(orthonormalise(context, long_vectors, rank, length));
    factors_normalise(factors);
    return SVDIMG_OK;
}
