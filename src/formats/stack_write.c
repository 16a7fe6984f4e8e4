/* Writing a stack as one file. */
#include "base/scoped.h"
#include "formats/metadata/metadata.h"
#include "formats/npy/npy.h"
#include "formats/tiff/tiff.h"

static svdimg_status write_picture(svdimg_context *context, const svdimg_stack *stack,
                                   svdimg_format format, int quality, svdimg_bytes *file,
                                   unsigned *notices)
{
    if (stack->frames > 1)
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "only TIFF and NPY hold %zu frames in one file",
                    stack->frames);
    SCOPED(svdimg_image_free) svdimg_image image = {0};
    TRY(svdimg_stack_frame(context, stack, 0, &image));
    TRY(metadata_copy(context, &stack->metadata, &image.metadata));
    *notices |= is_picture_type(stack->type) ? 0 : SVDIMG_NOTICE_STRETCHED;
    return svdimg_write_image(context, &image, format, quality, file, notices);
}

typedef struct {
    picture_job *jobs;
    size_t count;
} page_list;

static void page_list_free(page_list *pages)
{
    for (size_t i = 0; i < pages->count; i++)
        svdimg_metadata_free(&pages->jobs[i].image.metadata);
    release(pages->jobs);
}

static void keep_all(picture_job *job, const svdimg_metadata *metadata)
{
    for (size_t i = 0; i < metadata->count; i++)
        keep_item(job, metadata->items[i].kind, reader_of_bytes(&metadata->items[i].bytes));
}

/* A page has the metadata of its frames, and the first page that of the whole too. */
static svdimg_status gather_metadata(svdimg_context *context, const svdimg_stack *stack,
                                     const file_order *order, page_list *pages)
{
    size_t count = max_size(order->pages, 1);
    if (!(pages->jobs = allocate_zeroed(count, sizeof *pages->jobs)))
        return FAIL_MEMORY(context);
    pages->count = count;
    for (size_t frame = 0; frame < stack->frames; frame++) {
        picture_job *job = &pages->jobs[frame / (stack->frames / count)];
        job->context = context;
        job->image.channels = order->photometric == PHOTOMETRIC_RGB ? 3 : 1;
        if (stack->frame_metadata)
            keep_all(job, &stack->frame_metadata[frame]);
        if (frame == 0)
            keep_all(job, &stack->metadata);
        if (count == 1)
            metadata_remove(&job->image.metadata, SVDIMG_META_NAME);
        settle_profile(job);
        TRY(job->metadata_status);
    }
    return SVDIMG_OK;
}

static svdimg_status write_raster(svdimg_context *context, const svdimg_stack *stack,
                                  svdimg_format format, svdimg_bytes *file, unsigned *notices)
{
    SCOPED(raster_free) raster shape = {0};
    SCOPED(page_list_free) page_list pages = {0};
    SCOPED(buffer_free) byte_buffer bytes = {0};
    TRY(raster_of_stack(context, stack, &shape));
    /* Frames that were gathered from a file of their own have its order in the first of them. */
    bool found = order_find(&stack->metadata, &shape.order) ||
                 (stack->frame_metadata && order_find(stack->frame_metadata, &shape.order));
    if (!found || !order_suits(&shape.order, &shape))
        shape.order = plain_order(&shape, format, stack->arrangement);
    TRY(gather_metadata(context, stack, &shape.order, &pages));
    const double *no_data = stack->has_missing ? &stack->missing : NULL;
    TRY(format == SVDIMG_NPY ? npy_write_raster(context, &shape, pages.jobs, pages.count, &bytes)
                             : tiff_write_raster(context, &shape, pages.jobs, no_data, &bytes));
    for (size_t i = 0; i < pages.count; i++) {
        TRY(pages.jobs[i].metadata_status);
        *notices |= pages.jobs[i].notices;
    }
    if (format == SVDIMG_NPY && isfinite(missing_mark(stack)))
        *notices |= SVDIMG_NOTICE_METADATA_DROPPED;
    return buffer_finish(context, &bytes, file);
}

svdimg_status svdimg_write_stack(svdimg_context *context, const svdimg_stack *stack,
                                 svdimg_format format, int quality, svdimg_bytes *file,
                                 unsigned *notices)
{
    CALL(context);
    *file = (svdimg_bytes){0};
    TRY(stack_check(context, stack));
    unsigned told = 0;
    TRY((format == SVDIMG_TIFF || format == SVDIMG_NPY) && !svdimg_stack_is_picture(stack)
            ? write_raster(context, stack, format, file, &told)
            : write_picture(context, stack, format, quality, file, &told));
    if (notices)
        *notices |= told;
    return SVDIMG_OK;
}
