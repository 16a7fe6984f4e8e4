/* Deflate (RFC 1951) and zlib's wrapping of it. ISA-L packs, and libdeflate unpacks. */
#ifndef SVDIMG_FORMATS_COMMON_DEFLATE_H
#define SVDIMG_FORMATS_COMMON_DEFLATE_H

#include "formats/common/bytes.h"

#include <libdeflate.h>

/* Appends a whole zlib stream, or else blocks that end on a whole byte, so that others may follow.
 */
void append_deflated(byte_buffer *out, byte_reader bytes, bool zlib);

/* Fills an empty buffer with at most `room` bytes. Lack of memory sets its `failed`. */
enum libdeflate_result inflate_into(byte_buffer *out, size_t room, byte_reader deflated, bool zlib);

#endif
