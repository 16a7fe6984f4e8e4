#include "fuzz.h"

#include <string.h>

static void write_and_read(svdimg_context *context, const svdimg_image *image, svdimg_format format)
{
    svdimg_bytes file;
    svdimg_status status = svdimg_write_image(context, image, format, 75, &file, NULL);
    if (status == SVDIMG_UNSUPPORTED && format == SVDIMG_JPEG &&
        svdimg_metadata_find(&image->metadata, SVDIMG_META_CICP))
        return;
    REQUIRE(status == SVDIMG_OK);
    svdimg_image copy;
    status = svdimg_read_image(context, file.data, file.size, &copy, NULL);
    REQUIRE(status == SVDIMG_OK || status == SVDIMG_OVER_LIMIT);
    if (status == SVDIMG_OK) {
        REQUIRE(copy.width == image->width && copy.height == image->height);
        REQUIRE(copy.channels == image->channels ||
                format == SVDIMG_BMP); /* which stores no grey */
        if (format == SVDIMG_PNG)
            require_same_pixels(image, &copy);
    }
    svdimg_image_free(&copy);
    svdimg_bytes_free(&file);
}

void fuzz_picture(const uint8_t *data, size_t size)
{
    enum { MOST_PIXELS_TO_WRITE = 1 << 14 };
    svdimg_context *context = fuzz_context();
    svdimg_image image;
    if (svdimg_read_image(context, data, size, &image, NULL) != SVDIMG_OK) {
        const char *message = svdimg_message(context);
        REQUIRE(message[0] && !strchr(message, '\n'));
        REQUIRE(!image.planes[0] && image.metadata.count == 0);
    } else if (image.width * image.height <= MOST_PIXELS_TO_WRITE) {
        svdimg_metadata_has_location(&image.metadata);
        write_and_read(context, &image, SVDIMG_PNG);
        write_and_read(context, &image, SVDIMG_JPEG);
        write_and_read(context, &image, SVDIMG_PNM);
        write_and_read(context, &image, SVDIMG_BMP);
    }
    svdimg_image_free(&image);
    svdimg_context_free(context);
}
