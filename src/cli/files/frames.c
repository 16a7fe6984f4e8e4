#include "cli/files/frames.h"

#include "cli/files/paths.h"
#include "cli/need.h"
#include "cli/print/message.h"
#include "cli/print/text.h"

void frames_free(input_frames *frames)
{
    svdimg_image_free(&frames->image);
    svdimg_stack_free(&frames->stack);
}

static svdimg_status create_for(svdimg_context *context, const svdimg_image *image, size_t frames,
                                svdimg_stack *stack)
{
    return svdimg_stack_create(
        context, frames, image->width, image->height, image->channels + (image->alpha != NULL),
        image->depth == 16 ? SVDIMG_ENTRIES_UINT16 : SVDIMG_ENTRIES_UINT8, stack);
}

static bool make_grey(svdimg_context *context, const char *path, svdimg_stack *stack)
{
    if (stack->type > SVDIMG_ENTRIES_UINT16 || stack->has_missing)
        return FAILED(path, "--gray is for pictures of 8 or 16 bits, with no missing data");
    SCOPED(svdimg_stack_free) svdimg_stack grey = {0};
    svdimg_status status = SVDIMG_OK;
    for (size_t frame = 0; frame < stack->frames && status == SVDIMG_OK; frame++) {
        SCOPED(svdimg_image_free) svdimg_image image = {0};
        status = svdimg_stack_frame(context, stack, frame, &image);
        if (status == SVDIMG_OK)
            svdimg_image_to_gray(&image);
        if (status == SVDIMG_OK && frame == 0)
            status = create_for(context, &image, stack->frames, &grey);
        if (status == SVDIMG_OK)
            status = svdimg_stack_set_frame(context, &grey, frame, &image);
    }
    grey.arrangement = stack->arrangement;
    grey.metadata = TAKE(stack->metadata);
    svdimg_stack_free(stack);
    *stack = TAKE(grey);
    return succeeded(context, path, status);
}

static bool decode_stack(svdimg_context *context, const cli_options *options, input_file *input,
                         svdimg_stack *stack)
{
    unsigned notices = 0;
    need_note_stack(NULL);
    svdimg_status status =
        svdimg_is_container(input->data, input->size)
            ? svdimg_decompress_stack(context, input->data, input->size, NULL, stack)
            : svdimg_read_stack(context, input->data, input->size, options->library, stack,
                                &notices);
    input_free(input);
    if (!succeeded(context, input->path, status))
        return false;
    need_note_stack(stack);
    print_notices(input->path, notices);
    return !options->given[OPTION_GRAY] || stack->channels < 3 ||
           make_grey(context, input->path, stack);
}

bool frames_decode(svdimg_context *context, const cli_options *options, input_file *input,
                   input_frames *frames)
{
    *frames = (input_frames){0};
    svdimg_content content = input_content(context, input);
    if (content == SVDIMG_HOLDS_OTHER ||
        (content == SVDIMG_HOLDS_PICTURE && !options->given[OPTION_FRAME_AXIS]))
        return input_decode(context, options, input, &frames->image);
    if (!decode_stack(context, options, input, &frames->stack))
        return false;
    if (!svdimg_stack_is_picture(&frames->stack))
        return true;
    SCOPED(svdimg_stack_free) svdimg_stack alone = TAKE(frames->stack);
    svdimg_status status = svdimg_stack_frame(context, &alone, 0, &frames->image);
    if (alone.metadata.count) {
        svdimg_metadata_free(&frames->image.metadata);
        frames->image.metadata = TAKE(alone.metadata);
    }
    return succeeded(context, input->path, status);
}

bool frames_make_stack(svdimg_context *context, const char *path, input_frames *frames)
{
    if (frames->stack.frames)
        return true;
    SCOPED(svdimg_image_free) svdimg_image image = TAKE(frames->image);
    svdimg_status status = create_for(context, &image, 1, &frames->stack);
    frames->stack.arrangement = SVDIMG_FRAME_ALONE;
    if (status == SVDIMG_OK)
        status = svdimg_stack_set_frame(context, &frames->stack, 0, &image);
    return succeeded(context, path, status);
}

/* Creates the stack for the first part, and again if a later one is the first with alpha. */
static svdimg_status make_room(svdimg_context *context, const svdimg_stack *part, size_t frames,
                               size_t filled, svdimg_stack *stack)
{
    if (filled && (part->channels % 2 || part->channels != stack->channels + 1))
        return SVDIMG_OK;
    SCOPED(svdimg_stack_free) svdimg_stack before = TAKE(*stack);
    const svdimg_stack *like = filled ? &before : part;
    svdimg_status status = svdimg_stack_create(context, frames, like->width, like->height,
                                               part->channels, like->type, stack);
    stack->has_missing = like->has_missing;
    stack->missing = like->missing;
    svdimg_stack so_far = stack_view(&before, 0, filled);
    return status == SVDIMG_OK && filled ? svdimg_stack_set_frames(context, stack, 0, &so_far)
                                         : status;
}

static bool add_file(svdimg_context *context, const cli_options *options, const path_list *files,
                     size_t index, input_file *whole, svdimg_stack *stack)
{
    const char *path = files->paths[index], *name = path_name(path);
    input_file input;
    SCOPED(svdimg_stack_free) svdimg_stack part = {0};
    if (!input_read(context, options, path, INPUT_PICTURE, &input))
        return false;
    whole->size += input.size;
    whole->origin = origin_merge(whole->origin, input.origin);
    if (svdimg_is_container(input.data, input.size)) {
        input_free(&input);
        return FAILED(path, "this is a .svdz file; svdimg decompress makes a picture of it");
    }
    if (!decode_stack(context, options, &input, &part))
        return false;
    size_t each = index ? stack->frames / files->count : part.frames;
    if (part.frames != each)
        return FAILED(path, "it has %s, and %s has %zu; the files of a stack must agree",
                      count_phrase(part.frames, "frame").text, *files->paths, each);
    svdimg_stack all = part;
    all.frames = each * files->count;
    need_note_stack(&all);
    svdimg_status status = make_room(context, &part, all.frames, index * each, stack);
    if (status == SVDIMG_OK)
        status = svdimg_stack_set_frames(context, stack, index * each, &part);
    if (status == SVDIMG_OK)
        status = svdimg_metadata_add(context, &stack->frame_metadata[index * each],
                                     SVDIMG_META_NAME, name, strlen(name));
    return succeeded(context, path, status);
}

bool frames_gather(svdimg_context *context, const cli_options *options, const path_list *files,
                   input_file *whole, svdimg_stack *stack)
{
    *stack = (svdimg_stack){0};
    whole->origin = UNKNOWN_ORIGIN;
    for (size_t i = 0; i < files->count; i++)
        if (!add_file(context, options, files, i, whole, stack))
            return false;
    return true;
}

void stack_strip(svdimg_stack *stack)
{
    svdimg_metadata_strip(&stack->metadata);
    for (size_t frame = 0; stack->frame_metadata && frame < stack->frames; frame++)
        svdimg_metadata_strip(&stack->frame_metadata[frame]);
}

svdimg_stack stack_view(const svdimg_stack *stack, size_t first, size_t count)
{
    svdimg_stack part = *stack;
    part.frames = count;
    part.arrangement = count == 1 ? SVDIMG_FRAME_ALONE : stack->arrangement;
    if (first)
        part.data = (char *)stack->data + (ptrdiff_t)first * stack->frame_stride;
    part.frame_metadata = stack->frame_metadata ? stack->frame_metadata + first : NULL;
    return part;
}
