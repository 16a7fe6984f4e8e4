/* The block Lanczos basis of one Gram matrix G = A^T A, kept orthonormal, and the eigenproblem of G
 * as that basis sees it, whose solutions are called Ritz values and vectors.
 *
 * These run inside parallel tasks, so they set no message. */
#ifndef SVDIMG_LINALG_KRYLOV_H
#define SVDIMG_LINALG_KRYLOV_H

#include "kernels/layers.h"
#include "linalg/eigen.h"
#include "linalg/strip.h"

typedef struct {
    size_t lengths[SIDES]; /* A's rows and columns */
    /* For each vector v, krylov_stride() floats: v, its image A v, and |A v|^2. The caller's. */
    float *records;
    size_t count;                  /* of vectors; the last block has yet to be multiplied by G */
    rounded_block rounded;         /* that block, unless the integers are NULL */
    float rounding[BLOCK];         /* the squared error that this left in each of its vectors */
    double blur;                   /* how much energy such errors may cost the layers */
    double leftover[BLOCK][BLOCK]; /* the Gram matrix of what the last product added to the basis */
    double energy;                 /* |A|^2 */
    uint64_t seed;
    eigen_problem ritz;
    double *mixes; /* how much of each basis vector is in each Ritz vector */
} krylov_basis;

static inline size_t krylov_stride(const krylov_basis *basis)
{
    return padded_stride(basis->lengths[RIGHT]) + padded_stride(basis->lengths[LEFT]) +
           SIMD_MAX_LANES;
}

/* From number `first` on: the vectors on the right, or their images on the left. */
static inline vector_list krylov_side(const krylov_basis *basis, layer_side side, size_t first)
{
    size_t offset = side == LEFT ? padded_stride(basis->lengths[RIGHT]) : 0;
    return (vector_list){basis->records + first * krylov_stride(basis) + offset,
                         krylov_stride(basis)};
}

/* How many vectors have been multiplied by G. */
static inline size_t krylov_size(const krylov_basis *basis)
{
    return basis->count ? basis->count - BLOCK : 0;
}

void krylov_free(krylov_basis *basis);

/* Takes in the next block, which holds G times the last or, if it is the first, any vectors. The
 * scratch has room for a block of padded vectors. */
svdimg_status krylov_extend(krylov_basis *basis, float *scratch);

/* |A v|^2 for vector i of the basis. */
double krylov_captured(const krylov_basis *basis, size_t i);

/* In this order, with eigen_values() between. */
svdimg_status krylov_reduce(krylov_basis *basis);
svdimg_status krylov_find_mixes(krylov_basis *basis, size_t count);

/* |G v - theta v| for Ritz pair k, whose mix must be known. */
double krylov_residual(const krylov_basis *basis, size_t k);

/* Fills one side of the layers: with the Ritz vectors on the right, or their images on the left. */
svdimg_status krylov_layers(const krylov_basis *basis, layer_side side, const layer_stack *layers);

#endif
