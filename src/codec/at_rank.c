#include "base/context.h"
#include "codec/outcome.h"
#include "codec/search.h"
#include "whole/layer_coder.h"

#include <math.h>

/* 1% more error is this much more squared error. */
static const double PROMISED_EXCESS = 1.01 * 1.01 - 1;

/* In squared levels for each sample: a noise that rounding nearly always removes, which leaves a
 * lossless file little residual. */
static const double LOSSLESS_NOISE = 0.03;

/* Under this share of the energy, single precision can't keep the promise; a residual does. */
static const double NEGLIGIBLE_TAIL = 1e-10;

/* The squared error that the trellis leaves in a coefficient, at most, in squared steps. */
static const double NOISE_PER_COEFFICIENT = 0.33;

/* As shares of the limit: an error this near ends the search for a rank, and rounding that adds
 * this much is likely to raise the rank. */
static const double NEAR_ENOUGH = 0.95, NOTABLE_ROUNDING = 0.01;

enum { MAX_REFINEMENTS = 4 };

typedef struct {
    const encode_request *request;
    double limit; /* the request's */
    matrix_set set;
    truncation solved;
    layer_coder coder;
    size_t rank;
    coded_planes *coded; /* its error and residual are those of that rank */
} rank_encoder;

static svdimg_status solve(rank_encoder *encoder, rank_goal goal)
{
    truncation_free(&encoder->solved);
    TRY(truncated_svd(encoder->request->context, &encoder->set, goal, &encoder->solved));
    return layer_coder_adopt(&encoder->coder, 0, &encoder->solved, 1);
}

static svdimg_status try_step(void *argument, double step, bool choices_held, double *added)
{
    (void)choices_held;
    rank_encoder *encoder = argument;
    size_t ranks[] = {encoder->rank, encoder->rank, encoder->rank};
    return layer_coder_quantise(&encoder->coder, ranks, step, added);
}

static double coefficient_count(const rank_encoder *encoder)
{
    plane_shape shape = encoder->request->planes.shape;
    return (double)(encoder->rank * (shape.width + shape.height) * shape.count);
}

/* With the coarsest step that adds no more than this to the squared error. */
static svdimg_status quantise_within(rank_encoder *encoder, double allowance)
{
    double norm = sqrt(truncation_tail(&encoder->solved, 0)) + 1;
    step_search search = {
        .trial = try_step,
        .job = encoder,
        .rule = {.slope = -1.7, .window = 0.08},
        .limit = allowance,
        .first = sqrt(allowance / (NOISE_PER_COEFFICIENT * coefficient_count(encoder))),
        .least = norm * 0x1p-28,
        .most = norm};
    return search_step(search, &(step_result){0});
}

static bool is_under_limit(const rank_encoder *encoder)
{
    return encoder->coded->error.total < encoder->limit || encoder->coded->error.total == 0;
}

static svdimg_status encode_lossless(rank_encoder *encoder)
{
    /* A few layers cost little however fine they are, and then need no residual at all. */
    double count = fmin(coefficient_count(encoder), encoder->request->samples);
    TRY(quantise_within(encoder, LOSSLESS_NOISE * count));
    encoder->coded->error = (decoded_error){0};
    return write_residual(encoder->request, &encoder->coder.steps, &encoder->coded->residual);
}

/* Adds at most 1% to the error of that rank, and tries to come under the limit. */
static svdimg_status encode_rank(rank_encoder *encoder, size_t rank)
{
    encoder->rank = rank;
    encoder->coded->residual.size = 0;
    double tail = truncation_tail(&encoder->solved, rank);
    if (tail <= NEGLIGIBLE_TAIL * truncation_tail(&encoder->solved, 0))
        return encode_lossless(encoder);

    decoded_error *error = &encoder->coded->error;
    double promised = PROMISED_EXCESS * tail,
           room = encoder->limit - tail - ROUNDING_NOISE * encoder->request->samples;
    double allowance = 0.9 * (room > 0 ? fmin(promised, room) : promised), added = 0;
    for (int round = 0; round < MAX_REFINEMENTS; round++) {
        TRY(quantise_within(encoder, allowance));
        TRY(measure_error(encoder->request, &encoder->coder.steps, true, error));
        added = error->unrounded - tail;
        double excess = fmax(added - promised, error->total - encoder->limit);
        if (added <= promised && (is_under_limit(encoder) || excess > 2 * allowance))
            return SVDIMG_OK;
        allowance = fmax(0.9 * (allowance - excess), allowance / 16);
    }
    return added <= promised ? SVDIMG_OK : encode_lossless(encoder);
}

/* The first rank from `least` on whose tail is under the bound, or the last one solved. */
static size_t rank_under(const rank_encoder *encoder, size_t least, double bound)
{
    size_t rank = min_size(least, encoder->solved.rank);
    while (rank < encoder->solved.rank && truncation_tail(&encoder->solved, rank) >= bound &&
           truncation_tail(&encoder->solved, rank) > 0)
        rank++;
    return rank;
}

/* Goes up from a rank whose decoded pixels missed the limit, by what rounding was seen to add. */
static svdimg_status raise_rank(rank_encoder *encoder)
{
    const decoded_error *error = &encoder->coded->error;
    size_t failing = 0, full = short_side(encoder->set.matrices);
    for (size_t jump = 1; !is_under_limit(encoder); jump *= 2) {
        failing = encoder->rank;
        double bound = encoder->limit - (error->total - error->unrounded);
        if (failing == encoder->solved.rank)
            TRY(solve(encoder,
                      (rank_goal){.rank = min_size(failing + jump * (4 + failing / 8), full)}));
        TRY(encode_rank(encoder, rank_under(encoder, failing + jump, bound)));
    }
    /* Errors under half a level round away, so that may have gone too far. */
    size_t passing = encoder->rank;
    while (passing - failing > 1 &&
           !(is_under_limit(encoder) && error->total > NEAR_ENOUGH * encoder->limit)) {
        TRY(encode_rank(encoder, (failing + passing) / 2));
        *(is_under_limit(encoder) ? &passing : &failing) = encoder->rank;
    }
    encoder->coded->notices |= SVDIMG_NOTICE_RANK_RAISED;
    return encoder->rank == passing ? SVDIMG_OK : encode_rank(encoder, passing);
}

static rank_goal goal_for(rank_encoder *encoder)
{
    const encode_request *request = encoder->request;
    if (request->target == SVDIMG_TARGET_ERROR)
        return (rank_goal){.tail_share = pow(request->value, 2) * (1 - 1e-12)};
    if (request->target == SVDIMG_TARGET_ENERGY)
        return (rank_goal){.tail_share = (1 - request->value) * (1 + 1e-12)};
    size_t full = short_side(encoder->set.matrices);
    if (request->value <= (double)full)
        return (rank_goal){.rank = (size_t)request->value};
    encoder->coded->notices |= SVDIMG_NOTICE_RANK_LOWERED;
    return (rank_goal){.rank = full};
}

static svdimg_status encode(rank_encoder *encoder)
{
    rank_goal goal = goal_for(encoder);
    double energy = encoder->request->energy, rounding = ROUNDING_NOISE * encoder->request->samples;
    /* Where the rank is likely to rise, solve for that too at once. */
    bool may_rise = rounding > NOTABLE_ROUNDING * encoder->limit && energy > 0;
    progress_until(encoder->request->context, PROGRESS_SOLVED);
    TRY(solve(encoder, may_rise ? (rank_goal){.tail_share =
                                                  fmax(encoder->limit - 1.1 * rounding, 0) / energy}
                                : goal));
    progress_until(encoder->request->context, PROGRESS_QUANTISED);
    TRY(encode_rank(encoder, may_rise ? rank_under(encoder, 1, goal.tail_share * energy)
                                      : encoder->solved.rank));
    if (!is_under_limit(encoder))
        TRY(raise_rank(encoder));
    for (size_t c = 0; c < encoder->set.count; c++) {
        encoder->coded->kept.ranks[c] = encoder->rank;
        encoder->coded->kept.dropped[c] = encoder->solved.tails[c][encoder->rank];
    }
    truncation_free(&encoder->solved);
    progress_until(encoder->request->context, 1);
    return encoder->coder.steps.write(&encoder->coder.steps, &encoder->coded->factors);
}

svdimg_status encode_at_rank(const encode_request *request, coded_planes *coded)
{
    const svdimg_image *image = request->picture.image;
    matrix_view channels[SVDIMG_MAX_CHANNELS];
    for (int c = 0; c < image->channels; c++)
        channels[c] = matrix_of_channel(image, c);
    rank_encoder encoder = {
        .request = request,
        .limit = request->error_limit,
        .set = matrix_set_of(channels, (size_t)image->channels),
        .coder = layer_coder_start(request->context, &request->planes, request->grey_as_colour),
        .coded = coded};
    svdimg_status status = encode(&encoder);
    truncation_free(&encoder.solved);
    layer_coder_free(&encoder.coder);
    return status;
}
