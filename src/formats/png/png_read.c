/* The walk over a PNG's chunks: what is refused, what is passed over, and what is kept. */
#include "formats/png/png.h"

#include "base/context.h"
#include "image/image.h"

typedef struct {
    svdimg_context *context;
    png_pixels pixels;
    svdimg_metadata metadata;
    unsigned *notices;
} png_reading;

static bool is_type(const png_chunk *chunk, const char *type)
{
    return strcmp(chunk->type, type) == 0;
}

static bool is_critical(const png_chunk *chunk)
{
    return chunk->type[0] >= 'A' && chunk->type[0] <= 'Z';
}

static bool allows_bits(int colour_type, int bits)
{
    bool packed = bits == 1 || bits == 2 || bits == 4;
    if (colour_type == (PNG_COLOUR | PNG_INDEXED))
        return packed || bits == 8;
    return (colour_type & ~(PNG_COLOUR | PNG_ALPHA)) == 0 &&
           (bits == 8 || bits == 16 || (packed && colour_type == 0));
}

static svdimg_status read_header(svdimg_context *context, byte_reader *file, png_pixels *pixels)
{
    if (!skip_prefix(file, LITERAL(PNG_SIGNATURE)) && file->left >= sizeof PNG_SIGNATURE)
        return FAIL(context, SVDIMG_DAMAGED,
                    "the PNG's signature is damaged, as if it had been copied as text; copy it "
                    "again in binary mode");
    png_chunk chunk;
    pixels->apple = png_next_chunk(file, &chunk) && is_type(&chunk, "CgBI");
    if (pixels->apple)
        png_next_chunk(file, &chunk);
    if (file->failed)
        return FAIL(context, SVDIMG_DAMAGED, "the PNG is cut off in its header");
    png_header *header = &pixels->header;
    header->width = read_big_endian(&chunk.body, 4);
    header->height = read_big_endian(&chunk.body, 4);
    header->bits = (int)read_big_endian(&chunk.body, 1);
    header->colour_type = (int)read_big_endian(&chunk.body, 1);
    uint64_t methods = read_big_endian(&chunk.body, 3); /* of deflating, filtering, interlacing */
    header->interlaced = methods == 1;
    if (!is_type(&chunk, "IHDR") || !chunk.intact || chunk.body.failed || methods > 1 ||
        !allows_bits(header->colour_type, header->bits))
        return FAIL(context, SVDIMG_DAMAGED, "the PNG's header is damaged");
    return image_check_size(context, header->width, header->height);
}

static svdimg_status read_chunk(png_reading *reading, png_chunk *chunk)
{
    svdimg_context *context = reading->context;
    png_pixels *pixels = &reading->pixels;
    if (!chunk->intact && (is_critical(chunk) || is_type(chunk, "tRNS") || is_type(chunk, "acTL")))
        return FAIL(context, SVDIMG_DAMAGED, "the PNG is damaged: its %s chunk fails its checksum",
                    chunk->type);
    if (!chunk->intact)
        *reading->notices |= SVDIMG_NOTICE_METADATA_DROPPED;
    else if (is_type(chunk, "IDAT"))
        buffer_append(&pixels->deflated, chunk->body.data, chunk->body.left);
    else if (is_type(chunk, "PLTE"))
        pixels->palette = chunk->body;
    else if (is_type(chunk, "tRNS"))
        pixels->transparency = chunk->body;
    else if (is_type(chunk, "acTL") && read_big_endian(&chunk->body, 4) > 1)
        return FAIL(context, SVDIMG_UNSUPPORTED,
                    "animated PNG is not read; for its first frame, " CONVERSION_HINT);
    else if (is_type(chunk, "gdAT")) /* a gain map */
        *reading->notices |= SVDIMG_NOTICE_EXTRA_PICTURES;
    else if (is_critical(chunk))
        return FAIL(context, SVDIMG_UNSUPPORTED,
                    "the PNG depends on a %s chunk that is unknown, or out of place", chunk->type);
    else
        return png_read_metadata(context, chunk, &reading->metadata, reading->notices);
    return SVDIMG_OK;
}

static svdimg_status read_picture(png_reading *reading, byte_reader file, svdimg_image *image)
{
    svdimg_context *context = reading->context;
    TRY(read_header(context, &file, &reading->pixels));
    buffer_reserve(&reading->pixels.deflated, file.left);
    png_chunk chunk;
    while (png_next_chunk(&file, &chunk) && !is_type(&chunk, "IEND"))
        TRY(read_chunk(reading, &chunk));
    if (has_content(file))
        *reading->notices |= SVDIMG_NOTICE_EXTRA_PICTURES;
    if (reading->pixels.deflated.failed)
        return FAIL_MEMORY(context);
    reading->pixels.profiled = svdimg_metadata_find(&reading->metadata, SVDIMG_META_ICC) != NULL;
    svdimg_status status = png_decode(context, &reading->pixels, image);
    /* A missing end does no harm if the pixels are all there, which their own checksum tells. */
    if (file.failed && status == SVDIMG_DAMAGED)
        return FAIL(context, status, "the PNG is cut off before the end of its pixels");
    if (file.failed && chunk.type[0] && !is_type(&chunk, "IEND"))
        *reading->notices |= SVDIMG_NOTICE_METADATA_DROPPED;
    return status;
}

svdimg_status png_read(svdimg_context *context, byte_reader file, svdimg_image *image,
                       unsigned *notices)
{
    png_reading reading = {.context = context, .notices = notices};
    svdimg_status status = read_picture(&reading, file, image);
    image->metadata = reading.metadata;
    buffer_free(&reading.pixels.deflated);
    return status;
}
