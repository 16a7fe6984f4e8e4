#include "patch/plan.h"

#include "base/context.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "codec/search.h"
#include "codec/targets.h"
#include "entropy/trellis.h"
#include "image/image.h"
#include "patch/unfold.h"

#include <math.h>

enum { SIDE_CHOICES = 2, STRIP_PIXELS = MAX_PATCH, MAX_STRIPS = 12, STRIP_SPACING = 5 };

static const size_t SIDES_TRIED[SIDE_CHOICES] = {8, 16};

/* Fitted to what the real coder does: how a mean's difference from the next one counts, and the
 * share of the estimated error that is left after the post-filter. */
static const float MEAN_WEIGHT = 1.4f;
static const double ERROR_SHARE = 0.6;

typedef struct {
    encoding *job;
    const svdimg_compress_options *options;
    float lambda;
    size_t strips;
    struct side_sample {
        patch_grid grid;
        size_t strip_floats;
        float *coefficients;
    } samples[SIDE_CHOICES];
} planner;

static svdimg_status sample_strip(void *argument, size_t index, void *scratch)
{
    const planner *plan = argument;
    const svdimg_image *image = plan->job->image;
    const struct side_sample *sample = &plan->samples[index % SIDE_CHOICES];
    const patch_grid *grid = &sample->grid;
    size_t strip = index / SIDE_CHOICES, rows = STRIP_PIXELS / grid->side;
    size_t first =
        (2 * strip + 1) * max_size(image->height / STRIP_PIXELS, 1) / (2 * plan->strips) * rows;
    float *to = memset(sample->coefficients + strip * sample->strip_floats, 0,
                       sample->strip_floats * sizeof *to);
    unfolder walk = unfolder_start(plan->job, grid, scratch);
    for (size_t row = first; row < min_size(first + rows, grid->rows); row++)
        for (size_t p = 0; p < (size_t)image->channels; p++) {
            unfold_row(&walk, row, p, grid->side);
            /* What a mean costs is roughly what its difference from the next one would. */
            for (size_t x = 0; x + 1 < grid->columns; x++)
                *to++ = MEAN_WEIGHT * (walk.layers[x + 1] - walk.layers[x]);
            for (size_t layer = 1; layer < layer_count(grid); layer++, to += grid->columns)
                memcpy(to, walk.layers + layer * grid->stride, grid->columns * sizeof *to);
        }
    return SVDIMG_OK;
}

/* In squared steps, for each sample of the picture. */
static double cost_of(const planner *plan, size_t choice, double step, float lambda)
{
    const struct side_sample *sample = &plan->samples[choice];
    const svdimg_image *image = plan->job->image;
    size_t samples = plan->strips * min_size(STRIP_PIXELS, image->height) * image->width *
                     (size_t)image->channels;
    return SIMD_CALL(guess_cost)(sample->coefficients, (float)(1 / step),
                                 plan->strips * sample->strip_floats, lambda) /
           (double)samples;
}

/* The cost is error + lambda bits at their best trade, so its slope in lambda is the bits. */
static svdimg_status try_step(void *argument, double step, double *margin)
{
    const planner *plan = argument;
    const svdimg_image *image = plan->job->image;
    double samples = (double)(image->width * image->height) * image->channels;
    double cost = cost_of(plan, 1, step, plan->lambda);
    double bits = fmax(cost_of(plan, 1, step, 2 * plan->lambda) - cost, 1e-9) / plan->lambda;
    if (plan->options->target == SVDIMG_TARGET_SIZE) {
        *margin = log(8 * plan->options->value / (bits * samples));
    } else {
        double squares = fmax(cost - plan->lambda * bits, 1e-9) *
                         pow(step / sample_peak(image->depth), 2) * samples;
        *margin = log(allowed_squares(plan->job, plan->options) / (ERROR_SHARE * squares));
    }
    return SVDIMG_OK;
}

static svdimg_status make_plan(planner *plan, double *step)
{
    const svdimg_image *image = plan->job->image;
    size_t scratch_bytes = 0;
    for (size_t i = 0; i < SIDE_CHOICES; i++) {
        struct side_sample *sample = &plan->samples[i];
        patch_grid_init(&sample->grid, image->width, image->height, SIDES_TRIED[i]);
        sample->strip_floats =
            STRIP_PIXELS * sample->grid.columns * sample->grid.side * (size_t)image->channels;
        if (!(sample->coefficients = allocate(plan->strips, sample->strip_floats * sizeof(float))))
            return FAIL_MEMORY(plan->job->context);
        scratch_bytes =
            max_size(scratch_bytes, unfolder_bytes(&sample->grid, (size_t)image->channels));
    }
    TRY(parallel_for(plan->job->context, plan->strips * SIDE_CHOICES, scratch_bytes, sample_strip,
                     plan));

    *step = first_step(plan->job, plan->options);
    if (plan->options->target != SVDIMG_TARGET_QUALITY) {
        step_search search = {.trial = try_step,
                              .job = plan,
                              .first = *step,
                              .least = *step / 16,
                              .most = *step * 16,
                              .slope = plan->options->target == SVDIMG_TARGET_SIZE ? 1.1 : -1.3,
                              .window = 0.06};
        double margin;
        TRY(search_step(&search, step, &margin));
    }
    double best = INFINITY;
    for (size_t i = 0; i < SIDE_CHOICES; i++) {
        double cost = cost_of(plan, i, *step, plan->lambda);
        if (cost < best) {
            best = cost;
            plan->job->header.patch_size = SIDES_TRIED[i];
        }
    }

    return SVDIMG_OK;
}

svdimg_status plan_patches(encoding *job, const svdimg_compress_options *options, float lambda,
                           double *step)
{
    planner *plan = allocate_zeroed(1, sizeof *plan);
    if (!plan)
        return FAIL_MEMORY(job->context);
    plan->job = job;
    plan->options = options;
    plan->lambda = lambda;
    plan->strips =
        min_size(divide_up(job->image->height, (size_t)STRIP_SPACING * STRIP_PIXELS), MAX_STRIPS);
    svdimg_status status = make_plan(plan, step);
    for (size_t i = 0; i < SIDE_CHOICES; i++)
        release(plan->samples[i].coefficients);
    release(plan);
    return status;
}
