/* A bounded reader. Reading past the end gives zeros and sets `failed`, which sticks, so parsing
 * code reads straight down and checks once. */
#ifndef SVDIMG_BASE_READER_H
#define SVDIMG_BASE_READER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const uint8_t *data; /* the next byte */
    size_t left;
    bool failed;
} byte_reader;

static inline byte_reader reader_of(const void *data, size_t size)
{
    return (byte_reader){.data = data, .left = size};
}

/* The next `size` bytes, or NULL. */
static inline const uint8_t *read_bytes(byte_reader *reader, size_t size)
{
    if (reader->failed || size > reader->left || !reader->data) {
        reader->failed = true;
        reader->left = 0;
        return NULL;
    }
    reader->data += size;
    reader->left -= size;
    return reader->data - size;
}

/* The next `size` bytes as a reader of their own. */
static inline byte_reader read_part(byte_reader *reader, size_t size)
{
    const uint8_t *data = read_bytes(reader, size);
    return (byte_reader){.data = data, .left = data ? size : 0, .failed = !data};
}

static inline uint64_t read_little_endian(byte_reader *reader, size_t bytes)
{
    const uint8_t *data = read_bytes(reader, bytes);
    uint64_t value = 0;
    while (data && bytes--)
        value = value << 8 | data[bytes];
    return value;
}

static inline uint64_t read_big_endian(byte_reader *reader, size_t bytes)
{
    const uint8_t *data = read_bytes(reader, bytes);
    uint64_t value = 0;
    for (size_t i = 0; data && i < bytes; i++)
        value = value << 8 | data[i];
    return value;
}

/* What buffer_varint() writes, up to 56 bits. Where size_t is narrower, a number past PTRDIFF_MAX
 * fails, so the result can always be doubled. */
static inline size_t read_varint(byte_reader *reader)
{
    uint64_t value = 0;
    for (int shift = 0; shift < 56; shift += 7) {
        uint64_t byte = read_little_endian(reader, 1);
        value |= (byte & 0x7f) << shift;
        if (value > PTRDIFF_MAX)
            break;
        if (byte < 0x80)
            return (size_t)value;
    }
    reader->failed = true;
    return 0;
}

#endif
