#include "container/sink.h"

#include "image/image.h"
#include "image/rows.h"
#include "kernels/product.h"
#include "kernels/squares.h"

static size_t row_bytes(const row_sink *sink)
{
    return padded_stride(sink->header->shape.width) * sizeof(float);
}

size_t sink_scratch_bytes(const row_sink *sink)
{
    return SVDIMG_MAX_CHANNELS * row_bytes(sink);
}

void sink_row(row_sink *sink, size_t y, float *const *planes, void *scratch)
{
    const svdimg_image *shape = &sink->header->shape;
    void *channels[SVDIMG_MAX_CHANNELS];
    for (int c = 0; c < shape->channels; c++)
        channels[c] = sink->picture ? plane_row(shape, sink->picture->planes[c], y)
                                    : (char *)scratch + (size_t)c * row_bytes(sink);
    SIMD_CALL(planes_to_pixels)(shape, &sink->header->colour, planes, channels);
    if (sink->picture)
        return;
    double unrounded = 0;
    for (int c = 0; c < shape->channels; c++) {
        const void *source = plane_row(shape, sink->source->planes[c], y);
        sink->squares[c] +=
            SIMD_CALL(squared_distance)(source, channels[c], shape->width, shape->depth);
        if (!sink->unrounded)
            continue;
        SIMD_CALL(samples_to_floats)
        (source, shape->width, shape->depth, (float)sink->header->colour.offsets[c], scratch);
        unrounded += SIMD_CALL(squared_difference)(scratch, planes[c], shape->width);
    }
    if (sink->unrounded)
        sink->unrounded[y] = unrounded;
}
