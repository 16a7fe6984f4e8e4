#include "stack/decoder.h"

#include "base/context.h"
#include "container/stored_metadata.h"
#include "image/errors.h"
#include "image/image.h"
#include "patch/decoder.h"
#include "patch/encoder.h"
#include "patch/syntax.h"
#include "stack/levels.h"
#include "stack/mixing.h"

/* Multiplications: those that a stored byte explains, and those for a pixel of an eigenpicture. */
static const double WORK_PER_BYTE = 0x1p20, WORK_PER_PIXEL = 64;

svdimg_status stack_info(svdimg_context *context, const stack_file *contents, size_t file_size,
                         svdimg_info *info)
{
    const svdimg_stack *shape = &contents->shape;
    const byte_reader *parts = contents->parts;
    svdimg_info found = {
        .version = PATCH_VERSION,
        .width = shape->width,
        .height = shape->height,
        .channels = (int)frame_bands(shape),
        .depth = picture_depth(shape->type),
        .alpha = stack_has_alpha(shape),
        .layout = SVDIMG_LAYOUT_STACK,
        .storage_ratio = parts[STACK_LEVELS].left > 0,
        .lossless = contents->lossless,
        .bytes = file_size,
        .factor_bytes = parts[STACK_GROUPS].left,
        .residual_bytes =
            parts[STACK_LEVELS].left + parts[STACK_MENDS].left + parts[STACK_GAPS].left,
        .alpha_bytes = parts[STACK_ALPHA].left,
        .metadata_bytes = parts[STACK_METADATA].left,
    };
    found.framing_bytes = file_size - found.factor_bytes - found.residual_bytes -
                          found.alpha_bytes - found.metadata_bytes;
    size_t pixels = shape->width * shape->height;
    group_walk walk = group_walk_start(contents);
    while (parts[STACK_GROUPS].left && group_next(&walk)) {
        found.patch_size = max_size(found.patch_size, walk.header.patch_size);
        found.rank = found.ranks[0] = max_size(found.rank, walk.header.rank);
        found.storage_ratio +=
            stored_numbers(walk.header.rank, walk.header.frames * frame_bands(shape), pixels) /
            ((double)band_count(shape) * (double)pixels);
    }
    TRY(group_walk_check(context, &walk));
    *info = found;
    return SVDIMG_OK;
}

svdimg_status stack_describe(svdimg_context *context, const stack_file *contents, size_t frame,
                             svdimg_stack *stack)
{
    size_t frames = contents->shape.frames;
    *stack = contents->shape;
    if (frame > frames)
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "there is no frame %zu: the stack has %zu", frame,
                    frames);
    if (frame) {
        stack->frames = 1;
        stack->arrangement = SVDIMG_FRAME_ALONE;
    }
    if (!(stack->frame_metadata = allocate_zeroed(stack->frames, sizeof *stack->frame_metadata)))
        return FAIL_MEMORY(context);
    TRY(stack_metadata_read(context, contents->parts[STACK_METADATA], frames, frame ? frame - 1 : 0,
                            stack));
    return SVDIMG_OK;
}

static svdimg_status check_has_ranks(svdimg_context *context, const stack_file *contents)
{
    if (!contents->parts[STACK_GROUPS].left)
        return FAIL(
            context, SVDIMG_BAD_ARGUMENT,
            "this stack is stored sample by sample, and has no eigenpictures; compress it at "
            "a rank to get those");
    return SVDIMG_OK;
}

/* The frames from `first` up to `end`. */
typedef struct {
    size_t first, end;
} frame_range;

static frame_range within_group(frame_range wanted, const group_header *header)
{
    size_t first = max_size(wanted.first, header->first);
    return (frame_range){first,
                         max_size(min_size(wanted.end, header->first + header->frames), first)};
}

static svdimg_status admit_groups(svdimg_context *context, const stack_file *contents,
                                  frame_range wanted)
{
    const svdimg_stack *shape = &contents->shape;
    double work = 0, bytes = (double)contents->parts[STACK_GROUPS].left;
    group_walk walk = group_walk_start(contents);
    while (group_next(&walk)) {
        frame_range made = within_group(wanted, &walk.header);
        if (made.end > made.first)
            work += (double)(shape->width * shape->height) * (double)walk.header.planes *
                    (WORK_PER_PIXEL + (double)((made.end - made.first) * frame_bands(shape)));
    }
    TRY(group_walk_check(context, &walk));
    if (work > (double)context->settings.max_work + WORK_PER_BYTE * bytes)
        return FAIL(
            context, SVDIMG_OVER_LIMIT,
            "decoding takes %.2g multiplications, far more than a file of %.0f bytes explains",
            work, bytes);
    return SVDIMG_OK;
}

/* A group as it was read. */
typedef struct {
    svdimg_context *context;
    group_weights weights;
    patch_factors *factors; /* NULL where it has no eigenpictures */
} stored_group;

static void stored_group_free(stored_group *group)
{
    weights_free(&group->weights);
    patch_factors_free(group->factors);
}

static svdimg_status read_group(group_walk *walk, stored_group *group)
{
    const svdimg_stack *shape = &walk->contents->shape;
    TRY(weights_read(group->context, walk, &group->weights));
    if (!walk->header.planes)
        return SVDIMG_OK;
    size_t ranks[MAX_PLANES];
    for (size_t p = 0; p < walk->header.planes; p++)
        ranks[p] = MAX_LAYERS;
    patch_header header = {PATCH_VERSION,
                           {shape->width, shape->height, walk->header.planes},
                           walk->header.patch_size,
                           ranks};
    return patch_factors_read(group->context, walk->body, header, &group->factors);
}

static svdimg_status render_stored(void *argument, plane_visitor visitor)
{
    const stored_group *group = argument;
    return patches_render(group->context, group->factors, visitor);
}

typedef struct {
    const svdimg_stack *stack;
    size_t first_band; /* of the file's, the one that it starts with */
} destination;

static void store_samples(void *argument, band_run run, const double *samples)
{
    const destination *to = argument;
    run.band -= to->first_band;
    write_run_of(to->stack, run, samples);
}

static svdimg_status decode_groups(svdimg_context *context, const stack_file *contents, size_t rank,
                                   frame_range wanted, const svdimg_stack *stack)
{
    destination to = {stack, wanted.first * frame_bands(stack)};
    for (group_walk walk = group_walk_start(contents); group_next(&walk);) {
        frame_range made = within_group(wanted, &walk.header);
        if (made.end == made.first)
            continue;
        progress_until(context, (double)(made.end - wanted.first) / (double)stack->frames);
        SCOPED(stored_group_free) stored_group group = {.context = context};
        TRY(read_group(&walk, &group));
        mixer job = {contents,   &walk.header, &group.weights, min_size(walk.header.rank, rank),
                     made.first, made.end,     store_samples,  &to};
        TRY(mix_group(context, &job, render_stored, &group));
    }
    return SVDIMG_OK;
}

svdimg_status stack_decode(svdimg_context *context, const stack_file *contents, size_t rank,
                           size_t frame, svdimg_stack *stack)
{
    TRY(stack_describe(context, contents, frame, stack));
    const byte_reader *parts = contents->parts;
    size_t first = frame ? frame - 1 : 0;
    frame_range wanted = {first, first + stack->frames};
    if (rank)
        TRY(check_has_ranks(context, contents));
    if (parts[STACK_GROUPS].left)
        TRY(admit_groups(context, contents, wanted));
    TRY(stack_allocate(context, stack));
    TRY(parts[STACK_GROUPS].left
            ? decode_groups(context, contents, rank ? rank : SIZE_MAX, wanted, stack)
            : levels_read(context, contents, first, stack));
    if (parts[STACK_MENDS].left && !rank)
        TRY(mends_read(context, contents, first, stack));
    if (parts[STACK_GAPS].left)
        TRY(gaps_read(context, contents, first, stack));
    return parts[STACK_ALPHA].left ? stack_alpha_read(context, contents, first, stack) : SVDIMG_OK;
}

/* No plane's code depends on a later plane, unless the two turn together. */
static svdimg_status write_first_planes(const stored_group *group, size_t rank,
                                        group_header *header, byte_buffer *patches)
{
    header->rank = min_size(header->rank, rank);
    if (!group->factors)
        return SVDIMG_OK;
    size_t stored = header->planes;
    header->planes = max_size(header->rank, group->factors->axes.planes);
    group->factors->shape.count = header->planes;
    svdimg_status status = patch_factors_write(group->context, patches, group->factors);
    group->factors->shape.count = stored;
    return status;
}

svdimg_status stack_truncate(svdimg_context *context, const stack_file *contents, size_t rank,
                             svdimg_bytes *file)
{
    TRY(check_has_ranks(context, contents));
    TRY(admit_groups(context, contents, (frame_range){0, contents->shape.frames}));
    stack_file smaller = *contents;
    if (rank && smaller.parts[STACK_MENDS].left) {
        smaller.parts[STACK_MENDS] = (byte_reader){0};
        smaller.lossless = false;
    }
    SCOPED(buffer_free) byte_buffer groups = {0};
    for (group_walk walk = group_walk_start(contents); group_next(&walk);) {
        SCOPED(stored_group_free) stored_group group = {.context = context};
        SCOPED(buffer_free) byte_buffer patches = {0};
        group_header header = walk.header;
        TRY(read_group(&walk, &group));
        TRY(write_first_planes(&group, rank ? rank : SIZE_MAX, &header, &patches));
        TRY(group_write(context, &groups, &header, &group.weights, &patches));
        smaller.lossless &= header.rank == walk.header.rank;
    }
    smaller.parts[STACK_GROUPS] = reader_of(groups.data, groups.size);
    return stack_file_write(context, &smaller, file);
}
