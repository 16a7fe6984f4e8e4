/* A file's order as a metadata item, which is six varints: docs/stacks.md. */
#include "formats/raster/raster.h"

#include "base/scoped.h"

#include <tiff.h>

enum { FLAG_PLANAR = 1, FLAG_INVERTED = 2 };

svdimg_status order_keep(svdimg_context *context, const file_order *order,
                         svdimg_metadata *metadata)
{
    SCOPED(buffer_free) byte_buffer item = {0};
    buffer_varint(&item, order->format);
    buffer_varint(&item, order->pages);
    buffer_varint(&item, order->samples);
    buffer_varint(&item,
                  (order->planar ? FLAG_PLANAR : 0u) | (order->inverted ? FLAG_INVERTED : 0u));
    buffer_varint(&item, (uint64_t)order->photometric);
    buffer_varint(&item, (uint64_t)order->extra);
    if (item.failed)
        return FAIL_MEMORY(context);
    return svdimg_metadata_add(context, metadata, SVDIMG_META_ARRANGEMENT, item.data, item.size);
}

bool order_find(const svdimg_metadata *metadata, file_order *order)
{
    const svdimg_bytes *bytes = svdimg_metadata_find(metadata, SVDIMG_META_ARRANGEMENT);
    byte_reader item = bytes ? reader_of_bytes(bytes) : reader_of(NULL, 0);
    size_t format = read_varint(&item), pages = read_varint(&item), samples = read_varint(&item);
    size_t flags = read_varint(&item), photometric = read_varint(&item), extra = read_varint(&item);
    *order = (file_order){
        (svdimg_format)format, pages,     samples, flags & FLAG_PLANAR, flags & FLAG_INVERTED,
        (int)photometric,      (int)extra};
    return !item.failed && (format == SVDIMG_TIFF || format == SVDIMG_NPY) &&
           max_size(pages, samples) <= (size_t)4 * SVDIMG_MAX_FRAMES &&
           photometric <= PHOTOMETRIC_PALETTE && extra <= EXTRASAMPLE_UNASSALPHA;
}

svdimg_format svdimg_source_format(const svdimg_metadata *metadata, svdimg_format otherwise)
{
    file_order order;
    return order_find(metadata, &order) ? order.format : otherwise;
}

bool order_suits(const file_order *order, const raster *shape)
{
    return order_planes(order) == shape->count &&
           (frame_planes(shape) == 1 || frame_planes(shape) == order->samples) &&
           (order->photometric == PHOTOMETRIC_RGB ? order->samples >= 3 : shape->channels == 1) &&
           (!order->inverted || is_picture_type(shape->type));
}

file_order plain_order(const raster *shape, svdimg_format format, svdimg_arrangement arrangement)
{
    size_t each = frame_planes(shape);
    /* A TIFF's pixel can't hold several colours. */
    bool last = arrangement == SVDIMG_FRAMES_LAST && (each == 1 || format == SVDIMG_NPY);
    return (file_order){
        format,
        .pages = last || arrangement == SVDIMG_FRAME_ALONE ? 0 : raster_frames(shape),
        .samples = last       ? shape->count
                   : each > 1 ? each
                              : 0,
        .photometric = shape->channels == 1 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB,
        .extra = shape->alpha ? EXTRASAMPLE_UNASSALPHA : EXTRASAMPLE_UNSPECIFIED,
    };
}
