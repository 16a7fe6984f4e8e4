#include "codec/goal.h"

#include "base/context.h"
#include "base/options.h"

#include <math.h>

/* The first targets' options follow each other, in the order of svdimg_target. */
static svdimg_option option_of(svdimg_target target)
{
    if (target == SVDIMG_TARGET_MAX_ERROR)
        return SVDIMG_OPTION_MAX_ERROR;
    return (svdimg_option)(SVDIMG_OPTION_QUALITY + (int)target);
}

svdimg_compress_options svdimg_default_compress_options(void)
{
    return (svdimg_compress_options){.target = SVDIMG_TARGET_QUALITY, .value = 75};
}

bool is_met_by_rank(svdimg_target target)
{
    return target == SVDIMG_TARGET_RANK || target == SVDIMG_TARGET_ERROR ||
           target == SVDIMG_TARGET_ENERGY;
}

/* What is wrong with the options, or NULL. */
static const char *complaint_about(const svdimg_compress_options *options)
{
    double value = options->value;
    bool needs_whole =
        options->target == SVDIMG_TARGET_RANK || options->target == SVDIMG_TARGET_ENERGY;
    if (needs_whole && options->layout == SVDIMG_LAYOUT_PATCH)
        return "a rank or an energy needs the whole layout";
    switch (options->target) {
    case SVDIMG_TARGET_QUALITY:
        return value >= 0 && value <= 100 ? NULL : "a quality is from 0 to 100";
    case SVDIMG_TARGET_RANK:
        return value >= 1 && value == floor(value) ? NULL : "a rank is a whole number, 1 or more";
    case SVDIMG_TARGET_ERROR:
        return value > 0 && value < 1 ? NULL : "an error is between 0 and 1";
    case SVDIMG_TARGET_ENERGY:
        return value > 0 && value <= 1 ? NULL : "an energy is above 0, and at most 1";
    case SVDIMG_TARGET_PSNR:
        return value > 0 && isfinite(value) ? NULL : "a PSNR is a number above 0";
    case SVDIMG_TARGET_MAX_ERROR:
        return value >= 0 && isfinite(value) ? NULL : "a largest error is a number from 0 up";
    default:
        return value >= 1 && isfinite(value) ? NULL : "a size is 1 byte or more";
    }
}

svdimg_status goal_from_options(svdimg_context *context, const svdimg_options *options,
                                svdimg_compress_options *goal)
{
    *goal = svdimg_default_compress_options();
    int targets = option_value(options, SVDIMG_OPTION_LOSSLESS, 0) != 0;
    if (targets)
        *goal = (svdimg_compress_options){.target = SVDIMG_TARGET_MAX_ERROR};
    for (svdimg_target target = 0; target <= SVDIMG_TARGET_MAX_ERROR; target++)
        if (option_given(options, option_of(target))) {
            goal->target = target;
            goal->value = options->values[option_of(target)];
            targets++;
        }
    if (targets > 1)
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "give one target, not %d", targets);
    double layout = option_value(options, SVDIMG_OPTION_LAYOUT, SVDIMG_LAYOUT_AUTO);
    if (layout != SVDIMG_LAYOUT_AUTO && goal->target == SVDIMG_TARGET_MAX_ERROR)
        return FAIL(context, SVDIMG_BAD_ARGUMENT,
                    "a lossless file, or a largest error, chooses its own layout");
    if (layout == SVDIMG_LAYOUT_AUTO)
        layout = is_met_by_rank(goal->target) ? SVDIMG_LAYOUT_WHOLE : SVDIMG_LAYOUT_PATCH;
    if (layout != SVDIMG_LAYOUT_WHOLE && layout != SVDIMG_LAYOUT_PATCH)
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "there is no such layout");
    goal->layout = (svdimg_layout)layout;
    const char *complaint = complaint_about(goal);
    return complaint ? FAIL(context, SVDIMG_BAD_ARGUMENT, "%s", complaint) : SVDIMG_OK;
}

svdimg_status goal_to_options(svdimg_context *context, const svdimg_compress_options *goal,
                              svdimg_options *options)
{
    if ((unsigned)goal->target > SVDIMG_TARGET_MAX_ERROR)
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "there is no such target");
    svdimg_options_set(options, SVDIMG_OPTION_LAYOUT, goal->layout);
    if (goal->target != SVDIMG_TARGET_QUALITY || goal->value != 0)
        svdimg_options_set(options, option_of(goal->target), goal->value);
    return SVDIMG_OK;
}
