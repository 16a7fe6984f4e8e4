/* GIF: a header, and then pictures and extensions, whose data comes in pieces of up to 255 bytes.
 */
#include "formats/common/stb.h"
#include "formats/metadata/metadata.h"

enum { HEADER_BYTES = 13, AT_SIZE = 6, AT_FLAGS = 10 };
enum { LABEL_CONTROL = 0xf9, LABEL_COMMENT = 0xfe };

/* No code stands for more pixels than this, and the longest take over a byte. A screen may be
 * larger than its picture, so a small one is let through whatever the file's size. */
enum { MAX_PIXELS_PER_BYTE = 4096, FREE_PIXELS = 1 << 20 };

static void skip_palette(byte_reader *file, uint64_t flags)
{
    read_bytes(file, flags & 0x80 ? 6u << (flags & 7) : 0);
}

/* Joins them in `out`, unless that is NULL. */
static void read_pieces(byte_reader *file, byte_buffer *out)
{
    for (byte_reader piece; (piece = read_part(file, read_big_endian(file, 1))).left;)
        if (out)
            buffer_append(out, piece.data, piece.left);
}

static void read_extension(picture_job *job, byte_reader *file)
{
    enum { XMP_ENDING_BYTES = 258 };
    uint64_t label = read_big_endian(file, 1);
    bool is_xmp = skip_prefix(file, LITERAL("\x0bXMP DataXMP"));
    bool is_profile = skip_prefix(file, LITERAL("\x0bICCRGBG1012"));
    byte_reader start = *file;
    byte_buffer body = {0};
    read_pieces(file, &body);
    /* XMP is not cut into pieces. It has an ending that leads any reader of pieces to its close. */
    if (is_xmp)
        keep_item(job, SVDIMG_META_XMP,
                  read_part(&start, start.left - file->left - XMP_ENDING_BYTES));
    else if (is_profile)
        keep_buffer(job, SVDIMG_META_ICC, &body);
    else if (label == LABEL_COMMENT)
        keep_comment(job, &body);
    else if (label != LABEL_CONTROL && !starts_with(start, LITERAL("\x0bNETSCAPE2.0")))
        drop_metadata(job);
    buffer_free(&body);
}

static void read_extensions(picture_job *job, byte_reader *file)
{
    while (skip_prefix(file, LITERAL("!")))
        read_extension(job, file);
}

svdimg_status gif_read(picture_job *job, byte_reader file)
{
    byte_reader rest = reader_at(file, AT_SIZE);
    size_t width = read_little_endian(&rest, 2), height = read_little_endian(&rest, 2);
    skip_palette(&rest, read_little_endian(&rest, 3) & 0xff);
    read_extensions(job, &rest);
    bool has_picture = read_big_endian(&rest, 1) == ',';
    /* As in browsers, the screen grows to hold the picture, and what is left of it is clear. */
    size_t left = read_little_endian(&rest, 2), top = read_little_endian(&rest, 2);
    size_t right = left + read_little_endian(&rest, 2), bottom = top + read_little_endian(&rest, 2);
    width = max_size(width, right);
    height = max_size(height, bottom);
    if (has_picture && !rest.failed)
        TRY(image_check_size(job->context, width, height));
    skip_palette(&rest, read_big_endian(&rest, 1));
    read_bytes(&rest, 1);
    read_pieces(&rest, NULL);
    if (rest.failed || width * height > max_size(MAX_PIXELS_PER_BYTE * file.left, FREE_PIXELS))
        return FAIL(job->context, SVDIMG_DAMAGED,
                    "the GIF is cut off before the end of its pixels");
    if (!has_picture || right == left || bottom == top)
        return FAIL(job->context, SVDIMG_DAMAGED, "the GIF is damaged: it holds no picture");

    read_extensions(job, &rest);
    if (starts_with(rest, LITERAL(",")))
        return FAIL(job->context, SVDIMG_UNSUPPORTED,
                    "animated GIF is not read; for its first frame, " CONVERSION_HINT);
    if (rest.failed)
        return FAIL(job->context, SVDIMG_DAMAGED,
                    "the GIF is cut off, and may have had more frames");
    skip_prefix(&rest, LITERAL(";"));
    drop_trailer(job, rest);
    uint8_t header[HEADER_BYTES] = "GIF89a";
    memcpy(header + AT_SIZE, (uint16_t[]){htole16((uint16_t)width), htole16((uint16_t)height)}, 4);
    header[AT_FLAGS] = file.data[AT_FLAGS];
    /* Beside the samples, stb_image has a second screen and a byte for each pixel. */
    return stb_read(job,
                    (stb_picture){"GIF",
                                  {reader_of(header, sizeof header), reader_at(file, HEADER_BYTES)},
                                  width,
                                  height,
                                  .planes = 4,
                                  .depth = 8,
                                  .may_be_grey = true,
                                  .working_bytes = 5.0 * (double)(width * height)});
}
