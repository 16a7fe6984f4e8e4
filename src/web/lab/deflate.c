/* In place of formats/common/deflate.c. It only stores: png.js has the browser do the packing. */
#include "formats/common/deflate.h"

#include "base/sizes.h"

enum { STORED_BYTES = 65535 };

void append_deflated(byte_buffer *out, byte_reader bytes, bool zlib)
{
    byte_reader whole = bytes;
    if (zlib)
        buffer_text(out, "\x78\x01");
    do {
        byte_reader block = read_part(&bytes, min_size(bytes.left, STORED_BYTES));
        buffer_integer(out, zlib && bytes.left == 0, 1);
        buffer_integer(out, block.left | ~block.left << 16, 4);
        buffer_append(out, block.data, block.left);
    } while (bytes.left);
    if (zlib)
        buffer_big_endian(out, libdeflate_adler32(1, whole.data, whole.left), 4);
}
