#include "container/exact_planes.h"

#include "base/carver.h"
#include "base/context.h"
#include "entropy/values.h"
#include "image/image.h"

enum { STRIPE_ROWS = 256 };

static const carry_rule CARRY = {.weight = 72, .decay = 6};

typedef struct {
    const svdimg_image *shape;
    size_t count;
    void *const *planes;
    void *const *guesses; /* planes of predictions; NULL to predict from the neighbours */
} planes_job;

/* One stream's share, and the rows that it works in. */
typedef struct {
    size_t top, bottom, width;
    int depth;
    void *plane;
    const void *guesses;
    int32_t *values, *expected; /* the values have a 0 on either side */
    row_model model;
} stripe;

static size_t stream_count(const planes_job *job)
{
    return job->count * divide_up(job->shape->height, STRIPE_ROWS);
}

static stripe open_stripe(carver *block, const planes_job *job, size_t index)
{
    size_t top = index / job->count * STRIPE_ROWS, width = job->shape->width;
    size_t entries = round_up(width, GROUP) + GROUP;
    int32_t *expected = carve_zeroed(block, entries, sizeof *expected);
    int32_t *values = carve_zeroed(block, entries, sizeof *values);
    /* The states stay 0, so the values are the differences doubled. */
    const uint8_t *states = carve_zeroed(block, entries, sizeof *states);
    return (stripe){top,
                    min_size(top + STRIPE_ROWS, job->shape->height),
                    width,
                    job->shape->depth,
                    job->planes[index % job->count],
                    job->guesses ? job->guesses[index % job->count] : NULL,
                    values,
                    expected,
                    {width, expected, states, CARRY}};
}

static void expect_from_row(const stripe *part)
{
    const int32_t *values = part->values;
    int32_t *expected = part->expected;
    for (size_t x = 0, width = part->width; x < width; x++)
        expected[x] = (expected[x] >> 2) + 56 * capped_magnitude(values[x]) +
                      24 * (capped_magnitude((values - 1)[x]) + capped_magnitude(values[x + 1]));
}

/* Without guesses: left + above - above left, clamped to lie between left and above. */
static inline int predict(const stripe *part, size_t x, size_t y)
{
    size_t at = y * part->width + x;
    int depth = part->depth;
    if (part->guesses)
        return sample_at(part->guesses, depth, at);
    if (y == part->top)
        return x ? sample_at(part->plane, depth, at - 1) : 0;
    int above = sample_at(part->plane, depth, at - part->width);
    if (!x)
        return above;
    int left = sample_at(part->plane, depth, at - 1);
    int slope = left + above - sample_at(part->plane, depth, at - part->width - 1);
    int low = left < above ? left : above, high = left < above ? above : left;
    return slope < low ? low : slope > high ? high : slope;
}

/* Differences wrap round, so the edge of a mask is a step of 1. */
static svdimg_status write_stripe(void *job, size_t index, stream_writer *stream, void *scratch)
{
    const stripe part = open_stripe(CARVER(scratch), job, index);
    int peak = sample_peak(part.depth), half = peak / 2 + 1;
    for (size_t y = part.top; y < part.bottom; y++) {
        for (size_t x = 0; x < part.width; x++) {
            int difference =
                sample_at(part.plane, part.depth, y * part.width + x) - predict(&part, x, y);
            part.values[x] = 2 * (((difference + half) & peak) - half);
        }
        SIMD_CALL(write_row)(stream, &part.model, part.values);
        expect_from_row(&part);
    }
    return SVDIMG_OK;
}

static svdimg_status read_stripe(void *job, size_t index, stream_reader *stream, void *scratch)
{
    const stripe part = open_stripe(CARVER(scratch), job, index);
    for (size_t y = part.top; y < part.bottom && !stream_failed(stream); y++) {
        SIMD_CALL(read_row)(stream, &part.model, part.values);
        for (size_t x = 0; x < part.width; x++)
            sample_set(part.plane, part.depth, y * part.width + x,
                       predict(&part, x, y) + part.values[x] / 2);
        expect_from_row(&part);
    }
    return SVDIMG_OK;
}

static svdimg_status write_planes(svdimg_context *context, byte_buffer *body, planes_job job)
{
    return block_write(context, body, stream_count(&job), CARVED_BYTES(open_stripe, &job, 0),
                       write_stripe, &job);
}

static svdimg_status read_planes(svdimg_context *context, byte_reader body, planes_job job)
{
    TRY(block_read(context, &body, stream_count(&job), CARVED_BYTES(open_stripe, &job, 0),
                   read_stripe, &job));
    return body.left ? FAIL_DAMAGED(context) : SVDIMG_OK;
}

svdimg_status alpha_write(svdimg_context *context, byte_buffer *body, const svdimg_image *image)
{
    return write_planes(context, body, (planes_job){image, 1, &image->alpha, NULL});
}

svdimg_status alpha_read(svdimg_context *context, byte_reader body, svdimg_image *image)
{
    return read_planes(context, body, (planes_job){image, 1, &image->alpha, NULL});
}

svdimg_status residual_write(svdimg_context *context, byte_buffer *body, const svdimg_image *source,
                             const svdimg_image *decoded)
{
    return write_planes(
        context, body,
        (planes_job){source, (size_t)source->channels, source->planes, decoded->planes});
}

svdimg_status residual_read(svdimg_context *context, byte_reader body, svdimg_image *image)
{
    return read_planes(context, body,
                       (planes_job){image, (size_t)image->channels, image->planes, image->planes});
}
