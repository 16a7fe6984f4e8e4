/* In place of linalg/blas.c: there are no threads to hold back. */
#include "linalg/blas.h"

blas_use blas_begin(svdimg_context *context)
{
    (void)context;
    return (blas_use){0};
}

void blas_end(const blas_use *use)
{
    (void)use;
}
