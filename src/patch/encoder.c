#include "patch/encoder.h"

#include "base/context.h"
#include "base/parallel.h"
#include "entropy/grid_quantiser.h"
#include "kernels/geometric.h"
#include "kernels/wavelet.h"
#include "patch/decoder.h"
#include "patch/filter_fit.h"
#include "patch/scores_quantiser.h"
#include "patch/syntax.h"
#include "patch/unfold.h"

/* The worth of a bit, in squared steps. */
static const float MEAN_LAMBDA = 0.24f;

/* The post-filter serves steps within this factor of the one that it was fitted at. */
static const double REFIT_RATIO = 1.25;

/* A stored score is also held as the entropy coder's token, of two bytes. */
static const double BYTES_PER_STORED_BYTE = 3;

enum { STRIPE_PIXELS = 512 };

typedef struct {
    plane_coder steps;
    svdimg_context *context;
    const plane_source *source;
    patch_factors *factors;
    float *exact_means[MAX_PLANES]; /* as wavelet coefficients */
    double filter_step;
} patch_encoder;

static svdimg_status gather_means(void *argument, size_t stripe, void *scratch)
{
    const patch_encoder *encoder = argument;
    const patch_factors *factors = encoder->factors;
    const patch_tiling *tiling = &factors->tiling;
    unfolder walk = unfolder_start(CARVER(scratch), encoder->source, tiling);
    for (size_t row = stripe * factors->stripe_rows; row < stripe_end(factors, stripe); row++)
        for (size_t p = 0; p < factors->shape.count; p++) {
            unfold_row(&walk, row, p, 1);
            memcpy(encoder->exact_means[p] + row * padded_stride(tiling->columns), walk.layers,
                   tiling->lanes * sizeof(float));
        }
    return SVDIMG_OK;
}

static svdimg_status transform_means(void *argument, size_t plane, void *scratch)
{
    const patch_encoder *encoder = argument;
    size_t rows = encoder->factors->tiling.rows, columns = encoder->factors->tiling.columns;
    SIMD_CALL(wavelet_forward_grid)
    (encoder->exact_means[plane], rows, columns, padded_stride(columns), scratch);
    return SVDIMG_OK;
}

static svdimg_status quantise_means(void *argument, size_t plane, void *scratch)
{
    const patch_encoder *encoder = argument;
    patch_factors *factors = encoder->factors;
    grid_quantiser work = grid_quantiser_start(CARVER(scratch), mean_grid(factors, plane));
    for (size_t row = 0; row < factors->tiling.rows; row++)
        work.scales[row] = 1 / (MEAN_STEP * geometric_value(factors->step_code, STEP_BITS));
    quantise_grid(&work, encoder->exact_means[plane], MEAN_LAMBDA);
    decode_means(factors, plane, scratch);
    return SVDIMG_OK;
}

static svdimg_status quantise(plane_coder *self, double step, bool choices_held, kept_layers *kept)
{
    patch_encoder *encoder = (patch_encoder *)self;
    patch_factors *factors = encoder->factors;
    factors->step_code = geometric_code(step, STEP_BITS, STEP_LIMIT);
    size_t scratch_bytes = max_size(CARVED_BYTES(grid_quantiser_start, mean_grid(factors, 0)),
                                    means_scratch_bytes(factors));
    TRY(parallel_for(encoder->context, factors->shape.count, scratch_bytes, quantise_means,
                     encoder));
    TRY(quantise_scores(encoder->context, encoder->source, factors, kept));
    if (choices_held ||
        (step < encoder->filter_step * REFIT_RATIO && step * REFIT_RATIO > encoder->filter_step))
        return SVDIMG_OK;
    encoder->filter_step = step;
    return fit_filter(encoder->context, encoder->source, factors, SCORE_LAMBDA);
}

static svdimg_status render(plane_coder *self, plane_visitor visitor)
{
    const patch_encoder *encoder = (patch_encoder *)self;
    return patches_render(encoder->context, encoder->factors, visitor);
}

static svdimg_status write(plane_coder *self, byte_buffer *body)
{
    const patch_encoder *encoder = (patch_encoder *)self;
    double bytes = encoder->source->held_bytes;
    for (size_t stripe = 0; stripe < encoder->factors->stripes; stripe++)
        bytes += BYTES_PER_STORED_BYTE * (double)encoder->factors->scores[stripe].size;
    TRY(context_admit(encoder->context, bytes));
    return patch_factors_write(encoder->context, body, encoder->factors);
}

static void destroy(plane_coder *self)
{
    patch_encoder *encoder = (patch_encoder *)self;
    for (size_t p = 0; p < MAX_PLANES; p++)
        release(encoder->exact_means[p]);
    patch_factors_free(encoder->factors);
    release(encoder);
}

svdimg_status patch_coder_create(svdimg_context *context, const plane_source *source, size_t side,
                                 plane_coder **coder)
{
    patch_encoder *encoder = allocate(1, sizeof *encoder);
    if (!(*coder = (plane_coder *)encoder))
        return FAIL_MEMORY(context);
    plane_shape shape = source->shape;
    size_t stripes = round_up(divide_up(shape.height, STRIPE_PIXELS), 2);
    size_t stripe_rows = max_size(divide_up(shape.height, stripes * side), SHORTEST_STRIPE);
    patch_factors *factors = patch_factors_create(shape, side, stripe_rows);
    *encoder =
        (patch_encoder){{quantise, render, write, destroy}, context, source, .factors = factors};
    if (!factors)
        return FAIL_MEMORY(context);
    size_t means = factors->tiling.rows * padded_stride(factors->tiling.columns);
    for (size_t p = 0; p < shape.count; p++)
        if (!(encoder->exact_means[p] = allocate_zeroed(means, sizeof(float))))
            return FAIL_MEMORY(context);
    TRY(parallel_for(context, factors->stripes,
                     CARVED_BYTES(unfolder_start, source, &factors->tiling), gather_means,
                     encoder));
    return parallel_for(context, shape.count, means_scratch_bytes(factors), transform_means,
                        encoder);
}
