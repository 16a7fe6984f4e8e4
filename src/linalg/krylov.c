#include "linalg/krylov.h"

#include "base/context.h"
#include "base/memory.h"
#include "base/random.h"

#include <cblas.h>
#include <math.h>

enum { MAX_ROUNDS = 8, GRAM_RUN = 128 };

/* Shares of a vector's squared length. What falls to the first, or in a later round to the second,
 * holds nothing but rounding. What keeps the third needs no further round of orthogonalising. */
static const double VANISHED = 1e-12, VANISHED_AGAIN = 1e-3, SOUND_SHARE = 0.1;

static bool enlarge(float **vectors, size_t length, size_t kept, size_t capacity)
{
    size_t vector_bytes = padded_stride(length) * sizeof(float);
    float *larger = allocate(capacity, vector_bytes);
    if (!larger)
        return false;
    if (kept)
        memcpy(larger, *vectors, kept * vector_bytes);
    release(*vectors);
    *vectors = larger;
    return true;
}

svdimg_status krylov_reserve(krylov_basis *basis, size_t size)
{
    if (size + BLOCK <= basis->capacity)
        return SVDIMG_OK;
    size_t capacity = 2 * (size + BLOCK);
    block_couplings *couplings = reallocate(basis->couplings, capacity / BLOCK, sizeof *couplings);
    basis->couplings = couplings ? couplings : basis->couplings;
    /* The block that is ready for the next pass follows the basis. */
    if (!couplings ||
        !enlarge(&basis->vectors, basis->length, basis->capacity ? basis->size + BLOCK : 0,
                 capacity) ||
        !enlarge(&basis->images, basis->image_length, basis->size, capacity))
        return SVDIMG_OUT_OF_MEMORY;
    basis->capacity = capacity;
    basis->next_images = basis->images + basis->size * padded_stride(basis->image_length);
    return SVDIMG_OK;
}

svdimg_status krylov_create(krylov_basis *basis, const matrix_view *matrix)
{
    /* The second half of the block is room for a copy. */
    *basis = (krylov_basis){.length = short_side(matrix),
                            .image_length = long_side(matrix),
                            .block = allocate(2 * short_side(matrix), BLOCK * sizeof(float))};
    return basis->block ? krylov_reserve(basis, 0) : SVDIMG_OUT_OF_MEMORY;
}

void krylov_free(krylov_basis *basis)
{
    release(basis->vectors);
    release(basis->images);
    release(basis->couplings);
    release(basis->block);
    ritz_free(&basis->ritz);
    *basis = (krylov_basis){0};
}

/* Takes from the block its parts along the last `count` vectors, and leaves those in `parts`. */
static void remove_parts(const krylov_basis *basis, size_t count, float *parts)
{
    size_t stride = padded_stride(basis->length);
    const float *vectors = basis->vectors + (basis->size - count) * stride;
    SIMD_CALL(multiply_fused)
    (&(product){.rows = count,
                .depth = basis->length,
                .columns = BLOCK,
                .a = vectors,
                .a_row_step = stride,
                .a_depth_step = 1,
                .b = basis->block,
                .b_stride = BLOCK,
                .c = parts,
                .c_stride = BLOCK});
    cblas_sscal((int)count * BLOCK, -1, parts, 1);
    SIMD_CALL(multiply_fused)
    (&(product){.rows = basis->length,
                .depth = count,
                .columns = BLOCK,
                .a = vectors,
                .a_row_step = 1,
                .a_depth_step = stride,
                .b = parts,
                .b_stride = BLOCK,
                .c = basis->block,
                .c_stride = BLOCK,
                .accumulate = true});
    cblas_sscal((int)count * BLOCK, -1, parts, 1);
}

static void gram_of_block(const krylov_basis *basis, double gram[BLOCK][BLOCK])
{
    double run[GRAM_RUN * BLOCK];

    for (size_t start = 0; start < basis->length; start += GRAM_RUN) {
        size_t rows = min_size(GRAM_RUN, basis->length - start);
        for (size_t i = 0; i < rows * BLOCK; i++)
            run[i] = basis->block[start * BLOCK + i];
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

/* Orthonormalises the block within itself, with random vectors for any that vanish. `lost` is the
 * squared length that each has just lost to the basis. Returns whether each kept enough of its
 * length that no rounding error was magnified. */
static bool normalise_block(krylov_basis *basis, const double lost[BLOCK], bool first_round)
{
    double gram[BLOCK][BLOCK] = {{0}}, left[BLOCK];
    _Alignas(64) float mix[BLOCK][BLOCK];
    gram_of_block(basis, gram);
    if (first_round)
        memcpy(basis->leftover, gram, sizeof gram);
    find_mix(gram, lost, first_round ? VANISHED : VANISHED_AGAIN, mix, left);
    size_t floats = basis->length * BLOCK;
    const float *copy = memcpy(basis->block + floats, basis->block, floats * sizeof(float));
    SIMD_CALL(multiply_fused)
    (&(product){.rows = basis->length,
                .depth = BLOCK,
                .columns = BLOCK,
                .a = copy,
                .a_row_step = BLOCK,
                .a_depth_step = 1,
                .b = mix[0],
                .b_stride = BLOCK,
                .c = basis->block,
                .c_stride = BLOCK});
    bool sound = true;
    for (size_t j = 0; j < BLOCK; j++) {
        sound = sound && left[j] > SOUND_SHARE * (gram[j][j] + lost[j]);
        for (size_t i = 0; left[j] == 0 && i < basis->length; i++)
            basis->block[i * BLOCK + j] = (float)(random_uniform(&basis->seed) - 0.5);
    }
    return sound;
}

static void clear_padding(float *vector, size_t length)
{
    memset(vector + length, 0, (padded_stride(length) - length) * sizeof *vector);
}

svdimg_status krylov_extend(krylov_basis *basis)
{
    size_t stride = padded_stride(basis->length);
    float *next = basis->vectors + basis->size * stride;

    for (int round = 0; round < MAX_ROUNDS; round++) {
        remove_parts(basis, basis->size, next); /* free until the block moves in */
        double lost[BLOCK] = {0};
        for (size_t i = 0; i < basis->size; i++)
            for (size_t j = 0; j < BLOCK; j++)
                lost[j] += (double)next[i * BLOCK + j] * next[i * BLOCK + j];
        if (!normalise_block(basis, lost, round == 0))
            continue;
        cblas_somatcopy(CblasRowMajor, CblasTrans, (int)basis->length, BLOCK, 1, basis->block,
                        BLOCK, next, (int)stride);
        for (size_t j = 0; j < BLOCK; j++)
            clear_padding(next + j * stride, basis->length);
        return SVDIMG_OK;
    }
    return SVDIMG_NO_CONVERGENCE;
}

svdimg_status krylov_absorb(krylov_basis *basis)
{
    /* In exact arithmetic, an image has parts only along its own block and the one before. */
    block_couplings *couplings = &basis->couplings[basis->size / BLOCK];
    basis->size += BLOCK;
    float parts[2 * BLOCK][BLOCK];
    size_t recent = min_size(basis->size, COUNT_OF(parts));
    remove_parts(basis, recent, parts[0]);
    memcpy(couplings->before, parts, sizeof couplings->before);
    memcpy(couplings->own, parts + recent - BLOCK, sizeof couplings->own);

    size_t stride = padded_stride(basis->image_length);
    for (size_t j = 0; j < BLOCK; j++, basis->next_images += stride)
        clear_padding(basis->next_images, basis->image_length);
    return krylov_extend(basis);
}

/* G maps every block but the last back into the basis. */
double krylov_residual(const krylov_basis *basis, size_t k)
{
    double last[BLOCK], squares = 0;
    for (size_t i = 0; i < BLOCK; i++)
        last[i] = basis->ritz.mixes[(basis->size - BLOCK + i) * basis->ritz.count + k];
    for (size_t i = 0; i < BLOCK; i++)
        for (size_t j = 0; j < BLOCK; j++)
            squares += last[i] * basis->leftover[i][j] * last[j];
    return fmax(squares, 0);
}

void krylov_vectors(const krylov_basis *basis, bool images, float *vectors)
{
    size_t length = images ? basis->image_length : basis->length, stride = padded_stride(length);
    SIMD_CALL(multiply_fused)
    (&(product){.rows = basis->ritz.count,
                .depth = basis->size,
                .columns = round_up(length, SIMD_MAX_LANES),
                .a = basis->ritz.mixes,
                .a_row_step = 1,
                .a_depth_step = basis->ritz.count,
                .b = images ? basis->images : basis->vectors,
                .b_stride = stride,
                .c = vectors,
                .c_stride = stride});
}
