/* Stacks, with the checksum put right. The last frame alone, and a truncated file, must give what
 * the whole file does. */
#include "fuzz.h"

#include <string.h>

enum { MOST_SAMPLES = 1 << 17, KEPT_RANK = 2 };

static svdimg_status decode(svdimg_context *context, const uint8_t *data, size_t size,
                            svdimg_option option, double value, svdimg_stack *stack)
{
    svdimg_options *options = svdimg_options_create();
    REQUIRE(options && svdimg_options_set(options, option, value) == SVDIMG_OK);
    svdimg_status status = svdimg_decompress_stack(context, data, size, options, stack);
    svdimg_options_free(options);
    return status;
}

/* `part` is the end of `whole`. */
static void require_same_end(const svdimg_stack *whole, const svdimg_stack *part)
{
    size_t frame_bytes = (size_t)whole->frame_stride;
    REQUIRE(part->frame_stride == whole->frame_stride && part->frames <= whole->frames);
    REQUIRE(memcmp((const char *)whole->data + (whole->frames - part->frames) * frame_bytes,
                   part->data, part->frames * frame_bytes) == 0);
}

static void use_parts(svdimg_context *context, const uint8_t *data, size_t size,
                      const svdimg_stack *whole, bool has_rank)
{
    svdimg_stack last, first_pictures, truncated;
    svdimg_image picture;
    REQUIRE(decode(context, data, size, SVDIMG_OPTION_FRAME, (double)whole->frames, &last) ==
            SVDIMG_OK);
    require_same_end(whole, &last);
    REQUIRE(svdimg_stack_frame(context, &last, 0, &picture) == SVDIMG_OK);
    svdimg_image_free(&picture);
    svdimg_stack_free(&last);
    if (!has_rank)
        return;
    svdimg_bytes shorter;
    REQUIRE(svdimg_truncate(context, data, size, KEPT_RANK, &shorter) == SVDIMG_OK);
    REQUIRE(decode(context, data, size, SVDIMG_OPTION_RANK, KEPT_RANK, &first_pictures) ==
            SVDIMG_OK);
    REQUIRE(decode(context, shorter.data, shorter.size, SVDIMG_OPTION_RANK, 0, &truncated) ==
            SVDIMG_OK);
    require_same_end(&first_pictures, &truncated);
    svdimg_stack_free(&first_pictures);
    svdimg_stack_free(&truncated);
    svdimg_bytes_free(&shorter);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *mended = with_checksum_mended(data, size);
    svdimg_context *context = fuzz_context();
    svdimg_info info;
    svdimg_stack shape = {0}, stack = {0};
    if (svdimg_inspect(context, mended, size, &info, NULL) == SVDIMG_OK &&
        info.layout == SVDIMG_LAYOUT_STACK &&
        svdimg_inspect_stack(context, mended, size, &shape) == SVDIMG_OK &&
        shape.frames * shape.width * shape.height <= MOST_SAMPLES &&
        svdimg_decompress_stack(context, mended, size, NULL, &stack) == SVDIMG_OK) {
        REQUIRE(stack.frames == shape.frames && stack.width == info.width &&
                stack.type == shape.type);
        use_parts(context, mended, size, &stack, info.rank > 0);
    }
    svdimg_stack_free(&shape);
    svdimg_stack_free(&stack);
    svdimg_context_free(context);
    free(mended);
    return 0;
}
