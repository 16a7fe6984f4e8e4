#include "web/system/libdeflate.h"

#include "base/memory.h"
#include "base/sizes.h"

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_ZLIB
#define STBI_SUPPORT_ZLIB
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_NO_FAILURE_STRINGS
#define STBI_MALLOC(size) allocate(size, 1)
#define STBI_REALLOC(memory, size) reallocate(memory, size, 1)
#define STBI_FREE release
#include <stb_image.h>

enum { SLICES = 4, STORED_BYTES = 65535, STORED_HEADER = 5, READ_AHEAD = 4 };

static const uint32_t CRC_POLYNOMIAL = 0xedb88320;

/* Entry [s][b] is the remainder of the byte b followed by s zero bytes. */
static uint32_t remainders[SLICES][256];

static void fill_remainders(void)
{
    for (uint32_t byte = 0; byte < 256; byte++)
        for (uint32_t bit = 0, rest = byte; bit < 8 * SLICES; bit++)
            remainders[bit / 8][byte] = rest = rest >> 1 ^ (rest & 1 ? CRC_POLYNOMIAL : 0);
}

uint32_t libdeflate_crc32(uint32_t crc, const void *data, size_t size)
{
    if (!remainders[0][1])
        fill_remainders();
    const uint8_t *bytes = data;
    crc = ~crc;
    for (; size >= SLICES; size -= SLICES, bytes += SLICES) {
        uint32_t next = 0;
        for (int i = 0; i < SLICES; i++)
            next ^= remainders[SLICES - 1 - i][(crc >> 8 * i ^ bytes[i]) & 0xff];
        crc = next;
    }
    for (size_t i = 0; i < size; i++)
        crc = crc >> 8 ^ remainders[0][(crc ^ bytes[i]) & 0xff];
    return ~crc;
}

uint32_t libdeflate_adler32(uint32_t sums, const void *data, size_t size)
{
    enum { MODULUS = 65521, RUN = 5552 }; /* the longest run whose sums can't overflow */
    uint32_t low = sums & 0xffff, high = sums >> 16;
    for (size_t start = 0; start < size; start += RUN, low %= MODULUS, high %= MODULUS)
        for (size_t i = start; i < min_size(start + RUN, size); i++)
            high += low += ((const uint8_t *)data)[i];
    return high << 16 | low;
}

/* Neither holds any state. */
static struct libdeflate_compressor {
    char unused;
} the_compressor;
static struct libdeflate_decompressor {
    char unused;
} the_decompressor;

struct libdeflate_compressor *libdeflate_alloc_compressor(int level)
{
    (void)level;
    return &the_compressor;
}

size_t libdeflate_deflate_compress_bound(struct libdeflate_compressor *compressor, size_t size)
{
    (void)compressor;
    return size + STORED_HEADER * (size / STORED_BYTES + 1);
}

size_t libdeflate_deflate_compress(struct libdeflate_compressor *compressor, const void *data,
                                   size_t size, void *packed, size_t room)
{
    size_t total = libdeflate_deflate_compress_bound(compressor, size);
    if (room < total)
        return 0;
    uint8_t *out = packed;
    for (size_t at = 0; at <= size; at += STORED_BYTES) {
        size_t length = min_size(size - at, STORED_BYTES);
        *out++ = length < STORED_BYTES; /* the last block */
        for (int i = 0; i < 4; i++)
            *out++ = (uint8_t)((length | ~length << 16) >> 8 * i);
        out = mempcpy(out, (const uint8_t *)data + at, length);
    }
    return total;
}

void libdeflate_free_compressor(struct libdeflate_compressor *compressor)
{
    (void)compressor;
}

struct libdeflate_decompressor *libdeflate_alloc_decompressor(void)
{
    return &the_decompressor;
}

enum libdeflate_result libdeflate_deflate_decompress(struct libdeflate_decompressor *decompressor,
                                                     const void *packed, size_t size, void *data,
                                                     size_t room, size_t *filled)
{
    (void)decompressor;
    /* stb counts on a checksum behind the last code. */
    char *padded = allocate_zeroed(size + READ_AHEAD, 1);
    int length = padded ? stbi_zlib_decode_noheader_buffer(
                              data, (int)room, memcpy(padded, packed, size), (int)size + READ_AHEAD)
                        : -1;
    release(padded);
    if (length < 0 || (!filled && (size_t)length != room))
        return LIBDEFLATE_BAD_DATA;
    if (filled)
        *filled = (size_t)length;
    return LIBDEFLATE_SUCCESS;
}

void libdeflate_free_decompressor(struct libdeflate_decompressor *decompressor)
{
    (void)decompressor;
}
