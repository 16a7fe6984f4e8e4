/* A chunk is a length, a type, a body, and the CRC-32 of the last two. */
#include "formats/png/png.h"

#include <libdeflate.h>

bool png_next_chunk(byte_reader *file, png_chunk *chunk)
{
    size_t size = (size_t)read_big_endian(file, 4);
    const uint8_t *type = read_bytes(file, 4);
    *chunk = (png_chunk){.body = read_part(file, size)};
    uint64_t checksum = read_big_endian(file, 4);
    if (!type)
        return false;
    for (size_t i = 0; i < 4; i++) {
        bool is_letter = (type[i] | 0x20) >= 'a' && (type[i] | 0x20) <= 'z';
        chunk->type[i] = is_letter ? (char)type[i] : '?';
    }
    chunk->intact = !file->failed && checksum == libdeflate_crc32(0, type, 4 + size);
    return !file->failed;
}

size_t png_begin_chunk(byte_buffer *file, const char *type)
{
    buffer_big_endian(file, 0, 4);
    buffer_append(file, type, 4);
    return file->size;
}

void png_end_chunk(byte_buffer *file, size_t begun)
{
    if (file->failed)
        return;
    size_t size = file->size - begun;
    store_big_endian(file->data + begun - 8, size, 4);
    buffer_big_endian(file, libdeflate_crc32(0, file->data + begun - 4, 4 + size), 4);
}

void png_append_chunk(byte_buffer *file, const char *type, const void *body, size_t size)
{
    size_t begun = png_begin_chunk(file, type);
    buffer_append(file, body, size);
    png_end_chunk(file, begun);
}

void png_append_header(byte_buffer *file, png_header header)
{
    buffer_text(file, PNG_SIGNATURE);
    size_t begun = png_begin_chunk(file, "IHDR");
    buffer_big_endian(file, header.width, 4);
    buffer_big_endian(file, header.height, 4);
    buffer_big_endian(file, (uint64_t)header.bits, 1);
    buffer_big_endian(file, (uint64_t)header.colour_type, 1);
    buffer_big_endian(file, header.interlaced, 3);
    png_end_chunk(file, begun);
}
