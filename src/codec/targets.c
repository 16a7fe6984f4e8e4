#include "codec/targets.h"

#include "base/context.h"
#include "codec/search.h"
#include "image/image.h"

#include <math.h>

/* In levels. At this step, rounding hides what error is left. */
static const double FINEST_STEP = 0.12;

static const double PSNR_WINDOW = 0.09, SIZE_WINDOW = 0.018;

typedef struct {
    encoding *job;
    const layout_coder *coder;
    double limit; /* squares, or bytes */
    size_t bytes;
} target_trial;

double allowed_squares(const encoding *job, const svdimg_compress_options *options)
{
    /* A hair under, so that the target holds however a reader rounds. */
    return (1 - 1e-9) * (options->target == SVDIMG_TARGET_PSNR
                             ? sample_count(job) * pow(10, -options->value / 10)
                             : channel_total(job->energies) * pow(options->value, 2));
}

/* The formulas are fits to photos; the searches only start from them. */
double first_step(const encoding *job, const svdimg_compress_options *options)
{
    double unit = level_unit(job->image);
    if (options->target == SVDIMG_TARGET_QUALITY) {
        double below = 100 - options->value;
        return unit * (0.5 + 0.3 * below) * exp2(below * below / 7000);
    }
    if (options->target == SVDIMG_TARGET_SIZE)
        return unit * fmax(4 * pow(8 * options->value / sample_count(job), -0.7), 0.2);
    double deviation = 255 * sqrt(allowed_squares(job, options) / sample_count(job));
    return fmax(unit * deviation * (1.4 + 0.16 * fmin(deviation, 20)), FINEST_STEP);
}

static svdimg_status try_error(void *argument, double step, double *margin)
{
    const target_trial *trial = argument;
    TRY(trial->coder->quantise(trial->coder->self, step));
    TRY(encoding_measure(trial->job, trial->coder, NULL));
    double squares = channel_total(trial->job->decoded_squares);
    *margin = squares > 0 ? 10 * log10(trial->limit / squares) : INFINITY;
    return SVDIMG_OK;
}

static svdimg_status try_size(void *argument, double step, double *margin)
{
    target_trial *trial = argument;
    svdimg_bytes file;
    TRY(trial->coder->quantise(trial->coder->self, step));
    TRY(encoding_write_factors(trial->job, trial->coder));
    TRY(encoding_assemble(trial->job, &file));
    trial->bytes = file.size;
    *margin = log(trial->limit / (double)file.size);
    svdimg_bytes_free(&file);
    return SVDIMG_OK;
}

static step_search plan_search(target_trial *trial, double step)
{
    const svdimg_image *image = trial->job->image;
    /* No coefficient is larger than this. The steps keep it from overflowing, and can make it 0. */
    double norm = sample_peak(image->depth) * sqrt(sample_count(trial->job));
    return (step_search){
        .job = trial, .first = step, .least = fmax(FINEST_STEP, norm * 0x1p-29), .most = 4 * norm};
}

/* One more layer, or a refitted filter, can jump right over the window. The step alone is smoother,
 * so it then goes the rest of the way. */
static svdimg_status search_closely(encoding *job, step_search search, double *margin)
{
    double step;
    TRY(search_step(&search, &step, margin));
    if (*margin <= search.window || !isfinite(*margin))
        return SVDIMG_OK;
    job->choices_held = true;
    search.first = step;
    return search_step(&search, &step, margin);
}

static svdimg_status meet_error(encoding *job, const layout_coder *coder, double squares,
                                double step)
{
    target_trial trial = {.job = job, .coder = coder, .limit = squares};
    step_search search = plan_search(&trial, step);
    search.trial = try_error;
    search.slope = -5.8;
    search.window = PSNR_WINDOW;
    double margin;
    TRY(search_closely(job, search, &margin));
    if (margin < 0)
        TRY(encoding_make_lossless(job, coder));
    return encoding_write_factors(job, coder);
}

static svdimg_status meet_size(encoding *job, const layout_coder *coder, double bytes, double step)
{
    target_trial trial = {.job = job, .coder = coder, .limit = floor(bytes)};
    step_search search = plan_search(&trial, step);
    search.trial = try_size;
    search.slope = 1.1;
    search.window = SIZE_WINDOW;
    double margin;
    TRY(search_closely(job, search, &margin));
    if (margin < 0)
        return FAIL(job->context, SVDIMG_UNREACHABLE,
                    "no file of at most %.0f bytes can hold this picture; the smallest takes %zu, "
                    "with %zu for metadata and %zu for alpha",
                    trial.limit, trial.bytes, job->parts[PART_METADATA].size,
                    job->parts[PART_ALPHA].size);
    return encoding_measure(job, coder, NULL);
}

svdimg_status meet_target(encoding *job, const layout_coder *coder,
                          const svdimg_compress_options *options, double step)
{
    if (options->target == SVDIMG_TARGET_SIZE)
        return meet_size(job, coder, options->value, step);
    if (options->target != SVDIMG_TARGET_QUALITY)
        return meet_error(job, coder, allowed_squares(job, options), step);
    TRY(coder->quantise(coder->self, step));
    TRY(encoding_measure(job, coder, NULL));
    return encoding_write_factors(job, coder);
}
