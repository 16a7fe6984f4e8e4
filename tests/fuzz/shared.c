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
