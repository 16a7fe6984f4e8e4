/* Reading and writing a picture: the choice of format, and the steps that all formats share. */
#include "formats/common/strips.h"
#include "formats/metadata/metadata.h"

/* A format with no reader is refused by name. */
static const struct {
    const char *name;
    size_t offset;
    const char *signature;
    size_t size;
    picture_reader *read;
} SIGNATURES[] = {
    {"PNG", 0, LITERAL("\x89PNG"), png_read},
    {"JPEG", 0, LITERAL("\xff\xd8"), jpeg_read},
    {"PNM", 0, LITERAL("P"), pnm_read},
    {"BMP", 0, LITERAL("BM"), bmp_read},
    {"GIF", 0, LITERAL("GIF87a"), gif_read},
    {"GIF", 0, LITERAL("GIF89a"), gif_read},
    {"TIFF", 0, LITERAL("II*\0"), tiff_read},
    {"TIFF", 0, LITERAL("MM\0*"), tiff_read},
    {"TIFF", 0, LITERAL("II+\0"), tiff_read},
    {"TIFF", 0, LITERAL("MM\0+"), tiff_read},
    {"NPY", 0, LITERAL("\x93NUMPY"), npy_read},
    {"NPZ", 0, LITERAL("PK\3\4"), npz_refuse},
    {"AVIF", 4, LITERAL("ftypavi"), NULL},
    {"HEIC", 4, LITERAL("ftyphe"), NULL},
    {"HEIC or AVIF", 4, LITERAL("ftypmif1"), NULL},
    {"HEIC or AVIF", 4, LITERAL("ftypmsf1"), NULL},
    {"WebP", 8, LITERAL("WEBPVP8"), NULL},
    {"JPEG XL", 0, LITERAL("\xff\x0a"), NULL},
    {"JPEG XL", 0, LITERAL("\0\0\0\x0cJXL "), NULL},
    {"JPEG 2000", 0, LITERAL("\0\0\0\x0cjP  "), NULL},
    {"JPEG 2000", 0, LITERAL("\xff\x4f\xff\x51"), NULL},
    {"Photoshop", 0, LITERAL("8BPS\0"), NULL},
};

static const struct {
    picture_writer *write;
    int most_bits;
    bool holds_alpha;
} WRITERS[] = {
    [SVDIMG_PNG] = {png_write, 16, true},   [SVDIMG_JPEG] = {jpeg_write, 8, false},
    [SVDIMG_PNM] = {pnm_write, 16, false},  [SVDIMG_BMP] = {bmp_write, 8, true},
    [SVDIMG_TIFF] = {tiff_write, 16, true}, [SVDIMG_NPY] = {npy_write, 16, true},
};

static svdimg_status read_by_content(picture_job *job, byte_reader file)
{
    for (size_t i = 0; i < COUNT_OF(SIGNATURES); i++) {
        if (!starts_with(reader_at(file, SIGNATURES[i].offset), SIGNATURES[i].signature,
                         SIGNATURES[i].size))
            continue;
        if (!SIGNATURES[i].read)
            return FAIL(job->context, SVDIMG_UNSUPPORTED,
                        "%s pictures are not read; " CONVERSION_HINT, SIGNATURES[i].name);
        svdimg_status status = SIGNATURES[i].read(job, file);
        if (status != SVDIMG_UNRECOGNISED)
            return status;
    }
    return FAIL(job->context, SVDIMG_UNRECOGNISED,
                file.left ? "not a PNG, JPEG, PGM, PPM, BMP, GIF, TIFF or NPY picture"
                          : "the file is empty");
}

static svdimg_status read_picture(picture_job *job, byte_reader file)
{
    TRY(read_by_content(job, file));
    if (image_is_opaque(&job->image)) {
        release(job->image.alpha);
        job->image.alpha = NULL;
    }
    settle_profile(job);
    TRY(job->metadata_status);
    return turn_upright(job);
}

svdimg_status svdimg_read_image(svdimg_context *context, const void *data, size_t size,
                                svdimg_image *image, unsigned *notices)
{
    CALL(context);
    picture_job job = {.context = context};
    svdimg_status status = read_picture(&job, reader_of(data, size));
    if (status != SVDIMG_OK)
        svdimg_image_free(&job.image);
    else if (notices)
        *notices |= job.notices;
    *image = job.image;
    return status;
}

/* `reduced` gets new planes only if the format can't hold the samples as they are. */
static svdimg_status write_picture(picture_job *job, const svdimg_image *image,
                                   svdimg_format format, svdimg_image *reduced, byte_buffer *file)
{
    bool transparent = !image_is_opaque(image), alpha = transparent && WRITERS[format].holds_alpha;
    int depth = image->depth > WRITERS[format].most_bits ? 8 : image->depth;
    job->notices |= transparent != alpha ? SVDIMG_NOTICE_FLATTENED : 0;
    job->notices |= depth != image->depth ? SVDIMG_NOTICE_DEPTH_REDUCED : 0;
    if (job->notices)
        TRY(reduce_samples(job->context, image, depth, alpha, reduced));
    job->image = job->notices ? *reduced : *image;
    job->image.alpha = alpha ? job->image.alpha : NULL;
    job->image.metadata = (svdimg_metadata){0};
    for (size_t i = 0; i < image->metadata.count; i++)
        keep_item(job, image->metadata.items[i].kind,
                  reader_of_bytes(&image->metadata.items[i].bytes));
    /* These two tell of the file that it came from, and nothing of the picture. */
    metadata_remove(&job->image.metadata, SVDIMG_META_NAME);
    if (format != SVDIMG_TIFF && format != SVDIMG_NPY)
        metadata_remove(&job->image.metadata, SVDIMG_META_ARRANGEMENT);
    if (item_of(image, SVDIMG_META_EXTENDED_XMP).left && !item_of(image, SVDIMG_META_XMP).left)
        drop_metadata(job);
    settle_profile(job);
    TRY(WRITERS[format].write(job, file));
    return job->metadata_status;
}

svdimg_status svdimg_write_image(svdimg_context *context, const svdimg_image *image,
                                 svdimg_format format, int quality, svdimg_bytes *file,
                                 unsigned *notices)
{
    CALL(context);
    *file = (svdimg_bytes){0};
    TRY(image_check(context, image));
    if ((size_t)format >= COUNT_OF(WRITERS))
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "the format is none of svdimg_format");
    picture_job job = {.context = context, .quality = quality};
    svdimg_image reduced = {0};
    byte_buffer bytes = {0};
    svdimg_status status = write_picture(&job, image, format, &reduced, &bytes);
    if (status == SVDIMG_OK)
        status = buffer_finish(context, &bytes, file);
    if (status == SVDIMG_OK && notices)
        *notices |= job.notices;
    buffer_free(&bytes);
    svdimg_image_free(&reduced);
    svdimg_metadata_free(&job.image.metadata);
    return status;
}
