/* The walk over a JPEG's markers, for what libjpeg passes over: metadata, and trailers. */
#include "formats/jpeg/jpeg.h"

enum { MARKER_TEMPORARY = 1, MARKER_START = 0xd8 };

bool jpeg_next_segment(byte_reader *rest, jpeg_segment *segment)
{
    /* Coded data, its restart markers, fill bytes and stray bytes lie between segments. */
    int marker;
    do {
        read_until(rest, 0xff);
        marker = rest->left ? rest->data[0] : 0;
    } while (rest->left && (marker <= MARKER_TEMPORARY || marker == 0xff ||
                            (marker >= JPEG_RST0 && marker < MARKER_START)));
    read_bytes(rest, 1);
    if (marker < MARKER_FRAME || marker == MARKER_START || marker == JPEG_EOI)
        return false;
    *segment = (jpeg_segment){marker, read_part(rest, max_size(read_big_endian(rest, 2), 2) - 2)};
    return !rest->failed;
}

/* It ends with a directory: "SEFH", a version, a count, entries, its own size and "SEFT". Each
 * entry says how far before the directory its block begins. */
size_t jpeg_samsung_trailer_start(byte_reader file)
{
    enum { SEARCHED_BYTES = 1 << 16 };
    for (size_t at = file.left; at-- > file.left - min_size(file.left, SEARCHED_BYTES);) {
        byte_reader directory = reader_of(file.data + at, file.left - at);
        if (file.data[at] != 'S' || !skip_prefix(&directory, LITERAL("SEFH")))
            continue;
        size_t count = read_little_endian(&directory, 8) >> 32, farthest = 0;
        for (size_t i = 0; i < count && !directory.failed; i++) {
            byte_reader entry = read_part(&directory, 12);
            farthest = max_size(farthest, read_little_endian(&entry, 8) >> 32);
        }
        read_bytes(&directory, 4);
        return starts_with(directory, LITERAL("SEFT")) && farthest < at ? at - farthest : file.left;
    }
    return file.left;
}
