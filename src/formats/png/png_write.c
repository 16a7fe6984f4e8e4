/* Writing a PNG. Each strip is filtered and deflated alone, into an IDAT chunk of its own; together
 * they make one zlib stream. */
#include "formats/png/png.h"

#include "formats/common/deflate.h"
#include "formats/common/strips.h"

enum { FILTER_PAETH = 4, ADLER_MODULUS = 65521 };

typedef struct {
    const svdimg_image *image;
    size_t row_bytes;
    strip_plan strips;
    uint32_t *checksums; /* the Adler-32 of each strip */
} png_writing;

/* Each row has a byte that names its filter. */
static size_t filtered_bytes(const png_writing *writing, size_t index)
{
    strip_span strip = strip_at(writing->strips, index);
    return (strip.end - strip.top) * (1 + writing->row_bytes);
}

/* The scratch holds three rows and the filtered strip. */
static void code_strip(void *job, size_t index, void *scratch, byte_buffer *out)
{
    const png_writing *writing = job;
    strip_span strip = strip_at(writing->strips, index);
    size_t size = writing->row_bytes, step = size / writing->image->width;
    uint8_t *spare = scratch;
    uint8_t *rows[] = {spare + size, spare + 2 * size}, *filtered = spare + 3 * size;
    if (strip.top > 0)
        get_file_row(writing->image, strip.top - 1, spare, rows[(strip.top - 1) % 2]);
    else
        memset(rows[1], 0, size);
    for (size_t y = strip.top; y < strip.end; y++) {
        uint8_t *to = filtered + (y - strip.top) * (1 + size);
        get_file_row(writing->image, y, spare, rows[y % 2]);
        to[0] = FILTER_PAETH;
        SIMD_CALL(filter_row)(rows[y % 2], rows[1 - y % 2], size, step, to + 1);
    }
    writing->checksums[index] = libdeflate_adler32(1, filtered, filtered_bytes(writing, index));
    size_t begun = png_begin_chunk(out, "IDAT");
    if (index == 0)
        buffer_text(out, "\x78\x01"); /* zlib's header: deflate, a window of 32 KiB */
    append_deflated(out, reader_of(filtered, filtered_bytes(writing, index)), false);
    png_end_chunk(out, begun);
}

/* Adler-32 is two sums: of 1 and the bytes, and of what that has come to after each byte. */
static uint32_t joined_checksum(const png_writing *writing)
{
    uint64_t sum = 1, sum_of_sums = 0;
    for (size_t i = 0; i < writing->strips.count; i++) {
        uint64_t before = sum + ADLER_MODULUS - 1; /* each strip's own sum began from 1 too */
        sum_of_sums += (writing->checksums[i] >> 16) + before * filtered_bytes(writing, i);
        sum = (before + (writing->checksums[i] & 0xffff)) % ADLER_MODULUS;
    }
    return (uint32_t)(sum_of_sums % ADLER_MODULUS << 16 | sum);
}

svdimg_status png_write(picture_job *job, byte_buffer *file)
{
    const svdimg_image *image = &job->image;
    strip_plan strips = plan_cached_strips(image);
    SCOPED_BLOCK uint32_t *checksums = allocate(strips.count, sizeof *checksums);
    if (!checksums)
        return FAIL_MEMORY(job->context);
    png_writing writing = {image, interleaved_bytes(image), strips, checksums};
    buffer_reserve(file, writing.row_bytes * image->height / 3 * 2); /* enough for most photos */
    int colour_type = (image->channels == 3 ? PNG_COLOUR : 0) | (image->alpha ? PNG_ALPHA : 0);
    png_append_header(file,
                      (png_header){image->width, image->height, image->depth, colour_type, false});
    png_write_metadata(job, file);
    size_t scratch = 3 * writing.row_bytes + filtered_bytes(&writing, 0);
    TRY(append_strips(job->context, strips.count, scratch, code_strip, &writing, file));
    uint8_t ending[6] = {3, 0}; /* an empty last block, and the checksum */
    store_big_endian(ending + 2, joined_checksum(&writing), 4);
    png_append_chunk(file, "IDAT", ending, sizeof ending);
    png_append_chunk(file, "IEND", NULL, 0);
    return SVDIMG_OK;
}
