/* The search for the quantiser step that just meets a target. */
#ifndef SVDIMG_CODEC_SEARCH_H
#define SVDIMG_CODEC_SEARCH_H

#include "svdimg.h"

/* Quantises with a step, and gives the amount that the target limits: bytes, or squared error. */
typedef svdimg_status step_trial(void *job, double step, bool choices_held, double *amount);

/* A margin is ln(limit / amount). */
typedef struct {
    double slope;  /* roughly, the margin's change for each unit of ln(step) */
    double window; /* a margin from 0 to this ends the search */
    /* The coder's own choices can jump over the window. A second search then holds them. */
    bool holds_choices;
} search_rule;

extern const search_rule SEARCH_BY_ERROR, SEARCH_BY_SIZE;

typedef struct {
    step_trial *trial;
    void *job;
    search_rule rule;
    double limit;
    double first, least, most; /* steps */
} step_search;

typedef struct {
    double step, amount;
} step_result;

/* Sets the first step and the slope from cheap estimates, after which two trials mostly do. */
svdimg_status aim_search(step_search *search, step_trial *estimate);

/* Ends on a trial of the best step found. If its amount is over the limit, no step meets the
 * target, and it is the one that comes nearest. */
svdimg_status search_step(step_search search, step_result *result);

#endif
