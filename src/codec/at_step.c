#include "base/context.h"
#include "codec/outcome.h"
#include "codec/search.h"
#include "patch/encoder.h"
#include "patch/survey.h"
#include "whole/encoder.h"

#include <math.h>

/* In levels. At this step, rounding hides what error is left. */
static const double FINEST_STEP = 0.12;

/* The eye's step is that of its most visible layers, and so is finer than one for all layers. */
static const double EYE_STEP_SHARE = 0.66;

/* About what headers and distributions take. */
static const double FIXED_BYTES = 250;

/* The step of a quality, or a guess at that of another target. The formulas are fits to photos. */
static double first_step(const encode_request *request)
{
    double unit = (request->range.high - request->range.low) / 255.0, value = request->value;
    /* A colour picture's first plane is its brightness times the root of 3, and grey's times 1. */
    double brightness_gain = sqrt((double)request->planes.shape.count / 3);
    if (request->target == SVDIMG_TARGET_QUALITY)
        return unit * brightness_gain * (request->eye_unit > 0 ? EYE_STEP_SHARE : 1) *
               (0.5 + 0.3 * (100 - value)) * exp2(pow(100 - value, 2) / 7000);
    if (request->target == SVDIMG_TARGET_SIZE)
        return unit * fmax(4 * pow(8 * value / request->samples, -0.7), 0.2);
    double deviation = sqrt(request->error_limit / request->samples);
    return fmax(deviation * (1.4 + 0.16 * fmin(deviation / unit, 20)), FINEST_STEP);
}

typedef struct {
    const encode_request *request;
    const patch_survey *survey;
    plane_coder *coder;
    coded_planes *coded;
} trial_job;

static double amount_of(const encode_request *request, patch_estimate estimate)
{
    /* Rounding to levels adds to the error, unless that is well under one level. */
    if (request->target != SVDIMG_TARGET_SIZE)
        return estimate.squared_error +
               fmin(ROUNDING_NOISE * request->samples, estimate.squared_error);
    const byte_reader *parts = request->frame.parts;
    return estimate.bytes + FIXED_BYTES +
           (double)(parts[PART_METADATA].left + parts[PART_ALPHA].left);
}

static svdimg_status try_survey(void *argument, double step, bool choices_held, double *amount)
{
    (void)choices_held;
    const trial_job *job = argument;
    *amount = amount_of(job->request, patch_survey_estimate(job->survey, step));
    return SVDIMG_OK;
}

static svdimg_status try_estimate(void *argument, double step, bool choices_held, double *amount)
{
    (void)choices_held;
    const trial_job *job = argument;
    patch_estimate estimate;
    TRY(patch_coder_estimate(job->coder, step, &estimate));
    *amount = amount_of(job->request, estimate);
    return SVDIMG_OK;
}

static svdimg_status try_error(void *argument, double step, bool choices_held, double *squares)
{
    const trial_job *job = argument;
    TRY(job->coder->quantise(job->coder, step, choices_held, &job->coded->kept));
    TRY(measure_error(job->request, job->coder, false, &job->coded->error));
    *squares = job->coded->error.total;
    return SVDIMG_OK;
}

static svdimg_status try_size(void *argument, double step, bool choices_held, double *bytes)
{
    const trial_job *job = argument;
    TRY(job->coder->quantise(job->coder, step, choices_held, &job->coded->kept));
    job->coded->factors.size = 0;
    TRY(job->coder->write(job->coder, &job->coded->factors));
    container contents = contents_of(job->request, job->coded);
    svdimg_bytes file;
    TRY(container_write(job->request->context, &contents, &file));
    *bytes = (double)file.size;
    svdimg_bytes_free(&file);
    return SVDIMG_OK;
}

static step_search search_for(trial_job *job, double first)
{
    const encode_request *request = job->request;
    plane_shape shape = request->planes.shape;
    /* No coefficient is larger than this. The steps keep it from overflowing, and can make it 0. */
    double norm = request->planes.peak * sqrt((double)(shape.width * shape.height * shape.count));
    bool by_size = request->target == SVDIMG_TARGET_SIZE;
    return (step_search){.trial = by_size ? try_size : try_error,
                         .job = job,
                         .rule = by_size ? SEARCH_BY_SIZE : SEARCH_BY_ERROR,
                         .limit = by_size ? floor(request->value) : request->error_limit,
                         .first = first,
                         .least =
                             fmax(FINEST_STEP, norm * (request->eye_unit > 0 ? 0x1p-26 : 0x1p-29)),
                         .most = 4 * norm};
}

/* Improves the first step by a survey, and chooses the patch size for it. */
static svdimg_status start_patches(const encode_request *request, double *step, plane_coder **coder)
{
    patch_survey *survey;
    svdimg_status status =
        patch_survey_create(request->context, &request->planes, request->eye_unit, *step, &survey);
    if (status == SVDIMG_OK && request->target != SVDIMG_TARGET_QUALITY) {
        step_search search = search_for(&(trial_job){request, .survey = survey}, *step);
        status = aim_search(&search, try_survey);
        *step = search.first;
    }
    size_t side = status == SVDIMG_OK ? patch_survey_side(survey, *step) : 0;
    release(survey);
    TRY(status);
    patch_style style = {side, request->planes.shape.count, request->eye_unit};
    return patch_coder_create(request->context, &request->planes, style, coder);
}

static svdimg_status meet_target(const encode_request *request, plane_coder *coder, double step,
                                 coded_planes *coded)
{
    trial_job job = {request, .coder = coder, .coded = coded};
    step_search search = search_for(&job, step);
    step_result found;
    progress_until(request->context, PROGRESS_QUANTISED);
    if (request->target != SVDIMG_TARGET_QUALITY &&
        request->frame.header.layout == SVDIMG_LAYOUT_PATCH)
        TRY(aim_search(&search, try_estimate));
    if (request->target == SVDIMG_TARGET_QUALITY)
        TRY(try_error(&job, fmax(step, search.least), false, &found.amount));
    else
        TRY(search_step(search, &found));
    progress_until(request->context, 1);
    if (request->target == SVDIMG_TARGET_SIZE) {
        if (found.amount <= search.limit)
            return measure_error(request, coder, false, &coded->error);
        return FAIL(request->context, SVDIMG_UNREACHABLE,
                    "no file of at most %.0f bytes can hold this picture; the smallest takes %.0f, "
                    "with %zu for metadata and %zu for alpha",
                    search.limit, found.amount, request->frame.parts[PART_METADATA].left,
                    request->frame.parts[PART_ALPHA].left);
    }
    if (found.amount > search.limit) {
        TRY(write_residual(request, coder, &coded->residual));
        coded->error = (decoded_error){0};
    }
    return coder->write(coder, &coded->factors);
}

svdimg_status encode_at_step(const encode_request *request, coded_planes *coded)
{
    double step = first_step(request);
    plane_coder *coder = NULL;
    bool patches = request->frame.header.layout == SVDIMG_LAYOUT_PATCH;
    progress_until(request->context, patches ? PROGRESS_SURVEYED : PROGRESS_SOLVED);
    svdimg_status status = patches ? start_patches(request, &step, &coder)
                                   : whole_coder_create(request->context, &request->planes,
                                                        request->grey_as_colour, &coder);
    if (status == SVDIMG_OK)
        status = meet_target(request, coder, step, coded);
    if (coder)
        coder->destroy(coder);
    return status;
}
