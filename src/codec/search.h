/* The search for the quantiser step that just meets a target. */
#ifndef SVDIMG_CODEC_SEARCH_H
#define SVDIMG_CODEC_SEARCH_H

#include "svdimg.h"

/* Tries a step. The margin is 0 or more where the target is met, and may be infinite. */
typedef svdimg_status step_trial(void *job, double step, double *margin);

typedef struct {
    step_trial *trial;
    void *job;
    double first, least, most; /* steps */
    double slope;              /* roughly, the margin's change for each unit of ln(step) */
    double window;             /* a margin from 0 to this ends the search */
} step_search;

/* Ends on a trial of the best step found. If its margin is negative no step meets the target, and
 * it is the one that comes nearest. */
svdimg_status search_step(const step_search *search, double *step, double *margin);

#endif
