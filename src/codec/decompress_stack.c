/* Any container as a stack. */
#include "base/context.h"
#include "codec/decode_request.h"
#include "image/image.h"
#include "stack/decoder.h"

/* Takes the metadata over. */
static svdimg_status describe_picture(svdimg_context *context, const svdimg_info *info,
                                      svdimg_metadata *metadata, svdimg_stack *stack)
{
    *stack = (svdimg_stack){1,
                            info->width,
                            info->height,
                            info->channels + info->alpha,
                            info->depth == 8 ? SVDIMG_ENTRIES_UINT8 : SVDIMG_ENTRIES_UINT16,
                            .arrangement = SVDIMG_FRAME_ALONE,
                            .frame_metadata = allocate(1, sizeof *metadata)};
    if (!stack->frame_metadata)
        return FAIL_MEMORY(context);
    stack->frame_metadata[0] = TAKE(*metadata);
    return SVDIMG_OK;
}

svdimg_status svdimg_inspect_stack(svdimg_context *context, const void *data, size_t size,
                                   svdimg_stack *stack)
{
    CALL(context);
    *stack = (svdimg_stack){0};
    SCOPED(svdimg_stack_free) svdimg_stack made = {0};
    if (holds_stack(data, size)) {
        stack_file contents;
        TRY(stack_file_read(context, data, size, &contents));
        TRY(stack_describe(context, &contents, 0, &made));
    } else {
        svdimg_info info;
        SCOPED(svdimg_metadata_free) svdimg_metadata metadata = {0};
        TRY(svdimg_inspect(context, data, size, &info, &metadata));
        TRY(describe_picture(context, &info, &metadata, &made));
    }
    *stack = TAKE(made);
    return SVDIMG_OK;
}

static svdimg_status decode_picture(svdimg_context *context, const void *data, size_t size,
                                    const svdimg_options *options, svdimg_stack *stack)
{
    SCOPED(svdimg_image_free) svdimg_image image = {0};
    TRY(svdimg_decompress_with(context, data, size, options, &image));
    svdimg_info info = {.width = image.width,
                        .height = image.height,
                        .channels = image.channels,
                        .depth = image.depth,
                        .alpha = image.alpha != NULL};
    TRY(describe_picture(context, &info, &(svdimg_metadata){0}, stack));
    TRY(stack_allocate(context, stack));
    return svdimg_stack_set_frame(context, stack, 0, &image);
}

svdimg_status svdimg_decompress_stack(svdimg_context *context, const void *data, size_t size,
                                      const svdimg_options *options, svdimg_stack *stack)
{
    CALL(context);
    *stack = (svdimg_stack){0};
    SCOPED(svdimg_stack_free) svdimg_stack made = {0};
    if (holds_stack(data, size)) {
        decode_request asked;
        stack_file contents;
        TRY(decode_request_from(context, options, &asked));
        TRY(stack_file_read(context, data, size, &contents));
        TRY(stack_decode(context, &contents, asked.rank, asked.frame, &made));
    } else {
        TRY(decode_picture(context, data, size, options, &made));
    }
    *stack = TAKE(made);
    return SVDIMG_OK;
}
