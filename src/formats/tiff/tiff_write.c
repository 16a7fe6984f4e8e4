/* Writing a TIFF, deflated. ISA-L packs the strips on every core, and libtiff lays out the file.
 * Then each page that has metadata gets a new directory: libtiff's tags, and the copied ones. */
#include "formats/tiff/tiff.h"

#include "base/scoped.h"
#include "formats/common/deflate.h"
#include "formats/common/strips.h"
#include "formats/metadata/metadata.h"

enum { STRIP_BYTES = 128 << 10, SIZE_BYTES = 4 };

typedef struct {
    const raster *shape;
    const picture_job *pages;
    bool big_endian;
    size_t samples, row_bytes; /* of a strip */
    strip_plan strips;
    size_t first; /* the number of the first strip that is being coded, among those of all pages */
} tiff_writing;

/* TIFF's predictor 2. The one for floats is left out, as many readers lack it. */
static void take_differences(const void *restrict row, size_t count, size_t step, int depth,
                             void *restrict to)
{
    memcpy(to, row, step * sample_bytes(depth));
    for (size_t i = step; i < count && depth == 8; i++)
        sample_set(to, 8, i, sample_at(row, 8, i) - sample_at(row, 8, i - step));
    for (size_t i = step; i < count && depth == 16; i++)
        sample_set(to, 16, i, sample_at(row, 16, i) - sample_at(row, 16, i - step));
}

/* Appends the strip's size, and the strip. The scratch holds a row more than it. */
static void code_strip(void *job, size_t index, void *scratch, byte_buffer *out)
{
    const tiff_writing *writing = job;
    const raster *shape = writing->shape;
    index += writing->first;
    strip_span strip = strip_at(writing->strips, index % writing->strips.count);
    size_t plane = index / writing->strips.count * writing->samples;
    size_t bytes = entry_bytes(shape->type), size = (strip.end - strip.top) * writing->row_bytes;
    uint8_t *rows = (uint8_t *)scratch + writing->row_bytes, *row = rows;
    for (size_t y = strip.top; y < strip.end; y++, row += writing->row_bytes) {
        raster_get_row(shape, plane, writing->samples, y, is_float(shape->type) ? row : scratch);
        if (!is_float(shape->type))
            take_differences(scratch, shape->width * writing->samples, writing->samples,
                             8 * (int)bytes, row);
    }
    if (writing->big_endian != (BYTE_ORDER == BIG_ENDIAN))
        swap_entries(rows, size / bytes, bytes);
    buffer_extend(out, SIZE_BYTES);
    append_deflated(out, reader_of(rows, size), true);
    if (!out->failed)
        store_big_endian(out->data, out->size - SIZE_BYTES, SIZE_BYTES);
}

static bool describe_page(TIFF *tiff, const tiff_writing *writing, size_t page)
{
    const raster *shape = writing->shape;
    const file_order *order = &shape->order;
    size_t samples = page_samples(order);
    size_t extras = samples - (order->photometric == PHOTOMETRIC_RGB ? 3 : 1);
    uint16_t *kinds = allocate_zeroed(extras + 1, sizeof *kinds);
    if (!kinds)
        return false;
    kinds[0] = (uint16_t)order->extra;
    tiff_directory tags = first_directory(item_of(&writing->pages[page].image, SVDIMG_META_EXIF));
    bool lost_palette =
        order->photometric == PHOTOMETRIC_PALETTE && !directory_find(tags, TIFFTAG_COLORMAP).number;
    const uint32_t fields[][2] = {
        {TIFFTAG_IMAGEWIDTH, (uint32_t)shape->width},
        {TIFFTAG_IMAGELENGTH, (uint32_t)shape->height},
        {TIFFTAG_BITSPERSAMPLE, 8 * (uint32_t)entry_bytes(shape->type)},
        {TIFFTAG_SAMPLESPERPIXEL, (uint32_t)samples},
        {TIFFTAG_SAMPLEFORMAT, is_float(shape->type)          ? SAMPLEFORMAT_IEEEFP
                               : is_picture_type(shape->type) ? SAMPLEFORMAT_UINT
                                                              : SAMPLEFORMAT_INT},
        {TIFFTAG_PHOTOMETRIC, lost_palette ? PHOTOMETRIC_MINISBLACK : (uint32_t)order->photometric},
        {TIFFTAG_PLANARCONFIG, order->planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG},
        {TIFFTAG_ROWSPERSTRIP, (uint32_t)writing->strips.rows},
        {TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE},
        {TIFFTAG_PREDICTOR, is_float(shape->type) ? PREDICTOR_NONE : PREDICTOR_HORIZONTAL},
    };
    bool done = true;
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        done = done && libtiff.SetField(tiff, fields[i][0], fields[i][1]);
    done = done && (!extras || libtiff.SetField(tiff, TIFFTAG_EXTRASAMPLES, (int)extras, kinds));
    release(kinds);
    return done;
}

/* Strips are coded a few megabytes at a time, whichever pages they belong to. */
static svdimg_status write_pages(svdimg_context *context, tiff_writing *writing, TIFF *tiff)
{
    SCOPED(buffer_free) byte_buffer coded = {0};
    enum { STRIPS_AT_A_TIME = 128 };
    const file_order *order = &writing->shape->order;
    size_t to_a_page = (order->planar ? page_samples(order) : 1) * writing->strips.count;
    size_t total = max_size(order->pages, 1) * to_a_page;
    for (size_t index = 0; index < total;) {
        writing->first = index;
        coded.size = 0;
        TRY(append_strips(context, min_size(STRIPS_AT_A_TIME, total - index),
                          (writing->strips.rows + 1) * writing->row_bytes, code_strip, writing,
                          &coded));
        bool done = !coded.failed;
        for (byte_reader rest = reader_of_buffer(&coded); rest.left && done; index++) {
            byte_reader strip = read_part(&rest, read_big_endian(&rest, SIZE_BYTES));
            size_t number = index % to_a_page;
            done = (number || describe_page(tiff, writing, index / to_a_page)) &&
                   libtiff.WriteRawStrip(tiff, (uint32_t)number, (void *)strip.data,
                                         (tmsize_t)strip.left) >= 0 &&
                   (number + 1 < to_a_page || libtiff.WriteDirectory(tiff));
        }
        if (!done)
            return FAIL_MEMORY(context);
    }
    return SVDIMG_OK;
}

static void add_metadata(const raster *shape, picture_job *pages, size_t count,
                         const double *no_data, byte_buffer *file)
{
    byte_reader written = reader_of_buffer(file);
    tiff_form form = tiff_form_of(written);
    directory_chain chain = {form, .base = round_up(file->size, 2)};
    byte_buffer number = {0};
    if (no_data)
        buffer_printf(&number, "%.17g%c", *no_data, 0);
    tiff_directory page = first_directory(written);
    for (picture_job *job = pages; job < pages + count; job++) {
        tiff_directory following = directory_at(written, page.next);
        tag_list list = {0};
        byte_buffer values[TIFF_OWN_VALUES] = {0};
        for (tiff_tag tag; directory_next(&page, &tag);)
            tag_list_add(&list, tag);
        tiff_list_tags(job, shape, &list, values);
        if (no_data)
            tag_list_add(&list, (tiff_tag){TIFFTAG_GDAL_NODATA, TIFF_ASCII,
                                           reader_of_buffer(&number), .file = {0}});
        directory_append(&chain, &list);
        if (list.dropped)
            drop_metadata(job);
        for (size_t i = 0; i < TIFF_OWN_VALUES; i++)
            buffer_free(&values[i]);
        page = following;
    }
    file->failed |= number.failed;
    buffer_free(&number);
    chain_finish(&chain, file);
}

svdimg_status tiff_write_raster(svdimg_context *context, const raster *shape, picture_job *pages,
                                const double *no_data, byte_buffer *file)
{
    TRY(libtiff_load(context));
    size_t samples = page_samples(&shape->order), count = shape->count / samples;
    if (samples > UINT16_MAX)
        return FAIL(context, SVDIMG_OVER_LIMIT, "a TIFF has at most 65535 samples to a pixel");
    tiff_writing writing = {shape, pages,
                            tiff_form_of(item_of(&pages->image, SVDIMG_META_EXIF)).big_endian,
                            .samples = shape->order.planar ? 1 : samples};
    writing.row_bytes = shape->width * writing.samples * entry_bytes(shape->type);
    writing.strips = plan_strips(shape->height, divide_up(STRIP_BYTES, writing.row_bytes));
    size_t size = shape->count / writing.samples * shape->height * writing.row_bytes, most = size;
    bool has_metadata = no_data;
    for (size_t i = 0; i < count; i++) {
        TRY(profile_from_png_chunks(&pages[i]));
        const svdimg_metadata *metadata = &pages[i].image.metadata;
        for (size_t item = 0; item < metadata->count; item++) {
            most += metadata->items[item].bytes.size;
            has_metadata |= metadata->items[item].kind != SVDIMG_META_ARRANGEMENT;
        }
    }
    /* Plain TIFF ends at 4 GiB, and deflating noise makes it an eighth longer at worst. */
    char mode[] = {'w', writing.big_endian ? 'b' : 'l', most > (size_t)3 << 30 ? '8' : 0, 0};
    buffer_reserve(file, size / 3 * 2);
    SCOPED(tiff_close) tiff_stream stream = {.out = file};
    if (!tiff_open(context, &stream, mode))
        return FAIL_MEMORY(context);
    TRY(write_pages(context, &writing, stream.tiff));
    tiff_close(&stream);
    if (has_metadata)
        add_metadata(shape, pages, count, no_data, file);
    return SVDIMG_OK;
}
