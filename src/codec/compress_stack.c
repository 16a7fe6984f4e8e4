#include "base/context.h"
#include "base/options.h"
#include "codec/goal.h"
#include "codec/hidden.h"
#include "codec/stack_detail.h"
#include "codec/stack_request.h"
#include "container/stored_metadata.h"
#include "linalg/blas.h"
#include "stack/decoder.h"
#include "stack/levels.h"

/* Beyond these, squares overflow or vanish. */
static const double LARGEST_SAMPLE = 1e140, NARROWEST_RANGE = 1e-140;

/* In squared levels. Under this mean error, exact samples may well take fewer bytes. */
static const double NEARLY_EXACT = 0.25;

/* Where levels take more than this for a sample, they store noise, and groups do no better. */
static const double NOISY_BITS = 3;

/* What the chunk of the samples takes beside its body, at most. */
enum { CHUNK_BYTES = TAG_BYTES + 5 };

static const double PROGRESS_TALLIED = 0.05;

/* The default quality keeps 40 dB of each frame's own range. */
static double decibels_of(double quality)
{
    return 40 + 0.3 * (quality - svdimg_default_compress_options().value);
}

static svdimg_status check_magnitudes(const stack_request *request)
{
    bool is_sound = fmax(request->all.high, -request->all.low) <= LARGEST_SAMPLE;
    for (size_t frame = 0; frame < request->stack->frames; frame++) {
        tally seen = frame_tally(request->stack, request->tallies, frame);
        is_sound &= seen.high == seen.low || seen.high - seen.low >= NARROWEST_RANGE;
    }
    return is_sound ? SVDIMG_OK
                    : FAIL(request->context, SVDIMG_OVER_LIMIT,
                           "a sample is past the limit of %g, or a frame spans less than %g; scale "
                           "the samples, or mark them as missing",
                           LARGEST_SAMPLE, NARROWEST_RANGE);
}

/* One way to store the samples. */
typedef struct {
    stack_file contents;
    byte_buffer spans, gaps, mends;
    coded_stack coded;
} candidate;

static void candidate_free(candidate *made)
{
    buffer_free(&made->spans);
    buffer_free(&made->gaps);
    buffer_free(&made->mends);
    buffer_free(&made->coded.body);
    release(made->coded.misfits);
    *made = (candidate){0};
}

static size_t bytes_of(const candidate *made)
{
    return made->spans.size + made->gaps.size + made->mends.size + made->coded.body.size;
}

static svdimg_status start_candidate(const stack_request *request, svdimg_target target,
                                     candidate *made)
{
    const svdimg_stack *stack = request->stack;
    made->contents = request->contents;
    made->contents.has_own_spans = target == SVDIMG_TARGET_QUALITY;
    span limits = {request->all.low, request->all.high};
    if (target == SVDIMG_TARGET_RANK || target == SVDIMG_TARGET_ENERGY)
        limits = (span){fmin(limits.low, 0), fmax(limits.high, 0)};
    for (size_t frame = 0; frame < (made->contents.has_own_spans ? stack->frames : 1); frame++) {
        tally own = frame_tally(stack, request->tallies, frame);
        append_span(&made->spans, stack->type,
                    made->contents.has_own_spans ? (span){own.low, own.high} : limits);
    }
    made->contents.spans = reader_of(made->spans.data, made->spans.size);
    made->coded.misfits = allocate_zeroed(stack->frames, sizeof(misfit));
    return made->coded.misfits && !made->spans.failed ? SVDIMG_OK : FAIL_MEMORY(request->context);
}

static svdimg_status size_of(svdimg_context *context, const stack_file *contents, double *bytes)
{
    SCOPED(svdimg_bytes_free) svdimg_bytes file = {0};
    TRY(stack_file_write(context, contents, &file));
    *bytes = (double)file.size;
    return SVDIMG_OK;
}

/* What a size leaves for the body of the samples' chunk. */
static svdimg_status room_in(const stack_request *request, const candidate *made, double *room)
{
    TRY(size_of(request->context, &made->contents, room));
    *room = floor(request->value) - *room - CHUNK_BYTES;
    return SVDIMG_OK;
}

static svdimg_status store_as_groups(const stack_request *request, candidate *made)
{
    TRY(start_candidate(request, request->target, made));
    TRY(gaps_write(request->context, &made->gaps, request->stack, request->tallies));
    made->contents.parts[STACK_GAPS] = reader_of(made->gaps.data, made->gaps.size);
    stack_request asked = *request;
    asked.contents = made->contents;
    if (request->target == SVDIMG_TARGET_SIZE) {
        TRY(room_in(request, made, &asked.limit));
        asked.limit = fmax(asked.limit, 1);
    }
    TRY(encode_groups(&asked, &made->coded));
    made->contents.parts[STACK_GROUPS] = reader_of(made->coded.body.data, made->coded.body.size);
    return SVDIMG_OK;
}

/* It is not met if a sample is off by more than `error`, or the body passes `most_bytes`. */
static svdimg_status store_as_levels(const stack_request *request, double error, double most_bytes,
                                     candidate *made)
{
    const svdimg_stack *stack = request->stack;
    TRY(start_candidate(request, SVDIMG_TARGET_MAX_ERROR, made));
    level_scale scale = level_scale_for(stack, span_of_frame(&made->contents, 0), error);
    if (is_float(stack->type) || scale.step > 1)
        TRY(measure_copy(request->context, stack, copy_as_levels, &scale, made->coded.misfits));
    if (misfit_sum(made->coded.misfits, stack->frames).largest > error || most_bytes < 1)
        return SVDIMG_OK;
    byte_buffer *body = &made->coded.body;
    svdimg_status status =
        levels_write(request->context, body, &scale,
                     most_bytes < (double)(SIZE_MAX / 2) ? (size_t)most_bytes : 0);
    made->contents.parts[STACK_LEVELS] = reader_of(body->data, body->size);
    made->coded.is_met = status == SVDIMG_OK && (double)body->size <= most_bytes;
    return status == SVDIMG_UNREACHABLE ? SVDIMG_OK : status;
}

static svdimg_status meet_max_error(const stack_request *request, double error, candidate *made)
{
    candidate_free(made);
    TRY(store_as_levels(request, error, INFINITY, made));
    if (made->coded.is_met)
        return SVDIMG_OK;
    double finest = level_scale_for(request->stack, span_of_frame(&made->contents, 0), 1e-300).step;
    return FAIL(request->context, SVDIMG_UNREACHABLE,
                "floating-point samples are kept to 23 bits of their range, and exactly only if "
                "they are whole numbers; a largest error of %.2g can be met",
                1.1 * finest);
}

/* Groups, with their worst samples mended. They have the squared error at which the two together
 * take the fewest bytes, by a fit to real stacks. */
static svdimg_status store_as_mended(const stack_request *request, candidate *made)
{
    const svdimg_stack *stack = request->stack;
    span limits = {request->all.low, request->all.high};
    SCOPED(svdimg_stack_free) svdimg_stack guess = {0};
    mender job = {level_scale_for(stack, limits, request->value), &guess};
    double reach = job.scale.step / 2, unit = (limits.high - limits.low) / 255;
    stack_request lossy = *request;
    lossy.target = SVDIMG_TARGET_PSNR;
    lossy.limit = request->all.count * pow(0.52 * reach * pow(fmax(reach / unit, 1.2), -0.3), 2);
    TRY(store_as_groups(&lossy, made));
    if (!made->coded.is_met)
        return SVDIMG_OK;
    TRY(stack_decode(request->context, &made->contents, 0, 0, &guess));
    TRY(measure_copy(request->context, stack, copy_as_mended, &job, made->coded.misfits));
    made->coded.is_met = misfit_sum(made->coded.misfits, stack->frames).largest <= request->value;
    TRY(mends_write(request->context, &made->mends, &job));
    made->contents.parts[STACK_MENDS] = reader_of(made->mends.data, made->mends.size);
    return SVDIMG_OK;
}

static void keep_smaller(candidate *made, candidate *other)
{
    if (other->coded.is_met && bytes_of(other) < bytes_of(made)) {
        candidate_free(made);
        *made = TAKE(*other);
    }
}

static svdimg_status meet_tolerance(const stack_request *request, candidate *made)
{
    TRY(meet_max_error(request, request->value, made));
    if (misfit_sum(made->coded.misfits, request->stack->frames).largest == 0 ||
        8 * (double)bytes_of(made) > NOISY_BITS * request->all.count)
        return SVDIMG_OK;
    SCOPED(candidate_free) candidate mended = {0};
    TRY(store_as_mended(request, &mended));
    keep_smaller(made, &mended);
    return SVDIMG_OK;
}

static svdimg_status meet_size(const stack_request *request, candidate *made)
{
    double room;
    TRY(start_candidate(request, SVDIMG_TARGET_MAX_ERROR, made));
    TRY(room_in(request, made, &room));
    candidate_free(made);
    TRY(store_as_levels(request, 0, room + CHUNK_BYTES, made));
    double bytes = INFINITY;
    if (made->coded.is_met)
        TRY(size_of(request->context, &made->contents, &bytes));
    if (bytes <= request->value)
        return SVDIMG_OK;
    candidate_free(made);
    TRY(store_as_groups(request, made));
    TRY(size_of(request->context, &made->contents, &bytes));
    if (bytes <= request->value)
        return SVDIMG_OK;
    const byte_reader *parts = made->contents.parts;
    return FAIL(request->context, SVDIMG_UNREACHABLE,
                "no file of at most %.0f bytes can hold this stack; the smallest takes %.0f, with "
                "%zu for metadata, %zu for alpha and %zu for missing data",
                floor(request->value), bytes, parts[STACK_METADATA].left, parts[STACK_ALPHA].left,
                parts[STACK_GAPS].left);
}

/* An error that meets the target even if every sample has it. */
static double error_for_all(const stack_request *request)
{
    if (request->target != SVDIMG_TARGET_QUALITY)
        return sqrt(request->limit / fmax(request->all.count, 1));
    double narrowest = INFINITY;
    for (size_t frame = 0; frame < request->stack->frames; frame++) {
        tally seen = frame_tally(request->stack, request->tallies, frame);
        if (seen.count > 0)
            narrowest = fmin(narrowest, (seen.high - seen.low) * request->detail_shares[frame]);
    }
    return narrowest * sqrt(request->limit);
}

static svdimg_status meet_error(const stack_request *request, candidate *made)
{
    TRY(store_as_groups(request, made));
    if (!made->coded.is_met)
        return meet_max_error(request, error_for_all(request), made);
    /* By default exact samples are always tried: they suit masks and labels, and give up early. */
    double squares = misfit_sum(made->coded.misfits, request->stack->frames).squares;
    if (is_float(request->stack->type) ||
        (request->target != SVDIMG_TARGET_QUALITY && squares > NEARLY_EXACT * request->all.count))
        return SVDIMG_OK;
    SCOPED(candidate_free) candidate exact = {0};
    TRY(store_as_levels(request, 0, (double)bytes_of(made), &exact));
    keep_smaller(made, &exact);
    return SVDIMG_OK;
}

/* Limits on errors are a hair under the target, so that they hold however a reader rounds. */
static svdimg_status meet_target(stack_request *request, candidate *made)
{
    double value = request->value, hair = 1 - 1e-9, peak = type_peak(request->stack->type);
    switch (request->target) {
    case SVDIMG_TARGET_MAX_ERROR:
        return meet_tolerance(request, made);
    case SVDIMG_TARGET_SIZE:
        return meet_size(request, made);
    case SVDIMG_TARGET_QUALITY:
        request->limit = hair * pow(10, -decibels_of(value) / 10);
        return meet_error(request, made);
    case SVDIMG_TARGET_PSNR:
        request->limit = hair * request->all.count * peak * peak * pow(10, -value / 10);
        return meet_error(request, made);
    case SVDIMG_TARGET_ERROR:
        request->limit = hair * request->all.squares * value * value;
        return meet_error(request, made);
    default:
        return store_as_groups(request, made);
    }
}

static svdimg_status report_on(const stack_request *request, candidate *made, bool is_source,
                               svdimg_compressed_stack *result)
{
    const svdimg_stack *stack = request->stack;
    result->decoded = stack_errors_from(stack, request->tallies, made->coded.misfits);
    made->contents.lossless = is_source && result->decoded.largest == 0;
    TRY(stack_file_write(request->context, &made->contents, &result->file));
    TRY(stack_info(request->context, &made->contents, result->file.size, &result->info));
    if (request->target == SVDIMG_TARGET_RANK && request->value > (double)result->info.rank)
        result->notices |= SVDIMG_NOTICE_RANK_LOWERED;
    return SVDIMG_OK;
}

/* `visible` is NULL, or else the stack's hidden pixels were filled, and it has each frame's share
 * of the others. */
static svdimg_status compress(svdimg_context *context, const svdimg_stack *stack,
                              const double *visible, svdimg_compress_options goal,
                              svdimg_compressed_stack *result)
{
    SCOPED_BLOCK tally *tallies = allocate(band_count(stack), sizeof *tallies);
    SCOPED_BLOCK double *shares = allocate(stack->frames, sizeof *shares);
    SCOPED(buffer_free) byte_buffer metadata = {0};
    SCOPED(buffer_free) byte_buffer alpha = {0};
    SCOPED(candidate_free) candidate made = {0};
    if (!tallies || !shares)
        return FAIL_MEMORY(context);
    progress_until(context, PROGRESS_TALLIED);
    TRY(tally_bands(context, stack, tallies));
    stack_request request = {context,
                             stack,
                             goal.target,
                             goal.value,
                             .tallies = tallies,
                             .all = tally_sum(tallies, band_count(stack)),
                             .detail_shares = shares};
    TRY(check_magnitudes(&request));
    if (goal.target == SVDIMG_TARGET_QUALITY)
        TRY(find_detail_shares(context, stack, tallies, shares));
    for (size_t frame = 0; visible && frame < stack->frames; frame++)
        shares[frame] *= sqrt(visible[frame]); /* since the fill has next to no error */
    TRY(stack_metadata_write(context, &metadata, stack));
    if (stack_has_alpha(stack))
        TRY(stack_alpha_write(context, &alpha, stack));
    request.contents =
        (stack_file){.shape = {stack->frames, stack->width, stack->height, stack->channels,
                               stack->type, .arrangement = stack->arrangement,
                               .has_missing = stack->has_missing, .missing = stack->missing},
                     .parts = {[STACK_ALPHA] = reader_of(alpha.data, alpha.size),
                               [STACK_METADATA] = reader_of(metadata.data, metadata.size)}};
    if (goal.target == SVDIMG_TARGET_MAX_ERROR)
        progress_until(context, 1);
    TRY(meet_target(&request, &made));
    return report_on(&request, &made, !visible, result);
}

/* A quality keeps only what can be seen. Other targets, and marks for missing data, speak of every
 * sample. */
static svdimg_status compress_visible(svdimg_context *context, const svdimg_stack *stack,
                                      svdimg_compress_options goal, svdimg_compressed_stack *result)
{
    if (goal.target != SVDIMG_TARGET_QUALITY || !stack_has_alpha(stack) || stack->has_missing)
        return compress(context, stack, NULL, goal, result);
    SCOPED(svdimg_stack_free) svdimg_stack filled = {0};
    SCOPED_BLOCK double *visible = allocate(stack->frames, sizeof *visible);
    if (!visible)
        return FAIL_MEMORY(context);
    TRY(fill_hidden_frames(context, stack, &filled, visible));
    bool hides = false;
    for (size_t frame = 0; frame < stack->frames; frame++)
        hides = hides || visible[frame] < 1;
    svdimg_stack described = filled;
    described.arrangement = stack->arrangement;
    described.metadata = stack->metadata;
    described.frame_metadata = stack->frame_metadata;
    return compress(context, &described, hides ? visible : NULL, goal, result);
}

svdimg_status svdimg_compress_stack(svdimg_context *context, const svdimg_stack *stack,
                                    const svdimg_options *options, svdimg_compressed_stack **result)
{
    CALL(context);
    *result = NULL;
    if (option_value(options, SVDIMG_OPTION_LAYOUT, SVDIMG_LAYOUT_AUTO) != SVDIMG_LAYOUT_AUTO)
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "a stack has a layout of its own");
    svdimg_compress_options goal;
    TRY(goal_from_options(context, options, &goal));
    TRY(stack_check(context, stack));
    USE_BLAS(context);
    svdimg_compressed_stack *made = allocate_zeroed(1, sizeof *made);
    if (!made)
        return FAIL_MEMORY(context);
    svdimg_status status = compress_visible(context, stack, goal, made);
    if (status == SVDIMG_OK)
        *result = made;
    else
        svdimg_compressed_stack_free(made);
    return status;
}

void svdimg_compressed_stack_free(svdimg_compressed_stack *result)
{
    if (result)
        svdimg_bytes_free(&result->file);
    release(result);
}
