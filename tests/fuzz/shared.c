#include "fuzz.h"

#include "image/image.h"

#include <libdeflate.h>
#include <string.h>

svdimg_context *fuzz_context(void)
{
    svdimg_settings settings = {.threads = 1, .max_memory = 8 << 20, .max_work = 1 << 24};
    svdimg_context *context = svdimg_context_create(&settings);
    REQUIRE(context);
    return context;
}

uint8_t *with_checksum_mended(const uint8_t *data, size_t size)
{
    enum { CHECKSUM_BYTES = 4 };
    uint8_t *mended = malloc(size ? size : 1);
    REQUIRE(mended);
    memcpy(mended, data, size);
    if (size >= CHECKSUM_BYTES) {
        uint32_t checksum = libdeflate_crc32(0, data, size - CHECKSUM_BYTES);
        for (size_t i = 0; i < CHECKSUM_BYTES; i++)
            mended[size - CHECKSUM_BYTES + i] = (uint8_t)(checksum >> 8 * i);
    }
    return mended;
}

void require_same_pixels(const svdimg_image *a, const svdimg_image *b)
{
    REQUIRE(a->depth == b->depth && !a->alpha == !b->alpha);
    size_t bytes = a->width * a->height * sample_bytes(a->depth);
    for (int c = 0; c < a->channels; c++)
        REQUIRE(memcmp(a->planes[c], b->planes[c], bytes) == 0);
    REQUIRE(!a->alpha || memcmp(a->alpha, b->alpha, bytes) == 0);
}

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
