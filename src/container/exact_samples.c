#include "container/exact_samples.h"

#include "base/context.h"
#include "exact/exact.h"
#include "image/image.h"

typedef struct {
    const svdimg_image *image, *guess;
    int step;
    _Atomic uint64_t squares[SVDIMG_MAX_CHANNELS];
} sample_mover;

static void *run_in(const svdimg_image *image, sample_run run)
{
    void *plane = run.plane < (size_t)image->channels ? image->planes[run.plane] : image->alpha;
    return (char *)plane_row(image, plane, run.y) + run.x * sample_bytes(image->depth);
}

static inline int clamped(int64_t sample, int peak)
{
    return sample < 0 ? 0 : sample > peak ? peak : (int)sample;
}

static bool is_plain(const sample_mover *mover, sample_run run)
{
    return run.plane == (size_t)mover->image->channels || (mover->step == 1 && !mover->guess);
}

static void give_run(void *argument, sample_run run, int32_t *restrict values)
{
    sample_mover *mover = argument;
    const svdimg_image *image = mover->image;
    const void *samples = run_in(image, run);
    int depth = image->depth, step = mover->step;
    for (size_t i = 0; i < run.count; i++)
        values[i] = sample_at(samples, depth, i);
    if (is_plain(mover, run))
        return;
    const void *guesses = mover->guess ? run_in(mover->guess, run) : NULL;
    uint64_t squares = 0;
    for (size_t i = 0; i < run.count; i++) {
        int sample = values[i], guess = guesses ? sample_at(guesses, depth, i) : 0;
        int miss = sample - guess, steps = (miss + (miss < 0 ? -step : step) / 2) / step;
        int64_t error = clamped(guess + steps * step, sample_peak(depth)) - sample;
        bool hidden = is_hidden(image, run.y * image->width + run.x + i);
        values[i] = hidden ? 0 : steps;
        squares += hidden ? 0 : (uint64_t)(error * error);
    }
    mover->squares[run.plane] += squares;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it is a run_mover */
static void take_run(void *argument, sample_run run, int32_t *restrict values)
{
    const sample_mover *mover = argument;
    void *samples = run_in(mover->image, run);
    int depth = mover->image->depth, peak = sample_peak(depth);
    if (!is_plain(mover, run))
        for (size_t i = 0; i < run.count; i++)
            values[i] = clamped((mover->guess ? sample_at(samples, depth, i) : 0) +
                                    (int64_t)values[i] * mover->step,
                                peak);
    for (size_t i = 0; i < run.count; i++)
        sample_set(samples, depth, i, values[i] < 0 ? 0 : values[i] > peak ? peak : values[i]);
}

static exact_planes planes_of(sample_mover *mover, bool alpha, run_mover *move)
{
    plane_shape shape = plane_shape_of(mover->image);
    shape.count += alpha;
    return (exact_planes){shape, shape.count, move, .argument = mover};
}

svdimg_status samples_write(svdimg_context *context, byte_buffer *body, samples_request request,
                            double squares[SVDIMG_MAX_CHANNELS])
{
    sample_mover mover = {request.source, request.guess, .step = 2 * request.tolerance + 1};
    bool alpha = request.source->alpha && !request.guess;
    exact_planes planes = planes_of(&mover, alpha, give_run);
    planes.most_bytes = request.most_bytes;
    buffer_integer(body, alpha, 1);
    buffer_varint(body, (uint64_t)request.tolerance);
    TRY(exact_write(context, body, &planes));
    for (size_t c = 0; c < SVDIMG_MAX_CHANNELS; c++)
        squares[c] = (double)mover.squares[c];
    return SVDIMG_OK;
}

bool samples_have_alpha(byte_reader body)
{
    return read_little_endian(&body, 1) == 1;
}

svdimg_status samples_read(svdimg_context *context, byte_reader body, bool guessed,
                           svdimg_image *image)
{
    uint64_t alpha = read_little_endian(&body, 1);
    size_t tolerance = read_varint(&body);
    if (alpha > (image->alpha != NULL) || tolerance > (size_t)sample_peak(image->depth))
        return FAIL_DAMAGED(context);
    sample_mover mover = {image, guessed ? image : NULL, .step = 2 * (int)tolerance + 1};
    exact_planes planes = planes_of(&mover, alpha, take_run);
    TRY(exact_read(context, &body, &planes, 0, planes.shape.count));
    return body.left ? FAIL_DAMAGED(context) : SVDIMG_OK;
}
