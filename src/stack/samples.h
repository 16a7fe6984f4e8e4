/* The samples of a stack, whatever their type and strides. A *band* is one colour channel of one
 * frame, and bands are counted frame after frame. Alpha is no band. */
#ifndef SVDIMG_STACK_SAMPLES_H
#define SVDIMG_STACK_SAMPLES_H

#include "linalg/matrix.h"

#include <math.h>

static inline size_t frame_bands(const svdimg_stack *stack)
{
    return stack->channels >= 3 ? 3 : 1;
}

static inline size_t band_count(const svdimg_stack *stack)
{
    return stack->frames * frame_bands(stack);
}

static inline bool stack_has_alpha(const svdimg_stack *stack)
{
    return stack->channels % 2 == 0;
}

static inline bool is_float(svdimg_entry_type type)
{
    return type >= SVDIMG_ENTRIES_FLOAT;
}

/* The types that a svdimg_image holds. */
static inline bool is_picture_type(svdimg_entry_type type)
{
    return type == SVDIMG_ENTRIES_UINT8 || type == SVDIMG_ENTRIES_UINT16;
}

/* The depth of the picture that a frame makes. */
static inline int picture_depth(svdimg_entry_type type)
{
    return type == SVDIMG_ENTRIES_UINT8 ? 8 : 16;
}

/* What a PSNR counts as 1. */
static inline double type_peak(svdimg_entry_type type)
{
    return is_float(type) ? 1 : entry_bytes(type) == 1 ? UINT8_MAX : UINT16_MAX;
}

static inline char *channel_row(const svdimg_stack *stack, size_t frame, size_t channel, size_t y)
{
    return (char *)stack->data + (ptrdiff_t)frame * stack->frame_stride +
           (ptrdiff_t)channel * stack->channel_stride + (ptrdiff_t)y * stack->row_stride;
}

static inline char *band_row(const svdimg_stack *stack, size_t band, size_t y)
{
    return channel_row(stack, band / frame_bands(stack), band % frame_bands(stack), y);
}

static inline matrix_view band_matrix(const svdimg_stack *stack, size_t band)
{
    return (matrix_view){
        band_row(stack, band, 0), stack->type,          stack->height, stack->width,
        stack->row_stride,        stack->column_stride, .unit = 1};
}

/* The stack's mark for missing data as its samples hold it, or NaN, which equals nothing. */
static inline double missing_mark(const svdimg_stack *stack)
{
    double mark = stack->has_missing ? stack->missing : NAN;
    if (is_float(stack->type))
        return stack->type == SVDIMG_ENTRIES_FLOAT ? (float)mark : mark;
    double peak = type_peak(stack->type),
           least = is_picture_type(stack->type) ? 0 : -(peak + 1) / 2;
    return mark >= least && mark <= least + peak && mark == (int)mark ? mark : NAN;
}

static inline bool is_missing(double sample, double mark)
{
    return !isfinite(sample) || sample == mark;
}

/* Row y of a band. */
static inline void read_band_row(const svdimg_stack *stack, size_t band, size_t y, double *samples)
{
    matrix_view matrix = band_matrix(stack, band);
    SIMD_CALL(read_doubles)(&matrix, (matrix_block){y, 0, 1, stack->width}, 1, samples, 0);
}

/* Refuses a shape or a type that makes no sense, or is past the limits. */
svdimg_status stack_check_shape(svdimg_context *context, const svdimg_stack *stack);

/* That, and a stack with no samples. */
svdimg_status stack_check(svdimg_context *context, const svdimg_stack *stack);

/* Gives a stack of a sound shape its storage and its strides. */
svdimg_status stack_allocate(svdimg_context *context, svdimg_stack *stack);

#endif
