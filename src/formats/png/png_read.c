/* The walk over a PNG's chunks, for the checksums and the metadata. stb_image does the pixels. */
#include "formats/png/png.h"

#include "formats/common/stb.h"

#include <math.h>

/* Deflate never does better than this. */
enum { MAX_DEFLATE_RATIO = 1032, PALETTE_ENTRIES = 256 };

/* The parts of the file that the pixels come from. Each is empty where there is none. */
typedef struct {
    png_header header;
    byte_reader start; /* the signature and the header */
    byte_reader palette, transparency;
    byte_reader data; /* from the first IDAT chunk to the end of the last */
} png_parts;

static bool allows_bits(int colour_type, int bits)
{
    bool packed = bits == 1 || bits == 2 || bits == 4;
    if (colour_type == (PNG_COLOUR | PNG_INDEXED))
        return packed || bits == 8;
    return (colour_type & ~(PNG_COLOUR | PNG_ALPHA)) == 0 &&
           (bits == 8 || bits == 16 || (packed && colour_type == 0));
}

static svdimg_status read_header(svdimg_context *context, byte_reader *file, png_header *header)
{
    if (!skip_prefix(file, LITERAL(PNG_SIGNATURE)) && file->left >= sizeof PNG_SIGNATURE)
        return FAIL(context, SVDIMG_DAMAGED,
                    "the PNG's signature is damaged, as if it had been copied as text; copy it "
                    "again in binary mode");
    png_chunk chunk;
    bool apple = png_next_chunk(file, &chunk) && png_is(&chunk, "CgBI");
    if (apple)
        png_next_chunk(file, &chunk);
    if (file->failed)
        return FAIL(context, SVDIMG_DAMAGED, "the PNG is cut off in its header");
    header->width = read_big_endian(&chunk.body, 4);
    header->height = read_big_endian(&chunk.body, 4);
    header->bits = (int)read_big_endian(&chunk.body, 1);
    header->colour_type = (int)read_big_endian(&chunk.body, 1);
    uint64_t methods = read_big_endian(&chunk.body, 3); /* of deflating, filtering, interlacing */
    header->interlaced = methods == 1;
    if (!png_is(&chunk, "IHDR") || !chunk.intact || chunk.body.failed || methods > 1 ||
        !allows_bits(header->colour_type, header->bits) || (apple && header->bits == 16))
        return FAIL(context, SVDIMG_DAMAGED, "the PNG's header is damaged");
    return image_check_size(context, header->width, header->height);
}

static svdimg_status read_chunk(picture_job *job, png_chunk *chunk, png_parts *parts)
{
    bool critical = chunk->type[0] >= 'A' && chunk->type[0] <= 'Z';
    if (!chunk->intact && (critical || png_is(chunk, "tRNS acTL")))
        return FAIL(job->context, SVDIMG_DAMAGED,
                    "the PNG is damaged: its %s chunk fails its checksum", chunk->type);
    if (!chunk->intact)
        drop_metadata(job);
    else if (png_is(chunk, "PLTE"))
        parts->palette = chunk->body;
    else if (png_is(chunk, "tRNS"))
        parts->transparency = chunk->body;
    else if (png_is(chunk, "acTL") && read_big_endian(&chunk->body, 4) > 1)
        return FAIL(job->context, SVDIMG_UNSUPPORTED,
                    "animated PNG is not read; for its first frame, " CONVERSION_HINT);
    else if (png_is(chunk, "gdAT")) /* a gain map */
        drop_trailer(job, chunk->body);
    else if (!critical)
        png_read_metadata(job, chunk);
    else if (!png_is(chunk, "IDAT"))
        return FAIL(job->context, SVDIMG_UNSUPPORTED,
                    "the PNG depends on a %s chunk that is unknown, or out of place", chunk->type);
    else if (chunk->body.left)
        parts->data = between(parts->data.left ? parts->data.data : chunk->body.data - 8,
                              chunk->body.data + chunk->body.left + 4);
    return job->metadata_status;
}

/* stb_image refuses harmless faults in PLTE and tRNS, and leaves a short palette's other entries
 * unset, where viewers show black. So those two chunks are written afresh for it. */
static svdimg_status decode(picture_job *job, const png_parts *parts)
{
    png_header header = parts->header;
    bool indexed = header.colour_type & PNG_INDEXED, alpha = header.colour_type & PNG_ALPHA;
    int channels = header.colour_type & PNG_COLOUR ? 3 : 1, depth = header.bits == 16 ? 16 : 8;
    size_t key_bytes = parts->transparency.left, pixels = header.width * header.height;
    bool keyed = indexed ? key_bytes > 0 : !alpha && key_bytes == 2 * (size_t)channels;
    size_t stored_bytes = pixels * (size_t)((indexed ? 1 : channels + alpha) * header.bits) / 8;
    if (indexed && parts->palette.left < 3)
        return FAIL(job->context, SVDIMG_DAMAGED, "the PNG is damaged: its palette is missing");
    if (stored_bytes >= MAX_DEFLATE_RATIO * parts->data.left)
        return FAIL(job->context, SVDIMG_DAMAGED,
                    "the PNG is damaged: it has far too little data for %zu x %zu pixels",
                    header.width, header.height);
    SCOPED(buffer_free) byte_buffer start = {0};
    buffer_append(&start, parts->start.data, parts->start.left);
    if (indexed) {
        uint8_t palette[3 * PALETTE_ENTRIES] = {0};
        memcpy(palette, parts->palette.data, min_size(parts->palette.left / 3 * 3, sizeof palette));
        png_append_chunk(&start, "PLTE", palette, sizeof palette);
    }
    if (keyed)
        png_append_chunk(&start, "tRNS", parts->transparency.data,
                         min_size(key_bytes, PALETTE_ENTRIES));
    stb_picture picture = {
        "PNG",
        {reader_of_buffer(&start), parts->data, reader_of(LITERAL("\0\0\0\0IEND"))},
        header.width,
        header.height,
        channels + (alpha || keyed),
        depth,
        .may_be_grey = indexed};
    /* It gathers the data in a block that doubles, and interlacing adds a pass to the rows. */
    picture.working_bytes =
        fmax(2.0 * (double)parts->data.left,
             header.interlaced * 1.5 * (double)pixels * picture.planes * depth / 8);
    return stb_read(job, picture);
}

svdimg_status png_read(picture_job *job, byte_reader file)
{
    png_parts parts = {.start = file};
    TRY(read_header(job->context, &file, &parts.header));
    parts.start.left -= file.left;
    png_chunk chunk;
    while (png_next_chunk(&file, &chunk) && !png_is(&chunk, "IEND"))
        TRY(read_chunk(job, &chunk, &parts));
    drop_trailer(job, file);
    svdimg_status status = decode(job, &parts);
    /* A missing end does no harm if the pixels are all there, which their own checksum tells. */
    if (file.failed && status == SVDIMG_DAMAGED)
        return FAIL(job->context, status, "the PNG is cut off before the end of its pixels");
    if (file.failed && chunk.type[0] && !png_is(&chunk, "IEND"))
        drop_metadata(job);
    return status;
}
