/* A stack as the encoder sees it: bands of values from 0 to 1, with none missing. */
#ifndef SVDIMG_STACK_VALUES_H
#define SVDIMG_STACK_VALUES_H

#include "stack/file.h"

typedef struct {
    double low, scale; /* value = (sample - low) * scale */
    float mean;
    float *sketch; /* NULL unless samples are missing */
} band_scale;

typedef struct {
    svdimg_context *context;
    const svdimg_stack *stack;
    const stack_file *contents; /* for its header and spans */
    band_scale *bands;
} stack_values;

/* Fills in the bands. The caller frees them even after a failure. */
svdimg_status stack_values_prepare(stack_values *values, const tally *tallies);
void stack_values_free(stack_values *values);

/* The run's values, less the offset. */
void read_values(const stack_values *values, band_run run, float offset, float *to);

static inline size_t frame_pixels(const svdimg_stack *stack)
{
    return stack->width * stack->height;
}

/* The eigenpictures that one group may have, for the memory that coding them together takes. */
size_t most_pictures(const svdimg_stack *stack);

/* Sets the message for the status of work that ran as a task would. */
svdimg_status explained(svdimg_context *context, svdimg_status status);

#endif
