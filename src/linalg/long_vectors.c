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

static double *long_vectors(const svdimg_factors *factors)
{
    return short_vectors(factors) == factors->u ? factors->v : factors->u;
}

typedef struct {
    const matrix_view *matrix;
    double scale;
    svdimg_factors *factors; /* or else: */
    layer_stack *layers;
} projection_job;

static svdimg_status project_strip(void *argument, size_t index, void *scratch)
{
    const projection_job *job = argument;
    const matrix_view *matrix = job->matrix;
    size_t m = long_side(matrix), n = short_side(matrix), start = index * STRIP;
    int length = (int)min_size(STRIP, m - start);
    matrix_block block = tall_strip(matrix, start, (size_t)length, 0);
    CBLAS_TRANSPOSE form = is_wide(matrix) ? CblasNoTrans : CblasTrans;
    if (job->factors) {
        SIMD_CALL(read_doubles)(matrix, block, job->scale, scratch, block.columns);
        cblas_dgemm(CblasRowMajor, CblasNoTrans, form, (int)job->factors->rank, length, (int)n, 1,
                    short_vectors(job->factors), (int)n, scratch, (int)block.columns, 0,
                    long_vectors(job->factors) + start, (int)m);
    } else {
        const layer_stack *layers = job->layers;
        SIMD_CALL(read_floats)(matrix, block, job->scale, scratch, block.columns);
        cblas_sgemm(CblasRowMajor, CblasNoTrans, form, (int)layers->rank, length, (int)n, 1,
                    layers->vectors[short_side_of(layers)], (int)padded_stride(n), scratch,
                    (int)block.columns, 0, layers->vectors[long_side_of(layers)] + start,
                    (int)padded_stride(m));
    }
    return SVDIMG_OK;
}

static svdimg_status project(svdimg_context *context, projection_job job)
{
    size_t bytes = STRIP * short_side(job.matrix) * (job.factors ? sizeof(double) : sizeof(float));
    return parallel_for(context, divide_up(long_side(job.matrix), STRIP), bytes, project_strip,
                        &job);
}

svdimg_status layers_complete(svdimg_context *context, const matrix_view *matrix, double scale,
                              layer_stack *layers)
{
    return project(context, (projection_job){matrix, scale, NULL, layers});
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

svdimg_status factors_complete(svdimg_context *context, const matrix_view *matrix, double scale,
                               svdimg_factors *factors)
{
    TRY(project(context, (projection_job){matrix, scale, factors, NULL}));
    if (factors->sigma[factors->rank - 1] <= WEAK_LAYER * factors->sigma[0])
        TRY(orthonormalise(context, long_vectors(factors), factors->rank, long_side(matrix)));
    factors_normalise(factors);
    return SVDIMG_OK;
}
