/* The passes over a matrix that the truncated solver spends its time in. Each converts a strip of
 * the tall form T to floats, and uses it while it is in the cache.
 *
 * A block of vectors is stored by position: entry i of vector j is block[i * width + j]. */
#ifndef SVDIMG_LINALG_PASSES_H
#define SVDIMG_LINALG_PASSES_H

#include "kernels/layers.h"
#include "linalg/matrix.h"

/* The vectors in a Lanczos block. */
enum { BLOCK = SIMD_MAX_LANES };

/* Matrices of one shape, such as a picture's channels, that are solved side by side. The solver's
 * results are in units of entries times the scale. */
typedef struct {
    size_t count;
    matrix_view matrices[SVDIMG_MAX_CHANNELS];
    double scales[SVDIMG_MAX_CHANNELS];
} matrix_set;

matrix_set matrix_set_of(const matrix_view *matrices, size_t count);

/* One block for each matrix. The thread that completes a block calls `finish` on it at once, while
 * the others go on with the next matrix. */
typedef struct {
    float *blocks[SVDIMG_MAX_CHANNELS];
    float *const *images[SVDIMG_MAX_CHANNELS]; /* where T times the block goes next, by vector */
    svdimg_status (*finish)(void *owner, size_t c);
    void *owner;
    float *partial_sums; /* room for partial_sum_floats() */
} block_set;

size_t partial_sum_floats(const matrix_set *set);

/* Each block becomes T^T times a random one, and energies get |T|^2. */
svdimg_status pass_start(svdimg_context *context, const matrix_set *set, const block_set *blocks,
                         double *energies);

/* Each block becomes T^T T times itself, and is finished, that many times over. */
svdimg_status pass_gram(svdimg_context *context, const matrix_set *set, const block_set *blocks,
                        size_t passes);

/* The long vector of each layer becomes T times its short one. */
svdimg_status pass_project(svdimg_context *context, const matrix_set *set, layer_stack *layers);

/* The squared norm of what the first ranks[c] layers leave of each matrix. */
svdimg_status pass_residual(svdimg_context *context, const matrix_set *set,
                            const layer_stack *layers, const size_t *ranks, double *squares);

#endif
