/* The block Lanczos basis of one Gram matrix G = T^T T, kept orthonormal, and the eigenproblem of G
 * as that basis sees it, whose solutions are called Ritz values and vectors.
 *
 * These run inside parallel tasks, so they set no message. */
#ifndef SVDIMG_LINALG_KRYLOV_H
#define SVDIMG_LINALG_KRYLOV_H

#include "linalg/eigen.h"
#include "linalg/matrix.h"

/* The vectors in a block. Entry i of vector j is at [i * BLOCK + j]. */
enum { BLOCK = SIMD_MAX_LANES };

typedef struct {
    float *vectors, *images; /* an image is T times a vector */
    float *memory;           /* to release, if this is the first of the blocks that share it */
    /* The parts of G times this block along the block before, and along itself. */
    float before[BLOCK][BLOCK], own[BLOCK][BLOCK];
} krylov_block;

typedef struct {
    size_t length, image_length;
    krylov_block *blocks;
    size_t count, capacity;        /* of blocks; the last has yet to be multiplied by G */
    double leftover[BLOCK][BLOCK]; /* the Gram matrix of what the last product added to the basis */
    double energy;                 /* |T|^2 */
    uint64_t seed;
    eigen_problem ritz;
    double *mixes; /* how much of each basis vector is in each Ritz vector */
} krylov_basis;

/* How many vectors have been multiplied by G. */
static inline size_t krylov_size(const krylov_basis *basis)
{
    return basis->count ? (basis->count - 1) * BLOCK : 0;
}

/* Makes room for that many blocks in all. */
svdimg_status krylov_reserve(krylov_basis *basis, size_t capacity);
void krylov_free(krylov_basis *basis);

/* Takes in the next block, which holds G times the last or, if it is the first, any vectors. The
 * scratch has room for a block. */
svdimg_status krylov_extend(krylov_basis *basis, float *scratch);

/* In this order, with eigen_values() between. */
svdimg_status krylov_reduce(krylov_basis *basis);
svdimg_status krylov_find_mixes(krylov_basis *basis, size_t count);

/* |G v - theta v| for Ritz pair k, whose mix must be known. */
double krylov_residual(const krylov_basis *basis, size_t k);

/* The first `count` Ritz vectors, or their images, padded_stride() apart. */
svdimg_status krylov_vectors(const krylov_basis *basis, size_t count, bool images, float *vectors);

#endif
