/* *Probes* are the cosine coefficients of some patches, at the same places in each band. They tell
 * what bands, or mixtures of them, would cost to code.
 *
 * These run inside parallel tasks, so they take no context and set no message. */
#ifndef SVDIMG_STACK_PROBES_H
#define SVDIMG_STACK_PROBES_H

#include "stack/values.h"

/* The worth of a bit, in squared steps. Costs are squared errors plus the worth of the bits. */
#define BIT_WORTH 0.28

typedef struct {
    size_t rows, columns;
    double weight; /* the coefficients that each stands for */
    float *values;
} probe_rows;

void probes_free(probe_rows *probes);

/* A row for each of these bands, less its mean. */
svdimg_status probes_take(const stack_values *values, size_t first, size_t bands,
                          probe_rows *probes);

/* Some rows, borrowed. */
static inline probe_rows probes_part(probe_rows probes, size_t first, size_t rows)
{
    probes.values += first * probes.columns;
    probes.rows = rows;
    return probes;
}

/* The `count` unit vectors that best gather the rows into few, strongest first. */
svdimg_status probes_axes(probe_rows probes, double step, size_t count, float *axes);

/* A row for each axis. */
svdimg_status probes_project(probe_rows probes, const float *axes, size_t count,
                             probe_rows *projected);

/* What an eigenpicture of this energy costs beside its coefficients, in squared steps. */
double weights_cost(double energy, size_t bands, double step);

#endif
