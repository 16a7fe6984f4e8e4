/* What one page of a TIFF holds, and whether svdimg can read it. */
#include "formats/tiff/tiff.h"

static unsigned short_field(TIFF *tiff, uint32_t tag)
{
    uint16_t value = 0;
    libtiff.GetFieldDefaulted(tiff, tag, &value);
    return value;
}

static size_t long_field(TIFF *tiff, uint32_t tag)
{
    uint32_t value = 0;
    libtiff.GetFieldDefaulted(tiff, tag, &value);
    return value;
}

static svdimg_status choose_type(svdimg_context *context, unsigned format, tiff_page *page)
{
    size_t bits = page->bits;
    bool is_unsigned = format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID;
    if (is_unsigned && bits >= 1 && bits <= 16)
        page->shape.type = bits > 8 ? SVDIMG_ENTRIES_UINT16 : SVDIMG_ENTRIES_UINT8;
    else if (format == SAMPLEFORMAT_INT && bits == 16)
        page->shape.type = SVDIMG_ENTRIES_INT16;
    else if (format == SAMPLEFORMAT_IEEEFP && (bits == 32 || bits == 64))
        page->shape.type = bits == 32 ? SVDIMG_ENTRIES_FLOAT : SVDIMG_ENTRIES_DOUBLE;
    else
        return FAIL(context, SVDIMG_UNSUPPORTED,
                    "%zu-bit %s samples are not read; save them as " SAMPLE_TYPES, bits,
                    is_unsigned                     ? "unsigned"
                    : format == SAMPLEFORMAT_INT    ? "signed"
                    : format == SAMPLEFORMAT_IEEEFP ? "floating-point"
                                                    : "complex");
    return SVDIMG_OK;
}

static const char *colour_model_name(unsigned photometric)
{
    switch (photometric) {
    case PHOTOMETRIC_PALETTE:
        return "a palette";
    case PHOTOMETRIC_SEPARATED:
        return "inks, such as CMYK,";
    case PHOTOMETRIC_YCBCR:
        return "YCbCr";
    case PHOTOMETRIC_CIELAB:
    case PHOTOMETRIC_ICCLAB:
    case PHOTOMETRIC_ITULAB:
        return "Lab colours";
    case PHOTOMETRIC_LOGL:
    case PHOTOMETRIC_LOGLUV:
        return "LogLuv colours";
    case PHOTOMETRIC_CFA:
        return "a camera's raw data";
    default:
        return "unusual colours";
    }
}

static bool palette_is_grey(tiff_directory tags)
{
    byte_reader map = directory_find(tags, TIFFTAG_COLORMAP).value;
    return map.left && memcmp(map.data, map.data + map.left / 3, map.left / 3 * 2) == 0;
}

/* Pages of other colour models than grey and RGB become one of those. */
static svdimg_status choose_tones(svdimg_context *context, TIFF *tiff, tiff_directory tags,
                                  tiff_page *page)
{
    file_order *order = &page->shape.order;
    unsigned photometric = (unsigned)order->photometric;
    bool has_bytes = page->bits == 8 && is_picture_type(page->shape.type);
    if (photometric <= PHOTOMETRIC_MINISBLACK ||
        (photometric == PHOTOMETRIC_RGB && page->samples >= 3))
        return SVDIMG_OK;
    order->photometric = PHOTOMETRIC_RGB;
    if (photometric == PHOTOMETRIC_PALETTE && page->samples == 1 &&
        is_picture_type(page->shape.type)) {
        /* ImageJ's indices are measurements, and its palette only a way to show them. */
        bool measured =
            has_bytes &&
            starts_with(directory_find(tags, TIFFTAG_IMAGEDESCRIPTION).value, LITERAL("ImageJ="));
        page->tones = measured ? TONES_PLAIN : TONES_PALETTE;
        order->photometric = measured                ? PHOTOMETRIC_PALETTE
                             : palette_is_grey(tags) ? PHOTOMETRIC_MINISBLACK
                                                     : PHOTOMETRIC_RGB;
        order->samples = order->photometric == PHOTOMETRIC_RGB ? 3 : 0;
    } else if (photometric == PHOTOMETRIC_SEPARATED && page->samples == 4 && has_bytes &&
               short_field(tiff, TIFFTAG_INKSET) == INKSET_CMYK) {
        page->tones = TONES_INKS;
    } else if (photometric == PHOTOMETRIC_YCBCR && page->samples == 3 && has_bytes) {
        bool is_jpeg = short_field(tiff, TIFFTAG_COMPRESSION) == COMPRESSION_JPEG;
        page->tones = is_jpeg && !page->planar ? TONES_PLAIN : TONES_YCBCR;
    } else {
        return FAIL(context, SVDIMG_UNSUPPORTED,
                    "a TIFF of %s in %zu samples of %zu bits is not read; save it as RGB",
                    colour_model_name(photometric), page->samples, page->bits);
    }
    return SVDIMG_OK;
}

/* A page is one frame if it is grey or RGB, with or without alpha. Otherwise each sample is. */
static void choose_frames(tiff_directory tags, bool has_no_data, tiff_page *page)
{
    raster *shape = &page->shape;
    file_order *order = &shape->order;
    tiff_tag extras = directory_find(tags, TIFFTAG_EXTRASAMPLES);
    size_t colours = order->photometric == PHOTOMETRIC_RGB ? 3 : 1;
    shape->count = page_samples(order);
    /* Old programs leave the tag out of RGBA. */
    double extra = extras.value.left                   ? tag_number(extras)
                   : colours == 3 && shape->count == 4 ? EXTRASAMPLE_UNASSALPHA
                                                       : EXTRASAMPLE_UNSPECIFIED;
    order->extra = shape->count > colours && extra <= EXTRASAMPLE_UNASSALPHA ? (int)extra : 0;
    shape->alpha = shape->count == colours + 1 && is_picture_type(shape->type) &&
                   (order->extra || page->tones == TONES_INKS);
    shape->channels = shape->count == colours + shape->alpha ? (int)colours : 1;
    page->premultiplied = shape->alpha && order->extra == EXTRASAMPLE_ASSOCALPHA;
    if (shape->alpha)
        order->extra = page->tones == TONES_INKS ? EXTRASAMPLE_UNSPECIFIED : EXTRASAMPLE_UNASSALPHA;
    page->inverted = order->photometric == PHOTOMETRIC_MINISWHITE && raster_frames(shape) == 1 &&
                     is_picture_type(shape->type) && !has_no_data;
    order->inverted = page->inverted && page->bits % 8 == 0;
    if (page->inverted && !order->inverted)
        order->photometric = PHOTOMETRIC_MINISBLACK;
}

/* Before any memory is taken for the samples. A piece with neither offset nor bytes is one that
 * GDAL has left out as empty. */
static svdimg_status check_pieces(svdimg_context *context, const tiff_stream *stream,
                                  tiff_directory tags, const tiff_page *page)
{
    tiff_tag offsets =
        directory_find(tags, page->tiled ? TIFFTAG_TILEOFFSETS : TIFFTAG_STRIPOFFSETS);
    size_t size = stream->in.left, count = piece_count(page);
    bool whole = count <= size && !offsets.value.failed;
    for (uint32_t i = 0; whole && i < count; i++) {
        uint64_t offset = libtiff.GetStrileOffset(stream->tiff, i);
        whole = offset <= size && libtiff.GetStrileByteCount(stream->tiff, i) <= size - offset;
    }
    return whole
               ? SVDIMG_OK
               : FAIL(context, SVDIMG_DAMAGED, "the TIFF is cut off before the end of its pixels");
}

static svdimg_status measure_pieces(svdimg_context *context, TIFF *tiff, tiff_page *page)
{
    const raster *shape = &page->shape;
    page->tiled = libtiff.IsTiled(tiff);
    page->piece_width = page->tiled ? long_field(tiff, TIFFTAG_TILEWIDTH) : shape->width;
    page->piece_height = page->tiled
                             ? long_field(tiff, TIFFTAG_TILELENGTH)
                             : min_size(long_field(tiff, TIFFTAG_ROWSPERSTRIP), shape->height);
    /* A tile may reach past the picture, but a vast one would only be a way to waste memory. */
    size_t longest = 2 * max_size(max_size(shape->width, shape->height), 1024);
    if (!page->piece_width || !page->piece_height || !page->samples ||
        max_size(page->piece_width, page->piece_height) > longest)
        return FAIL(context, SVDIMG_DAMAGED, "the TIFF's strips or tiles have an impossible size");
    return SVDIMG_OK;
}

svdimg_status tiff_describe_page(svdimg_context *context, const tiff_stream *stream,
                                 tiff_directory tags, bool has_no_data, tiff_page *page)
{
    TIFF *tiff = stream->tiff;
    *page = (tiff_page){
        .offset = tags.offset,
        .shape = {long_field(tiff, TIFFTAG_IMAGEWIDTH),
                  .height = long_field(tiff, TIFFTAG_IMAGELENGTH)},
        .samples = short_field(tiff, TIFFTAG_SAMPLESPERPIXEL),
        .bits = short_field(tiff, TIFFTAG_BITSPERSAMPLE),
    };
    page->planar =
        page->samples > 1 && short_field(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    uint16_t photometric = page->samples == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK;
    libtiff.GetField(tiff, TIFFTAG_PHOTOMETRIC, &photometric);
    page->shape.order = (file_order){SVDIMG_TIFF, 0, page->samples > 1 ? page->samples : 0,
                                     page->planar, .photometric = photometric};
    unsigned compression = short_field(tiff, TIFFTAG_COMPRESSION);
    if (!libtiff.IsCODECConfigured((uint16_t)compression))
        return FAIL(context, SVDIMG_UNSUPPORTED,
                    "libtiff can't unpack this TIFF's compression, number %u; save it with deflate",
                    compression);
    if (long_field(tiff, TIFFTAG_IMAGEDEPTH) > 1)
        return FAIL(context, SVDIMG_UNSUPPORTED,
                    "a TIFF with a volume in one page is not read; save a page for each slice");
    TRY(image_check_size(context, page->shape.width, page->shape.height));
    TRY(choose_type(context, short_field(tiff, TIFFTAG_SAMPLEFORMAT), page));
    TRY(measure_pieces(context, tiff, page));
    TRY(choose_tones(context, tiff, tags, page));
    if (has_no_data && page->tones != TONES_PLAIN)
        return FAIL(
            context, SVDIMG_UNSUPPORTED,
            "a TIFF with a no-data value and %s is not read; try gdal_translate -expand rgba",
            colour_model_name(photometric));
    choose_frames(tags, has_no_data, page);
    return check_pieces(context, stream, tags, page);
}
