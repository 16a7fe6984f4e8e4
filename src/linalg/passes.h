/* The passes over a set's matrices that the solvers spend their time in. */
#ifndef SVDIMG_LINALG_PASSES_H
#define SVDIMG_LINALG_PASSES_H

#include "kernels/layers.h"
#include "linalg/krylov.h"

/* Extends each matrix's basis to that many vectors, with one pass for each block. */
svdimg_status pass_lanczos(svdimg_context *context, const matrix_set *set, krylov_basis *bases,
                           size_t count);

/* The squared norm of what the first ranks[c] layers leave of each matrix. It is not
 * measured where that is none. */
svdimg_status pass_residual(svdimg_context *context, const matrix_set *set,
                            const layer_stack *layers, const size_t *ranks, double *squares);

#endif
