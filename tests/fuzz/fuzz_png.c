/* PNG's chunks. So that changes get past the checksums, every CRC is computed afresh, and a chunk
 * of the made-up type "rows" is deflated into an IDAT. */
#include "fuzz.h"

#include "formats/png/png.h"

#include <libdeflate.h>

static void append_zlib(byte_reader rows, byte_buffer *file)
{
    struct libdeflate_compressor *deflater = libdeflate_alloc_compressor(0);
    size_t begun = png_begin_chunk(file, "IDAT"), size = 2 * rows.left + 64;
    uint8_t *room = buffer_reserve(file, size);
    REQUIRE(deflater && room);
    file->size += libdeflate_zlib_compress(deflater, rows.data, rows.left, room, size);
    png_end_chunk(file, begun);
    libdeflate_free_compressor(deflater);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    byte_reader input = reader_of(data, size);
    if (!skip_prefix(&input, LITERAL(PNG_SIGNATURE)))
        return 0;
    byte_buffer file = {0};
    buffer_text(&file, PNG_SIGNATURE);
    byte_reader rest = input;
    for (png_chunk chunk; png_next_chunk(&input, &chunk); rest = input)
        if (strcmp(chunk.type, "rows") == 0)
            append_zlib(chunk.body, &file);
        else
            png_append_chunk(&file, chunk.type, chunk.body.data, chunk.body.left);
    buffer_append(&file, rest.data, rest.left);
    uint8_t *exact = realloc(file.data, file.size); /* so that a sanitiser sees any overrun */
    REQUIRE(exact && !file.failed);
    fuzz_picture(exact, file.size);
    free(exact);
    return 0;
}
