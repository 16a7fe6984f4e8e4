/* The pages of a TIFF taken together. */
#include "formats/tiff/tiff.h"

#include "base/scoped.h"

#include <stdlib.h>

enum { TAG_METAMORPH_PLANES = 33629 };

static svdimg_status damaged(svdimg_context *context, const tiff_stream *stream, size_t number)
{
    if (stream->ran_out)
        return FAIL(context, SVDIMG_DAMAGED, "the TIFF is cut off in or before page %zu", number);
    return FAIL(context, SVDIMG_DAMAGED, "page %zu of the TIFF is damaged: %s", number,
                stream->cause[0] ? stream->cause : "the pages form a loop");
}

/* The number that a text begins with, whatever the locale. */
static bool parse_number(byte_reader text, double *value)
{
    char digits[64] = {0}, *end = digits;
    if (!text.left)
        return false;
    memcpy(digits, text.data, min_size(text.left, sizeof digits - 1));
    *value = strtod_l(digits, &end, plain_locale());
    return end > digits;
}

/* Some programs describe only the first frame of a large stack, and put the rest behind it. */
static bool hides_frames(tiff_directory first)
{
    byte_reader text = directory_find(first, TIFFTAG_IMAGEDESCRIPTION).value;
    if (skip_prefix(&text, LITERAL("ImageJ=")))
        for (read_until(&text, '\n'); text.left; read_until(&text, '\n')) {
            double count;
            if (skip_prefix(&text, LITERAL("images=")) && parse_number(text, &count))
                return count > 1 &&
                       count > tag_number(directory_find(first, TIFFTAG_SAMPLESPERPIXEL));
        }
    return contains(text, LITERAL("\"truncated\": true")) ||
           tag_count(directory_find(first, TAG_METAMORPH_PLANES)) > 1;
}

static bool are_alike(const raster *a, const raster *b)
{
    return a->type == b->type && a->count == b->count && a->channels == b->channels &&
           a->alpha == b->alpha && a->order.inverted == b->order.inverted;
}

/* EXIF's thumbnail is a directory with no size. */
static bool is_preview(tiff_directory tags)
{
    return tag_integer(directory_find(tags, TIFFTAG_SUBFILETYPE), 0) & FILETYPE_REDUCEDIMAGE ||
           (directory_find(tags, TIFFTAG_JPEGIFOFFSET).number &&
            !directory_find(tags, TIFFTAG_IMAGEWIDTH).number);
}

static svdimg_status add_page(svdimg_context *context, tiff_stream *stream, tiff_directory tags,
                              size_t number, tiff_file *tiff)
{
    if (!libtiff.SetSubDirectory(stream->tiff, tags.offset) || stream->ran_out)
        return damaged(context, stream, number);
    if (tag_integer(directory_find(tags, TIFFTAG_SUBFILETYPE), 0) & FILETYPE_MASK)
        return FAIL(context, SVDIMG_UNSUPPORTED,
                    "a TIFF with a mask in a page of its own is not read; make the mask an alpha "
                    "band, or a no-data value");
    double no_data = 0;
    bool has_no_data = parse_number(directory_find(tags, TIFFTAG_GDAL_NODATA).value, &no_data);
    if (!tiff->pages.size) {
        tiff->has_no_data = has_no_data;
        tiff->no_data = no_data;
    } else if (has_no_data && isfinite(no_data) &&
               !(tiff->has_no_data && no_data == tiff->no_data)) {
        return FAIL(context, SVDIMG_UNSUPPORTED,
                    "page %zu has another no-data value than the first; tiffsplit parts them",
                    number);
    }
    tiff_page page;
    TRY(tiff_describe_page(context, stream, tags, tiff->has_no_data, &page));
    const tiff_page *first = tiff->pages.size ? page_at(tiff, 0) : &page;
    if (page.shape.width != first->shape.width || page.shape.height != first->shape.height)
        return FAIL(context, SVDIMG_UNSUPPORTED,
                    "page %zu is %zu x %zu, and the first is %zu x %zu; tiffsplit parts them",
                    number, page.shape.width, page.shape.height, first->shape.width,
                    first->shape.height);
    if (!are_alike(&page.shape, &first->shape))
        return FAIL(context, SVDIMG_UNSUPPORTED,
                    "page %zu differs from the first in the type or number of its samples; "
                    "tiffsplit parts them",
                    number);
    if (first != &page && (page.tones == TONES_INKS || first->tones == TONES_INKS))
        return FAIL(context, SVDIMG_UNSUPPORTED,
                    "a TIFF of several CMYK pages is not read; tiffsplit parts them");
    buffer_append(&tiff->pages, &page, sizeof page);
    return tiff->pages.failed ? FAIL_MEMORY(context) : SVDIMG_OK;
}

/* Without mapping, so that the stream sees a read past its end. A loop comes back to the last
 * directory whose number was a power of two. */
static svdimg_status add_pages(svdimg_context *context, tiff_file *tiff)
{
    SCOPED(tiff_close) tiff_stream stream = {.in = tiff->file};
    tiff_directory tags = first_directory(tiff->file);
    uint64_t marked = 0;
    if (!tiff_open(context, &stream, "rmh"))
        return damaged(context, &stream, 1);
    for (size_t number = 1;; number++, tags = directory_at(tiff->file, tags.next)) {
        if (number > (size_t)2 * SVDIMG_MAX_FRAMES)
            return FAIL(context, SVDIMG_OVER_LIMIT, "the TIFF has over %d pages",
                        SVDIMG_MAX_FRAMES);
        stream.ran_out = tags.is_cut_off;
        stream.cause[0] = 0;
        if (tags.is_cut_off || tags.offset == marked)
            return damaged(context, &stream, number);
        marked = number & (number - 1) ? marked : tags.offset;
        if (is_preview(tags) || directory_find(tags, TIFFTAG_SUBIFD).number)
            tiff->notices |= SVDIMG_NOTICE_EXTRA_PICTURES;
        if (!is_preview(tags))
            TRY(add_page(context, &stream, tags, number, tiff));
        if (!tags.next)
            return SVDIMG_OK;
    }
}

static bool is_camera_raw(byte_reader file)
{
    return directory_find(first_directory(file), TIFFTAG_DNGVERSION).value.left ||
           starts_with(reader_at(file, 8), LITERAL("CR\2\0"));
}

svdimg_status tiff_survey(svdimg_context *context, byte_reader file, tiff_file *tiff)
{
    *tiff = (tiff_file){.file = file};
    TRY(libtiff_load(context));
    if (!is_camera_raw(file))
        TRY(add_pages(context, tiff));
    size_t count = page_count(tiff);
    if (!count)
        return FAIL(context, SVDIMG_UNSUPPORTED,
                    "camera raw files, and TIFFs whose pages are all previews, are not read");
    if (count == 1 && hides_frames(directory_at(file, page_at(tiff, 0)->offset)))
        return FAIL(context, SVDIMG_UNSUPPORTED,
                    "this TIFF is a stack with a page for its first frame only, as ImageJ writes "
                    "past 4 GB and MetaMorph always; save it as BigTIFF or NPY");
    tiff->shape = page_at(tiff, 0)->shape;
    tiff->shape.count *= count;
    tiff->shape.order.pages = count > 1 ? count : 0;
    return SVDIMG_OK;
}

void tiff_free(tiff_file *tiff)
{
    buffer_free(&tiff->pages);
    raster_free(&tiff->shape);
}
