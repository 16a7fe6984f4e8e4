/* The terms on which the library calls OpenBLAS: single-threaded, from the library's own threads.
 */
#ifndef SVDIMG_LINALG_BLAS_H
#define SVDIMG_LINALG_BLAS_H

#include "base/context.h"

typedef struct {
    svdimg_context *context; /* NULL where there is nothing to undo */
    svdimg_status status;
    int threads; /* the context's own setting */
    bool alone;
} blas_use;

blas_use blas_begin(svdimg_context *context);
void blas_end(const blas_use *use);

/* Must come before any BLAS or LAPACK call, in its function or in one that leads to it, and holds
 * to that function's end. It may nest, but has no place in a task. It returns from the function if
 * OpenBLAS has no room, so empty the outputs first. The unit tests catch a call that lacks it. */
#define USE_BLAS(context)                                                                          \
    __attribute__((cleanup(blas_end))) const blas_use this_use = blas_begin(context);              \
    TRY(this_use.status)

#endif
