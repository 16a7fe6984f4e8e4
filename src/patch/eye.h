/* The steps that suit the eye: coarser for fine detail and for colour, and where texture hides the
 * error. The planes are brightness, then red against green and blue against yellow if any. */
#ifndef SVDIMG_PATCH_EYE_H
#define SVDIMG_PATCH_EYE_H

#include "patch/steps.h"

/* A unit is what the first plane, which is 0 at mid-grey, gains with each of 255 levels. */
step_profile eye_profile(double unit, size_t plane, size_t side, double step);

#endif
