#include "base/context.h"
#include "base/memory.h"
#include "image/image.h"

#include <string.h>

svdimg_status svdimg_metadata_add(svdimg_context *context, svdimg_metadata *metadata,
                                  svdimg_metadata_kind kind, const void *data, size_t size)
{
    CALL(context);
    size_t held = 0;
    for (size_t i = 0; i < metadata->count; i++)
        held += metadata->items[i].bytes.size;
    if (size > METADATA_MAX_BYTES - held || metadata->count == METADATA_MAX_ITEMS)
        return FAIL(context, SVDIMG_OVER_LIMIT,
                    "the metadata is past the limit of %d MiB in %d items",
                    METADATA_MAX_BYTES >> 20, METADATA_MAX_ITEMS);
    svdimg_metadata_item *items = reallocate(metadata->items, metadata->count + 1, sizeof *items);
    if (!items)
        return FAIL_MEMORY(context);
    metadata->items = items;
    uint8_t *copy = allocate(size, 1);
    if (!copy)
        return FAIL_MEMORY(context);
    if (size)
        memcpy(copy, data, size);
    items[metadata->count++] = (svdimg_metadata_item){kind, {copy, size}};
    return SVDIMG_OK;
}

svdimg_status metadata_copy(svdimg_context *context, const svdimg_metadata *from,
                            svdimg_metadata *to)
{
    for (size_t i = 0; i < from->count; i++) {
        const svdimg_metadata_item *item = &from->items[i];
        TRY(svdimg_metadata_add(context, to, item->kind, item->bytes.data, item->bytes.size));
    }
    return SVDIMG_OK;
}

const svdimg_bytes *svdimg_metadata_find(const svdimg_metadata *metadata, svdimg_metadata_kind kind)
{
    for (size_t i = 0; i < metadata->count; i++)
        if (metadata->items[i].kind == kind)
            return &metadata->items[i].bytes;
    return NULL;
}

/* Lists what stays, so that a kind from a later version goes too. */
static bool survives_stripping(svdimg_metadata_kind kind)
{
    return (kind >= SVDIMG_META_ICC && kind <= SVDIMG_META_DENSITY) || kind == SVDIMG_META_NAME ||
           kind == SVDIMG_META_ARRANGEMENT;
}

/* NULL stands for every kind that stripping removes. */
static void remove_items(svdimg_metadata *metadata, const svdimg_metadata_kind *kind)
{
    size_t kept = 0;
    for (size_t i = 0; i < metadata->count; i++) {
        svdimg_metadata_item item = metadata->items[i];
        if (kind ? item.kind != *kind : survives_stripping(item.kind))
            metadata->items[kept++] = item;
        else
            release(item.bytes.data);
    }
    metadata->count = kept;
}

void metadata_remove(svdimg_metadata *metadata, svdimg_metadata_kind kind)
{
    remove_items(metadata, &kind);
}

void svdimg_metadata_strip(svdimg_metadata *metadata)
{
    remove_items(metadata, NULL);
}

void svdimg_metadata_free(svdimg_metadata *metadata)
{
    for (size_t i = 0; i < metadata->count; i++)
        release(metadata->items[i].bytes.data);
    release(metadata->items);
    *metadata = (svdimg_metadata){0};
}
