#include "formats/raster/raster.h"

#include "image/rows.h"

/* Pixels of many samples are sorted this many at a time, which stay in the cache. */
enum { BLOCK = 64, MOST_VECTOR_PLANES = 4 };

size_t entry_bytes(svdimg_entry_type type)
{
    static const uint8_t BYTES[] = {1, 1, 2, 2, 4, 8};
    return BYTES[type];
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
    if (samples > 1 && samples <= MOST_VECTOR_PLANES && bytes <= 2 && (uintptr_t)pixels % bytes == 0) {
        void *rows[MOST_VECTOR_PLANES];
        for (size_t s = 0; s < samples; s++)
            rows[s] = raster_sample(shape, plane + s, x, y);
        if (to_planes)
            SIMD_CALL(split_row)(pixels, count, 8 * (int)bytes, (int)samples, rows);
        else
            SIMD_CALL(merge_row)(rows, count, 8 * (int)bytes, (int)samples, pixels);
        return;
    }
    ptrdiff_t near = (ptrdiff_t)bytes, far = (ptrdiff_t)(samples * bytes);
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

svdimg_status raster_create_picture(picture_job *job, raster *shape,
                                    void *planes[SVDIMG_MAX_CHANNELS + 1])
{
    if (shape->count > frame_planes(shape))
        return FAIL(job->context, SVDIMG_UNSUPPORTED,
                    "this is a stack of %zu frames, not one picture; svdimg pca analyses a stack",
                    shape->count / frame_planes(shape));
    if (!has_levels(shape->type))
        return FAIL(job->context, SVDIMG_UNSUPPORTED,
                    "its samples are signed or floating-point, and a picture's are not");
    TRY(create_planes(job, shape->width, shape->height, shape->channels,
                      8 * (int)entry_bytes(shape->type), shape->alpha));
    memcpy(planes, job->image.planes, sizeof job->image.planes);
    planes[shape->channels] = job->image.alpha;
    shape->planes = planes;
    return arrangement_keep(job->context, &shape->order, &job->image.metadata);
}
