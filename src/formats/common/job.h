/* A picture on its way out of a file or into one, and the reader and writer of each format. */
#ifndef SVDIMG_FORMATS_COMMON_JOB_H
#define SVDIMG_FORMATS_COMMON_JOB_H

#include "base/context.h"
#include "base/sizes.h"
#include "formats/common/bytes.h"
#include "image/image.h"

typedef struct {
    svdimg_context *context;
    svdimg_image image;
    unsigned notices;
    svdimg_status metadata_status; /* a failure to keep an item sticks, and is checked once */
    int quality;                   /* for writing JPEG */
} picture_job;

/* The first item of that kind, or no bytes. */
static inline byte_reader item_of(const svdimg_image *image, svdimg_metadata_kind kind)
{
    const svdimg_bytes *bytes = svdimg_metadata_find(&image->metadata, kind);
    return bytes ? reader_of_bytes(bytes) : reader_of(NULL, 0);
}

static inline void drop_metadata(picture_job *job)
{
    job->notices |= SVDIMG_NOTICE_METADATA_DROPPED;
}

/* For the bytes behind the picture. */
static inline void drop_trailer(picture_job *job, byte_reader trailer)
{
    job->notices |= has_content(trailer) ? SVDIMG_NOTICE_EXTRA_PICTURES : 0;
}

/* Like svdimg_image_create(), but the metadata that has been read stays. */
static inline svdimg_status create_planes(picture_job *job, size_t width, size_t height,
                                          int channels, int depth, bool alpha)
{
    svdimg_metadata metadata = job->image.metadata;
    svdimg_status status =
        svdimg_image_create(job->context, width, height, channels, depth, alpha, &job->image);
    job->image.metadata = metadata;
    return status;
}

/* Ends the message that refuses a format. */
#define CONVERSION_HINT                                                                            \
    "use ImageMagick: convert FILE -auto-orient png:- | svdimg compress - -o FILE.svdz"

/* Fills the job's picture as the file stores it. Gives SVDIMG_UNRECOGNISED, with no message, for a
 * file that only begins like the format. */
typedef svdimg_status picture_reader(picture_job *job, byte_reader file);
picture_reader png_read, jpeg_read, pnm_read, bmp_read, gif_read, tiff_read, npy_read, npz_refuse;

/* Appends to `file`, whose failure the caller checks. The samples suit the format, and the metadata
 * is as keep_item() leaves it. */
typedef svdimg_status picture_writer(picture_job *job, byte_buffer *file);
picture_writer png_write, jpeg_write, pnm_write, bmp_write, tiff_write, npy_write;

#endif
