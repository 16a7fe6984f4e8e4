#include "container/stored_metadata.h"

#include "base/context.h"
#include "base/memory.h"
#include "image/image.h"

#include <libdeflate.h>

enum {
    DEFLATE_LEVEL = 6,
    DEFLATE_BEST_RATIO = 1032,
    MAX_LIST_BYTES = METADATA_MAX_BYTES + 8 * METADATA_MAX_ITEMS,
};

svdimg_status metadata_write(svdimg_context *context, byte_buffer *body,
                             const svdimg_metadata *metadata)
{
    if (!metadata->count)
        return SVDIMG_OK;
    byte_buffer list = {0};
    for (size_t i = 0; i < metadata->count; i++) {
        const svdimg_metadata_item *item = &metadata->items[i];
        buffer_integer(&list, item->kind, 1);
        buffer_varint(&list, item->bytes.size);
        buffer_append(&list, item->bytes.data, item->bytes.size);
    }
    buffer_varint(body, list.size);
    struct libdeflate_compressor *compressor =
        list.failed ? NULL : libdeflate_alloc_compressor(DEFLATE_LEVEL);
    size_t room = compressor ? libdeflate_deflate_compress_bound(compressor, list.size) : 0;
    uint8_t *packed = compressor ? buffer_extend(body, room) : NULL;
    if (packed)
        body->size -=
            room - libdeflate_deflate_compress(compressor, list.data, list.size, packed, room);
    libdeflate_free_compressor(compressor);
    buffer_free(&list);
    return packed ? SVDIMG_OK : FAIL_MEMORY(context);
}

static svdimg_status damaged(svdimg_context *context)
{
    return FAIL(context, SVDIMG_DAMAGED, "the container's metadata is damaged");
}

static svdimg_status read_list(svdimg_context *context, byte_reader list, svdimg_metadata *metadata)
{
    while (list.left) {
        svdimg_metadata_kind kind = (svdimg_metadata_kind)read_little_endian(&list, 1);
        byte_reader item = read_part(&list, read_varint(&list));
        if (item.failed)
            return damaged(context);
        TRY(svdimg_metadata_add(context, metadata, kind, item.data, item.left));
    }
    return SVDIMG_OK;
}

svdimg_status metadata_read(svdimg_context *context, byte_reader body, svdimg_metadata *metadata)
{
    if (!body.left)
        return SVDIMG_OK;
    size_t size = read_varint(&body);
    if (body.failed || size > MAX_LIST_BYTES || size > body.left * DEFLATE_BEST_RATIO)
        return damaged(context);
    uint8_t *list = allocate(size, 1);
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    svdimg_status status;
    if (!list || !decompressor)
        status = FAIL_MEMORY(context);
    else if (libdeflate_deflate_decompress(decompressor, body.data, body.left, list, size, NULL) !=
             LIBDEFLATE_SUCCESS)
        status = damaged(context);
    else
        status = read_list(context, reader_of(list, size), metadata);
    libdeflate_free_decompressor(decompressor);
    release(list);
    return status;
}
