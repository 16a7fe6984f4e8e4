/* What a stack stores through the exact coder: samples as levels, the places of missing samples,
 * and alpha. docs/format.md, "Levels", "Gaps". A reader fills a stack that stack_allocate() laid
 * out, with the file's frames from `first` on. */
#ifndef SVDIMG_STACK_LEVELS_H
#define SVDIMG_STACK_LEVELS_H

#include "stack/figures.h"
#include "stack/file.h"

/* Each sample becomes a whole number of steps above the span's low end. */
typedef struct {
    const svdimg_stack *stack;
    sample_rule rule;
    double step;
} level_scale;

/* The widest step that keeps every sample within that error, but no finer than the coder allows. */
level_scale level_scale_for(const svdimg_stack *stack, span limits, double largest_error);

/* A run_copier, whose `self` is a level_scale. */
void copy_as_levels(const void *self, band_run run, const double *source, double *copy);

/* Unless `most_bytes` is 0, it may stop with SVDIMG_UNREACHABLE once it must pass that. */
svdimg_status levels_write(svdimg_context *context, byte_buffer *body, const level_scale *scale,
                           size_t most_bytes);
svdimg_status levels_read(svdimg_context *context, const stack_file *contents, size_t first,
                          const svdimg_stack *stack);

/* Mends are the whole steps that bring the worst samples of groups within a largest error. */
typedef struct {
    level_scale scale;         /* its stack is the source */
    const svdimg_stack *guess; /* what the groups decode to */
} mender;

/* A run_copier, whose `self` is a mender. */
void copy_as_mended(const void *self, band_run run, const double *source, double *copy);

svdimg_status mends_write(svdimg_context *context, byte_buffer *body, const mender *job);

/* As levels_read(), but it changes the samples that are there. */
svdimg_status mends_read(svdimg_context *context, const stack_file *contents, size_t first,
                         const svdimg_stack *stack);

/* Writes nothing where no sample is missing. */
svdimg_status gaps_write(svdimg_context *context, byte_buffer *body, const svdimg_stack *stack,
                         const tally *tallies);
svdimg_status gaps_read(svdimg_context *context, const stack_file *contents, size_t first,
                        const svdimg_stack *stack);

svdimg_status stack_alpha_write(svdimg_context *context, byte_buffer *body,
                                const svdimg_stack *stack);
svdimg_status stack_alpha_read(svdimg_context *context, const stack_file *contents, size_t first,
                               const svdimg_stack *stack);

#endif
