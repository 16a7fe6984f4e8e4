#include "linalg/passes.h"

#include "base/context.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/random.h"
#include "kernels/squares.h"

#include <cblas.h>

enum {
    STRIP = 64,
    MAX_BANDS = 8,         /* each has its own partial sum, so they are few */
    BAND_ENTRIES = 200000, /* and each is worth a task */
    SUM_RUN = 128,         /* a long float sum of like terms drifts, so add it in runs */
    RESIDUAL_STRIP = 4,
};

typedef struct {
    const matrix_set *set;
    size_t bands, passes;
    task_chains chains;   /* of passes, one for each matrix */
    float *const *blocks; /* NULL for a random start */
    const block_set *results;

    _Atomic size_t bands_done[SVDIMG_MAX_CHANNELS];
    layer_stack *layers;
    const size_t *ranks;
    double squares[SVDIMG_MAX_CHANNELS][MAX_BANDS];
} pass_job;

/* One task's share: a run of strips of one matrix. */
typedef struct {
    size_t c, number, start, end;
    const matrix_view *matrix;
} band;

/* Entry (i, j) of a strip of the tall form is values[i * long_step + j * short_step]. */
typedef struct {
    float *values;
    size_t length, width, long_step, short_step;
} float_strip;

matrix_set matrix_set_of(const matrix_view *matrices, size_t count)
{
    matrix_set set = {.count = count};
    for (size_t c = 0; c < count; c++) {
        set.matrices[c] = matrices[c];
        set.scales[c] = matrix_scale(&matrices[c]);
        set.matrices[c].unit = 1 / set.scales[c];
    }
    return set;
}

static pass_job plan_pass(const matrix_set *set)
{
    size_t entries = set->matrices->rows * set->matrices->columns;
    return (pass_job){.set = set,
                      .passes = 1,
                      .bands = min_size(round_up(divide_up(entries, BAND_ENTRIES), 2), MAX_BANDS)};
}

static band band_at(const pass_job *job, size_t index, size_t length)
{
    size_t c = index / job->bands, number = index % job->bands, strips = divide_up(length, STRIP);
    return (band){c, number, strips * number / job->bands * STRIP,
                  min_size(strips * (number + 1) / job->bands * STRIP, length),
                  &job->set->matrices[c]};
}

static size_t strip_floats(const matrix_set *set)
{
    return STRIP * padded_stride(short_side(set->matrices));
}

static float_strip read_strip(const pass_job *job, const band *part, size_t start, float *values)
{
    const matrix_view *matrix = part->matrix;
    size_t length = min_size(STRIP, part->end - start), width = short_side(matrix);
    size_t stride = is_wide(matrix) ? length : padded_stride(width);
    SIMD_CALL(read_floats)
    (matrix, tall_strip(matrix, start, length, 0), job->set->scales[part->c], values, stride);
    return is_wide(matrix) ? (float_strip){values, length, width, 1, stride}
                           : (float_strip){values, length, width, stride, 1};
}

static double strip_energy(const float_strip *strip)
{
    if (strip->long_step == 1)
        return SIMD_CALL(sum_of_squares)(strip->values, strip->length * strip->width);
    double energy = 0;
    for (size_t i = 0; i < strip->length; i++)
        energy += SIMD_CALL(sum_of_squares)(strip->values + i * strip->long_step, strip->width);
    return energy;
}

/* image = strip times block, both `vectors` wide. */
static void apply_strip(const float_strip *strip, const float *block, size_t vectors, float *image)
{
    for (size_t j = 0; j < strip->width; j += SUM_RUN) {
        SIMD_CALL(multiply_fused)
        (&(product){.rows = strip->length,
                    .depth = min_size(SUM_RUN, strip->width - j),
                    .columns = vectors,
                    .a = strip->values + j * strip->short_step,
                    .a_row_step = strip->long_step,
                    .a_depth_step = strip->short_step,
                    .b = block + j * vectors,
                    .b_stride = vectors,
                    .c = image,
                    .c_stride = vectors,
                    .accumulate = j > 0});
    }
}

/* Into the first `count` vectors of that length, each padded. */
static void keep_image(const float *image, size_t rows, size_t width, size_t count, float *vectors,
                       size_t length)
{
    cblas_somatcopy(CblasRowMajor, CblasTrans, (int)rows, (int)count, 1, image, (int)width, vectors,
                    (int)padded_stride(length));
}

static svdimg_status gram_band(void *argument, size_t index, void *scratch)
{
    pass_job *job = argument;
    size_t pass = index / (job->set->count * job->bands);
    index %= job->set->count * job->bands;
    band part = band_at(job, index, long_side(job->set->matrices));
    if (!chain_await(&job->chains, part.c, pass))
        return SVDIMG_OK;
    size_t width = short_side(part.matrix);
    float *sum =
        memset(job->results->partial_sums + index * width * BLOCK, 0, width * BLOCK * sizeof *sum);
    uint64_t seed = part.number;
    for (size_t start = part.start; start < part.end; start += STRIP) {
        float_strip strip = read_strip(job, &part, start, scratch);
        _Alignas(64) float image[STRIP * BLOCK];
        if (job->blocks) {
            apply_strip(&strip, job->blocks[part.c], BLOCK, image);
            keep_image(image, strip.length, BLOCK, BLOCK, *job->results->images[part.c] + start,
                       long_side(part.matrix));
        } else {
            job->squares[part.c][part.number] += strip_energy(&strip);
            for (size_t i = 0; i < COUNT_OF(image); i++)
                image[i] = (float)(random_uniform(&seed) - 0.5);
        }
        SIMD_CALL(multiply_fused)
        (&(product){.rows = width,
                    .depth = strip.length,
                    .columns = BLOCK,
                    .a = strip.values,
                    .a_row_step = strip.short_step,
                    .a_depth_step = strip.long_step,
                    .b = image,
                    .b_stride = BLOCK,
                    .c = sum,
                    .c_stride = BLOCK,
                    .accumulate = true});
    }
    if (++job->bands_done[part.c] % job->bands)
        return SVDIMG_OK;
    size_t floats = width * BLOCK;
    SIMD_CALL(multiply_fused)
    (&(product){.rows = 1,
                .depth = job->bands,
                .columns = floats,
                .a = &(float){1},
                .b = job->results->partial_sums + part.c * job->bands * floats,
                .b_stride = floats,
                .c = job->results->blocks[part.c]});
    return chain_advance(&job->chains, part.c, job->results->finish(job->results->owner, part.c));
}

static svdimg_status run_bands(svdimg_context *context, pass_job *job, size_t scratch_floats,
                               parallel_task *task, double *squares)
{
    TRY(parallel_for(context, job->passes * job->set->count * job->bands,
                     scratch_floats * sizeof(float), task, job));
    for (size_t c = 0; squares && c < job->set->count; c++) {
        squares[c] = 0;
        for (size_t b = 0; b < job->bands; b++)
            squares[c] += job->squares[c][b];
    }
    return SVDIMG_OK;
}

size_t partial_sum_floats(const matrix_set *set)
{
    return set->count * plan_pass(set).bands * short_side(set->matrices) * BLOCK;
}

svdimg_status pass_start(svdimg_context *context, const matrix_set *set, const block_set *blocks,
                         double *energies)
{
    pass_job job = plan_pass(set);
    job.results = blocks;
    return run_bands(context, &job, strip_floats(set), gram_band, energies);
}

svdimg_status pass_gram(svdimg_context *context, const matrix_set *set, const block_set *blocks,
                        size_t passes)
{
    pass_job job = plan_pass(set);
    job.passes = passes;
    job.blocks = blocks->blocks;
    job.results = blocks;
    return run_bands(context, &job, strip_floats(set), gram_band, NULL);
}

static svdimg_status project_band(void *argument, size_t index, void *scratch)
{
    const pass_job *job = argument;
    band part = band_at(job, index, long_side(job->set->matrices));
    const layer_stack *layers = &job->layers[part.c];
    size_t vectors = round_up(layers->rank, SIMD_MAX_LANES);
    float *image = (float *)scratch + strip_floats(job->set);
    for (size_t start = part.start; start < part.end; start += STRIP) {
        float_strip strip = read_strip(job, &part, start, scratch);
        apply_strip(&strip, job->blocks[part.c], vectors, image);
        keep_image(image, strip.length, vectors, layers->rank,
                   layers->vectors[long_side_of(layers)] + start, long_side(part.matrix));
    }
    return SVDIMG_OK;
}

svdimg_status pass_project(svdimg_context *context, const matrix_set *set, layer_stack *layers)
{
    size_t width = short_side(set->matrices), vectors = round_up(layers->rank, SIMD_MAX_LANES);
    float *memory = allocate_zeroed(set->count * width, vectors * sizeof(float));
    if (!memory)
        return FAIL_MEMORY(context);
    float *blocks[SVDIMG_MAX_CHANNELS];
    for (size_t c = 0; c < set->count; c++) {
        blocks[c] = memory + c * width * vectors;
        const float *from = layers[c].vectors[short_side_of(layers)];
        for (size_t i = 0; i < width; i++)
            for (size_t k = 0; k < layers->rank; k++)
                blocks[c][i * vectors + k] = from[k * padded_stride(width) + i];
    }
    pass_job job = plan_pass(set);
    job.blocks = blocks;
    job.layers = layers;
    svdimg_status status =
        run_bands(context, &job, strip_floats(set) + STRIP * vectors, project_band, NULL);
    release(memory);
    return status;
}

static svdimg_status residual_band(void *argument, size_t index, void *scratch)
{
    pass_job *job = argument;
    band part = band_at(job, index, job->set->matrices->rows);
    size_t columns = part.matrix->columns, stride = padded_stride(columns);
    float *entries = scratch, *sum = entries + stride;
    for (size_t start = part.start; start < part.end; start += RESIDUAL_STRIP) {
        size_t rows = min_size(RESIDUAL_STRIP, part.end - start);
        layers_sum(&job->layers[part.c], job->ranks[part.c], start, rows, sum);
        for (size_t i = 0; i < rows; i++) {
            SIMD_CALL(read_floats)
            (part.matrix, (matrix_block){start + i, 0, 1, columns}, job->set->scales[part.c],
             entries, stride);
            job->squares[part.c][part.number] +=
                SIMD_CALL(squared_difference)(entries, sum + i * stride, columns);
        }
    }
    return SVDIMG_OK;
}

svdimg_status pass_residual(svdimg_context *context, const matrix_set *set,
                            const layer_stack *layers, const size_t *ranks, double *squares)
{
    pass_job job = plan_pass(set);
    job.layers = (layer_stack *)layers;
    job.ranks = ranks;
    return run_bands(context, &job, (1 + RESIDUAL_STRIP) * padded_stride(set->matrices->columns),
                     residual_band, squares);
}
