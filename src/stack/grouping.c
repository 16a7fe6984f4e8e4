#include "stack/grouping.h"

#include "base/context.h"
#include "base/parallel.h"
#include "image/planes.h"
#include "stack/estimate.h"

/* The stack is first cut into even *windows*, which no group crosses. Work on one grows with the
 * cube of its bands, so it is long only where the frames are large enough to explain that. */
enum { SHORT_WINDOW = MAX_PLANES, LONG_WINDOW = 1024, PIXELS_PER_BAND = 8 };

/* This bounds the memory, however many threads there are. */
enum { WINDOWS_AT_ONCE = 4 };

/* Halves that cost this much more than their whole are not split further. The second favours small
 * groups a little, since each gets tables and a patch size of its own. */
static const double CLEARLY_WORSE = 1.03, APART_BIAS = 0.99;

typedef struct {
    const stack_values *values;
    double step;
    size_t windows, done;
    bool *starts;
} grouping;

typedef struct {
    const grouping *job;
    size_t first; /* frame */
    probe_rows probes;
} window;

/* Of these frames as one group, in squared steps. */
static svdimg_status cost_together(const window *within, size_t first, size_t end, double *cost)
{
    size_t each = frame_bands(within->job->values->stack);
    SCOPED(picture_list_free) picture_list list = {0};
    TRY(pictures_of_probes(
        probes_part(within->probes, (first - within->first) * each, (end - first) * each),
        most_pictures(within->job->values->stack), &list));
    *cost = estimate_pictures(list, within->job->step).cost;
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
    if (before + after > CLEARLY_WORSE * *cost)
        return SVDIMG_OK;
    TRY(split(within, first, middle, &before));
    TRY(split(within, middle, end, &after));
    if ((before + after) * APART_BIAS < *cost) {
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
    index += job->done;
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

svdimg_status probe_stack(const stack_values *values, picture_list *list)
{
    size_t bands = min_size(band_count(values->stack), SHORT_WINDOW);
    SCOPED(probes_free) probe_rows probes = {0};
    svdimg_status status =
        probes_take(values, (band_count(values->stack) - bands) / 2, bands, &probes);
    return explained(values->context,
                     status == SVDIMG_OK ? pictures_of_probes(probes, MAX_PLANES, list) : status);
}

svdimg_status choose_groups(const stack_values *values, double step, bool *starts)
{
    const svdimg_stack *stack = values->stack;
    size_t bands =
        min_size(max_size(frame_pixels(stack) / PIXELS_PER_BAND, SHORT_WINDOW), LONG_WINDOW);
    grouping job = {values, step, divide_up(stack->frames, bands / frame_bands(stack)), 0, starts};
    memset(starts, 0, stack->frames * sizeof *starts);
    for (; job.done < job.windows; job.done += WINDOWS_AT_ONCE)
        TRY(parallel_for(values->context, min_size(job.windows - job.done, WINDOWS_AT_ONCE), 0,
                         group_window, &job));
    return SVDIMG_OK;
}
