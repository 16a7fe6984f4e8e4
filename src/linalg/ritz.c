#include "linalg/ritz.h"

#include "base/context.h"
#include "base/memory.h"

#include <lapacke.h>
#include <math.h>

void ritz_free(ritz_problem *ritz)
{
    tridiagonal_free(&ritz->reduced);
    release(ritz->reflectors);
    release(ritz->mixes);
    *ritz = (ritz_problem){0};
}

svdimg_status ritz_reduce(ritz_problem *ritz, const block_couplings *couplings, size_t size)
{
    ritz_free(ritz);
    TRY(tridiagonal_create(&ritz->reduced, size));
    float *matrix = ritz->reflectors =
        allocate_zeroed(size + 3 + LAPACK_WORK_PER_ROW, size * sizeof(float));
    if (!matrix)
        return SVDIMG_OUT_OF_MEMORY;
    for (size_t start = 0; start < size; start += BLOCK, couplings++)
        for (size_t i = 0; i < BLOCK; i++) {
            memcpy(matrix + (start + i) * size + start, couplings->own[i],
                   sizeof couplings->own[i]);
            if (start)
                memcpy(matrix + (start - BLOCK + i) * size + start, couplings->before[i],
                       sizeof couplings->own[i]);
        }
    float *scales = matrix + size * size, *diagonal = scales + size,
          *off_diagonal = diagonal + size;
    lapack_int n = (lapack_int)size;
    LAPACKE_ssytrd_work(LAPACK_COL_MAJOR, 'L', n, matrix, n, diagonal, off_diagonal, scales,
                        off_diagonal + size, n * LAPACK_WORK_PER_ROW);
    for (size_t i = 0; i < size; i++) {
        ritz->reduced.diagonal[i] = diagonal[i];
        ritz->reduced.off_diagonal[i] = off_diagonal[i];
    }
    return SVDIMG_OK;
}

svdimg_status ritz_mixes(ritz_problem *ritz, size_t count)
{
    size_t size = ritz->reduced.size, work_size = reflection_workspace(count);
    release(ritz->mixes);
    ritz->count = count;
    ritz->mixes = allocate(size * count + work_size, sizeof(float));
    double *vectors = allocate(size * count, sizeof *vectors);
    svdimg_status status = ritz->mixes && vectors
                               ? tridiagonal_vectors(&ritz->reduced, count, vectors)
                               : SVDIMG_OUT_OF_MEMORY;
    if (status == SVDIMG_OK) {
        for (size_t i = 0; i < size; i++)
            for (size_t k = 0; k < count; k++) { /* with no denormals, which are slow */
                double entry = vectors[k * size + i];
                ritz->mixes[i * count + k] = fabs(entry) > 1e-15 ? (float)entry : 0;
            }
        lapack_int n = (lapack_int)size, k = (lapack_int)count;
        LAPACKE_sormtr_work(LAPACK_COL_MAJOR, 'R', 'L', 'T', k, n, ritz->reflectors, n,
                            ritz->reflectors + size * size, ritz->mixes, k,
                            ritz->mixes + size * count, (lapack_int)work_size);
    }
    release(vectors);
    return status;
}
