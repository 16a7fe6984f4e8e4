#include "patch/survey.h"

#include "base/context.h"
#include "base/fitted.h"
#include "base/parallel.h"
#include "entropy/trellis.h"
#include "patch/eye.h"
#include "patch/scores_quantiser.h"
#include "patch/unfold.h"

#include <math.h>

enum { SIDE_CHOICES = 2, STRIP_PIXELS = MAX_PATCH, MAX_STRIPS = 12, STRIP_SPACING = 5 };

static const size_t SIDES_TRIED[SIDE_CHOICES] = {8, 16};

/* Fitted to what the real coder does: how a mean's difference from the next one counts, and the
 * share of the estimated error that is left after the post-filter. */
FITTED float MEAN_WEIGHT = 1.4f;
static const double ERROR_SHARE = 0.6;

/* What a bit of the larger patches counts as, and then for the eye, which minds their ringing. */
FITTED float LARGE_PATCH_BITS[2] = {1, 1.06f};

struct patch_survey {
    const plane_source *source;
    bool for_eye;
    size_t strips, strip_floats;
    layer_step steps[SIDE_CHOICES][SVDIMG_MAX_CHANNELS][MAX_LAYERS];
    patch_tiling tilings[SIDE_CHOICES];
    float coefficients[]; /* for each choice, then each strip; padded with zeros */
};

typedef struct {
    unfolder walk;
    float *layers;
} strip_work;

static strip_work start_strip(carver *block, const patch_survey *survey, size_t choice)
{
    strip_work work = {unfolder_start(block, survey->source, &survey->tilings[choice]), NULL};
    work.layers = carve(block, plane_floats(&survey->tilings[choice]), sizeof(float));
    return work;
}

static svdimg_status sample_strip(void *argument, size_t index, void *scratch)
{
    patch_survey *survey = argument;
    plane_shape shape = survey->source->shape;
    size_t choice = index / survey->strips;
    const patch_tiling *tiling = &survey->tilings[choice];
    size_t strip = index % survey->strips, rows = STRIP_PIXELS / tiling->side;
    size_t first =
        (2 * strip + 1) * max_size(shape.height / STRIP_PIXELS, 1) / (2 * survey->strips) * rows;
    float *to = survey->coefficients + index * survey->strip_floats;
    memset(to, 0, survey->strip_floats * sizeof *to);
    strip_work work = start_strip(CARVER(scratch), survey, choice);
    for (size_t row = first; row < min_size(first + rows, tiling->rows); row++)
        for (size_t p = 0; p < shape.count; p++) {
            unfold_row(&work.walk, row, p, tiling->side, work.layers);
            /* What a mean costs is roughly what its difference from the next one would. */
            for (size_t x = 0; x < tiling->columns; x++)
                work.layers[x] = x + 1 < tiling->columns
                                     ? MEAN_WEIGHT * (work.layers[x + 1] - work.layers[x])
                                     : 0;
            for (size_t layer = 0; layer < layer_count(tiling); layer++) {
                int32_t code = survey->for_eye ? survey->steps[choice][p][layer].code : 0;
                float scale = 1 / geometric_value(code, STEP_BITS);
                for (size_t x = 0; x < tiling->columns; x++)
                    *to++ = scale * work.layers[layer * tiling->stride + x];
            }
        }
    return SVDIMG_OK;
}

svdimg_status patch_survey_create(svdimg_context *context, const plane_source *source,
                                  float eye_unit, double step, patch_survey **survey)
{
    plane_shape shape = source->shape;
    size_t strips =
        min_size(divide_up(shape.height, (size_t)STRIP_SPACING * STRIP_PIXELS), MAX_STRIPS);
    size_t strip_floats = STRIP_PIXELS * round_up(shape.width, MAX_PATCH) * shape.count;
    patch_survey *made = *survey =
        allocate(1, sizeof *made + SIDE_CHOICES * strips * strip_floats * sizeof(float));
    if (!made)
        return FAIL_MEMORY(context);
    *made = (patch_survey){source, eye_unit > 0, strips, .strip_floats = strip_floats};
    size_t scratch_bytes = 0;
    for (size_t i = 0; i < SIDE_CHOICES; i++) {
        patch_tiling_init(&made->tilings[i], shape.width, shape.height, SIDES_TRIED[i]);
        scratch_bytes = max_size(scratch_bytes, CARVED_BYTES(start_strip, made, i));
        for (size_t p = 0; made->for_eye && p < shape.count; p++) {
            step_profile profile = eye_profile(eye_unit, p, SIDES_TRIED[i], step);
            profile_steps(&profile, &made->tilings[i], made->steps[i][p]);
        }
    }
    return parallel_for(context, SIDE_CHOICES * strips, scratch_bytes, sample_strip, made);
}

/* Squared error plus lambda times bits, in squared steps, over the whole of the planes. */
static double cost_of(const patch_survey *survey, size_t choice, double step, float lambda)
{
    size_t count = survey->strips * survey->strip_floats, height = survey->source->shape.height;
    double cost = SIMD_CALL(guess_cost)(survey->coefficients + choice * count, (float)(1 / step),
                                        count, lambda);
    return cost * (double)height / (double)(survey->strips * min_size(STRIP_PIXELS, height));
}

/* The cost is taken at the best trade of error for bits, so its slope in lambda is the bits. */
patch_estimate patch_survey_estimate(const patch_survey *survey, double step)
{
    double cost = cost_of(survey, 1, step, SCORE_LAMBDA);
    double bits = fmax(cost_of(survey, 1, step, 2 * SCORE_LAMBDA) - cost, 0) / SCORE_LAMBDA;
    return (patch_estimate){bits / 8,
                            ERROR_SHARE * fmax(cost - SCORE_LAMBDA * bits, 0) * step * step};
}

size_t patch_survey_side(const patch_survey *survey, double step)
{
    float lambda = SCORE_LAMBDA * LARGE_PATCH_BITS[survey->for_eye];
    return SIDES_TRIED[cost_of(survey, 1, step, lambda) < cost_of(survey, 0, step, SCORE_LAMBDA)];
}
