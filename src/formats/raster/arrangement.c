/* An arrangement as a metadata item, which is a list of varints: docs/stacks.md. */
#include "formats/raster/raster.h"

#include <tiff.h>

enum { FLAG_PLANAR = 1, FLAG_INVERTED = 2 };

svdimg_status arrangement_keep(svdimg_context *context, const arrangement *order,
                               svdimg_metadata *metadata)
{
    byte_buffer item = {0};
    buffer_varint(&item, order->format);
    buffer_varint(&item, order->samples);
    buffer_varint(&item, (order->planar ? FLAG_PLANAR : 0u) | (order->inverted ? FLAG_INVERTED : 0u));
    buffer_varint(&item, (uint64_t)order->photometric);
    buffer_varint(&item, (uint64_t)order->extra);
    for (size_t i = 0; i < order->axes; i++)
        buffer_varint(&item, order->pages[i]);
    svdimg_status status =
        item.failed
            ? FAIL_MEMORY(context)
            : svdimg_metadata_add(context, metadata, SVDIMG_META_ARRANGEMENT, item.data, item.size);
    buffer_free(&item);
    return status;
}

bool arrangement_find(const svdimg_metadata *metadata, arrangement *order)
{
    const svdimg_bytes *bytes = svdimg_metadata_find(metadata, SVDIMG_META_ARRANGEMENT);
    byte_reader item = bytes ? reader_of_bytes(bytes) : reader_of(NULL, 0);
    uint64_t format = read_varint(&item), samples = read_varint(&item), flags = read_varint(&item);
    uint64_t photometric = read_varint(&item), extra = read_varint(&item);
    *order = (arrangement){(svdimg_format)format, samples,          flags & FLAG_PLANAR,
                           flags & FLAG_INVERTED, (int)photometric, (int)extra,
                           .axes = 0};
    while (item.left && order->axes < MAX_PAGE_AXES)
        order->pages[order->axes++] = read_varint(&item);
    return !item.failed && !item.left && (format == SVDIMG_TIFF || format == SVDIMG_NPY) &&
           photometric <= PHOTOMETRIC_PALETTE && extra <= EXTRASAMPLE_UNASSALPHA;
}

svdimg_format svdimg_source_format(const svdimg_metadata *metadata, svdimg_format otherwise)
{
    arrangement order;
    return arrangement_find(metadata, &order) ? order.format : otherwise;
}

static bool suits(const arrangement *order, const raster *shape)
{
    double planes = (double)page_samples(order);
    for (size_t i = 0; i < order->axes; i++)
        planes *= (double)order->pages[i];
    bool is_grey = shape->channels == 1;
    return planes == (double)shape->count &&
           (frame_planes(shape) == 1 || frame_planes(shape) == order->samples) &&
           (order->photometric == PHOTOMETRIC_RGB ? order->samples >= 3 : is_grey) &&
           (!order->inverted || has_levels(shape->type));
}

void raster_arrange(raster *shape, const svdimg_metadata *metadata)
{
    size_t each = frame_planes(shape), frames = shape->count / each;
    arrangement *order = &shape->order;
    bool found = arrangement_find(metadata, order);
    raster with_alpha = *shape;
    with_alpha.alpha = true;
    with_alpha.count += frames;
    if (found && order->extra == EXTRASAMPLE_UNASSALPHA && !shape->alpha &&
        has_levels(shape->type) && suits(order, &with_alpha))
        *shape = with_alpha;
    else if (!found || !suits(order, shape))
        *order = (arrangement){
            .samples = each > 1 ? each : 0,
            .photometric = shape->channels == 1 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB,
            .extra = shape->alpha ? EXTRASAMPLE_UNASSALPHA : EXTRASAMPLE_UNSPECIFIED,
            .axes = frames > 1,
            .pages = {frames},
        };
}
