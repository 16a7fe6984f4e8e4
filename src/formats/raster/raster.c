#include "formats/raster/raster.h"

#include "image/rows.h"

/* Pixels of many samples are sorted this many at a time, which stay in the cache. */
enum { BLOCK = 64, MOST_VECTOR_PLANES = 4 };

static svdimg_status describe(svdimg_context *context, const svdimg_stack *stack, raster *shape)
{
    size_t count = stack->frames * (size_t)stack->channels;
    *shape = (raster){stack->width,
                      stack->height,
                      count,
                      stack->type,
                      (int)frame_bands(stack),
                      stack_has_alpha(stack),
                      shape->order,
                      allocate(count + 1, sizeof(void *)),
                      stack->row_stride,
                      stack->column_stride};
    return shape->planes ? SVDIMG_OK : FAIL_MEMORY(context);
}

svdimg_status raster_of_picture(svdimg_context *context, const svdimg_image *image, raster *shape)
{
    ptrdiff_t bytes = image->depth / 8;
    svdimg_stack like = {1,
                         image->width,
                         image->height,
                         plane_count(image),
                         bytes == 2 ? SVDIMG_ENTRIES_UINT16 : SVDIMG_ENTRIES_UINT8,
                         .row_stride = bytes * (ptrdiff_t)image->width,
                         .column_stride = bytes};
    TRY(describe(context, &like, shape));
    memcpy(shape->planes, image->planes, (size_t)image->channels * sizeof(void *));
    shape->planes[image->channels] = image->alpha;
    return SVDIMG_OK;
}

svdimg_status raster_of_stack(svdimg_context *context, const svdimg_stack *stack, raster *shape)
{
    TRY(describe(context, stack, shape));
    size_t each = frame_planes(shape);
    for (size_t i = 0; i < shape->count; i++)
        shape->planes[i] = channel_row(stack, i / each, i % each, 0);
    return SVDIMG_OK;
}

void raster_free(raster *shape)
{
    release(shape->planes);
    shape->planes = NULL;
}

__attribute__((always_inline)) static inline void copy_each(uint8_t *to, ptrdiff_t to_step,
                                                            const uint8_t *from,
                                                            ptrdiff_t from_step, size_t count,
                                                            size_t bytes)
{
    for (ptrdiff_t i = 0; i < (ptrdiff_t)count; i++)
        memcpy(to + i * to_step, from + i * from_step, bytes);
}

void copy_entries(void *to, ptrdiff_t to_step, const void *from, ptrdiff_t from_step, size_t count,
                  size_t bytes)
{
    if (to_step == (ptrdiff_t)bytes && from_step == to_step)
        memcpy(to, from, count * bytes);
    else if (bytes == 1)
        copy_each(to, to_step, from, from_step, count, 1);
    else if (bytes == 2)
        copy_each(to, to_step, from, from_step, count, 2);
    else if (bytes == 4)
        copy_each(to, to_step, from, from_step, count, 4);
    else
        copy_each(to, to_step, from, from_step, count, 8);
}

#define SWAP_EACH(bits)                                                                            \
    for (size_t i = 0; bytes == (bits) / 8 && i < count; i++) {                                    \
        uint##bits##_t entry;                                                                      \
        memcpy(&entry, (char *)entries + i * sizeof entry, sizeof entry);                          \
        entry = __builtin_bswap##bits(entry);                                                      \
        memcpy((char *)entries + i * sizeof entry, &entry, sizeof entry);                          \
    }

void swap_entries(void *entries, size_t count, size_t bytes)
{
    SWAP_EACH(16)
    SWAP_EACH(32)
    SWAP_EACH(64)
}

static void move_pixels(const raster *shape, size_t plane, size_t samples, size_t x, size_t y,
                        size_t count, uint8_t *pixels, bool to_planes)
{
    size_t bytes = entry_bytes(shape->type), block = samples == 1 ? count : BLOCK;
    if (samples > 1 && samples <= MOST_VECTOR_PLANES && bytes <= 2 &&
        shape->column_stride == (ptrdiff_t)bytes) {
        void *rows[MOST_VECTOR_PLANES];
        for (size_t s = 0; s < samples; s++)
            rows[s] = raster_sample(shape, plane + s, x, y);
        if (to_planes)
            SIMD_CALL(split_row)(pixels, count, 8 * (int)bytes, (int)samples, rows);
        else
            SIMD_CALL(merge_row)(rows, count, 8 * (int)bytes, (int)samples, pixels);
        return;
    }
    ptrdiff_t near = shape->column_stride, far = (ptrdiff_t)(samples * bytes);
    for (size_t first = 0; first < count; first += block)
        for (size_t s = 0; s < samples; s++) {
            uint8_t *planar = raster_sample(shape, plane + s, x + first, y);
            uint8_t *mixed = pixels + (first * samples + s) * bytes;
            copy_entries(to_planes ? planar : mixed, to_planes ? near : far,
                         to_planes ? mixed : planar, to_planes ? far : near,
                         min_size(block, count - first), bytes);
        }
}

void raster_set_pixels(const raster *shape, size_t plane, size_t samples, size_t x, size_t y,
                       size_t count, const void *pixels)
{
    move_pixels(shape, plane, samples, x, y, count, (uint8_t *)pixels, true);
}

void raster_get_row(const raster *shape, size_t plane, size_t samples, size_t y, void *pixels)
{
    move_pixels(shape, plane, samples, 0, y, shape->width, pixels, false);
    size_t bytes = entry_bytes(shape->type);
    if (shape->order.inverted && plane % page_samples(&shape->order) == 0)
        for (size_t x = 0; x < shape->width; x++)
            for (size_t i = 0; i < bytes; i++)
                ((uint8_t *)pixels)[x * samples * bytes + i] ^= 0xff;
}
