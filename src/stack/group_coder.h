/* From a group's axes and a step to its bytes and its errors. */
#ifndef SVDIMG_STACK_GROUP_CODER_H
#define SVDIMG_STACK_GROUP_CODER_H

#include "stack/axes.h"
#include "stack/group.h"

/* Set the values, and zero the rest. It keeps its work on the last group for a next try, and so
 * must not move. */
typedef struct {
    const stack_values *values;
    const group_axes *group;
    double fitted_step;
    group_header header;
    group_weights weights;
    float *shares; /* see invert_weights() */
    plane_source eigenpictures;
    plane_coder *patches;
} group_coder;

typedef struct {
    double step;
    double fitted_step; /* the step that the rank and the weights are chosen for */
    bool choices_held;  /* as for a plane_coder */
} group_steps;

/* Appends the group, and sets the misfit of each of its frames, counted in the whole stack. */
svdimg_status code_group(group_coder *coder, const group_axes *group, group_steps steps,
                         byte_buffer *groups, misfit *misfits);

void group_coder_free(group_coder *coder);

#endif
