#include "stack/grouping.h"

#include "base/context.h"
#include "base/parallel.h"
#include "entropy/trellis.h"
#include "image/planes.h"
#include "kernels/squares.h"
#include "stack/probes.h"

/* The stack is first cut into even *windows*, which no group crosses. Work on one grows with the
 * cube of its bands, so it is long only where the frames are large enough to explain that. */
enum { SHORT_WINDOW = MAX_PLANES, LONG_WINDOW = 1024, PIXELS_PER_BAND = 8 };

typedef struct {
    const stack_values *values;
    double step;
    size_t windows;
    bool *starts;
} grouping;

typedef struct {
    const grouping *job;
    size_t first; /* frame */
    probe_rows probes;
} window;

static double energy_of(probe_rows probes, size_t row)
{
    return probes.weight *
           SIMD_CALL(sum_of_squares)(probes.values + row * probes.columns, probes.columns);
}

/* Of these frames as one group, in squared steps. */
static svdimg_status cost_together(const window *within, size_t first, size_t end, double *cost)
{
    size_t each = frame_bands(within->job->values->stack), bands = (end - first) * each;
    probe_rows probes = probes_part(within->probes, (first - within->first) * each, bands);
    size_t count = min_size(min_size(bands, MAX_PLANES), probes.columns);
    double step = within->job->step, dropped = 0;
    SCOPED_BLOCK float *axes = allocate(count * bands, sizeof *axes);
    SCOPED(probes_free) probe_rows planes = {0};
    if (!axes)
        return SVDIMG_OUT_OF_MEMORY;
    TRY(probes_axes(probes, step, count, axes));
    TRY(probes_project(probes, axes, count, &planes));
    *cost = BIT_WORTH * 800;
    for (size_t p = 0; p < count; p++) {
        double energy = energy_of(planes, p);
        double coded = planes.weight * SIMD_CALL(guess_cost)(planes.values + p * planes.columns,
                                                             (float)(1 / step), planes.columns,
                                                             (float)BIT_WORTH);
        *cost += fmin(coded + weights_cost(energy, bands, step), energy / (step * step));
        dropped -= energy;
    }
    for (size_t band = 0; band < bands; band++)
        dropped += energy_of(probes, band);
    *cost += count < bands ? fmax(dropped, 0) / (step * step) : 0;
    return SVDIMG_OK;
}

/* Given their cost as one group, splits the frames wherever that lowers it. */
/* NOLINTNEXTLINE(misc-no-recursion): each level has half the frames */
static svdimg_status split(const window *within, size_t first, size_t end, double *cost)
{
    if (end - first < 2)
        return SVDIMG_OK;
    size_t middle = first + (end - first) / 2;
    double before, after;
    TRY(cost_together(within, first, middle, &before));
    TRY(cost_together(within, middle, end, &after));
    if (before + after > 1.03 * *cost)
        return SVDIMG_OK;
    TRY(split(within, first, middle, &before));
    TRY(split(within, middle, end, &after));
    if ((before + after) * 0.99 < *cost) {
        within->job->starts[middle] = true;
        *cost = before + after;
    } else {
        memset(within->job->starts + first + 1, 0, (end - first - 1) * sizeof(bool));
    }
    return SVDIMG_OK;
}

static svdimg_status group_window(void *argument, size_t index, void *scratch)
{
    (void)scratch;
    const grouping *job = argument;
    size_t frames = job->values->stack->frames, each = frame_bands(job->values->stack);
    size_t first = index * frames / job->windows, end = (index + 1) * frames / job->windows;
    job->starts[first] = true;
    if (end - first < 2)
        return SVDIMG_OK;
    SCOPED(probes_free) probe_rows probes = {0};
    TRY(probes_take(job->values, first * each, (end - first) * each, &probes));
    window within = {job, first, probes};
    double cost;
    TRY(cost_together(&within, first, end, &cost));
    return split(&within, first, end, &cost);
}

svdimg_status choose_groups(const stack_values *values, double step, bool *starts)
{
    const svdimg_stack *stack = values->stack;
    size_t bands =
        min_size(max_size(frame_pixels(stack) / PIXELS_PER_BAND, SHORT_WINDOW), LONG_WINDOW);
    grouping job = {values, step, divide_up(stack->frames, bands / frame_bands(stack)), starts};
    memset(starts, 0, stack->frames * sizeof *starts);
    return parallel_for(values->context, job.windows, 0, group_window, &job);
}
