/* Reading a stack from one file, and gathering one from several. */
#include "base/scoped.h"
#include "formats/metadata/metadata.h"
#include "formats/npy/npy.h"
#include "formats/tiff/tiff.h"

static svdimg_status read_picture(svdimg_context *context, byte_reader file, svdimg_stack *stack,
                                  unsigned *notices)
{
    SCOPED(svdimg_image_free) svdimg_image image = {0};
    TRY(svdimg_read_image(context, file.data, file.left, &image, notices));
    TRY(svdimg_stack_create(context, 1, image.width, image.height, plane_count(&image),
                            image.depth == 16 ? SVDIMG_ENTRIES_UINT16 : SVDIMG_ENTRIES_UINT8,
                            stack));
    stack->arrangement = SVDIMG_FRAME_ALONE;
    stack->metadata = TAKE(image.metadata);
    return svdimg_stack_set_frame(context, stack, 0, &image);
}

static svdimg_status read_npy(svdimg_context *context, byte_reader file,
                              const svdimg_options *options, svdimg_stack *stack, unsigned *notices)
{
    npy_array array;
    SCOPED(raster_free) raster shape = {0};
    TRY(npy_parse(context, file, &array));
    TRY(npy_read_stack(context, &array, options, stack));
    TRY(raster_of_stack(context, stack, &shape));
    *notices |= has_content(array.trailer) ? SVDIMG_NOTICE_EXTRA_PICTURES : 0;
    shape.order = plain_order(&shape, SVDIMG_NPY, stack->arrangement);
    return order_keep(context, &shape.order, &stack->metadata);
}

static bool is_plain_picture(const tiff_file *tiff)
{
    return raster_frames(&tiff->shape) == 1 && is_picture_type(tiff->shape.type) &&
           !tiff->has_no_data;
}

/* The tags of a lone page are those of the whole. Otherwise each page's go to its first frame. */
static svdimg_status read_tags(svdimg_context *context, const tiff_file *tiff, svdimg_stack *stack,
                               unsigned *notices)
{
    size_t pages = page_count(tiff);
    for (size_t page = 0; page < pages; page++) {
        picture_job job = {context, .image.channels =
                                        tiff->shape.order.photometric == PHOTOMETRIC_RGB ? 3 : 1};
        tiff_keep_tags(&job, tiff, page);
        settle_profile(&job);
        *(pages == 1 ? &stack->metadata : &stack->frame_metadata[page * (stack->frames / pages)]) =
            job.image.metadata;
        *notices |= job.notices;
        TRY(job.metadata_status);
    }
    return order_keep(context, &tiff->shape.order, &stack->metadata);
}

static svdimg_status read_tiff(svdimg_context *context, byte_reader file, svdimg_stack *stack,
                               unsigned *notices)
{
    SCOPED(tiff_free) tiff_file tiff = {0};
    raster *shape = &tiff.shape;
    TRY(tiff_survey(context, file, &tiff));
    if (is_plain_picture(&tiff))
        return read_picture(context, file, stack, notices);
    TRY(svdimg_stack_create(context, raster_frames(shape), shape->width, shape->height,
                            (int)frame_planes(shape), shape->type, stack));
    stack->arrangement = stack->frames == 1                            ? SVDIMG_FRAME_ALONE
                         : !shape->order.pages && !shape->order.planar ? SVDIMG_FRAMES_LAST
                                                                       : SVDIMG_FRAMES_FIRST;
    stack->has_missing = tiff.has_no_data;
    stack->missing = tiff.no_data;
    *notices |= tiff.notices;
    TRY(raster_of_stack(context, stack, shape));
    TRY(tiff_decode(context, &tiff));
    return read_tags(context, &tiff, stack, notices);
}

svdimg_status svdimg_read_stack(svdimg_context *context, const void *data, size_t size,
                                const svdimg_options *options, svdimg_stack *stack,
                                unsigned *notices)
{
    CALL(context);
    *stack = (svdimg_stack){0};
    byte_reader file = reader_of(data, size);
    SCOPED(svdimg_stack_free) svdimg_stack made = {0};
    unsigned told = 0;
    TRY(is_npy(file)    ? read_npy(context, file, options, &made, &told)
        : is_tiff(file) ? read_tiff(context, file, &made, &told)
                        : read_picture(context, file, &made, &told));
    if (notices)
        *notices |= told;
    *stack = TAKE(made);
    return SVDIMG_OK;
}

static svdimg_content npy_content(svdimg_context *context, byte_reader file)
{
    npy_array array;
    if (npy_parse(context, file, &array) != SVDIMG_OK)
        return SVDIMG_HOLDS_UNREADABLE;
    bool is_colour = array.kind == 'u' && array.bytes <= 2 && array.axes == 3 &&
                     (array.shape[2] == 3 || array.shape[2] == 4);
    return is_colour         ? SVDIMG_HOLDS_PICTURE
           : array.axes <= 2 ? SVDIMG_HOLDS_MATRIX
                             : SVDIMG_HOLDS_STACK;
}

svdimg_content svdimg_file_content(svdimg_context *context, const void *data, size_t size)
{
    CALL(context);
    byte_reader file = reader_of(data, size);
    if (!is_tiff(file))
        return is_npy(file) ? npy_content(context, file) : SVDIMG_HOLDS_OTHER;
    SCOPED(tiff_free) tiff_file tiff = {0};
    if (tiff_survey(context, file, &tiff) != SVDIMG_OK)
        return SVDIMG_HOLDS_UNREADABLE;
    return is_plain_picture(&tiff) ? SVDIMG_HOLDS_PICTURE
           : tiff.shape.count == 1 ? SVDIMG_HOLDS_MATRIX
                                   : SVDIMG_HOLDS_STACK;
}

static const char *type_name(svdimg_entry_type type)
{
    static const char *const NAMES[] = {"uint8", "int8", "uint16", "int16", "float32", "float64"};
    return NAMES[type];
}

static svdimg_status check_likeness(svdimg_context *context, const svdimg_stack *stack,
                                    const svdimg_stack *part)
{
    if (part->width != stack->width || part->height != stack->height)
        return FAIL(context, SVDIMG_BAD_ARGUMENT,
                    "it has %zu x %zu pixels, and the stack's frames have %zu x %zu", part->width,
                    part->height, stack->width, stack->height);
    if (part->type != stack->type || frame_bands(part) != frame_bands(stack))
        return FAIL(context, SVDIMG_BAD_ARGUMENT,
                    "it is %s of %s, and the stack's frames are %s of %s",
                    frame_bands(part) == 1 ? "grey" : "colour", type_name(part->type),
                    frame_bands(stack) == 1 ? "grey" : "colour", type_name(stack->type));
    if (part->channels > stack->channels)
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "it has alpha, and the stack's frames have none");
    double mark = missing_mark(part), own = missing_mark(stack);
    if (mark != own && (isfinite(mark) || isfinite(own)))
        return FAIL(context, SVDIMG_BAD_ARGUMENT,
                    "its no-data value differs from that of the stack's frames");
    return SVDIMG_OK;
}

svdimg_status svdimg_stack_set_frames(svdimg_context *context, svdimg_stack *stack, size_t first,
                                      const svdimg_stack *part)
{
    CALL(context);
    static const uint16_t OPAQUE = UINT16_MAX;
    TRY(stack_check(context, stack));
    TRY(stack_check(context, part));
    TRY(check_likeness(context, stack, part));
    if (first > stack->frames || part->frames > stack->frames - first)
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "the stack has only %zu frames", stack->frames);
    for (size_t frame = 0; frame < part->frames; frame++) {
        for (size_t c = 0; c < (size_t)stack->channels; c++)
            for (size_t y = 0; y < stack->height; y++) {
                bool has_it = c < (size_t)part->channels;
                copy_entries(channel_row(stack, first + frame, c, y), stack->column_stride,
                             has_it ? channel_row(part, frame, c, y) : (const void *)&OPAQUE,
                             has_it ? part->column_stride : 0, stack->width,
                             entry_bytes(stack->type));
            }
        if (!stack->frame_metadata)
            continue;
        svdimg_metadata *metadata = &stack->frame_metadata[first + frame];
        svdimg_metadata_free(metadata);
        if (frame == 0)
            TRY(metadata_copy(context, &part->metadata, metadata));
        if (part->frame_metadata)
            TRY(metadata_copy(context, &part->frame_metadata[frame], metadata));
    }
    return SVDIMG_OK;
}
