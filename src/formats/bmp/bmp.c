/* BMP: a file header, one of several picture headers, colour masks or a palette, and rows. */
#include "formats/common/stb.h"
#include "formats/metadata/metadata.h"

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_WRITE_NO_STDIO
#include <stb_image_write.h>

/* The sizes of the headers, and places in the file. */
enum { FILE_HEADER = 14, OS2_HEADER = 12, V3_HEADER = 40, V4_HEADER = 108, V5_HEADER = 124 };
enum { AT_OFFSET = 10, AT_DENSITY = 38, AT_MASKS = 54, AT_COLOUR_SPACE = 70, AT_PROFILE = 126 };

enum { CODING_PLAIN, CODING_MASKS = 3, PALETTE_ENTRIES = 256 };

typedef struct {
    size_t offset, size, width, bits, coding;
    int64_t height; /* negative where the top row comes first */
    uint64_t masks[4];
} bmp_header;

static bmp_header read_header(byte_reader file)
{
    byte_reader fields = reader_at(file, AT_OFFSET), masks = reader_at(file, AT_MASKS);
    bmp_header header = {.offset = read_little_endian(&fields, 4),
                         .masks = {0xff0000, 0xff00, 0xff}};
    header.size = read_little_endian(&fields, 4);
    size_t side_bytes = header.size == OS2_HEADER ? 2 : 4;
    header.width = read_little_endian(&fields, side_bytes);
    header.height = (int32_t)read_little_endian(&fields, side_bytes);
    header.bits = read_little_endian(&fields, 4) >> 16;
    header.coding = header.size < V3_HEADER ? CODING_PLAIN : read_little_endian(&fields, 4);
    size_t mask_count = header.size >= V3_HEADER + 16 ? 4 : 3;
    for (size_t i = 0; i < mask_count && header.coding == CODING_MASKS; i++)
        header.masks[i] = read_little_endian(&masks, 4);
    return header;
}

/* stb_image misreads some headers, leaves a short palette's other entries unset, and takes the
 * spare byte of 32-bit pixels for alpha. So it gets a version 4 header and a whole palette. */
static void append_header(byte_buffer *out, bmp_header header, byte_reader file)
{
    size_t entries = header.bits <= 8 ? PALETTE_ENTRIES : 0;
    bool masked = header.bits == 32 || (header.bits == 16 && header.coding == CODING_MASKS);
    uint64_t fields[2 + V4_HEADER / 4] = {0,
                                          FILE_HEADER + V4_HEADER + 4 * entries,
                                          V4_HEADER,
                                          header.width,
                                          (uint64_t)header.height,
                                          header.bits << 16 | 1,
                                          masked ? CODING_MASKS : CODING_PLAIN};
    memcpy(fields + 2 + V3_HEADER / 4, header.masks, sizeof header.masks);
    buffer_append(out, LITERAL("BM\0\0\0\0"));
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        buffer_integer(out, fields[i], 4);
    byte_reader palette = reader_at(read_part(&file, header.offset), FILE_HEADER + header.size);
    for (size_t i = 0; i < entries; i++)
        buffer_integer(out, read_little_endian(&palette, header.size == OS2_HEADER ? 3 : 4), 4);
}

/* Returns whether the file has a profile, which then follows the rows. */
static bool keep_metadata(picture_job *job, bmp_header header, byte_reader file)
{
    byte_reader density = reader_at(file, AT_DENSITY), place = reader_at(file, AT_PROFILE);
    size_t across = read_little_endian(&density, 4), down = read_little_endian(&density, 4);
    if (header.size >= V3_HEADER)
        keep_density(job, (double)across, (double)down, true);
    if (header.size != V5_HEADER || !starts_with(reader_at(file, AT_COLOUR_SPACE), LITERAL("DEBM")))
        return false;
    byte_reader profile = reader_at(file, FILE_HEADER + read_little_endian(&place, 4));
    keep_item(job, SVDIMG_META_ICC, read_part(&profile, read_little_endian(&place, 4)));
    return true;
}

svdimg_status bmp_read(picture_job *job, byte_reader file)
{
    bmp_header header = read_header(file);
    if (header.size < OS2_HEADER || header.size > V5_HEADER)
        return SVDIMG_UNRECOGNISED;
    size_t bits = header.bits, height = (size_t)llabs(header.height);
    if (header.offset > file.left)
        return FAIL(job->context, SVDIMG_DAMAGED, "the BMP is cut off before its pixels");
    if ((header.coding != CODING_PLAIN && header.coding != CODING_MASKS) ||
        (header.size < V3_HEADER && header.size != OS2_HEADER) || header.masks[0] == 0x3ff00000 ||
        (bits != 1 && bits != 4 && (bits % 8 || bits == 0 || bits > 32)))
        return FAIL(
            job->context, SVDIMG_UNSUPPORTED,
            "a BMP that is compressed, or has an unusual depth, is not read; " CONVERSION_HINT);
    TRY(image_check_size(job->context, header.width, height));
    if (header.offset < FILE_HEADER + header.size + (bits <= 8 ? 3 : 0))
        return FAIL(job->context, SVDIMG_DAMAGED, "the BMP's header or palette is damaged");
    /* Rows are padded to whole words, though some programs leave the last one short. */
    size_t row_bytes = divide_up(header.width * bits, 8);
    byte_reader rest = reader_at(file, header.offset);
    byte_reader rows = read_part(&rest, round_up(row_bytes, 4) * (height - 1) + row_bytes);
    if (rows.failed)
        return FAIL(job->context, SVDIMG_DAMAGED,
                    "the BMP is cut off before the end of its pixels");
    if (!keep_metadata(job, header, file))
        drop_trailer(job, reader_at(rest, -row_bytes % 4));
    SCOPED(buffer_free) byte_buffer start = {0};
    append_header(&start, header, file);
    stb_picture picture = {"BMP",
                           {reader_of_buffer(&start), rows},
                           header.width,
                           height,
                           .planes = header.masks[3] ? 4 : 3,
                           .depth = 8,
                           .may_be_grey = true};
    return stb_read(job, picture);
}

static void append_to_file(void *file, void *data, int size)
{
    buffer_append(file, data, (size_t)size);
}

svdimg_status bmp_write(picture_job *job, byte_buffer *file)
{
    const svdimg_image *image = &job->image;
    /* stb_image_write keeps alpha only beside colour. */
    SCOPED(svdimg_pixels_free)
    svdimg_pixels pixels = {.channels = image->alpha ? 4 : image->channels};
    TRY(svdimg_image_to_pixels(job->context, image, &pixels));
    buffer_reserve(file, FILE_HEADER + V4_HEADER +
                             (max_size(pixels.stride, 3 * image->width) + 3) * image->height);
    stbi_write_bmp_to_func(append_to_file, file, (int)image->width, (int)image->height,
                           pixels.channels, pixels.data);
    byte_reader density = item_of(image, SVDIMG_META_DENSITY);
    bool in_metres = density.left && density.data[8] == 1;
    for (size_t i = 0; i < 8 && in_metres && !file->failed; i++)
        file->data[AT_DENSITY + i] = density.data[i ^ 3]; /* from big-endian to little */
    if (image->metadata.count > in_metres)
        drop_metadata(job);
    return SVDIMG_OK;
}
