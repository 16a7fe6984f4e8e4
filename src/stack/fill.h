/* Stand-ins for missing samples. They are never decoded, so they need only be cheap to code. They
 * are linear in the samples around them, so bands that miss the same samples keep their rank. */
#ifndef SVDIMG_STACK_FILL_H
#define SVDIMG_STACK_FILL_H

#include "stack/runs.h"

/* The size of a band's *sketch*: a small, smooth picture of it with no holes. */
size_t sketch_floats(const svdimg_stack *stack);

/* In the values that this origin and scale give. It fails only for lack of memory. */
svdimg_status sketch_band(const svdimg_stack *stack, size_t band, double low, double scale,
                          float *sketch);

/* Replaces the values of the run's missing samples. The offset was taken off the others. */
void fill_run(const svdimg_stack *stack, const float *sketch, band_run run, const double *samples,
              float offset, float *values);

#endif
