/* *Probes* are the cosine coefficients of some patches, at the same places in each band. They tell
 * what bands, or mixtures of them, would cost to code. The model is that each *ring* of
 * frequencies in a patch is Gaussian, with a variance of its own.
 *
 * These run inside parallel tasks, so they take no context and set no message. */
#ifndef SVDIMG_STACK_PROBES_H
#define SVDIMG_STACK_PROBES_H

#include "stack/values.h"

/* A row holds each frequency of every patch in turn, from the lowest up. */
enum { PROBE_SIDE = 8, FREQUENCIES = PROBE_SIDE * PROBE_SIDE, MOST_PATCHES = 512, RINGS = 4 };
static const size_t RING_STARTS[RINGS + 1] = {0, 3, 10, 28, FREQUENCIES};

typedef struct {
    size_t rows, patches;
    double weight; /* the patches that each stands for */
    float *values;
} probe_rows;

static inline size_t probe_columns(probe_rows probes)
{
    return probes.patches * FREQUENCIES;
}

static inline float *probe_row(probe_rows probes, size_t row)
{
    return probes.values + row * probe_columns(probes);
}

void probes_free(probe_rows *probes);

/* A row for each of these bands, less its mean. */
svdimg_status probes_take(const stack_values *values, size_t first, size_t bands,
                          probe_rows *probes);

/* Some rows, borrowed. */
static inline probe_rows probes_part(probe_rows probes, size_t first, size_t rows)
{
    return (probe_rows){rows, probes.patches, probes.weight, probe_row(probes, first)};
}

/* Makes a row for each axis. */
svdimg_status probes_project(probe_rows probes, const float *axes, size_t count,
                             probe_rows *projected);

/* The mean square of one ring, in each patch of a row. */
void ring_variances(probe_rows probes, size_t row, size_t ring, float *variances);

#endif
