/* A group's SVD: the *axes* across its bands, and what coding each eigenpicture would bring. */
#ifndef SVDIMG_STACK_AXES_H
#define SVDIMG_STACK_AXES_H

#include "stack/estimate.h"

typedef struct {
    size_t first, frames;
    picture_list list;     /* an eigenpicture for each axis */
    float *offsets, *axes; /* each has an entry for each band */
} group_axes;

/* The caller sets the frames and the bands, and frees the axes even after a failure. */

/* About each band's mean, for the fewest bytes at steps near this one. */
svdimg_status fit_axes_for_step(const stack_values *values, double step, group_axes *group);

/* The textbook's truncated SVD of the samples. It has that rank, or with a rank of 0 the least
 * that keeps that share of the energy. */
svdimg_status fit_axes_for_rank(const stack_values *values, size_t rank, double share,
                                group_axes *group);

void group_axes_free(group_axes *group);

#endif
