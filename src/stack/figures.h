/* What a stack's samples add up to, and how far a copy is from them. */
#ifndef SVDIMG_STACK_FIGURES_H
#define SVDIMG_STACK_FIGURES_H

#include "stack/runs.h"

/* Fills a tally for each band. */
svdimg_status tally_bands(svdimg_context *context, const svdimg_stack *stack, tally *tallies);

/* Of several bands together. With no samples, the range is from 0 to 0. */
tally tally_sum(const tally *tallies, size_t count);

static inline tally frame_tally(const svdimg_stack *stack, const tally *tallies, size_t frame)
{
    return tally_sum(tallies + frame * frame_bands(stack), frame_bands(stack));
}

/* Gives the copy of a run, with NaN for what is missing. Several threads call it at once. */
typedef void run_copier(const void *self, band_run run, const double *source, double *copy);

/* Fills a misfit for each frame. */
svdimg_status measure_copy(svdimg_context *context, const svdimg_stack *stack, run_copier *copier,
                           const void *self, misfit *misfits);

misfit misfit_sum(const misfit *misfits, size_t count);

/* A frame's mean squared error, over the square of its own range. */
double own_range_error(tally frame, misfit found);

/* From each band's tally and each frame's misfit. */
svdimg_stack_errors stack_errors_from(const svdimg_stack *stack, const tally *tallies,
                                      const misfit *misfits);

#endif
