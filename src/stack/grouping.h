/* The choice of groups. Frames share eigenpictures only where that saves bytes. */
#ifndef SVDIMG_STACK_GROUPING_H
#define SVDIMG_STACK_GROUPING_H

#include "stack/estimate.h"

/* A first look, for finding a step: the eigenpictures of some bands in the middle. The caller frees
 * the list even after a failure. */
svdimg_status probe_stack(const stack_values *values, picture_list *list);

/* For steps near this one: sets whether each frame starts a group. */
svdimg_status choose_groups(const stack_values *values, double step, bool *starts);

#endif
