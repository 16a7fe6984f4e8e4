/* The part of libdeflate that containers and PNG's writer use. Emscripten comes without it. */
#ifndef SVDIMG_WEB_SYSTEM_LIBDEFLATE_H
#define SVDIMG_WEB_SYSTEM_LIBDEFLATE_H

#include <stddef.h>
#include <stdint.h>

struct libdeflate_compressor;
struct libdeflate_decompressor;

enum libdeflate_result { LIBDEFLATE_SUCCESS, LIBDEFLATE_BAD_DATA, LIBDEFLATE_INSUFFICIENT_SPACE };

uint32_t libdeflate_crc32(uint32_t crc, const void *data, size_t size);
uint32_t libdeflate_adler32(uint32_t sums, const void *data, size_t size);

/* It writes stored blocks, whatever the level: only metadata is deflated, and a browser's pictures
 * come without any. */
struct libdeflate_compressor *libdeflate_alloc_compressor(int level);
size_t libdeflate_deflate_compress_bound(struct libdeflate_compressor *compressor, size_t size);
size_t libdeflate_deflate_compress(struct libdeflate_compressor *compressor, const void *data,
                                   size_t size, void *packed, size_t room);
void libdeflate_free_compressor(struct libdeflate_compressor *compressor);

/* With NULL for `filled`, the data must fill its room exactly. */
struct libdeflate_decompressor *libdeflate_alloc_decompressor(void);
enum libdeflate_result libdeflate_deflate_decompress(struct libdeflate_decompressor *decompressor,
                                                     const void *packed, size_t size, void *data,
                                                     size_t room, size_t *filled);
void libdeflate_free_decompressor(struct libdeflate_decompressor *decompressor);

#endif
