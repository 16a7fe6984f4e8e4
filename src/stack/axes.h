/* A group's SVD: the *axes* across its bands, and what coding each eigenpicture would bring. */
#ifndef SVDIMG_STACK_AXES_H
#define SVDIMG_STACK_AXES_H

#include "stack/values.h"

enum { SIZE_BINS = 64 };

typedef struct {
    double energy;
    double unseen; /* the part of that which lies away from the probes */
    struct {
        float count, square; /* of its coefficients: how many, and their mean square */
    } bins[SIZE_BINS];
} eigenpicture;

typedef struct {
    size_t first, frames, bands;
    size_t count;  /* of axes */
    bool is_fixed; /* all of them are to be kept, whatever the step */
    float *offsets, *axes;
    eigenpicture *pictures;
    double rest; /* the energy that the axes leave out */
} group_axes;

/* The caller sets the frames and the bands, and frees the axes even after a failure. */

/* About each band's mean, for the fewest bytes at steps near this one. */
svdimg_status fit_axes_for_step(const stack_values *values, double step, group_axes *group);

/* The textbook's truncated SVD of the samples. It has that rank, or with a rank of 0 the least
 * that keeps that share of the energy. */
svdimg_status fit_axes_for_rank(const stack_values *values, size_t rank, double share,
                                group_axes *group);

void group_axes_free(group_axes *group);

typedef struct {
    size_t rank; /* the eigenpictures that are worth their bytes */
    double bytes, squared_error;
} group_estimate;

group_estimate estimate_group(const group_axes *group, double step);

#endif
