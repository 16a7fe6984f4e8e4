#include "patch/encoder.h"

#include "base/context.h"
#include "base/fitted.h"
#include "base/parallel.h"
#include "entropy/grid_quantiser.h"
#include "kernels/wavelet.h"
#include "patch/decoder.h"
#include "patch/filter_fit.h"
#include "patch/masking.h"
#include "patch/scores_quantiser.h"
#include "patch/syntax.h"
#include "patch/unfold.h"

/* For the least squared error, and then for the eye. */
typedef struct {
    float mean_lambda, score_lambdas[2]; /* the worth of a bit, in squared steps */
    float edge;                          /* in steps */
    float filter_share; /* of the first plane's weights: the eye likes it less smooth */
} encoder_habits;
FITTED encoder_habits HABITS[2] = {{0.24f, {SCORE_LAMBDA, SCORE_LAMBDA}, 1.5f, 1},
                                   {0.07f, {0.148f, 0.225f}, 2.5f, 0.76f}};

/* The post-filter and the regions' axes serve steps within this factor of the one that they were
 * fitted at. */
static const double REFIT_RATIO = 1.25;

/* What photos give, against the trellis's own figures. The post-filter removes some error. */
static const double BYTES_PER_MODEL_BIT = 0.118, ERROR_LEFT = 0.92;

/* A stored score is also held as the entropy coder's token, of two bytes. */
static const double BYTES_PER_STORED_BYTE = 3;

enum { STRIPE_PIXELS = 512, LONE_STRIPE_PIXELS = 1 << 15 };

typedef struct {
    plane_coder steps;
    svdimg_context *context;
    const plane_source *source;
    float eye_unit, allowance;
    patch_factors *factors;
    float *exact_means; /* as wavelet coefficients, one plane after another */
    spot_grid spots;    /* only for the eye, and only at the start */
    float *exact_coarseness;
    double fitted_step;
    score_cost mean_costs[MAX_PLANES];
} patch_encoder;

static float *exact_means(const patch_encoder *encoder, size_t plane)
{
    const patch_tiling *tiling = &encoder->factors->tiling;
    return encoder->exact_means + plane * tiling->rows * padded_stride(tiling->columns);
}

static svdimg_status gather_means(void *argument, size_t stripe, void *scratch)
{
    const patch_encoder *encoder = argument;
    const patch_factors *factors = encoder->factors;
    const patch_tiling *tiling = &factors->tiling;
    unfolder walk = unfolder_start(CARVER(scratch), encoder->source, tiling);
    for (size_t row = stripe * factors->stripe_rows; row < stripe_end(factors, stripe); row++) {
        for (size_t p = 0; p < factors->shape.count; p++)
            unfold_row(&walk, row, p, 1,
                       exact_means(encoder, p) + row * padded_stride(tiling->columns));
        for (size_t y = 0; encoder->eye_unit > 0 && y < tiling->side; y += SPOT) {
            const float *pixels[SPOT];
            for (size_t i = 0; i < SPOT; i++)
                pixels[i] = unfolded_pixels(&walk, y + i);
            SIMD_CALL(measure_spots)
            (pixels, encoder->eye_unit, encoder->spots, (row * tiling->side + y) / SPOT);
        }
    }
    return SVDIMG_OK;
}

static svdimg_status transform_means(void *argument, size_t plane, void *scratch)
{
    const patch_encoder *encoder = argument;
    size_t rows = encoder->factors->tiling.rows, columns = encoder->factors->tiling.columns;
    SIMD_CALL(wavelet_forward_grid)
    (exact_means(encoder, plane), rows, columns, padded_stride(columns), scratch);
    return SVDIMG_OK;
}

static svdimg_status weigh_zones(void *argument, size_t zone_row, void *scratch)
{
    const patch_encoder *encoder = argument;
    float *coarseness = encoder->exact_coarseness + zone_row * encoder->factors->coarseness.columns;
    SIMD_CALL(weigh_zone_row)(encoder->spots, zone_row, coarseness, scratch);
    return SVDIMG_OK;
}

/* Finds what no step changes: the means, and the coarseness. */
static svdimg_status take_in(patch_encoder *encoder)
{
    svdimg_context *context = encoder->context;
    const patch_factors *factors = encoder->factors;
    TRY(parallel_for(context, factors->stripes,
                     CARVED_BYTES(unfolder_start, encoder->source, &factors->tiling), gather_means,
                     encoder));
    if (encoder->eye_unit > 0) {
        TRY(parallel_for(context, factors->coarseness.rows, masking_scratch_bytes(encoder->spots),
                         weigh_zones, encoder));
        encoder->allowance = SIMD_CALL(picture_allowance)(encoder->spots);
        SIMD_CALL(round_coarseness)(encoder->exact_coarseness, factors->coarseness);
    }
    return parallel_for(context, factors->shape.count, means_scratch_bytes(factors),
                        transform_means, encoder);
}

static svdimg_status quantise_means(void *argument, size_t plane, void *scratch)
{
    patch_encoder *encoder = argument;
    patch_factors *factors = encoder->factors;
    grid_quantiser work = grid_quantiser_start(CARVER(scratch), mean_grid(factors, plane));
    for (size_t row = 0; row < factors->tiling.rows; row++)
        work.scales[row] = 1 / (mean_step(factors, plane) * step_of(factors));
    double squares = quantise_grid(&work, exact_means(encoder, plane),
                                   HABITS[encoder->eye_unit > 0].mean_lambda);
    encoder->mean_costs[plane] = (score_cost){work.bits, squares * MEAN_STEP * MEAN_STEP};
    decode_means(factors, plane, scratch);
    return SVDIMG_OK;
}

/* Sets the step and the means, and says how to go on to the scores. */
static svdimg_status begin_step(patch_encoder *encoder, double step, bool refits,
                                score_choices *choices)
{
    patch_factors *factors = encoder->factors;
    const encoder_habits *habits = &HABITS[encoder->eye_unit > 0];
    *choices = (score_choices){{habits->score_lambdas[0], habits->score_lambdas[1]}, refits};
    step *= encoder->allowance;
    factors->step_code = geometric_code(step, STEP_BITS, STEP_LIMIT);
    factors->edge = (int32_t)lroundf(8 * habits->edge);
    for (size_t p = 0; refits && encoder->eye_unit > 0 && p < factors->shape.count; p++) {
        patch_plane *plane = &factors->planes[p];
        plane->profile = eye_profile(encoder->eye_unit, p, factors->tiling.side, step);
        profile_steps(&plane->profile, &factors->tiling, plane->steps);
    }
    size_t scratch_bytes = max_size(CARVED_BYTES(grid_quantiser_start, mean_grid(factors, 0)),
                                    means_scratch_bytes(factors));
    return parallel_for(encoder->context, factors->shape.count, scratch_bytes, quantise_means,
                        encoder);
}

svdimg_status patch_coder_estimate(plane_coder *coder, double step, patch_estimate *estimate)
{
    patch_encoder *encoder = (patch_encoder *)coder;
    score_choices choices;
    score_cost cost;
    encoder->fitted_step = 0;
    TRY(begin_step(encoder, step, true, &choices));
    TRY(estimate_scores(encoder->context, encoder->source, choices, encoder->factors, &cost));
    for (size_t p = 0; p < encoder->factors->shape.count; p++) {
        cost.bits += encoder->mean_costs[p].bits;
        cost.squared_error += encoder->mean_costs[p].squared_error;
    }
    *estimate = (patch_estimate){BYTES_PER_MODEL_BIT * cost.bits,
                                 ERROR_LEFT * cost.squared_error * step * step};
    return SVDIMG_OK;
}

static svdimg_status quantise(plane_coder *self, double step, bool choices_held, kept_layers *kept)
{
    patch_encoder *encoder = (patch_encoder *)self;
    patch_factors *factors = encoder->factors;
    bool refits = !choices_held && (step >= encoder->fitted_step * REFIT_RATIO ||
                                    step * REFIT_RATIO <= encoder->fitted_step);
    score_choices choices;
    TRY(begin_step(encoder, step, refits, &choices));
    TRY(quantise_scores(encoder->context, encoder->source, choices, factors, kept));
    if (!refits)
        return SVDIMG_OK;
    encoder->fitted_step = step;
    TRY(fit_filter(encoder->context, encoder->source, factors, SCORE_LAMBDA));
    int32_t *weights = factors->filters[0].weights;
    for (size_t t = 0; t < FILTER_TERMS; t++)
        weights[t] =
            (int32_t)lroundf((float)weights[t] * HABITS[encoder->eye_unit > 0].filter_share);
    return SVDIMG_OK;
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
    release(encoder->exact_means);
    patch_factors_free(encoder->factors);
    release(encoder);
}

/* Whole rows of zones. Stripes come in pairs, for two cores, unless the planes are small. */
static size_t stripe_rows_for(plane_shape shape, size_t side)
{
    size_t stripes = shape.width * shape.height <= LONE_STRIPE_PIXELS
                         ? 1
                         : round_up(divide_up(shape.height, STRIPE_PIXELS), 2);
    return max_size(divide_up(shape.height, stripes * ZONE) * (ZONE / side), SHORTEST_STRIPE);
}

svdimg_status patch_coder_create(svdimg_context *context, const plane_source *source,
                                 patch_style style, plane_coder **coder)
{
    patch_encoder *encoder = allocate(1, sizeof *encoder);
    if (!(*coder = (plane_coder *)encoder))
        return FAIL_MEMORY(context);
    plane_shape shape = source->shape;
    patch_factors *factors = patch_factors_create((patch_outline){
        PATCH_VERSION, shape, style.side, stripe_rows_for(shape, style.side), style.turned_planes});
    *encoder = (patch_encoder){{quantise, render, write, destroy},
                               context,
                               source,
                               style.eye_unit,
                               .allowance = 1,
                               .factors = factors};
    if (!factors)
        return FAIL_MEMORY(context);
    const patch_tiling *tiling = &factors->tiling;
    encoder->exact_means =
        allocate_zeroed(shape.count * tiling->rows, padded_stride(tiling->columns) * sizeof(float));
    spot_grid *spots = &encoder->spots;
    if (style.eye_unit > 0)
        *spots = (spot_grid){.rows = tiling->rows * style.side / SPOT,
                             .columns = tiling->columns * style.side / SPOT};
    size_t count = spots->rows * spots->columns;
    spots->means =
        allocate(2 * count + factors->coarseness.rows * factors->coarseness.columns, sizeof(float));
    svdimg_status status = encoder->exact_means && spots->means ? SVDIMG_OK : FAIL_MEMORY(context);
    if (status == SVDIMG_OK) {
        spots->variances = spots->means + count;
        encoder->exact_coarseness = spots->variances + count;
        status = take_in(encoder);
    }
    release(spots->means);
    return status;
}
