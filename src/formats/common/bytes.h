/* What the picture formats need beyond the base reader and buffer: signatures and big-endian
 * integers. */
#ifndef SVDIMG_FORMATS_COMMON_BYTES_H
#define SVDIMG_FORMATS_COMMON_BYTES_H

#include "base/buffer.h"
#include "base/reader.h"

#include <endian.h>
#include <string.h>

/* A string literal, which may hold zero bytes, as a pointer and a size. */
#define LITERAL(text) (text), sizeof(text) - 1

static inline byte_reader reader_of_bytes(const svdimg_bytes *bytes)
{
    return reader_of(bytes->data, bytes->size);
}

static inline byte_reader reader_of_buffer(const byte_buffer *buffer)
{
    return (byte_reader){buffer->data, buffer->size, buffer->failed};
}

static inline byte_reader between(const uint8_t *start, const uint8_t *end)
{
    return reader_of(start, (size_t)(end - start));
}

/* What is left from that many bytes on. */
static inline byte_reader reader_at(byte_reader reader, size_t offset)
{
    read_bytes(&reader, offset);
    return reader;
}

static inline bool starts_with(byte_reader reader, const void *prefix, size_t size)
{
    const uint8_t *start = read_bytes(&reader, size);
    return start && memcmp(start, prefix, size) == 0;
}

static inline bool equals_text(byte_reader reader, const char *text)
{
    return reader.left == strlen(text) && starts_with(reader, text, reader.left);
}

static inline bool contains(byte_reader reader, const void *part, size_t size)
{
    return reader.data && memmem(reader.data, reader.left, part, size);
}

/* Moves past the prefix, if it is there. */
static inline bool skip_prefix(byte_reader *reader, const void *prefix, size_t size)
{
    return starts_with(*reader, prefix, size) && read_bytes(reader, size);
}

/* The bytes before the next `end`, which is passed over. */
static inline byte_reader read_until(byte_reader *reader, uint8_t end)
{
    const uint8_t *found = reader->left ? memchr(reader->data, end, reader->left) : NULL;
    byte_reader part = read_part(reader, found ? (size_t)(found - reader->data) : SIZE_MAX);
    read_bytes(reader, 1);
    return part;
}

static inline bool is_among(uint8_t byte, const char *characters)
{
    return byte && strchr(characters, byte);
}

/* The bytes for as long as they are, or are not, among the characters. */
static inline byte_reader read_run(byte_reader *rest, const char *characters, bool among)
{
    size_t size = 0;
    while (size < rest->left && is_among(rest->data[size], characters) == among)
        size++;
    return read_part(rest, size);
}

/* Whether there is more than padding: zeros, space, and the bytes that mark the end of a file. */
static inline bool has_content(byte_reader reader)
{
    for (size_t i = 0; i < reader.left; i++)
        if (!strchr(" \t\r\n\x1a\xff\xd9", reader.data[i]))
            return true;
    return false;
}

static inline void swap_bytes(uint8_t *a, uint8_t *b, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        uint8_t byte = a[i];
        a[i] = b[i];
        b[i] = byte;
    }
}

static inline void store_big_endian(uint8_t *to, uint64_t value, size_t bytes)
{
    for (; bytes--; value >>= 8)
        to[bytes] = (uint8_t)value;
}

static inline void buffer_big_endian(byte_buffer *buffer, uint64_t value, size_t bytes)
{
    uint8_t *end = buffer_extend(buffer, bytes);
    if (end)
        store_big_endian(end, value, bytes);
}

/* Makes room for `size` more bytes without adding them, and returns it, or NULL. */
static inline uint8_t *buffer_reserve(byte_buffer *buffer, size_t size)
{
    uint8_t *room = buffer_extend(buffer, size);
    buffer->size -= room ? size : 0;
    return room;
}

#endif
