#include "stack/samples.h"

#include "base/context.h"
#include "image/image.h"

#include <inttypes.h>

svdimg_status stack_check_shape(svdimg_context *context, const svdimg_stack *stack)
{
    if ((unsigned)stack->type > SVDIMG_ENTRIES_DOUBLE || stack->channels < 1 ||
        stack->channels > 4 || (stack_has_alpha(stack) && !is_picture_type(stack->type)))
        return FAIL(context, SVDIMG_BAD_ARGUMENT,
                    "a frame has 1 or 3 channels, and alpha only in 8 or 16 bits unsigned");
    if ((unsigned)stack->arrangement > SVDIMG_FRAME_ALONE ||
        (stack->arrangement == SVDIMG_FRAME_ALONE && stack->frames > 1))
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "the stack's arrangement makes no sense");
    if (!stack->frames)
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "the stack has no frames");
    TRY(image_check_size(context, stack->width, stack->height));
    uint64_t frame_samples = (uint64_t)stack->width * stack->height * (uint64_t)stack->channels;
    if (stack->frames > SVDIMG_MAX_FRAMES ||
        stack->frames * frame_samples > SVDIMG_MAX_STACK_SAMPLES)
        return FAIL(context, SVDIMG_OVER_LIMIT,
                    "%zu frames of %zu x %zu are past the limit of %d frames and %" PRIu64
                    " samples; cut the stack up",
                    stack->frames, stack->width, stack->height, SVDIMG_MAX_FRAMES,
                    SVDIMG_MAX_STACK_SAMPLES);
    return SVDIMG_OK;
}

svdimg_status stack_check(svdimg_context *context, const svdimg_stack *stack)
{
    TRY(stack_check_shape(context, stack));
    return stack->data ? SVDIMG_OK : FAIL(context, SVDIMG_BAD_ARGUMENT, "the stack has no samples");
}

svdimg_status stack_allocate(svdimg_context *context, svdimg_stack *stack)
{
    size_t planes = stack->frames * (size_t)stack->channels;
    size_t plane_bytes = stack->width * stack->height * entry_bytes(stack->type);
    TRY(context_admit(context, (double)planes * (double)plane_bytes));
    if (!(stack->data = stack->storage = allocate(planes, plane_bytes)))
        return FAIL_MEMORY(context);
    stack->column_stride = (ptrdiff_t)entry_bytes(stack->type);
    stack->row_stride = stack->column_stride * (ptrdiff_t)stack->width;
    stack->channel_stride = (ptrdiff_t)plane_bytes;
    stack->frame_stride = stack->channel_stride * stack->channels;
    return SVDIMG_OK;
}

svdimg_status svdimg_stack_create(svdimg_context *context, size_t frames, size_t width,
                                  size_t height, int channels, svdimg_entry_type type,
                                  svdimg_stack *stack)
{
    CALL(context);
    *stack = (svdimg_stack){0};
    svdimg_stack made = {frames, width, height, channels, .type = type};
    TRY(stack_check_shape(context, &made));
    TRY(stack_allocate(context, &made));
    if (!(made.frame_metadata = allocate_zeroed(frames, sizeof *made.frame_metadata))) {
        svdimg_stack_free(&made);
        return FAIL_MEMORY(context);
    }
    *stack = made;
    return SVDIMG_OK;
}

void svdimg_stack_free(svdimg_stack *stack)
{
    for (size_t frame = 0; stack->frame_metadata && frame < stack->frames; frame++)
        svdimg_metadata_free(&stack->frame_metadata[frame]);
    release(stack->frame_metadata);
    svdimg_metadata_free(&stack->metadata);
    release(stack->storage);
    *stack = (svdimg_stack){0};
}
