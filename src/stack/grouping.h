/* The choice of groups. Frames share eigenpictures only where that saves bytes. */
#ifndef SVDIMG_STACK_GROUPING_H
#define SVDIMG_STACK_GROUPING_H

#include "stack/values.h"

/* For steps near this one: sets whether each frame starts a group. */
svdimg_status choose_groups(const stack_values *values, double step, bool *starts);

#endif
