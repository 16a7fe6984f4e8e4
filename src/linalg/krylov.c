#include "linalg/krylov.h"

#include "base/context.h"
#include "base/random.h"
#include "kernels/product.h"

#include <cblas.h>
#include <math.h>

enum { MAX_ROUNDS = 8, GRAM_RUN = 128, MIXED_RUN = 32 };

/* Shares of the squared length that a vector had before it was orthogonalised. Under VANISHED, or
 * VANISHED_AGAIN in a later round, it is all rounding. Over SOUND_SHARE it needs no more rounds. */
static const double VANISHED = 1e-12, VANISHED_AGAIN = 1e-3, SOUND_SHARE = 0.1;

svdimg_status krylov_reserve(krylov_basis *basis, size_t capacity)
{
    size_t floats = (basis->length + basis->image_length) * BLOCK;
    krylov_block *blocks = reallocate(basis->blocks, capacity, sizeof *blocks);
    basis->blocks = blocks ? blocks : basis->blocks;
    float *memory = blocks ? allocate(capacity - basis->capacity, floats * sizeof *memory) : NULL;
    if (!memory)
        return SVDIMG_OUT_OF_MEMORY;
    for (float *next = memory; basis->capacity < capacity; next += floats)
        blocks[basis->capacity++] = (krylov_block){next, next + basis->length * BLOCK,
                                                   .memory = next == memory ? memory : NULL};
    return SVDIMG_OK;
}

void krylov_free(krylov_basis *basis)
{
    for (size_t b = 0; b < basis->capacity; b++)
        release(basis->blocks[b].memory);
    release(basis->blocks);
    release(basis->mixes);
    eigen_free(&basis->ritz);
}

/* result = block times mix, or result += that. The mix has BLOCK rows. */
static void mix_block(const float *block, size_t length, const float *mix, size_t width,
                      float *result, bool accumulate)
{
    SIMD_CALL(multiply_fused)
    (&(product){length, BLOCK, width, block, BLOCK, 1, mix, width, result, width, accumulate});
}

/* Takes from the new block its parts along block b, and leaves those in `parts`. */
static void remove_parts(const krylov_basis *basis, size_t b, float parts[BLOCK][BLOCK])
{
    float *old = basis->blocks[b].vectors, *new = basis->blocks[basis->count].vectors;
    _Alignas(64) float opposite[BLOCK * BLOCK];
    SIMD_CALL(multiply_fused)
    (&(product){BLOCK, basis->length, BLOCK, old, 1, BLOCK, new, BLOCK, parts[0], BLOCK, false});
    for (size_t i = 0; i < COUNT_OF(opposite); i++)
        opposite[i] = -parts[i / BLOCK][i % BLOCK];
    mix_block(old, basis->length, opposite, BLOCK, new, true);
}

static void gram_of_block(const float *block, size_t length, double gram[BLOCK][BLOCK])
{
    double run[GRAM_RUN * BLOCK];
    for (size_t start = 0; start < length; start += GRAM_RUN) {
        size_t rows = min_size(GRAM_RUN, length - start);
        for (size_t i = 0; i < rows * BLOCK; i++)
            run[i] = block[start * BLOCK + i];
        cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, BLOCK, BLOCK, (int)rows, 1, run, BLOCK,
                    run, BLOCK, start > 0, gram[0], BLOCK);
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
            mix[k][j] = (float)(mixes[j][k] *= scale);
    }
}

/* Makes the new block orthogonal to the basis and then orthonormal, with random vectors for any
 * that vanish. Returns whether each kept enough of its length that no rounding error was magnified.
 */
static bool orthonormalise(krylov_basis *basis, bool first_round, float *scratch)
{
    double gram[BLOCK][BLOCK] = {{0}}, lost[BLOCK] = {0}, left[BLOCK];
    _Alignas(64) float mix[BLOCK][BLOCK];
    for (size_t b = 0; b < basis->count; b++) {
        remove_parts(basis, b, mix);
        for (size_t i = 0; i < BLOCK; i++)
            for (size_t j = 0; j < BLOCK; j++)
                lost[j] += (double)mix[i][j] * mix[i][j];
    }
    float *block = basis->blocks[basis->count].vectors;
    gram_of_block(block, basis->length, gram);
    if (first_round)
        memcpy(basis->leftover, gram, sizeof gram);
    find_mix(gram, lost, first_round ? VANISHED : VANISHED_AGAIN, mix, left);
    memcpy(scratch, block, basis->length * BLOCK * sizeof *block);
    mix_block(scratch, basis->length, mix[0], BLOCK, block, false);
    bool sound = true;
    for (size_t j = 0; j < BLOCK; j++) {
        sound = sound && left[j] > SOUND_SHARE * (gram[j][j] + lost[j]);
        for (size_t i = 0; left[j] == 0 && i < basis->length; i++)
            block[i * BLOCK + j] = (float)(random_uniform(&basis->seed) - 0.5);
    }
    return sound;
}

svdimg_status krylov_extend(krylov_basis *basis, float *scratch)
{
    /* In exact arithmetic, G times a block has parts only along that block and the one before. */
    size_t count = basis->count;
    if (count > 1)
        remove_parts(basis, count - 2, basis->blocks[count - 1].before);
    if (count > 0)
        remove_parts(basis, count - 1, basis->blocks[count - 1].own);
    for (int round = 0; round < MAX_ROUNDS; round++)
        if (orthonormalise(basis, round == 0, scratch)) {
            basis->count++;
            return SVDIMG_OK;
        }
    return SVDIMG_NO_CONVERGENCE;
}

svdimg_status krylov_reduce(krylov_basis *basis)
{
    size_t size = krylov_size(basis);
    eigen_free(&basis->ritz);
    TRY(eigen_create(&basis->ritz, size));
    double *matrix = memset(basis->ritz.matrix, 0, size * size * sizeof *matrix);
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0, start = i - i % BLOCK; j < BLOCK; j++) {
            matrix[i * size + start + j] = basis->blocks[i / BLOCK].own[i % BLOCK][j];
            if (start)
                matrix[(i - BLOCK) * size + start + j] =
                    basis->blocks[i / BLOCK].before[i % BLOCK][j];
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

svdimg_status krylov_vectors(const krylov_basis *basis, size_t count, bool images, float *vectors)
{
    size_t size = basis->ritz.size, width = round_up(count, SIMD_MAX_LANES);
    float *mixes = allocate_zeroed(size + MIXED_RUN, width * sizeof *mixes);
    if (!mixes)
        return SVDIMG_OUT_OF_MEMORY;
    for (size_t k = 0; k < count; k++)
        for (size_t i = 0; i < size; i++) { /* with no denormals, which are slow */
            double entry = basis->mixes[k * size + i];
            mixes[i * width + k] = fabs(entry) > 1e-15 ? (float)entry : 0;
        }
    float *run = mixes + size * width;
    size_t length = images ? basis->image_length : basis->length, stride = padded_stride(length);
    for (size_t start = 0; start < length; start += MIXED_RUN) {
        size_t rows = min_size(MIXED_RUN, length - start);
        for (size_t b = 0; b < size / BLOCK; b++)
            mix_block((images ? basis->blocks[b].images : basis->blocks[b].vectors) + start * BLOCK,
                      rows, mixes + b * BLOCK * width, width, run, b > 0);
        for (size_t k = 0; k < count; k++)
            for (size_t i = 0; i < rows; i++)
                vectors[k * stride + start + i] = run[i * width + k];
    }
    release(mixes);
    return SVDIMG_OK;
}
