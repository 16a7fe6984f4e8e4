/* What the patch layout would make of some planes, judged from a few strips of them. */
#ifndef SVDIMG_PATCH_SURVEY_H
#define SVDIMG_PATCH_SURVEY_H

#include "patch/encoder.h"

typedef struct patch_survey patch_survey;

/* For steps near that one; the unit is as in a patch_style. The caller frees the survey with
 * release(), even after a failure. */
svdimg_status patch_survey_create(svdimg_context *context, const plane_source *source,
                                  float eye_unit, double step, patch_survey **survey);

patch_estimate patch_survey_estimate(const patch_survey *survey, double step);

/* The side of a patch that suits this step best. */
size_t patch_survey_side(const patch_survey *survey, double step);

#endif
