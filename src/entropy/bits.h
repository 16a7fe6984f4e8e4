/* Plain bits, lowest first. docs/format.md, "Conventions". */
#ifndef SVDIMG_ENTROPY_BITS_H
#define SVDIMG_ENTROPY_BITS_H

#include "base/buffer.h"
#include "base/reader.h"

#include <endian.h>
#include <string.h>

typedef struct {
    byte_buffer *bytes;
    uint64_t pending;
    unsigned count;
} bit_writer;

/* Reading past the end gives zeros; bits_overran() tells. */
typedef struct {
    const uint8_t *data;
    size_t size, position;
    bool failed;
} bit_reader;

/* At most 32 bits, and the value must fit them. */
static inline void write_bits(bit_writer *writer, uint64_t value, unsigned count)
{
    writer->pending |= value << writer->count;
    writer->count += count;
    if (writer->count >= 32) {
        buffer_integer(writer->bytes, writer->pending, 4);
        writer->pending >>= 32;
        writer->count -= 32;
    }
}

/* Pads to a whole byte with zeros. */
static inline void bits_flush(bit_writer *writer)
{
    buffer_integer(writer->bytes, writer->pending, (writer->count + 7) / 8);
    *writer = (bit_writer){.bytes = writer->bytes};
}

static inline bit_reader bits_of(byte_reader bytes)
{
    return (bit_reader){.data = bytes.data, .size = bytes.left, .failed = bytes.failed};
}

/* The next 32 bits, without moving on. */
static inline uint32_t peek_bits(const bit_reader *reader)
{
    size_t at = reader->position / 8;
    uint64_t window = 0;
    if (__builtin_expect(at + sizeof window <= reader->size, 1)) {
        memcpy(&window, reader->data + at, sizeof window);
        window = le64toh(window);
    } else {
        for (size_t i = reader->size; i > at; i--)
            window = window << 8 | reader->data[i - 1];
    }
    return (uint32_t)(window >> reader->position % 8);
}

/* Under 32 bits. */
static inline uint32_t read_bits(bit_reader *reader, unsigned count)
{
    uint32_t bits = peek_bits(reader) & ((UINT32_C(1) << count) - 1);
    reader->position += count;
    return bits;
}

static inline bool bits_overran(const bit_reader *reader)
{
    return reader->failed || reader->position > 8 * reader->size;
}

/* Moves the bytes that the bits came from on to the next whole byte. */
static inline void bits_finish(const bit_reader *reader, byte_reader *bytes)
{
    bytes->failed |= reader->failed;
    read_bytes(bytes, (reader->position + 7) / 8);
}

/* Exp-Golomb codes, for numbers under 2^24. A value outside the range that a reader names fails
 * the reader, and comes back as the least of the range. */
void write_unsigned(bit_writer *writer, size_t value);
void write_signed(bit_writer *writer, int32_t value);
size_t read_unsigned(bit_reader *reader, size_t most);
int32_t read_signed(bit_reader *reader, int32_t least, int32_t most);

/* The bits that write_signed() takes. */
int signed_length(int32_t value);

/* base + read_signed(), which must lie within +-limit. */
static inline int32_t read_change(bit_reader *reader, int32_t base, int32_t limit)
{
    return base + read_signed(reader, -limit - base, limit - base);
}

#endif
