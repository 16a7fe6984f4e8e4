/* Between a stack's frames and pictures. */
#include "base/context.h"
#include "image/image.h"
#include "stack/samples.h"

bool svdimg_stack_is_picture(const svdimg_stack *stack)
{
    return stack->arrangement == SVDIMG_FRAME_ALONE && is_picture_type(stack->type) &&
           !stack->has_missing;
}

static svdimg_status check_frame(svdimg_context *context, const svdimg_stack *stack, size_t frame)
{
    TRY(stack_check(context, stack));
    if (frame >= stack->frames)
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "the stack has only %zu frames", stack->frames);
    return SVDIMG_OK;
}

static void *plane_of(const svdimg_image *image, size_t channel)
{
    return channel < (size_t)image->channels ? image->planes[channel] : image->alpha;
}

static void copy_samples(char *to, ptrdiff_t to_stride, const char *from, ptrdiff_t from_stride,
                         size_t count, int depth)
{
    if (to_stride == from_stride && to_stride == depth / 8)
        memcpy(to, from, count * sample_bytes(depth));
    else
        for (ptrdiff_t x = 0; x < (ptrdiff_t)count; x++)
            sample_set(to + x * to_stride, depth, 0, sample_at(from + x * from_stride, depth, 0));
}

static void copy_frame(const svdimg_stack *stack, size_t frame, const svdimg_image *image)
{
    for (size_t c = 0; c < (size_t)stack->channels; c++)
        for (size_t y = 0; y < stack->height; y++)
            copy_samples(plane_row(image, plane_of(image, c), y), image->depth / 8,
                         channel_row(stack, frame, c, y), stack->column_stride, stack->width,
                         image->depth);
}

static svdimg_status stretch_frame(svdimg_context *context, const svdimg_stack *stack, size_t frame,
                                   const svdimg_image *image)
{
    double *row = allocate(stack->width, sizeof *row);
    if (!row)
        return FAIL_MEMORY(context);
    double least = INFINITY, greatest = -INFINITY, mark = missing_mark(stack);
    size_t bands = frame_bands(stack), height = stack->height;
    for (size_t line = 0; line < bands * height; line++) {
        read_band_row(stack, frame * bands + line / height, line % height, row);
        for (size_t x = 0; x < stack->width; x++)
            if (!is_missing(row[x], mark)) {
                least = row[x] < least ? row[x] : least;
                greatest = row[x] > greatest ? row[x] : greatest;
            }
    }
    for (size_t line = 0; line < bands * height; line++) {
        read_band_row(stack, frame * bands + line / height, line % height, row);
        uint16_t *samples = plane_row(image, image->planes[line / height], line % height);
        for (size_t x = 0; x < stack->width; x++) {
            double share = is_missing(row[x], mark) ? 0 : (row[x] - least) / (greatest - least);
            samples[x] = (uint16_t)sample_from_float((float)(UINT16_MAX * share + 0.5), 16);
        }
    }
    release(row);
    return SVDIMG_OK;
}

svdimg_status svdimg_stack_frame(svdimg_context *context, const svdimg_stack *stack, size_t frame,
                                 svdimg_image *image)
{
    CALL(context);
    *image = (svdimg_image){0};
    TRY(check_frame(context, stack, frame));
    TRY(svdimg_image_create(context, stack->width, stack->height, (int)frame_bands(stack),
                            picture_depth(stack->type), stack_has_alpha(stack), image));
    svdimg_status status = SVDIMG_OK;
    if (is_picture_type(stack->type))
        copy_frame(stack, frame, image);
    else
        status = stretch_frame(context, stack, frame, image);
    if (status == SVDIMG_OK && stack->frame_metadata)
        status = metadata_copy(context, &stack->frame_metadata[frame], &image->metadata);
    if (status != SVDIMG_OK)
        svdimg_image_free(image);
    return status;
}

svdimg_status svdimg_stack_set_frame(svdimg_context *context, svdimg_stack *stack, size_t frame,
                                     const svdimg_image *image)
{
    CALL(context);
    TRY(check_frame(context, stack, frame));
    TRY(image_check(context, image));
    if (image->width != stack->width || image->height != stack->height)
        return FAIL(context, SVDIMG_BAD_ARGUMENT,
                    "it has %zu x %zu pixels, and the stack's frames have %zu x %zu", image->width,
                    image->height, stack->width, stack->height);
    if (!is_picture_type(stack->type) || image->depth != picture_depth(stack->type) ||
        (size_t)image->channels != frame_bands(stack) || plane_count(image) > stack->channels)
        return FAIL(context, SVDIMG_BAD_ARGUMENT,
                    "it differs from the stack's frames in depth, colour or alpha");
    static const uint16_t OPAQUE = UINT16_MAX;
    for (size_t c = 0; c < (size_t)stack->channels; c++)
        for (size_t y = 0; y < stack->height; y++) {
            void *plane = plane_of(image, c);
            copy_samples(channel_row(stack, frame, c, y), stack->column_stride,
                         plane ? plane_row(image, plane, y) : (const void *)&OPAQUE,
                         plane ? image->depth / 8 : 0, stack->width, image->depth);
        }
    if (!stack->frame_metadata)
        return SVDIMG_OK;
    svdimg_metadata_free(&stack->frame_metadata[frame]);
    return metadata_copy(context, &image->metadata, &stack->frame_metadata[frame]);
}
