#include "base/context.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "codec/axes.h"
#include "codec/layouts.h"
#include "codec/targets.h"
#include "entropy/grid_quantiser.h"
#include "kernels/geometric.h"
#include "kernels/wavelet.h"
#include "patch/basis_fit.h"
#include "patch/decoder.h"
#include "patch/filter_fit.h"
#include "patch/plan.h"
#include "patch/scores_quantiser.h"
#include "patch/unfold.h"

/* The worth of a bit, in squared steps. */
static const float LAMBDA = 0.28f, MEAN_LAMBDA = 0.24f;

/* The post-filter serves steps within this factor of the one that it was fitted at. */
static const double REFIT_RATIO = 1.25;

/* A stored score is also held as the entropy coder's token, of two bytes. */
static const double BYTES_PER_STORED_BYTE = 3;

enum { STRIPE_PIXELS = 512, BASIS_PATCHES = 4096 };

typedef struct {
    encoding *job;
    patch_factors *factors;
    float *exact_means[SVDIMG_MAX_CHANNELS]; /* as wavelet coefficients */
    patch_sample samples[SVDIMG_MAX_CHANNELS];
    size_t sample_spacing; /* in rows of patches */
    double step, filter_step;
} patch_encoder;

/* The first pass over the pixels: every mean, and a sample of patches to fit the bases to. */
static svdimg_status survey_stripe(void *argument, size_t stripe, void *scratch)
{
    const patch_encoder *encoder = argument;
    const patch_factors *factors = encoder->factors;
    const patch_grid *grid = &factors->grid;
    unfolder walk = unfolder_start(encoder->job, grid, scratch);
    for (size_t row = stripe * factors->stripe_rows; row < stripe_end(factors, stripe); row++)
        for (size_t p = 0; p < factors->planes; p++) {
            bool sampled = row % encoder->sample_spacing == 0;
            unfold_row(&walk, row, p, sampled ? BASIS_DIAGONALS : 1);
            memcpy(encoder->exact_means[p] + row * padded_stride(grid->columns), walk.layers,
                   grid->lanes * sizeof(float));
            const patch_sample *sample = &encoder->samples[p];
            for (size_t k = 1; sampled && k <= BASIS_LAYERS; k++)
                memcpy(sample->layers + k * sample->stride +
                           row / encoder->sample_spacing * grid->columns,
                       walk.layers + k * grid->stride, grid->columns * sizeof(float));
        }
    return SVDIMG_OK;
}

static svdimg_status prepare_plane(void *argument, size_t plane, void *scratch)
{
    const patch_encoder *encoder = argument;
    const patch_grid *grid = &encoder->factors->grid;
    SIMD_CALL(wavelet_forward_grid)
    (encoder->exact_means[plane], grid->rows, grid->columns, padded_stride(grid->columns), scratch);
    return fit_basis(encoder->samples[plane], (float)encoder->step, LAMBDA,
                     &encoder->factors->bases[plane]);
}

static svdimg_status quantise_means(void *argument, size_t plane, void *scratch)
{
    const patch_encoder *encoder = argument;
    size_t rows = encoder->factors->grid.rows;
    float *scales = scratch, *rest = scales + padded_stride(rows);
    for (size_t row = 0; row < rows; row++)
        scales[row] = 1 / (MEAN_STEP * geometric_value(encoder->factors->step_code, STEP_BITS));
    quantise_grid(mean_grid(encoder->factors, plane), encoder->exact_means[plane], scales,
                  MEAN_LAMBDA, rest);
    decode_means(encoder->factors, plane, rest);
    return SVDIMG_OK;
}

static svdimg_status quantise(void *self, double step)
{
    patch_encoder *encoder = self;
    patch_factors *factors = encoder->factors;
    const patch_grid *grid = &factors->grid;
    factors->step_code = geometric_code(step, STEP_BITS, STEP_LIMIT);
    size_t scratch_bytes =
        padded_stride(grid->rows) * sizeof(float) +
        max_size(grid_scratch_bytes(grid->rows, grid->columns), means_scratch_bytes(factors));
    TRY(parallel_for(encoder->job->context, factors->planes, scratch_bytes, quantise_means,
                     encoder));
    TRY(quantise_scores(encoder->job, factors, LAMBDA));
    if (encoder->job->choices_held ||
        (step < encoder->filter_step * REFIT_RATIO && step * REFIT_RATIO > encoder->filter_step))
        return SVDIMG_OK;
    encoder->filter_step = step;
    return fit_filter(encoder->job, factors, LAMBDA);
}

static svdimg_status render(void *self, row_sink *sink)
{
    const patch_encoder *encoder = self;
    return patches_render(encoder->job->context, encoder->factors, sink);
}

static svdimg_status write(void *self, byte_buffer *body)
{
    const patch_encoder *encoder = self;
    double scores = 0;
    for (size_t stripe = 0; stripe < encoder->factors->stripes; stripe++)
        scores += (double)encoder->factors->scores[stripe].size;
    TRY(encoding_admit(encoder->job, BYTES_PER_STORED_BYTE * scores));
    return patch_factors_write(encoder->job->context, body, encoder->factors);
}

static bool allocate_encoder(patch_encoder *encoder)
{
    const container_header *header = &encoder->job->header;
    size_t stripes = round_up(divide_up(header->shape.height, STRIPE_PIXELS), 2);
    size_t stripe_rows =
        max_size(divide_up(header->shape.height, stripes * header->patch_size), SHORTEST_STRIPE);
    if (!(encoder->factors = patch_factors_create(header, stripe_rows)))
        return false;
    const patch_grid *grid = &encoder->factors->grid;
    encoder->sample_spacing = divide_up(grid->rows * grid->columns, BASIS_PATCHES);
    size_t rows = divide_up(grid->rows, encoder->sample_spacing),
           stride = padded_stride(rows * grid->columns);
    for (size_t p = 0; p < encoder->factors->planes; p++) {
        encoder->exact_means[p] =
            allocate_zeroed(grid->rows, padded_stride(grid->columns) * sizeof(float));
        encoder->samples[p] =
            (patch_sample){allocate(BASIS_LAYERS + 1, stride * sizeof(float)), rows * grid->columns,
                           stride, (double)rows / (double)grid->rows};
        if (!encoder->exact_means[p] || !encoder->samples[p].layers)
            return false;
    }
    return true;
}

static svdimg_status encode(patch_encoder *encoder, const svdimg_compress_options *options)
{
    encoding *job = encoder->job;
    svdimg_context *context = job->context;
    TRY(fit_colour_axes(context, job->image, &job->header.colour));
    TRY(plan_patches(job, options, LAMBDA, &encoder->step));
    if (!allocate_encoder(encoder))
        return FAIL_MEMORY(context);
    const patch_factors *factors = encoder->factors;
    TRY(parallel_for(context, factors->stripes, unfolder_bytes(&factors->grid, factors->planes),
                     survey_stripe, encoder));
    TRY(parallel_for(context, factors->planes, means_scratch_bytes(factors), prepare_plane,
                     encoder));
    return meet_target(job, &(layout_coder){encoder, quantise, render, write}, options,
                       encoder->step);
}

svdimg_status encode_patches(encoding *job, const svdimg_compress_options *options)
{
    patch_encoder encoder = {.job = job};
    svdimg_status status = encode(&encoder, options);
    for (size_t p = 0; p < SVDIMG_MAX_CHANNELS; p++) {
        release(encoder.exact_means[p]);
        release(encoder.samples[p].layers);
    }
    patch_factors_free(encoder.factors);
    return status;
}
