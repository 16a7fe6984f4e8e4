#include "entropy/bits.h"

enum { LONGEST_PREFIX = 25 };

static unsigned prefix_length(size_t value)
{
    return 63 - (unsigned)__builtin_clzll(value + 1);
}

/* 0, 1, -1, 2, -2, ... */
static size_t folded(int32_t value)
{
    return (size_t)(value > 0 ? 2 * value - 1 : -2 * value);
}

void write_unsigned(bit_writer *writer, size_t value)
{
    unsigned length = prefix_length(value);
    write_bits(writer, UINT64_C(1) << length, length + 1);
    write_bits(writer, value + 1 - ((size_t)1 << length), length);
}

void write_signed(bit_writer *writer, int32_t value)
{
    write_unsigned(writer, folded(value));
}

int signed_length(int32_t value)
{
    return 2 * (int)prefix_length(folded(value)) + 1;
}

size_t read_unsigned(bit_reader *reader, size_t most)
{
    unsigned length = 0;
    while (length <= LONGEST_PREFIX && !read_bits(reader, 1))
        length++;
    size_t value = ((size_t)1 << length) - 1 + read_bits(reader, length);
    reader->failed |= length > LONGEST_PREFIX || value > most;
    return reader->failed ? 0 : value;
}

int32_t read_signed(bit_reader *reader, int32_t least, int32_t most)
{
    int32_t code = (int32_t)read_unsigned(reader, INT32_MAX);
    int32_t value = code % 2 ? (code + 1) / 2 : -code / 2;
    reader->failed |= value < least || value > most;
    return reader->failed ? least : value;
}
