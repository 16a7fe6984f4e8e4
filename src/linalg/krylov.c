#include "linalg/krylov.h"

#include "base/context.h"
#include "base/random.h"
#include "base/scoped.h"
#include "kernels/squares.h"

#include <cblas.h>
#include <math.h>

enum { MAX_ROUNDS = 8, GRAM_RUN = 256 };

/* Shares of the squared length that a vector had before it was orthogonalised. Under VANISHED, or
 * VANISHED_AGAIN in a later round, it is all rounding. Over SOUND_SHARE it needs no more rounds. */
static const double VANISHED = 1e-12, VANISHED_AGAIN = 1e-3, SOUND_SHARE = 0.1;

void krylov_free(krylov_basis *basis)
{
    release(basis->rounded.integers);
    release(basis->mixes);
    eigen_free(&basis->ritz);
}

double krylov_captured(const krylov_basis *basis, size_t i)
{
    return krylov_side(basis, LEFT, i).entries[padded_stride(basis->lengths[LEFT])];
}

/* Each of `count` results is a mix of `depth` vectors, or has that added to it. */
static void mix_vectors(const float *mixes, size_t count, size_t depth, vector_list vectors,
                        size_t length, vector_list results, bool accumulate)
{
    SIMD_CALL(multiply_fused)
    (&(product){count, depth, round_up(length, SIMD_MAX_LANES), mixes, depth, 1, vectors.entries,
                vectors.stride, results.entries, results.stride, accumulate});
}

/* Takes from the new block its parts along `count` vectors, and leaves their opposites. */
static void remove_parts(const krylov_basis *basis, size_t first, size_t count, float *opposites)
{
    vector_list old = krylov_side(basis, RIGHT, first),
                new = krylov_side(basis, RIGHT, basis->count);
    SIMD_CALL(block_dots)(new, old, count, basis->lengths[RIGHT], opposites);
    for (size_t i = 0; i < BLOCK * count; i++)
        opposites[i] = -opposites[i];
    mix_vectors(opposites, BLOCK, count, old, basis->lengths[RIGHT], new, true);
}

static void gram_of_block(vector_list block, size_t length, double gram[BLOCK][BLOCK])
{
    matrix_view vectors = matrix_of(block.entries, SVDIMG_ENTRIES_FLOAT, BLOCK, block.stride);
    double run[BLOCK * GRAM_RUN];
    for (size_t start = 0; start < length; start += GRAM_RUN) {
        size_t count = min_size(GRAM_RUN, length - start);
        SIMD_CALL(read_doubles)(&vectors, (matrix_block){0, start, BLOCK, count}, 1, run, GRAM_RUN);
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, BLOCK, BLOCK, (int)count, 1, run,
                    GRAM_RUN, run, GRAM_RUN, start > 0, gram[0], BLOCK);
    }
}

/* Gram-Schmidt on the block, done on its Gram matrix: finds the mix of its vectors that is
 * orthonormal, and the squared length that each had left. A vanished vector gets a zero mix. */
static void find_mix(double gram[BLOCK][BLOCK], const double lost[BLOCK], double vanished,
                     float mix[BLOCK][BLOCK], double left[BLOCK])
{
    double mixes[BLOCK][BLOCK] = {{0}};
    for (size_t j = 0; j < BLOCK; j++) {
        mixes[j][j] = 1;
        left[j] = gram[j][j];
        for (size_t i = 0; i < j; i++) {
            double part = 0;
            for (size_t k = 0; k <= i; k++)
                part += mixes[i][k] * gram[j][k];
            for (size_t k = 0; k <= i; k++)
                mixes[j][k] -= part * mixes[i][k];
            left[j] -= part * part;
        }
        if (left[j] <= vanished * (gram[j][j] + lost[j]) || left[j] < 1e-40)
            left[j] = 0;
        double scale = left[j] > 0 ? 1 / sqrt(left[j]) : 0;
        for (size_t k = 0; k < BLOCK; k++)
            mix[j][k] = (float)(mixes[j][k] *= scale);
    }
}

/* Makes the new block orthogonal to the basis and then orthonormal, with random vectors for any
 * that vanish. Returns whether each kept enough of its length that no rounding error was magnified.
 */
static bool orthonormalise(krylov_basis *basis, bool first_round, float *scratch)
{
    double gram[BLOCK][BLOCK] = {{0}}, lost[BLOCK] = {0}, left[BLOCK];
    float mix[BLOCK][BLOCK];
    size_t count = basis->count, length = basis->lengths[RIGHT];
    remove_parts(basis, 0, count, scratch);
    for (size_t j = 0; j < BLOCK; j++)
        lost[j] = SIMD_CALL(sum_of_squares)(scratch + j * count, count);
    vector_list block = krylov_side(basis, RIGHT, count), copy = {scratch, padded_stride(length)};
    gram_of_block(block, length, gram);
    if (first_round)
        memcpy(basis->leftover, gram, sizeof gram);
    find_mix(gram, lost, first_round ? VANISHED : VANISHED_AGAIN, mix, left);
    for (size_t j = 0; j < BLOCK; j++)
        memcpy(scratch + j * copy.stride, block.entries + j * block.stride,
               copy.stride * sizeof(float));
    mix_vectors(mix[0], BLOCK, BLOCK, copy, length, block, false);
    bool sound = true;
    for (size_t j = 0; j < BLOCK; j++) {
        sound = sound && left[j] > SOUND_SHARE * (gram[j][j] + lost[j]);
        for (size_t i = 0; left[j] == 0 && i < length; i++)
            block.entries[j * block.stride + i] = (float)(random_uniform(&basis->seed) - 0.5);
    }
    return sound;
}

static void measure_images(krylov_basis *basis)
{
    for (size_t j = 0; j < BLOCK; j++) {
        float *image = krylov_side(basis, LEFT, krylov_size(basis) + j).entries;
        double captured = SIMD_CALL(sum_of_squares)(image, basis->lengths[LEFT]);
        image[padded_stride(basis->lengths[LEFT])] = (float)captured;
        basis->blur += basis->rounding[j] * captured;
    }
}

/* A rounding error costs its share of the vector's own energy, and of each strong vector's that it
 * lies along. Those come first. */
static void round_new_block(krylov_basis *basis)
{
    vector_list block = krylov_side(basis, RIGHT, basis->count);
    size_t length = basis->lengths[RIGHT], strong = min_size(basis->count, 2 * (size_t)BLOCK);
    SIMD_CALL(round_block)(block, length, &basis->rounded, basis->rounding);
    float parts[BLOCK * 2 * BLOCK];
    SIMD_CALL(block_dots)(block, krylov_side(basis, RIGHT, 0), strong, length, parts);
    for (size_t i = 0; i < BLOCK * strong; i++)
        basis->blur += (double)parts[i] * parts[i] * krylov_captured(basis, i % strong);
}

svdimg_status krylov_extend(krylov_basis *basis, float *scratch)
{
    if (basis->count)
        measure_images(basis);
    /* In exact arithmetic, G times a block has parts only along that block and the one before. */
    size_t recent = min_size(basis->count, 2 * (size_t)BLOCK);
    remove_parts(basis, basis->count - recent, recent, scratch);
    for (int round = 0; !orthonormalise(basis, round == 0, scratch); round++)
        if (round == MAX_ROUNDS)
            return SVDIMG_NO_CONVERGENCE;
    if (basis->rounded.integers)
        round_new_block(basis);
    basis->count += BLOCK;
    return SVDIMG_OK;
}

/* The images' own products, unlike the parts that were removed, are true to the basis as rounded.
 */
svdimg_status krylov_reduce(krylov_basis *basis)
{
    size_t size = krylov_size(basis);
    eigen_free(&basis->ritz);
    TRY(eigen_create(&basis->ritz, size));
    SCOPED_BLOCK float *dots = allocate(BLOCK, size * sizeof *dots);
    if (!dots)
        return SVDIMG_OUT_OF_MEMORY;
    for (size_t top = 0; top < size; top += BLOCK) {
        vector_list images = krylov_side(basis, LEFT, top);
        SIMD_CALL(block_dots)(images, images, size - top, basis->lengths[LEFT], dots);
        for (size_t i = 0; i < BLOCK; i++)
            for (size_t j = 0; j < size - top; j++)
                basis->ritz.matrix[(top + i) * size + top + j] = dots[i * (size - top) + j];
    }
    eigen_reduce(&basis->ritz);
    return SVDIMG_OK;
}

svdimg_status krylov_find_mixes(krylov_basis *basis, size_t count)
{
    release(basis->mixes);
    basis->mixes = allocate(count, basis->ritz.size * sizeof(double));
    return basis->mixes ? eigen_vectors(&basis->ritz, count, basis->mixes) : SVDIMG_OUT_OF_MEMORY;
}

/* G maps every block but the last back into the basis. */
double krylov_residual(const krylov_basis *basis, size_t k)
{
    const double *last = basis->mixes + (k + 1) * basis->ritz.size - BLOCK;
    double squares = 0;
    for (size_t i = 0; i < BLOCK; i++)
        for (size_t j = 0; j < BLOCK; j++)
            squares += last[i] * basis->leftover[i][j] * last[j];
    return sqrt(fmax(squares, 0));
}

svdimg_status krylov_layers(const krylov_basis *basis, layer_side side, const layer_stack *layers)
{
    size_t size = basis->ritz.size, length = basis->lengths[side];
    SCOPED_BLOCK float *mixes = allocate(layers->rank, size * sizeof *mixes);
    if (!mixes)
        return SVDIMG_OUT_OF_MEMORY;
    for (size_t i = 0; i < layers->rank * size; i++) /* with no denormals, which are slow */
        mixes[i] = fabs(basis->mixes[i]) > 1e-15 ? (float)basis->mixes[i] : 0;
    layers_clear(layers, side);
    mix_vectors(mixes, layers->rank, size, krylov_side(basis, side, 0), length,
                (vector_list){layers->vectors[side], padded_stride(length)}, false);
    return SVDIMG_OK;
}
