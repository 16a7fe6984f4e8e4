/* Reading and writing a picture: the choice of format, and the steps that all formats share. */
#include "formats/pictures.h"

#include "base/context.h"
#include "base/sizes.h"
#include "formats/colour.h"
#include "formats/metadata/metadata.h"
#include "image/image.h"

#include <stdlib.h>

static const struct {
    const char *name;
    size_t offset;
    const char *signature;
    size_t size;
} FOREIGN_FORMATS[] = {
    {"HEIC", 4, LITERAL("ftyphei")},
    {"HEIC", 4, LITERAL("ftyphev")},
    {"HEIC", 4, LITERAL("ftypmif1")},
    {"HEIC", 4, LITERAL("ftypmsf1")},
    {"AVIF", 4, LITERAL("ftypavi")},
    {"WebP", 8, LITERAL("WEBPVP8")},
    {"GIF", 0, LITERAL("GIF87a")},
    {"GIF", 0, LITERAL("GIF89a")},
    {"TIFF", 0, LITERAL("II*\0")},
    {"TIFF", 0, LITERAL("MM\0*")},
    {"TIFF", 0, LITERAL("II+\0")},
    {"TIFF", 0, LITERAL("MM\0+")},
    {"JPEG XL", 0, LITERAL("\xff\x0a")},
    {"JPEG XL", 0, LITERAL("\0\0\0\x0cJXL ")},
    {"JPEG 2000", 0, LITERAL("\0\0\0\x0cjP  ")},
    {"JPEG 2000", 0, LITERAL("\xff\x4f\xff\x51")},
    {"Photoshop", 0, LITERAL("8BPS\0")},
};

static const char *foreign_format(byte_reader file)
{
    byte_reader start = reader_of(file.data, min_size(file.left, 32));
    if (starts_with(start, LITERAL("BM")) && contains(start, LITERAL("\0\0\0")))
        return "BMP";
    /* AVIF may give HEIF's general brand first, and its own after it. */
    if (contains(start, LITERAL("ftypmif1")) && contains(start, LITERAL("avif")))
        return "AVIF";
    for (size_t i = 0; i < COUNT_OF(FOREIGN_FORMATS); i++) {
        byte_reader rest = start;
        read_bytes(&rest, FOREIGN_FORMATS[i].offset);
        if (starts_with(rest, FOREIGN_FORMATS[i].signature, FOREIGN_FORMATS[i].size))
            return FOREIGN_FORMATS[i].name;
    }
    return NULL;
}

static svdimg_status read_by_content(svdimg_context *context, byte_reader file, svdimg_image *image,
                                     unsigned *notices)
{
    if (file.left == 0)
        return FAIL(context, SVDIMG_UNRECOGNISED, "the file is empty");
    if (starts_with(file, LITERAL("\x89PNG")))
        return png_read(context, file, image, notices);
    if (starts_with(file, LITERAL("\xff\xd8")))
        return jpeg_read(context, file, image, notices);
    svdimg_status status = pnm_read(context, file, image, notices);
    if (status != SVDIMG_UNRECOGNISED)
        return status;
    const char *name = foreign_format(file);
    if (name)
        return FAIL(context, SVDIMG_UNSUPPORTED, "%s pictures are not read; " CONVERSION_HINT,
                    name);
    return FAIL(context, SVDIMG_UNRECOGNISED, "not a PNG, JPEG, PGM or PPM picture");
}

static void drop_what_does_not_apply(svdimg_image *image, unsigned *notices)
{
    if (image_is_opaque(image)) {
        release(image->alpha);
        image->alpha = NULL;
    }
    if (!fitting_profile(image, notices))
        metadata_remove(&image->metadata, SVDIMG_META_ICC);
    metadata_forget_extra_pictures(&image->metadata);
}

svdimg_status svdimg_read_image(svdimg_context *context, const void *data, size_t size,
                                svdimg_image *image, unsigned *notices)
{
    CALL(context);
    *image = (svdimg_image){0};
    unsigned noticed = 0;
    svdimg_status status = read_by_content(context, reader_of(data, size), image, &noticed);
    if (status == SVDIMG_OK) {
        drop_what_does_not_apply(image, &noticed);
        byte_buffer profile = {0};
        profile_from_exif(image, &profile, &noticed);
        status = keep_buffer(context, &image->metadata, SVDIMG_META_ICC, &profile, &noticed);
    }
    if (status == SVDIMG_OK)
        status = turn_upright(context, image);
    if (status != SVDIMG_OK)
        svdimg_image_free(image);
    else if (notices)
        *notices |= noticed;
    return status;
}

static svdimg_status write_as(svdimg_context *context, const svdimg_image *image,
                              svdimg_format format, int quality, byte_buffer *file,
                              unsigned *notices)
{
    if (image->alpha && format != SVDIMG_PNG)
        *notices |= SVDIMG_NOTICE_FLATTENED;
    switch (format) {
    case SVDIMG_PNG:
        return png_write(context, image, file, notices);
    case SVDIMG_JPEG:
        return jpeg_write(context, image, quality, file, notices);
    case SVDIMG_PNM:
        return pnm_write(context, image, file, notices);
    }
    return FAIL(context, SVDIMG_BAD_ARGUMENT, "the format is not PNG, JPEG or PNM");
}

svdimg_status svdimg_write_image(svdimg_context *context, const svdimg_image *image,
                                 svdimg_format format, int quality, svdimg_bytes *file,
                                 unsigned *notices)
{
    CALL(context);
    *file = (svdimg_bytes){0};
    TRY(image_check(context, image));
    svdimg_image shown = *image;
    if (image_is_opaque(image))
        shown.alpha = NULL;
    byte_buffer bytes = {0};
    unsigned noticed = 0;
    svdimg_status status = write_as(context, &shown, format, quality, &bytes, &noticed);
    if (status != SVDIMG_OK) {
        buffer_free(&bytes);
        return status;
    }
    TRY(buffer_finish(context, &bytes, file));
    if (notices)
        *notices |= noticed;
    return SVDIMG_OK;
}
