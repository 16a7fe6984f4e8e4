#include "stack/levels.h"

#include "base/context.h"
#include "base/parallel.h"
#include "exact/exact.h"

#include <float.h>

_Static_assert((int)EXACT_LONGEST_RUN <= (int)RUN, "a run of the coder's fits one of ours");

/* The kinds of missing sample. As levels they are negative. */
enum { PRESENT, GAP_MARK, GAP_NAN, GAP_ABOVE, GAP_BELOW };

static int32_t gap_kind(double sample, double mark)
{
    if (isfinite(sample))
        return sample == mark ? GAP_MARK : PRESENT;
    return isnan(sample) ? GAP_NAN : sample > 0 ? GAP_ABOVE : GAP_BELOW;
}

/* A kind that the stack can't hold, which only a damaged file has, leaves the sample alone. */
static double with_gap(double sample, int32_t kind, const svdimg_stack *stack, double mark)
{
    if (kind == GAP_MARK && !isnan(mark))
        return mark;
    if (kind < GAP_NAN || kind > GAP_BELOW || !is_float(stack->type))
        return sample;
    return kind == GAP_NAN ? NAN : kind == GAP_ABOVE ? INFINITY : -INFINITY;
}

static plane_shape shape_of(const svdimg_stack *stack, size_t planes)
{
    return (plane_shape){stack->width, stack->height, planes};
}

/* The part of the coder's run from `done` on, as far as a run of ours goes. */
static band_run piece_of(sample_run run, size_t band, size_t done)
{
    return (band_run){band, run.y, run.x + done, min_size(RUN, run.count - done)};
}

static svdimg_status read_whole_body(svdimg_context *context, byte_reader body, exact_planes planes,
                                     size_t first, size_t end)
{
    TRY(exact_read(context, &body, &planes, first, end));
    return body.left || body.failed ? FAIL_DAMAGED(context) : SVDIMG_OK;
}

/* ---- Levels ---- */

level_scale level_scale_for(const svdimg_stack *stack, span limits, double largest_error)
{
    level_scale scale = {stack, .rule = sample_rule_of(stack, limits)};
    double width = limits.high - limits.low, error = fmin(largest_error, width);
    if (!is_float(stack->type)) {
        /* A sample that would become the mark goes one lower, and an even step leaves room. */
        bool has_room = scale.rule.mark > limits.low && scale.rule.mark < limits.high;
        scale.step = fmax(2 * floor(error) + !has_room, 1);
    } else if (error > 0) {
        double last_place = fmax(fabs(limits.low), fabs(limits.high)) *
                            (stack->type == SVDIMG_ENTRIES_FLOAT ? FLT_EPSILON : 4 * DBL_EPSILON);
        scale.step = 2 * fmax(error - 2 * last_place, error / 4);
    } else {
        scale.step = 1; /* which serves floats that are whole numbers */
    }
    scale.step = fmax(scale.step, width / (EXACT_LIMIT - 1));
    return scale;
}

static void samples_to_levels(const level_scale *scale, const double *samples, size_t count,
                              int32_t *levels)
{
    double low = scale->rule.limits.low, mark = scale->rule.mark, step = scale->step;
    for (size_t i = 0; i < count; i++)
        levels[i] = is_missing(samples[i], mark) ? -gap_kind(samples[i], mark)
                                                 : (int32_t)((samples[i] - low) / step + 0.5);
}

void copy_as_levels(const void *self, band_run run, const double *source, double *copy)
{
    const level_scale *scale = self;
    int32_t levels[RUN] = {0};
    samples_to_levels(scale, source, run.count, levels);
    SIMD_CALL(levels_to_samples)(levels, run.count, scale->step, &scale->rule, copy);
    for (size_t i = 0; i < run.count; i++)
        copy[i] = levels[i] < 0 ? NAN : copy[i];
}

static void give_levels(void *argument, sample_run run, int32_t *levels)
{
    const level_scale *scale = argument;
    double samples[RUN];
    for (size_t done = 0; done < run.count; done += RUN) {
        band_run piece = piece_of(run, run.plane, done);
        read_run_of(scale->stack, piece, samples);
        samples_to_levels(scale, samples, piece.count, levels + done);
    }
}

static exact_planes planes_of_bands(const svdimg_stack *stack, run_mover *move, void *argument)
{
    return (exact_planes){shape_of(stack, band_count(stack)), frame_bands(stack), move,
                          .argument = argument};
}

svdimg_status levels_write(svdimg_context *context, byte_buffer *body, const level_scale *scale,
                           size_t most_bytes)
{
    append_double(body, scale->step);
    exact_planes planes = planes_of_bands(scale->stack, give_levels, (void *)scale);
    planes.most_bytes = most_bytes;
    return exact_write(context, body, &planes);
}

typedef struct {
    level_scale scale;
    size_t first_band;
} level_reader;

static void take_levels(void *argument, sample_run run, int32_t *levels)
{
    const level_reader *reader = argument;
    const level_scale *scale = &reader->scale;
    double samples[RUN];
    for (size_t done = 0; done < run.count; done += RUN) {
        band_run piece = piece_of(run, run.plane - reader->first_band, done);
        SIMD_CALL(levels_to_samples)
        (levels + done, piece.count, scale->step, &scale->rule, samples);
        for (size_t i = 0; i < piece.count; i++)
            if (levels[done + i] < 0)
                samples[i] =
                    with_gap(samples[i], -levels[done + i], scale->stack, scale->rule.mark);
        write_run_of(scale->stack, piece, samples);
    }
}

static svdimg_status read_steps(svdimg_context *context, const stack_file *contents,
                                stack_part part, size_t first, const svdimg_stack *stack,
                                run_mover *take)
{
    byte_reader body = contents->parts[part];
    level_reader reader = {
        {stack, sample_rule_of(stack, span_of_frame(contents, 0)), read_double(&body)},
        first * frame_bands(stack)};
    if (!(reader.scale.step > 0 && isfinite(reader.scale.step)))
        return FAIL_DAMAGED(context);
    return read_whole_body(context, body, planes_of_bands(&contents->shape, take, &reader),
                           reader.first_band, reader.first_band + band_count(stack));
}

svdimg_status levels_read(svdimg_context *context, const stack_file *contents, size_t first,
                          const svdimg_stack *stack)
{
    return read_steps(context, contents, STACK_LEVELS, first, stack, take_levels);
}

/* ---- Mends ---- */

static void find_steps(const mender *job, band_run run, const double *source, double *guesses,
                       int32_t *steps)
{
    read_run_of(job->guess, run, guesses);
    double mark = job->scale.rule.mark, step = job->scale.step;
    for (size_t i = 0; i < run.count; i++) {
        double miss = is_missing(source[i], mark) ? 0 : (source[i] - guesses[i]) / step;
        steps[i] = (int32_t)(miss + copysign(0.5, miss));
    }
}

void copy_as_mended(const void *self, band_run run, const double *source, double *copy)
{
    const mender *job = self;
    int32_t steps[RUN];
    find_steps(job, run, source, copy, steps);
    SIMD_CALL(mend_samples)(steps, run.count, job->scale.step, &job->scale.rule, copy);
    for (size_t i = 0; i < run.count; i++)
        copy[i] = is_missing(source[i], job->scale.rule.mark) ? NAN : copy[i];
}

static void give_steps(void *argument, sample_run run, int32_t *steps)
{
    const mender *job = argument;
    band_run place = {run.plane, run.y, run.x, run.count};
    double source[RUN], guesses[RUN];
    read_run_of(job->scale.stack, place, source);
    find_steps(job, place, source, guesses, steps);
}

svdimg_status mends_write(svdimg_context *context, byte_buffer *body, const mender *job)
{
    append_double(body, job->scale.step);
    exact_planes planes = planes_of_bands(job->guess, give_steps, (void *)job);
    return exact_write(context, body, &planes);
}

static void take_steps(void *argument, sample_run run, int32_t *steps)
{
    const level_reader *reader = argument;
    const level_scale *scale = &reader->scale;
    band_run place = {run.plane - reader->first_band, run.y, run.x, run.count};
    double samples[RUN];
    read_run_of(scale->stack, place, samples);
    SIMD_CALL(mend_samples)(steps, run.count, scale->step, &scale->rule, samples);
    write_run_of(scale->stack, place, samples);
}

svdimg_status mends_read(svdimg_context *context, const stack_file *contents, size_t first,
                         const svdimg_stack *stack)
{
    return read_steps(context, contents, STACK_MENDS, first, stack, take_steps);
}

/* ---- Gaps ---- */

/* Neighbouring bands often miss the same samples, and then share one map of them. */
typedef struct {
    const svdimg_stack *stack;
    const tally *tallies;
    size_t *starts;    /* the first band of each map, and then the count of bands */
    size_t first_band; /* in the file, of the stack that is read */
} gap_maps;

static void read_kinds(const svdimg_stack *stack, band_run run, int32_t *kinds)
{
    double samples[RUN], mark = missing_mark(stack);
    read_run_of(stack, run, samples);
    for (size_t i = 0; i < run.count; i++)
        kinds[i] = gap_kind(samples[i], mark);
}

/* Sets starts[band] to whether it needs a map of its own. */
static svdimg_status compare_gaps(void *argument, size_t band, void *scratch)
{
    (void)scratch;
    const gap_maps *maps = argument;
    const svdimg_stack *stack = maps->stack;
    bool differs = !band || maps->tallies[band].count != maps->tallies[band - 1].count;
    bool is_full = maps->tallies[band].count == (double)(stack->width * stack->height);
    for (size_t y = 0; y < stack->height && !differs && !is_full; y++)
        for (size_t x = 0; x < stack->width && !differs; x += RUN) {
            int32_t ours[RUN], before[RUN];
            size_t count = min_size(RUN, stack->width - x);
            read_kinds(stack, (band_run){band, y, x, count}, ours);
            read_kinds(stack, (band_run){band - 1, y, x, count}, before);
            differs = memcmp(ours, before, count * sizeof *ours) != 0;
        }
    maps->starts[band] = differs;
    return SVDIMG_OK;
}

static void give_gaps(void *argument, sample_run run, int32_t *kinds)
{
    const gap_maps *maps = argument;
    for (size_t done = 0; done < run.count; done += RUN)
        read_kinds(maps->stack, piece_of(run, maps->starts[run.plane], done), kinds + done);
}

svdimg_status gaps_write(svdimg_context *context, byte_buffer *body, const svdimg_stack *stack,
                         const tally *tallies)
{
    size_t bands = band_count(stack), count = 0;
    if (tally_sum(tallies, bands).count == (double)bands * (double)(stack->width * stack->height))
        return SVDIMG_OK;
    SCOPED_BLOCK size_t *starts = allocate(bands + 1, sizeof *starts);
    if (!starts)
        return FAIL_MEMORY(context);
    gap_maps maps = {stack, tallies, .starts = starts};
    TRY(parallel_for(context, bands, 0, compare_gaps, &maps));
    for (size_t band = 0; band < bands; band++)
        if (starts[band])
            starts[count++] = band;
    starts[count] = bands;
    for (size_t map = 0; map < count; map++)
        buffer_varint(body, starts[map + 1] - starts[map]);
    return exact_write(context, body,
                       &(exact_planes){shape_of(stack, count), 1, give_gaps, .argument = &maps});
}

static void take_gaps(void *argument, sample_run run, int32_t *kinds)
{
    const gap_maps *maps = argument;
    const svdimg_stack *stack = maps->stack;
    size_t first = max_size(maps->starts[run.plane], maps->first_band) - maps->first_band;
    size_t end = min_size(maps->starts[run.plane + 1] - maps->first_band, band_count(stack));
    double samples[RUN], mark = missing_mark(stack);
    for (size_t done = 0; done < run.count; done += RUN) {
        int32_t any = 0;
        for (size_t i = 0; i < piece_of(run, 0, done).count; i++)
            any |= kinds[done + i];
        for (size_t band = first; any && band < end; band++) {
            band_run piece = piece_of(run, band, done);
            read_run_of(stack, piece, samples);
            for (size_t i = 0; i < piece.count; i++)
                samples[i] = with_gap(samples[i], kinds[done + i], stack, mark);
            write_run_of(stack, piece, samples);
        }
    }
}

svdimg_status gaps_read(svdimg_context *context, const stack_file *contents, size_t first,
                        const svdimg_stack *stack)
{
    byte_reader body = contents->parts[STACK_GAPS];
    size_t bands = band_count(&contents->shape), count = 0, first_map = 0, end_map = 0;
    SCOPED_BLOCK size_t *starts = allocate_zeroed(bands + 1, sizeof *starts);
    if (!starts)
        return FAIL_MEMORY(context);
    gap_maps maps = {stack, .starts = starts, .first_band = first * frame_bands(stack)};
    for (; starts[count] < bands; count++) {
        size_t sharing = read_varint(&body);
        if (!sharing || sharing > bands - starts[count])
            return FAIL_DAMAGED(context);
        starts[count + 1] = starts[count] + sharing;
        first_map += starts[count + 1] <= maps.first_band;
        end_map += starts[count] < maps.first_band + band_count(stack);
    }
    return read_whole_body(context, body,
                           (exact_planes){shape_of(stack, count), 1, take_gaps, .argument = &maps},
                           first_map, end_map);
}

/* ---- Alpha ---- */

/* The frames' alpha, as a grey stack. */
static svdimg_stack alpha_of(const svdimg_stack *stack)
{
    svdimg_stack alpha = *stack;
    alpha.data = channel_row(stack, 0, (size_t)stack->channels - 1, 0);
    alpha.channels = 1;
    alpha.has_missing = false;
    return alpha;
}

static level_scale alpha_scale(const svdimg_stack *alpha)
{
    return level_scale_for(alpha, (span){0, type_peak(alpha->type)}, 0);
}

svdimg_status stack_alpha_write(svdimg_context *context, byte_buffer *body,
                                const svdimg_stack *stack)
{
    svdimg_stack alpha = alpha_of(stack);
    level_scale scale = alpha_scale(&alpha);
    exact_planes planes = planes_of_bands(&alpha, give_levels, &scale);
    return exact_write(context, body, &planes);
}

svdimg_status stack_alpha_read(svdimg_context *context, const stack_file *contents, size_t first,
                               const svdimg_stack *stack)
{
    svdimg_stack alpha = alpha_of(stack);
    level_reader reader = {alpha_scale(&alpha), first};
    exact_planes planes = planes_of_bands(&alpha, take_levels, &reader);
    planes.shape.count = contents->shape.frames;
    return read_whole_body(context, contents->parts[STACK_ALPHA], planes, first,
                           first + stack->frames);
}
