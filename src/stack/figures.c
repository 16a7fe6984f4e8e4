#include "stack/figures.h"

#include "base/context.h"
#include "base/parallel.h"

/* A task takes a strip of several frames a run at a time, which suits any order in memory. */
enum { TASK_FRAMES = 32, TASK_SAMPLES = 1 << 21 };

typedef struct {
    const svdimg_stack *stack;
    run_copier *copier; /* NULL for tallies */
    const void *self;
    size_t strips;
    tally *tallies;  /* for each band, then each strip */
    misfit *misfits; /* for each frame, then each strip */
} sweep;

static size_t strip_count(const svdimg_stack *stack)
{
    size_t row = stack->width * min_size(stack->frames, TASK_FRAMES) * frame_bands(stack);
    return divide_up(stack->height, divide_up(TASK_SAMPLES, row));
}

static void visit_run(const sweep *job, size_t strip, band_run run)
{
    double samples[RUN], copy[RUN], mark = missing_mark(job->stack);
    read_run_of(job->stack, run, samples);
    if (!job->copier) {
        SIMD_CALL(tally_run)
        (samples, run.count, mark, &job->tallies[run.band * job->strips + strip]);
        return;
    }
    job->copier(job->self, run, samples, copy);
    size_t frame = run.band / frame_bands(job->stack);
    SIMD_CALL(compare_run)
    (samples, copy, run.count, mark, &job->misfits[frame * job->strips + strip]);
}

static svdimg_status sweep_strip(void *argument, size_t index, void *scratch)
{
    (void)scratch;
    const sweep *job = argument;
    const svdimg_stack *stack = job->stack;
    size_t strip = index % job->strips, bands = TASK_FRAMES * frame_bands(stack);
    size_t first = index / job->strips * bands, end = min_size(first + bands, band_count(stack));
    size_t rows = divide_up(stack->height, job->strips);
    for (size_t y = strip * rows; y < min_size((strip + 1) * rows, stack->height); y++)
        for (size_t x = 0; x < stack->width; x += RUN)
            for (size_t band = first; band < end; band++)
                visit_run(job, strip, (band_run){band, y, x, min_size(RUN, stack->width - x)});
    return SVDIMG_OK;
}

static svdimg_status run_sweep(svdimg_context *context, sweep *job)
{
    size_t tasks = divide_up(job->stack->frames, TASK_FRAMES) * job->strips;
    return parallel_for(context, tasks, 0, sweep_strip, job);
}

tally tally_sum(const tally *tallies, size_t count)
{
    tally sum = NO_TALLY;
    for (const tally *part = tallies; part < tallies + count; part++)
        if (part->count > 0)
            sum =
                (tally){fmin(sum.low, part->low), fmax(sum.high, part->high),
                        sum.count + part->count, sum.sum + part->sum, sum.squares + part->squares};
    return sum.count > 0 ? sum : (tally){0};
}

svdimg_status tally_bands(svdimg_context *context, const svdimg_stack *stack, tally *tallies)
{
    size_t strips = strip_count(stack), bands = band_count(stack);
    SCOPED_BLOCK tally *parts = allocate(bands * strips, sizeof *parts);
    if (!parts)
        return FAIL_MEMORY(context);
    for (size_t i = 0; i < bands * strips; i++)
        parts[i] = NO_TALLY;
    TRY(run_sweep(context, &(sweep){stack, .strips = strips, .tallies = parts}));
    for (size_t band = 0; band < bands; band++)
        tallies[band] = tally_sum(parts + band * strips, strips);
    return SVDIMG_OK;
}

misfit misfit_sum(const misfit *misfits, size_t count)
{
    misfit sum = {0};
    for (const misfit *part = misfits; part < misfits + count; part++)
        sum = (misfit){sum.squares + part->squares, fmax(sum.largest, part->largest),
                       sum.unmatched + part->unmatched};
    return sum;
}

svdimg_status measure_copy(svdimg_context *context, const svdimg_stack *stack, run_copier *copier,
                           const void *self, misfit *misfits)
{
    size_t strips = strip_count(stack);
    SCOPED_BLOCK misfit *parts = allocate_zeroed(stack->frames * strips, sizeof *parts);
    if (!parts)
        return FAIL_MEMORY(context);
    TRY(run_sweep(context, &(sweep){stack, copier, self, strips, .misfits = parts}));
    for (size_t frame = 0; frame < stack->frames; frame++)
        misfits[frame] = misfit_sum(parts + frame * strips, strips);
    return SVDIMG_OK;
}

double own_range_error(tally frame, misfit found)
{
    double width = frame.high - frame.low;
    return found.squares > 0 ? found.squares / frame.count / width / width : 0;
}

svdimg_stack_errors stack_errors_from(const svdimg_stack *stack, const tally *tallies,
                                      const misfit *misfits)
{
    tally all = tally_sum(tallies, band_count(stack));
    misfit found = misfit_sum(misfits, stack->frames);
    double compared = fmax(all.count, 1), worst = 0;
    svdimg_stack_errors errors = {
        .frobenius = sqrt(found.squares),
        .relative = found.squares > 0 ? sqrt(found.squares / all.squares) : 0,
        .psnr = 20 * log10(type_peak(stack->type)) - 10 * log10(found.squares / compared),
        .largest = found.largest,
        .unmatched = (size_t)found.unmatched,
    };
    for (size_t frame = 0; frame < stack->frames; frame++) {
        double error = own_range_error(frame_tally(stack, tallies, frame), misfits[frame]);
        if (error > worst) {
            worst = error;
            errors.worst_frame = frame;
        }
    }
    errors.worst_psnr = 0 - 10 * log10(worst);
    return errors;
}

typedef struct {
    const svdimg_stack *stack;
    double scale;
} other_stack;

static void copy_from_other(const void *self, band_run run, const double *source, double *copy)
{
    (void)source;
    const other_stack *other = self;
    double mark = missing_mark(other->stack);
    read_run_of(other->stack, run, copy);
    for (size_t i = 0; i < run.count; i++)
        copy[i] = copy[i] == mark ? NAN : copy[i] * other->scale;
}

svdimg_status svdimg_compare_stacks(svdimg_context *context, const svdimg_stack *a,
                                    const svdimg_stack *b, svdimg_stack_errors *errors)
{
    CALL(context);
    *errors = (svdimg_stack_errors){0};
    TRY(stack_check(context, a));
    TRY(stack_check(context, b));
    if (a->frames != b->frames || a->width != b->width || a->height != b->height)
        return FAIL(context, SVDIMG_BAD_ARGUMENT,
                    "the stacks differ in size: %zu frames of %zu x %zu against %zu of %zu x %zu",
                    a->frames, a->width, a->height, b->frames, b->width, b->height);
    if (frame_bands(a) != frame_bands(b))
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "one stack is grey, and the other has colour");
    SCOPED_BLOCK tally *tallies = allocate(band_count(a), sizeof *tallies);
    SCOPED_BLOCK misfit *misfits = allocate(a->frames, sizeof *misfits);
    if (!tallies || !misfits)
        return FAIL_MEMORY(context);
    bool are_pictures = is_picture_type(a->type) && is_picture_type(b->type);
    other_stack other = {b, are_pictures ? type_peak(a->type) / type_peak(b->type) : 1};
    TRY(tally_bands(context, a, tallies));
    TRY(measure_copy(context, a, copy_from_other, &other, misfits));
    *errors = stack_errors_from(a, tallies, misfits);
    return SVDIMG_OK;
}
