#include "base/context.h"
#include "codec/layouts.h"
#include "codec/search.h"
#include "codec/targets.h"
#include "image/image.h"
#include "whole/layer_coder.h"

#include <math.h>

/* 1% more error is this much more squared error. */
static const double PROMISED_EXCESS = 1.01 * 1.01 - 1;

/* In squared levels for each sample: what rounding to levels adds, and a noise that it nearly
 * always removes, which leaves a lossless file little residual. */
static const double ROUNDING_NOISE = 1.0 / 12, LOSSLESS_NOISE = 0.03;

/* Under this share of the energy, single precision can't keep the promise; a residual does. */
static const double NEGLIGIBLE_TAIL = 1e-10;

/* The squared error that the trellis leaves in a coefficient, at most, in squared steps. */
static const double NOISE_PER_COEFFICIENT = 0.33;

/* Shares of the limit: an error worth no further search, and a rounding that may raise the rank. */
static const double NEAR_ENOUGH = 0.95, NOTABLE_ROUNDING = 0.01;

enum { MAX_REFINEMENTS = 4 };

/* Squared errors here are in levels. */
typedef struct {
    encoding *job;
    matrix_set set;
    truncation solved;
    layer_coder coder;
    size_t rank;
    double samples, squared_peak;
    double limit;     /* what the decoded squares must stay under */
    double allowance; /* what the quantiser may add */
    double unrounded; /* the error of the stored layers, as last measured */
} rank_encoder;

static svdimg_status solve(rank_encoder *encoder, rank_goal goal)
{
    truncation_free(&encoder->solved);
    TRY(truncated_svd(encoder->job->context, &encoder->set, goal, &encoder->solved));
    return layer_coder_adopt(&encoder->coder, 0, &encoder->solved, 1);
}

static svdimg_status try_step(void *argument, double step, double *margin)
{
    rank_encoder *encoder = argument;
    double added;
    TRY(layer_coder_quantise(
        &encoder->coder, (size_t[]){encoder->rank, encoder->rank, encoder->rank}, step, &added));
    *margin = log(encoder->allowance / added);
    return SVDIMG_OK;
}

static svdimg_status quantise_within(rank_encoder *encoder, double allowance)
{
    const svdimg_image *image = encoder->job->image;
    double coefficients =
        (double)(encoder->rank * (image->width + image->height)) * image->channels;
    double norm = sqrt(truncation_tail(&encoder->solved, 0)) + 1, step, margin;
    encoder->allowance = allowance;
    step_search search = {.trial = try_step,
                          .job = encoder,
                          .first = sqrt(allowance / (NOISE_PER_COEFFICIENT * coefficients)),
                          .least = norm * 0x1p-28,
                          .most = norm,
                          .slope = -1.7,
                          .window = 0.08};
    return search_step(&search, &step, &margin);
}

static double decoded_squares(const rank_encoder *encoder)
{
    return channel_total(encoder->job->decoded_squares) * encoder->squared_peak;
}

static bool is_under_limit(const rank_encoder *encoder)
{
    return decoded_squares(encoder) < encoder->limit || decoded_squares(encoder) == 0;
}

static svdimg_status encode_lossless(rank_encoder *encoder)
{
    layout_coder steps = layer_coder_steps(&encoder->coder);
    /* A few layers cost little however fine they are, and then need no residual at all. */
    const svdimg_image *image = encoder->job->image;
    double share = (double)(encoder->rank * (image->width + image->height)) /
                   (double)(image->width * image->height);
    TRY(quantise_within(encoder, LOSSLESS_NOISE * fmin(share, 1) * encoder->samples));
    return encoding_make_lossless(encoder->job, &steps);
}

/* Keeps the promise, and tries to come under the limit. */
static svdimg_status encode_rank(rank_encoder *encoder, size_t rank)
{
    encoder->rank = rank;
    buffer_free(&encoder->job->parts[PART_RESIDUAL]);
    double tail = truncation_tail(&encoder->solved, rank);
    if (tail <= NEGLIGIBLE_TAIL * truncation_tail(&encoder->solved, 0))
        return encode_lossless(encoder);

    layout_coder steps = layer_coder_steps(&encoder->coder);
    double promised = PROMISED_EXCESS * tail,
           room = encoder->limit - tail - ROUNDING_NOISE * encoder->samples;
    double allowance = 0.9 * (room > 0 ? fmin(promised, room) : promised), added = 0;
    for (int round = 0; round < MAX_REFINEMENTS; round++) {
        TRY(quantise_within(encoder, allowance));
        TRY(encoding_measure(encoder->job, &steps, &encoder->unrounded));
        added = encoder->unrounded - tail;
        double excess = fmax(added - promised, decoded_squares(encoder) - encoder->limit);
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
    size_t failing = 0, full = short_side(encoder->set.matrices);
    for (size_t jump = 1; !is_under_limit(encoder); jump *= 2) {
        failing = encoder->rank;
        double bound = encoder->limit - (decoded_squares(encoder) - encoder->unrounded);
        if (failing == encoder->solved.rank)
            TRY(solve(encoder,
                      (rank_goal){.rank = min_size(failing + jump * (4 + failing / 8), full)}));
        TRY(encode_rank(encoder, rank_under(encoder, failing + jump, bound)));
    }
    /* Errors under half a level round away, so that may have gone too far. */
    size_t passing = encoder->rank;
    while (passing - failing > 1 &&
           !(is_under_limit(encoder) && decoded_squares(encoder) > NEAR_ENOUGH * encoder->limit)) {
        TRY(encode_rank(encoder, (failing + passing) / 2));
        *(is_under_limit(encoder) ? &passing : &failing) = encoder->rank;
    }
    encoder->job->notices |= SVDIMG_NOTICE_RANK_RAISED;
    return encoder->rank == passing ? SVDIMG_OK : encode_rank(encoder, passing);
}

static rank_goal goal_for(rank_encoder *encoder, const svdimg_compress_options *options)
{
    if (options->target == SVDIMG_TARGET_ERROR)
        return (rank_goal){.tail_share = pow(options->value, 2) * (1 - 1e-12)};
    if (options->target == SVDIMG_TARGET_ENERGY)
        return (rank_goal){.tail_share = (1 - options->value) * (1 + 1e-12)};
    size_t full = short_side(encoder->set.matrices);
    if (options->value <= (double)full)
        return (rank_goal){.rank = (size_t)options->value};
    encoder->job->notices |= SVDIMG_NOTICE_RANK_LOWERED;
    return (rank_goal){.rank = full};
}

static svdimg_status encode(rank_encoder *encoder, const svdimg_compress_options *options)
{
    encoding *job = encoder->job;
    rank_goal goal = goal_for(encoder, options);
    double energy = channel_total(job->energies) * encoder->squared_peak,
           rounding = ROUNDING_NOISE * encoder->samples;
    /* Where the rank is likely to rise, solve for that too at once. */
    bool may_rise = rounding > NOTABLE_ROUNDING * encoder->limit && energy > 0;
    TRY(solve(encoder, may_rise ? (rank_goal){.tail_share =
                                                  fmax(encoder->limit - 1.1 * rounding, 0) / energy}
                                : goal));
    TRY(encode_rank(encoder, may_rise ? rank_under(encoder, 1, goal.tail_share * energy)
                                      : encoder->solved.rank));
    if (!is_under_limit(encoder))
        TRY(raise_rank(encoder));
    double tails[SVDIMG_MAX_CHANNELS];
    for (size_t c = 0; c < encoder->set.count; c++) {
        job->header.ranks[c] = encoder->rank;
        tails[c] = encoder->solved.tails[c][encoder->rank];
    }
    encoding_set_truncation(job, tails);
    truncation_free(&encoder->solved);
    layout_coder steps = layer_coder_steps(&encoder->coder);
    return encoding_write_factors(job, &steps);
}

svdimg_status encode_at_rank(encoding *job, const svdimg_compress_options *options)
{
    const svdimg_image *image = job->image;
    matrix_view channels[SVDIMG_MAX_CHANNELS];
    for (int c = 0; c < image->channels; c++)
        channels[c] = matrix_of_channel(image, c);
    rank_encoder encoder = {.job = job,
                            .set = matrix_set_of(channels, (size_t)image->channels),
                            .coder.job = job,
                            .samples = sample_count(job),
                            .squared_peak = pow(sample_peak(image->depth), 2),
                            .limit = INFINITY};
    if (options->target == SVDIMG_TARGET_ERROR)
        encoder.limit = allowed_squares(job, options) * encoder.squared_peak;
    svdimg_status status = encode(&encoder, options);
    truncation_free(&encoder.solved);
    whole_factors_free(&encoder.coder.factors);
    return status;
}
