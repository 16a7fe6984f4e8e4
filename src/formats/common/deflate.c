#include "formats/common/deflate.h"

#include "base/memory.h"
#include "base/sizes.h"

#include <isa-l/igzip_lib.h>

typedef struct {
    struct isal_zstream stream;
    uint8_t tables[ISAL_DEF_LVL1_DEFAULT];
} deflater;

/* ISA-L's fast loop lets the stream's address into the hash of its first bytes, so that now and
 * then the output differs. Flushing this many first keeps them out of that loop. */
enum { FIRST_BYTES = 16 };

void append_deflated(byte_buffer *out, byte_reader bytes, bool zlib)
{
    size_t room = bytes.left + bytes.left / 8 + 1024;
    deflater *memory = allocate(1, sizeof *memory);
    out->failed |= !memory;
    if (memory && buffer_reserve(out, room)) {
        struct isal_zstream *stream = &memory->stream;
        isal_deflate_init(stream);
        stream->level = 1;
        stream->level_buf = memory->tables;
        stream->level_buf_size = sizeof memory->tables;
        stream->gzip_flag = zlib ? IGZIP_ZLIB : IGZIP_DEFLATE;
        stream->next_in = (uint8_t *)bytes.data;
        stream->next_out = out->data + out->size;
        stream->avail_out = (uint32_t)room;
        stream->flush = SYNC_FLUSH;
        for (int part = 0; part < 2; part++) {
            stream->avail_in = (uint32_t)(part ? bytes.left - stream->total_in
                                               : min_size(bytes.left, FIRST_BYTES));
            stream->end_of_stream = part && zlib;
            out->failed |= isal_deflate(stream) != COMP_OK || stream->avail_out == 0;
        }
        out->size += stream->total_out;
    }
    release(memory);
}

enum libdeflate_result inflate_into(byte_buffer *out, size_t room, byte_reader deflated, bool zlib)
{
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    enum libdeflate_result result = LIBDEFLATE_BAD_DATA;
    out->failed |= !inflater;
    if (buffer_reserve(out, room))
        result = (zlib ? libdeflate_zlib_decompress : libdeflate_deflate_decompress)(
            inflater, deflated.data, deflated.left, out->data, room, &out->size);
    libdeflate_free_decompressor(inflater);
    return result;
}
