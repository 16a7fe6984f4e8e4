/* What coding some eigenpictures would give at any step, judged from their probes. */
#ifndef SVDIMG_STACK_ESTIMATE_H
#define SVDIMG_STACK_ESTIMATE_H

#include "stack/probes.h"

/* In squared steps. A ring with less variance is not worth coding, and one with more is coded down
 * to it. */
static const double WATER_LEVEL = 0.4;

enum { VARIANCE_BINS = 64 };

typedef struct {
    double energy;
    double unseen; /* the part of that which lies away from the probes */
    struct {
        float count, variance; /* of the coefficients in rings of about one variance */
    } bins[VARIANCE_BINS];
} eigenpicture;

/* Fills the bins from a row of probes, and returns the energy that those suggest. */
double describe_picture(probe_rows planes, size_t row, eigenpicture *picture);

typedef struct {
    eigenpicture *pictures;
    size_t count, bands;
    double rest;   /* the energy that they leave out */
    bool is_fixed; /* all are to be kept, whatever the step */
} picture_list;

void picture_list_free(picture_list *list);

typedef struct {
    size_t rank; /* the first eigenpictures, which are worth their bytes */
    double bytes, squared_error;
    double cost; /* the error plus the worth of the bits, in squared steps */
} group_estimate;

/* At the rank that costs the least. */
group_estimate estimate_pictures(picture_list list, double step);

/* The first `rank` of them, to be kept. It borrows them. */
picture_list first_pictures(picture_list list, size_t rank);

/* Of the probes' own principal axes, `most` at most. The caller frees the list even after a
 * failure. */
svdimg_status pictures_of_probes(probe_rows probes, size_t most, picture_list *list);

#endif
