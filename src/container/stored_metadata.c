#include "container/stored_metadata.h"

#include "base/context.h"
#include "base/memory.h"
#include "image/image.h"

#include <libdeflate.h>

enum {
    DEFLATE_LEVEL = 6,
    DEFLATE_BEST_RATIO = 1032,
    MAX_LIST_BYTES = METADATA_MAX_BYTES + 8 * METADATA_MAX_ITEMS,
    MAX_STACK_ITEMS = 1 << 20,
};

static void append_items(byte_buffer *list, const svdimg_metadata *metadata)
{
    for (size_t i = 0; i < metadata->count; i++) {
        const svdimg_metadata_item *item = &metadata->items[i];
        buffer_integer(list, item->kind, 1);
        buffer_varint(list, item->bytes.size);
        buffer_append(list, item->bytes.data, item->bytes.size);
    }
}

/* Frees the list. */
static svdimg_status deflate_list(svdimg_context *context, byte_buffer *body, byte_buffer list)
{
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

svdimg_status metadata_write(svdimg_context *context, byte_buffer *body,
                             const svdimg_metadata *metadata)
{
    byte_buffer list = {0};
    append_items(&list, metadata);
    return metadata->count ? deflate_list(context, body, list) : SVDIMG_OK;
}

svdimg_status stack_metadata_write(svdimg_context *context, byte_buffer *body,
                                   const svdimg_stack *stack)
{
    SCOPED(buffer_free) byte_buffer lists = {0};
    size_t items = 0;
    for (size_t i = 0; i <= stack->frames && lists.size <= MAX_LIST_BYTES; i++) {
        svdimg_metadata metadata = !i                      ? stack->metadata
                                   : stack->frame_metadata ? stack->frame_metadata[i - 1]
                                                           : (svdimg_metadata){0};
        buffer_varint(&lists, metadata.count);
        append_items(&lists, &metadata);
        items += metadata.count;
    }
    if (lists.size > MAX_LIST_BYTES || items > MAX_STACK_ITEMS)
        return FAIL(context, SVDIMG_OVER_LIMIT,
                    "the frames' metadata is past the limit of %d MiB in %d items; strip it",
                    METADATA_MAX_BYTES >> 20, MAX_STACK_ITEMS);
    return items ? deflate_list(context, body, TAKE(lists)) : SVDIMG_OK;
}

static svdimg_status damaged(svdimg_context *context)
{
    return FAIL(context, SVDIMG_DAMAGED, "the container's metadata is damaged");
}

/* With NULL metadata, it only skips the item. */
static svdimg_status read_item(svdimg_context *context, byte_reader *list,
                               svdimg_metadata *metadata)
{
    svdimg_metadata_kind kind = (svdimg_metadata_kind)read_little_endian(list, 1);
    byte_reader item = read_part(list, read_varint(list));
    if (item.failed)
        return damaged(context);
    return metadata ? svdimg_metadata_add(context, metadata, kind, item.data, item.left)
                    : SVDIMG_OK;
}

/* The caller frees the list even after a failure. */
static svdimg_status inflate_list(svdimg_context *context, byte_reader body, svdimg_bytes *list)
{
    if (!body.left)
        return SVDIMG_OK;
    size_t size = read_varint(&body);
    if (body.failed || size > MAX_LIST_BYTES || size > (uint64_t)body.left * DEFLATE_BEST_RATIO)
        return damaged(context);
    *list = (svdimg_bytes){allocate(size, 1), size};
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    svdimg_status status = SVDIMG_OK;
    if (!list->data || !decompressor)
        status = FAIL_MEMORY(context);
    else if (libdeflate_deflate_decompress(decompressor, body.data, body.left, list->data, size,
                                           NULL) != LIBDEFLATE_SUCCESS)
        status = damaged(context);
    libdeflate_free_decompressor(decompressor);
    return status;
}

svdimg_status metadata_read(svdimg_context *context, byte_reader body, svdimg_metadata *metadata)
{
    SCOPED(svdimg_bytes_free) svdimg_bytes bytes = {0};
    TRY(inflate_list(context, body, &bytes));
    for (byte_reader list = reader_of(bytes.data, bytes.size); list.left;)
        TRY(read_item(context, &list, metadata));
    return SVDIMG_OK;
}

svdimg_status stack_metadata_read(svdimg_context *context, byte_reader body, size_t frames,
                                  size_t first, svdimg_stack *stack)
{
    if (!body.left)
        return SVDIMG_OK;
    SCOPED(svdimg_bytes_free) svdimg_bytes bytes = {0};
    TRY(inflate_list(context, body, &bytes));
    byte_reader lists = reader_of(bytes.data, bytes.size);
    for (size_t i = 0, spare = MAX_STACK_ITEMS; i <= frames; i++) {
        svdimg_metadata *metadata = i ? NULL : &stack->metadata;
        if (i > first && i <= first + stack->frames)
            metadata = &stack->frame_metadata[i - 1 - first];
        size_t count = read_varint(&lists);
        if (count > spare)
            return damaged(context);
        for (spare -= count; count > 0; count--)
            TRY(read_item(context, &lists, metadata));
    }
    return lists.left || lists.failed ? damaged(context) : SVDIMG_OK;
}
