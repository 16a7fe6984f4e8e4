#include "formats/common/deflate.h"

void append_deflated(byte_buffer *out, byte_reader bytes, void *workspace)
{
    size_t room = bytes.left + bytes.left / 1024 + 1024; /* enough to store them as they are */
    struct isal_zstream stream = {0}; /* the call below leaves hist_bits unset */
    isal_deflate_stateless_init(&stream);
    stream.next_in = (uint8_t *)bytes.data;
    stream.avail_in = (uint32_t)bytes.left;
    stream.next_out = buffer_reserve(out, room);
    stream.avail_out = (uint32_t)room;
    stream.level = 1;
    stream.level_buf = workspace;
    stream.level_buf_size = workspace ? DEFLATE_WORKSPACE_BYTES : 0;
    stream.flush = workspace ? FULL_FLUSH : NO_FLUSH;
    stream.gzip_flag = workspace ? IGZIP_DEFLATE : IGZIP_ZLIB;
    out->failed = out->failed || isal_deflate_stateless(&stream) != COMP_OK;
    out->size += stream.total_out;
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
