/* TIFF and NPY files as single pictures. */
#include "base/scoped.h"
#include "formats/metadata/metadata.h"
#include "formats/npy/npy.h"
#include "formats/tiff/tiff.h"

static svdimg_status require_picture(svdimg_context *context, size_t frames, svdimg_entry_type type)
{
    if (frames > 1)
        return FAIL(
            context, SVDIMG_UNSUPPORTED,
            "this is a stack of %zu frames, and not one picture; svdimg pca analyses a stack",
            frames);
    if (!is_picture_type(type))
        return FAIL(context, SVDIMG_UNSUPPORTED,
                    "its samples are signed or floating-point, which those of a picture are not");
    return SVDIMG_OK;
}

svdimg_status tiff_read(picture_job *job, byte_reader file)
{
    SCOPED(tiff_free) tiff_file tiff = {0};
    raster *shape = &tiff.shape;
    TRY(tiff_survey(job->context, file, &tiff));
    TRY(require_picture(job->context, raster_frames(shape), shape->type));
    TRY(create_planes(job, shape->width, shape->height, shape->channels, picture_depth(shape->type),
                      shape->alpha));
    TRY(raster_of_picture(job->context, &job->image, shape));
    TRY(tiff_decode(job->context, &tiff));
    TRY(order_keep(job->context, &shape->order, &job->image.metadata));
    job->notices |= tiff.notices;
    tiff_keep_tags(job, &tiff, 0);
    return page_at(&tiff, 0)->tones == TONES_INKS ? convert_cmyk(job) : SVDIMG_OK;
}

svdimg_status npy_read(picture_job *job, byte_reader file)
{
    npy_array array;
    SCOPED(svdimg_stack_free) svdimg_stack stack = {0};
    SCOPED(raster_free) raster shape = {0};
    TRY(npy_parse(job->context, file, &array));
    TRY(npy_read_stack(job->context, &array, NULL, &stack));
    TRY(require_picture(job->context, stack.frames, stack.type));
    TRY(svdimg_stack_frame(job->context, &stack, 0, &job->image));
    TRY(raster_of_stack(job->context, &stack, &shape));
    drop_trailer(job, array.trailer);
    shape.order = plain_order(&shape, SVDIMG_NPY, stack.arrangement);
    return order_keep(job->context, &shape.order, &job->image.metadata);
}

svdimg_status npz_refuse(picture_job *job, byte_reader file)
{
    enum { NAME_SIZE_AT = 26, NAME_AT = 30 };
    byte_reader size = reader_at(file, NAME_SIZE_AT);
    if (!starts_with(reader_at(file, NAME_AT - 4 + read_little_endian(&size, 2)), LITERAL(".npy")))
        return SVDIMG_UNRECOGNISED;
    return FAIL(job->context, SVDIMG_UNSUPPORTED,
                "NumPy's .npz archives are not read; unzip gives their .npy files");
}

/* Alpha that was left out for being all opaque comes back, so that the file has its old shape. */
static svdimg_status write_as_raster(picture_job *job, svdimg_format format, byte_buffer *file)
{
    const svdimg_image *image = &job->image;
    SCOPED(raster_free) raster shape = {0};
    SCOPED_BLOCK void *opaque = NULL;
    TRY(raster_of_picture(job->context, image, &shape));
    bool found = order_find(&image->metadata, &shape.order);
    if (found && shape.order.extra && !shape.alpha &&
        order_planes(&shape.order) == shape.count + 1) {
        if (!(opaque = allocate(plane_bytes(image), 1)))
            return FAIL_MEMORY(job->context);
        shape.planes[shape.count++] = memset(opaque, 0xff, plane_bytes(image));
        shape.alpha = true;
    }
    if (!found || !order_suits(&shape.order, &shape))
        shape.order = plain_order(&shape, format, SVDIMG_FRAME_ALONE);
    return format == SVDIMG_NPY ? npy_write_raster(job->context, &shape, job, 1, file)
                                : tiff_write_raster(job->context, &shape, job, NULL, file);
}

svdimg_status tiff_write(picture_job *job, byte_buffer *file)
{
    return write_as_raster(job, SVDIMG_TIFF, file);
}

svdimg_status npy_write(picture_job *job, byte_buffer *file)
{
    return write_as_raster(job, SVDIMG_NPY, file);
}
