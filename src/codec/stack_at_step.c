#include "base/context.h"
#include "codec/encode.h"
#include "codec/search.h"
#include "codec/stack_request.h"
#include "stack/group_coder.h"
#include "stack/grouping.h"

/* In levels, and in values. Past the first, rounding hides what error is left. Past the second,
 * single precision does. */
static const double FINEST_LEVELS = 0.12, FINEST_VALUE = 0x1p-22;

/* In values: where a search on estimates starts. */
static const double USUAL_STEP = 0.02;

/* Groups and axes serve steps within the first factor of the one that they were chosen for, and
 * ranks and weights within the second. */
static const double REPLAN_RATIO = 2.5, REFIT_RATIO = 1.25;
enum { MOST_PLANS = 3 };

/* At a rank, the squared error may be this many times the least: the error is then within 1%. */
static const double RANK_ALLOWANCE = 1.0195;

static const double PROGRESS_PLANNED = 0.3;

/* Only the worst frame counts, and it follows the step less smoothly than a sum does. */
static const search_rule SEARCH_BY_FRAME = {-1.335, 0.06, false};
static const search_rule SEARCH_BY_EXCESS = {-1.8, 0.25, false};

typedef struct {
    group_axes *groups;
    size_t count;
} group_list;

static void group_list_free(group_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        group_axes_free(&list->groups[i]);
    release(list->groups);
    *list = (group_list){0};
}

typedef struct {
    const stack_request *request;
    group_list tried; /* borrowed */
    group_coder *coder;
    coded_stack *coded;
    size_t start;       /* the bytes of the body that are settled */
    double unit;        /* the square of the samples' span */
    double least_error; /* that the rank allows; the search is on the excess over it */
    double fitted_step;
} trial_job;

static bool is_by_rank(const stack_request *request)
{
    return request->target == SVDIMG_TARGET_RANK || request->target == SVDIMG_TARGET_ENERGY;
}

static bool is_near(double step, double other, double ratio)
{
    return step < other * ratio && other < step * ratio;
}

/* The mean square of Gaussian errors, once they are rounded to whole levels. */
static double after_rounding(double mean_square)
{
    return mean_square > 0.15 ? mean_square + ROUNDING_NOISE : erfc(sqrt(0.125 / mean_square));
}

/* The least of the tried frames'. */
static double least_detail_share(const trial_job *job)
{
    double least = 1;
    for (const group_axes *group = job->tried.groups; group < job->tried.groups + job->tried.count;
         group++)
        for (size_t frame = group->first; frame < group->first + group->frames; frame++)
            least = fmin(least, job->request->detail_shares[frame]);
    return least;
}

static svdimg_status try_estimate(void *argument, double step, bool choices_held, double *amount)
{
    (void)choices_held;
    const trial_job *job = argument;
    const svdimg_stack *stack = job->request->stack;
    double bytes = 0, squares = 0, bands = 0;
    for (size_t i = 0; i < job->tried.count; i++) {
        picture_list list = job->tried.groups[i].list;
        squares -= list.is_fixed ? list.rest : 0;
        if (job->fitted_step > 0)
            list = first_pictures(list, estimate_pictures(list, job->fitted_step).rank);
        group_estimate estimate = estimate_pictures(list, step);
        bytes += estimate.bytes;
        squares += estimate.squared_error;
        bands += (double)list.bands;
    }
    double mean_square = squares / bands / (double)frame_pixels(stack);
    if (job->request->target == SVDIMG_TARGET_SIZE)
        *amount = bytes * (double)band_count(stack) / bands;
    else if (job->request->target == SVDIMG_TARGET_QUALITY)
        *amount = mean_square / pow(least_detail_share(job), 2);
    else if (is_float(stack->type) || is_by_rank(job->request))
        *amount = job->request->all.count * mean_square * job->unit;
    else
        *amount = job->request->all.count * after_rounding(mean_square * job->unit);
    return SVDIMG_OK;
}

static svdimg_status try_step(void *argument, double step, bool choices_held, double *amount)
{
    trial_job *job = argument;
    const stack_request *request = job->request;
    coded_stack *coded = job->coded;
    if (!choices_held && !is_near(step, job->fitted_step, REFIT_RATIO))
        job->fitted_step = step;
    coded->body.size = job->start;
    double squares = 0, worst = 0;
    for (const group_axes *group = job->tried.groups; group < job->tried.groups + job->tried.count;
         group++) {
        TRY(code_group(job->coder, group, (group_steps){step, job->fitted_step, choices_held},
                       &coded->body, coded->misfits));
        for (size_t frame = group->first; frame < group->first + group->frames; frame++) {
            squares += coded->misfits[frame].squares;
            if (request->target != SVDIMG_TARGET_QUALITY)
                continue;
            tally whole = frame_tally(request->stack, request->tallies, frame);
            worst = fmax(worst, own_range_error(whole, coded->misfits[frame]) /
                                    pow(request->detail_shares[frame], 2));
        }
    }
    *amount = request->target == SVDIMG_TARGET_SIZE      ? (double)coded->body.size
              : request->target == SVDIMG_TARGET_QUALITY ? worst
                                                         : squares - job->least_error;
    return SVDIMG_OK;
}

static step_search search_for(trial_job *job, double first)
{
    const stack_request *request = job->request;
    /* No coefficient is larger than the norm. The steps keep it from overflowing. */
    double energy = 0;
    for (size_t i = 0; i < job->tried.count; i++)
        energy = fmax(energy, job->tried.groups[i].list.pictures[0].energy);
    double least = fmax(FINEST_VALUE, sqrt(energy) * 0x1p-29);
    if (!is_float(request->stack->type))
        least = fmax(least, FINEST_LEVELS / sqrt(fmax(job->unit, 1)));
    search_rule rule = request->target == SVDIMG_TARGET_SIZE      ? SEARCH_BY_SIZE
                       : request->target == SVDIMG_TARGET_QUALITY ? SEARCH_BY_FRAME
                       : is_by_rank(request)                      ? SEARCH_BY_EXCESS
                                                                  : SEARCH_BY_ERROR;
    double most = 4 * sqrt((double)frame_pixels(request->stack) * MAX_GROUP_BANDS);
    return (step_search){try_step, job, rule, request->limit, first, least, most};
}

static svdimg_status estimate_step(step_search search, double *step)
{
    search.trial = try_estimate;
    search.rule = (search_rule){search.rule.slope, .window = search.rule.window / 2};
    step_result found;
    TRY(search_step(search, &found));
    *step = found.step;
    return SVDIMG_OK;
}

/* Appends the job's groups to the body. */
static svdimg_status meet_limit(trial_job *job, step_search search)
{
    step_result found;
    job->start = job->coded->body.size;
    job->fitted_step = 0;
    TRY(estimate_step(search, &search.first));
    job->fitted_step = search.first;
    TRY(aim_search(&search, try_estimate));
    TRY(search_step(search, &found));
    job->coded->is_met &= found.amount <= search.limit;
    return SVDIMG_OK;
}

static svdimg_status plan_groups(const stack_values *values, double step, group_list *list)
{
    size_t frames = values->stack->frames, count = 0;
    group_list_free(list);
    SCOPED_BLOCK bool *starts = allocate(frames, sizeof *starts);
    if (!starts)
        return FAIL_MEMORY(values->context);
    TRY(choose_groups(values, step, starts));
    for (size_t frame = 0; frame < frames; frame++)
        count += starts[frame];
    if (!(list->groups = allocate_zeroed(count, sizeof *list->groups)))
        return FAIL_MEMORY(values->context);
    for (size_t first = 0, end = 1; first < frames; first = end++) {
        while (end < frames && !starts[end])
            end++;
        group_axes *group = &list->groups[list->count++];
        *group = (group_axes){first, end - first,
                              .list.bands = (end - first) * frame_bands(values->stack)};
        TRY(fit_axes_for_step(values, step, group));
    }
    return SVDIMG_OK;
}

static svdimg_status guess_step(trial_job *job, double *step)
{
    SCOPED(group_axes_free) group_axes some = {0};
    TRY(probe_stack(job->coder->values, &some.list));
    trial_job rough = *job;
    rough.tried = (group_list){&some, 1};
    return estimate_step(search_for(&rough, USUAL_STEP), step);
}

static svdimg_status encode_for_step(trial_job *job, group_list *list)
{
    double step, planned = 0;
    TRY(guess_step(job, &step));
    for (int plans = 0; plans < MOST_PLANS && !is_near(step, planned, REPLAN_RATIO); plans++) {
        TRY(plan_groups(job->coder->values, planned = step, list));
        job->tried = *list;
        TRY(estimate_step(search_for(job, step), &step));
    }
    if (job->request->target != SVDIMG_TARGET_QUALITY) {
        progress_until(job->request->context, 1);
        return meet_limit(job, search_for(job, step));
    }
    /* No frame's error bears on another's, so each group finds its own step. */
    for (size_t i = 0; i < list->count && job->coded->is_met; i++) {
        progress_until(job->request->context, PROGRESS_PLANNED + (1 - PROGRESS_PLANNED) *
                                                                     (double)(i + 1) /
                                                                     (double)list->count);
        job->tried = (group_list){&list->groups[i], 1};
        TRY(meet_limit(job, search_for(job, step)));
    }
    return SVDIMG_OK;
}

static svdimg_status encode_for_rank(trial_job *job, group_list *list)
{
    const stack_request *request = job->request;
    const svdimg_stack *stack = request->stack;
    size_t bands = band_count(stack), most = min_size(bands, frame_pixels(stack));
    size_t rank =
        request->target == SVDIMG_TARGET_RANK ? (size_t)fmin(request->value, (double)most) : 0;
    if (stack->frames == 1)
        return FAIL(
            request->context, SVDIMG_BAD_ARGUMENT,
            "a stack's rank and energy are across its frames, and signed, floating-point or "
            "incomplete samples make a stack of only one; ask for an error, or analyze the "
            "matrix for its own ranks");
    if (bands > MAX_GROUP_BANDS || rank > MAX_PLANES)
        return FAIL(request->context, SVDIMG_OVER_LIMIT,
                    "a rank or an energy takes at most %d bands and %d eigenpictures; ask for an "
                    "error instead",
                    MAX_GROUP_BANDS, MAX_PLANES);
    if (!(list->groups = allocate(1, sizeof *list->groups)))
        return FAIL_MEMORY(request->context);
    list->groups[list->count++] = (group_axes){0, stack->frames, .list.bands = bands};
    TRY(fit_axes_for_rank(job->coder->values, rank, request->value, list->groups));
    progress_until(request->context, 1);
    job->tried = *list;

    /* Rounding to levels adds an error of its own, which may be more than the allowance. */
    double least = list->groups->list.rest * job->unit * request->all.count /
                   ((double)bands * (double)frame_pixels(stack));
    double rounding = is_float(stack->type) ? 0 : fmin(least, ROUNDING_NOISE * request->all.count);
    job->least_error = least + rounding;
    step_search search = search_for(job, USUAL_STEP);
    search.limit = fmax(RANK_ALLOWANCE * least - job->least_error, 0.003 * least + 0.1 * rounding);
    TRY(meet_limit(job, search));
    job->coded->is_met = true; /* the rank is, whatever the finest step leaves */
    return SVDIMG_OK;
}

svdimg_status encode_groups(const stack_request *request, coded_stack *coded)
{
    SCOPED(stack_values_free)
    stack_values values = {request->context, request->stack, .contents = &request->contents};
    SCOPED(group_list_free) group_list list = {0};
    SCOPED(group_coder_free) group_coder coder = {.values = &values};
    progress_until(request->context, PROGRESS_PLANNED);
    TRY(stack_values_prepare(&values, request->tallies));
    span limits = request->contents.has_own_spans ? (span){request->all.low, request->all.high}
                                                  : span_of_frame(&request->contents, 0);
    double width = limits.high > limits.low ? limits.high - limits.low : 1;
    trial_job job = {request, .coder = &coder, .coded = coded, .unit = width * width};
    coded->is_met = true;
    return (is_by_rank(request) ? encode_for_rank : encode_for_step)(&job, &list);
}
