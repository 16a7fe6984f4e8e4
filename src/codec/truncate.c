#include "base/context.h"
#include "stack/decoder.h"
#include "whole/first_layers.h"

svdimg_status svdimg_truncate(svdimg_context *context, const void *data, size_t size, size_t rank,
                              svdimg_bytes *file)
{
    CALL(context);
    *file = (svdimg_bytes){0};
    if (holds_stack(data, size)) {
        stack_file stack;
        TRY(stack_file_read(context, data, size, &stack));
        return stack_truncate(context, &stack, rank, file);
    }
    container contents;
    TRY(container_read(context, data, size, &contents));
    whole_factors factors;
    byte_buffer body = {0};
    svdimg_status status = read_first_layers(context, &contents, rank, &factors);
    if (status == SVDIMG_OK)
        status = whole_factors_write(context, &body, &factors);
    contents.parts[PART_FACTORS] = reader_of(body.data, body.size);
    if (status == SVDIMG_OK)
        status = container_write(context, &contents, file);
    buffer_free(&body);
    whole_factors_free(&factors);
    return status;
}
