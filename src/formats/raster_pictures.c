/* TIFF and NPY files that hold one picture. */
#include "formats/metadata/metadata.h"
#include "formats/npy/npy.h"
#include "formats/tiff/tiff.h"

static svdimg_status read_page(picture_job *job, tiff_file *tiff, void **planes)
{
    TRY(raster_create_picture(job, &tiff->shape, planes));
    TRY(tiff_decode(job->context, tiff));
    job->notices |= tiff->notices;
    tiff_keep_tags(job, tiff, 0);
    return page_at(tiff, 0)->tones == TONES_INKS ? convert_cmyk(job) : SVDIMG_OK;
}

svdimg_status tiff_read(picture_job *job, byte_reader file)
{
    tiff_file tiff;
    void *planes[SVDIMG_MAX_CHANNELS + 1];
    svdimg_status status = tiff_survey(job->context, file, &tiff);
    if (status == SVDIMG_OK)
        status = read_page(job, &tiff, planes);
    buffer_free(&tiff.pages);
    return status;
}

svdimg_status npy_read(picture_job *job, byte_reader file)
{
    npy_array array;
    raster shape;
    void *planes[SVDIMG_MAX_CHANNELS + 1];
    TRY(npy_parse(job->context, file, &array));
    TRY(npy_survey(job->context, &array, NULL, &shape));
    TRY(raster_create_picture(job, &shape, planes));
    drop_trailer(job, array.trailer);
    return npy_decode(job->context, &array, &shape);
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

static svdimg_status write_as_raster(picture_job *job, svdimg_format format, byte_buffer *file)
{
    const svdimg_image *image = &job->image;
    void *planes[SVDIMG_MAX_CHANNELS + 1];
    memcpy(planes, image->planes, sizeof image->planes);
    planes[image->channels] = image->alpha;
    raster shape = {image->width,
                    image->height,
                    (size_t)plane_count(image),
                    image->depth == 16 ? SVDIMG_ENTRIES_UINT16 : SVDIMG_ENTRIES_UINT8,
                    image->channels,
                    image->alpha != NULL,
                    .planes = planes};
    raster_arrange(&shape, &image->metadata);
    metadata_remove(&job->image.metadata, SVDIMG_META_ARRANGEMENT);
    void *opaque = shape.alpha && !image->alpha ? allocate(plane_bytes(image), 1) : NULL;
    if (opaque)
        planes[image->channels] = memset(opaque, 0xff, plane_bytes(image));
    else if (shape.alpha && !image->alpha)
        return FAIL_MEMORY(job->context);
    if (format == SVDIMG_NPY && image->metadata.count)
        drop_metadata(job);
    svdimg_status status = format == SVDIMG_NPY
                               ? npy_write_raster(job->context, &shape, file)
                               : tiff_write_raster(job->context, &shape, job, NULL, file);
    release(opaque);
    return status;
}

svdimg_status tiff_write(picture_job *job, byte_buffer *file)
{
    return write_as_raster(job, SVDIMG_TIFF, file);
}

svdimg_status npy_write(picture_job *job, byte_buffer *file)
{
    return write_as_raster(job, SVDIMG_NPY, file);
}
