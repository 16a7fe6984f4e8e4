#include "linalg/passes.h"

#include "base/context.h"
#include "base/parallel.h"
#include "base/random.h"
#include "base/scoped.h"
#include "kernels/squares.h"

enum {
    STRIP = 2 * STRIP_CELLS,
    MAX_BANDS = 8,         /* each has its own partial sum, so they are few */
    BAND_ENTRIES = 400000, /* and each is worth a task */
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

/* The first block is A^T times random vectors. That gathers the first layer, which holds most of a
 * picture, into one vector, so that its rounding errors stay out of the others. */
static void multiply_band(lanczos_job *job, size_t c, size_t band, vector_list sums, float *scratch)
{
    const krylov_basis *basis = &job->bases[c];
    strip_job strip = {&job->set->matrices[c], job->set->scales[c], .sums = sums, .cells = scratch,
                       .rounded = basis->rounded.integers ? &basis->rounded : NULL};
    if (basis->count)
        strip.block = krylov_side(basis, RIGHT, krylov_size(basis));
    size_t rows = basis->lengths[LEFT], end = band_start(band + 1, job->bands, rows);
    uint64_t seed = band;
    for (strip.top = band_start(band, job->bands, rows); strip.top < end; strip.top += strip.rows) {
        strip.rows = min_size(strip.rounded ? STRIP : STRIP_CELLS, end - strip.top);
        strip.images = krylov_side(basis, LEFT, krylov_size(basis));
        strip.images.entries += strip.top;
        for (size_t j = 0; j < BLOCK; j++) {
            float *image = strip.images.entries + j * strip.images.stride;
            memset(image, 0, round_up(strip.rows, SIMD_MAX_LANES) * sizeof *image);
            for (size_t i = 0; !basis->count && i < strip.rows; i++)
                image[i] = (float)(random_uniform(&seed) - 0.5);
        }
        job->energies[c][band] += SIMD_CALL(multiply_strip)(&strip);
    }
}

static svdimg_status end_pass(const lanczos_job *job, size_t c, vector_list sums)
{
    krylov_basis *basis = &job->bases[c];
    for (size_t j = 0; j < BLOCK; j++) {
        SIMD_CALL(multiply_fused)
        (&(product){1, job->bands, sums.stride, &(float){1}, .b = sums.entries + j * sums.stride,
                    .b_stride = BLOCK * sums.stride,
                    .c = krylov_side(basis, RIGHT, basis->count + j).entries});
    }
    for (size_t band = 0; !basis->count && band < job->bands; band++)
        basis->energy += job->energies[c][band];
    return krylov_extend(basis, sums.entries);
}

static svdimg_status lanczos_band(void *argument, size_t index, void *scratch)
{
    lanczos_job *job = argument;
    size_t band = index % job->bands, c = index / job->bands % job->set->count;
    if (!chain_await(&job->chains, c, index / job->bands / job->set->count))
        return SVDIMG_OK;
    size_t stride = padded_stride(job->set->matrices->columns), floats = BLOCK * stride;
    float *sums = job->sums + c * job->bands * floats;
    float *own = memset(sums + band * floats, 0, floats * sizeof *own);
    multiply_band(job, c, band, (vector_list){own, stride}, scratch);
    /* The thread that ends a pass adds up its bands, while the others go on with the next matrix.
     */
    if (++job->bands_done[c] % job->bands)
        return SVDIMG_OK;
    return chain_advance(&job->chains, c, end_pass(job, c, (vector_list){sums, stride}));
}

svdimg_status pass_lanczos(svdimg_context *context, const matrix_set *set, krylov_basis *bases,
                           size_t count)
{
    size_t bands = count_bands(set->matrices), tasks = set->count * bands;
    size_t vector_bytes = padded_stride(set->matrices->columns) * sizeof(float);
    SCOPED_BLOCK float *sums = allocate(tasks * BLOCK, vector_bytes);
    if (!sums)
        return FAIL_MEMORY(context);
    return parallel_for(context, (count - bases->count) / BLOCK * tasks, STRIP_CELLS * vector_bytes,
                        lanczos_band, &(lanczos_job){set, bases, bands, .sums = sums});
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
    for (size_t start = band_start(band, MAX_BANDS, matrix->rows); start < end && job->ranks[c];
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
