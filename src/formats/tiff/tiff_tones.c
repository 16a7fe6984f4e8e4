/* From the samples that a page stores to those of a picture. */
#include "formats/tiff/tiff.h"

#include "base/memory.h"

/* Some programs write a palette's colours from 0 to 255, not to 65535. */
static void read_palette(tiff_tag map, size_t levels, size_t channel, int depth, uint16_t *table)
{
    bool is_narrow = true;
    for (size_t i = 0; i < 3 * levels && is_narrow; i++)
        is_narrow = tag_integer(map, i) <= UINT8_MAX;
    for (size_t i = 0; i < levels; i++) {
        uint64_t colour = tag_integer(map, channel * levels + i) * (is_narrow ? 257 : 1);
        table[i] = (uint16_t)(colour >> (16 - depth));
    }
}

/* Grey of 9 to 15 bits is a sensor's counts, which keep their values. */
static void make_ramp(const tiff_page *page, bool inverted, int depth, uint16_t *table)
{
    uint64_t most = (1u << page->bits) - 1;
    bool is_counts = page->bits > 8 && frame_planes(&page->shape) == 1;
    uint64_t peak = is_counts ? most : (uint64_t)sample_peak(depth);
    for (uint64_t i = 0; i <= most; i++)
        table[i] = (uint16_t)(((inverted ? most - i : i) * peak + most / 2) / most);
}

/* It rounds down, as Pillow does. */
static void divide_by_alpha(void *const *planes, int channels, int depth, size_t pixels)
{
    size_t peak = (size_t)sample_peak(depth);
    for (size_t i = 0; i < pixels; i++) {
        size_t alpha = (size_t)sample_at(planes[channels], depth, i);
        for (int c = 0; c < channels && alpha < peak; c++) {
            size_t value = alpha ? (size_t)sample_at(planes[c], depth, i) * peak / alpha : 0;
            sample_set(planes[c], depth, i, (int)min_size(value, peak));
        }
    }
}

svdimg_status tiff_convert_tones(const tiff_file *tiff, size_t index)
{
    const tiff_page *page = page_at(tiff, index);
    void *const *planes = tiff->shape.planes + index * page->shape.count;
    size_t pixels = page->shape.width * page->shape.height;
    int depth = page->bits > 8 ? 16 : 8;
    bool indexed = page->tones == TONES_PALETTE, inks = page->tones == TONES_INKS;
    /* Bands, and samples with a no-data value, are numbers, and stay as they are. */
    bool is_picture = raster_frames(&page->shape) == 1 && !tiff->has_no_data;
    if (indexed || inks || page->inverted || (page->bits % 8 && is_picture)) {
        uint16_t *table = allocate((size_t)1 << page->bits, sizeof *table);
        if (!table)
            return SVDIMG_OUT_OF_MEMORY;
        /* A palette's indices are in the first plane, which therefore comes last. */
        for (size_t c = page->shape.count; c--;) {
            if (indexed)
                read_palette(
                    directory_find(directory_at(tiff->file, page->offset), TIFFTAG_COLORMAP),
                    (size_t)1 << page->bits, c, depth, table);
            else
                make_ramp(page, inks || (page->inverted && c == 0), depth, table);
            const void *from = planes[indexed ? 0 : c];
            void *to = planes[c];
            for (size_t i = 0; i < pixels; i++)
                sample_set(to, depth, i, table[sample_at(from, depth, i)]);
        }
        release(table);
    }
    if (page->premultiplied)
        divide_by_alpha(planes, page->shape.channels, depth, pixels);
    return SVDIMG_OK;
}
