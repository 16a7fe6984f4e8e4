#include "linalg/passes.h"

#include "base/context.h"
#include "base/parallel.h"
#include "base/random.h"
#include "kernels/squares.h"

enum {
    STRIP = 64,
    MAX_BANDS = 8,         /* each has its own partial sum, so they are few */
    BAND_ENTRIES = 200000, /* and each is worth a task */
    SUM_RUN = 128,         /* a long float sum of like terms drifts, so add it in runs */
    RESIDUAL_STRIP = 4,
};

/* A band is one task's share of a matrix: a run of strips. */
static size_t count_bands(const matrix_view *matrix)
{
    return min_size(round_up(divide_up(matrix->rows * matrix->columns, BAND_ENTRIES), 2),
                    MAX_BANDS);
}

static size_t band_start(size_t band, size_t bands, size_t length)
{
    return min_size(divide_up(length, STRIP) * band / bands * STRIP, length);
}

typedef struct {
    const matrix_set *set;
    krylov_basis *bases;
    size_t bands;
    float *sums;        /* a block for each band of each matrix */
    task_chains chains; /* of passes, one for each matrix */
    _Atomic size_t bands_done[SVDIMG_MAX_CHANNELS];
    double energies[SVDIMG_MAX_CHANNELS][MAX_BANDS];
} lanczos_job;

/* image = strip times block, and sum += strip^T times image. Without a block the image is given,
 * and this returns the strip's energy. */
static double multiply_strip(const matrix_view *matrix, double scale, size_t start, size_t length,
                             const float *block, float *image, float *sum, float *strip)
{
    matrix_block place = tall_strip(matrix, start, length, 0);
    size_t width = short_side(matrix), stride = is_wide(matrix) ? length : padded_stride(width);
    size_t long_step = is_wide(matrix) ? 1 : stride, short_step = is_wide(matrix) ? stride : 1;
    SIMD_CALL(read_floats)(matrix, place, scale, strip, stride);
    for (size_t j = 0; block && j < width; j += SUM_RUN) {
        SIMD_CALL(multiply_fused)
        (&(product){length, min_size(SUM_RUN, width - j), BLOCK, strip + j * short_step, long_step,
                    short_step, block + j * BLOCK, BLOCK, image, BLOCK, j > 0});
    }
    SIMD_CALL(multiply_fused)
    (&(product){width, length, BLOCK, strip, short_step, long_step, image, BLOCK, sum, BLOCK,
                true});
    if (!block && is_wide(matrix))
        return SIMD_CALL(sum_of_squares)(strip, length * width);
    double energy = 0;
    for (size_t i = 0; !block && i < length; i++)
        energy += SIMD_CALL(sum_of_squares)(strip + i * stride, width);
    return energy;
}

/* The first block is T^T times random vectors. That gathers the first layer, which holds most of a
 * picture, into one vector, so that its rounding errors stay out of the others. */
static svdimg_status lanczos_band(void *argument, size_t index, void *scratch)
{
    lanczos_job *job = argument;
    size_t band = index % job->bands, c = index / job->bands % job->set->count;
    if (!chain_await(&job->chains, c, index / job->bands / job->set->count))
        return SVDIMG_OK;
    krylov_basis *basis = &job->bases[c];
    const krylov_block *last = &basis->blocks[basis->count ? basis->count - 1 : 0];
    size_t floats = basis->length * BLOCK;
    float *sums = job->sums + c * job->bands * floats;
    float *sum = memset(sums + band * floats, 0, floats * sizeof *sum);
    size_t end = band_start(band + 1, job->bands, basis->image_length);
    uint64_t seed = band;
    for (size_t start = band_start(band, job->bands, basis->image_length); start < end;
         start += STRIP) {
        size_t length = min_size(STRIP, end - start);
        float *image = last->images + start * BLOCK;
        for (size_t i = 0; !basis->count && i < length * BLOCK; i++)
            image[i] = (float)(random_uniform(&seed) - 0.5);
        job->energies[c][band] +=
            multiply_strip(&job->set->matrices[c], job->set->scales[c], start, length,
                           basis->count ? last->vectors : NULL, image, sum, scratch);
    }
    if (++job->bands_done[c] % job->bands)
        return SVDIMG_OK;
    /* The thread that ends a pass adds up its bands, while the others go on with the next matrix.
     */
    SIMD_CALL(multiply_fused)
    (&(product){1, job->bands, floats, &(float){1}, .b = sums, .b_stride = floats,
                .c = basis->blocks[basis->count].vectors});
    for (size_t b = 0; !basis->count && b < job->bands; b++)
        basis->energy += job->energies[c][b];
    return chain_advance(&job->chains, c, krylov_extend(basis, sums));
}

svdimg_status pass_lanczos(svdimg_context *context, const matrix_set *set, krylov_basis *bases,
                           size_t blocks)
{
    for (size_t c = 0; c < set->count; c++)
        if (krylov_reserve(&bases[c], blocks) != SVDIMG_OK)
            return FAIL_MEMORY(context);
    size_t bands = count_bands(set->matrices), tasks = set->count * bands;
    lanczos_job job = {set, bases, bands,
                       .sums = allocate(tasks, bases->length * BLOCK * sizeof(float))};
    if (!job.sums)
        return FAIL_MEMORY(context);
    svdimg_status status =
        parallel_for(context, (blocks - bases->count) * tasks,
                     STRIP * padded_stride(bases->length) * sizeof(float), lanczos_band, &job);
    release(job.sums);
    return status;
}

typedef struct {
    const matrix_set *set;
    const layer_stack *layers;
    const size_t *ranks;
    double squares[SVDIMG_MAX_CHANNELS][MAX_BANDS];
} residual_job;

static svdimg_status residual_band(void *argument, size_t index, void *scratch)
{
    residual_job *job = argument;
    size_t c = index / MAX_BANDS, band = index % MAX_BANDS;
    const matrix_view *matrix = &job->set->matrices[c];
    size_t columns = matrix->columns, stride = padded_stride(columns);
    size_t end = band_start(band + 1, MAX_BANDS, matrix->rows);
    float *entries = scratch, *sum = entries + stride;
    double squares = 0;
    for (size_t start = band_start(band, MAX_BANDS, matrix->rows); start < end;
         start += RESIDUAL_STRIP) {
        size_t rows = min_size(RESIDUAL_STRIP, end - start);
        layers_sum(&job->layers[c], job->ranks[c], start, rows, sum);
        for (size_t i = 0; i < rows; i++) {
            SIMD_CALL(read_floats)
            (matrix, (matrix_block){start + i, 0, 1, columns}, job->set->scales[c], entries,
             stride);
            squares += SIMD_CALL(squared_difference)(entries, sum + i * stride, columns);
        }
    }
    job->squares[c][band] = squares;
    return SVDIMG_OK;
}

svdimg_status pass_residual(svdimg_context *context, const matrix_set *set,
                            const layer_stack *layers, const size_t *ranks, double *squares)
{
    residual_job job = {set, layers, .ranks = ranks};
    size_t floats = (1 + RESIDUAL_STRIP) * padded_stride(set->matrices->columns);
    TRY(parallel_for(context, set->count * MAX_BANDS, floats * sizeof(float), residual_band, &job));
    for (size_t c = 0; c < set->count; c++) {
        squares[c] = 0;
        for (size_t band = 0; band < MAX_BANDS; band++)
            squares[c] += job.squares[c][band];
    }
    return SVDIMG_OK;
}
