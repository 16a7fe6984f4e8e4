/* The pages of a TIFF taken together. */
#include "formats/tiff/tiff.h"

#include <locale.h>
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
    locale_t plain = text.left ? newlocale(LC_ALL_MASK, "C", (locale_t)0) : (locale_t)0;
    if (!plain)
        return false;
    memcpy(digits, text.data, min_size(text.left, sizeof digits - 1));
    *value = strtod_l(digits, &end, plain);
    freelocale(plain);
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

static svdimg_status add_page(svdimg_context *context, const tiff_stream *stream, size_t number,
                              tiff_file *tiff)
{
    tiff_directory tags = directory_at(tiff->file, libtiff.CurrentDirOffset(stream->tiff));
    double kind = tag_number(directory_find(tags, TIFFTAG_SUBFILETYPE));
    unsigned flags = kind < 8 ? (unsigned)kind : 0;
    if (flags & FILETYPE_REDUCEDIMAGE || directory_find(tags, TIFFTAG_SUBIFD).value.left)
        tiff->notices |= SVDIMG_NOTICE_EXTRA_PICTURES;
    if (flags & FILETYPE_REDUCEDIMAGE)
        return SVDIMG_OK;
    if (flags & FILETYPE_MASK)
        return FAIL(context, SVDIMG_UNSUPPORTED,
                    "a TIFF with a mask in a page of its own is not read; make the mask an alpha "
                    "band, or a no-data value");
    if (page_count(tiff) == SVDIMG_MAX_FRAMES)
        return FAIL(context, SVDIMG_OVER_LIMIT, "the TIFF has over %d pages", SVDIMG_MAX_FRAMES);
    if (!tiff->pages.size)
        tiff->has_no_data =
            parse_number(directory_find(tags, TIFFTAG_GDAL_NODATA).value, &tiff->no_data);
    tiff_page page;
    TRY(tiff_describe_page(context, stream, tiff->has_no_data, &page));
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

/* Without mapping, so that the stream sees a read past its end. */
static svdimg_status add_pages(svdimg_context *context, tiff_stream *stream, tiff_file *tiff)
{
    bool found = tiff_open(context, stream, "rm");
    for (size_t number = 1;; number++) {
        if (!found ||
            directory_at(tiff->file, libtiff.CurrentDirOffset(stream->tiff)).entries.failed)
            return damaged(context, stream, number);
        TRY(add_page(context, stream, number, tiff));
        if (libtiff.LastDirectory(stream->tiff))
            return stream->ran_out ? damaged(context, stream, number) : SVDIMG_OK;
        stream->cause[0] = 0;
        found = libtiff.ReadDirectory(stream->tiff);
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
    if (!is_camera_raw(file)) {
        tiff_stream stream = {.in = file};
        svdimg_status status = add_pages(context, &stream, tiff);
        tiff_close(&stream);
        TRY(status);
    }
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
