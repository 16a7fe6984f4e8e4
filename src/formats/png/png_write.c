/* Writing a PNG. Each strip is filtered and deflated alone, into an IDAT chunk of its own; together
 * they make one zlib stream. */
#include "formats/png/png.h"

#include "base/context.h"
#include "base/memory.h"
#include "formats/png/deflate.h"
#include "formats/samples.h"
#include "formats/strips.h"

#include <libdeflate.h>

/* Neighbouring rows favour the same filter, so it is chosen only this often. */
enum { ROWS_PER_CHOICE = 8 };

/* Zeros before a row, for the pixel to the left of its first. */
enum { MARGIN = 64 };

enum { ADLER_MODULUS = 65521 };

typedef struct {
    const svdimg_image *image;
    size_t row_bytes;
    strip_plan strips;
    uint32_t *checksums; /* the Adler-32 of each strip */
} png_writing;

static size_t filtered_bytes(const png_writing *writing, strip_span strip)
{
    return (strip.end - strip.top) * (1 + writing->row_bytes);
}

static size_t padded_row_bytes(const png_writing *writing)
{
    return MARGIN + round_up(writing->row_bytes, MARGIN);
}

static void fetch_row(const png_writing *writing, size_t y, uint8_t *native, uint8_t *row)
{
    svdimg_image_get_row(writing->image, y, writing->image->depth == 16 ? native : row);
    if (writing->image->depth == 16)
        SIMD_CALL(copy_big_endian)(native, writing->row_bytes / 2, row);
}

static png_filter choose_filter(const uint8_t *row, const uint8_t *above, size_t size, size_t step,
                                uint8_t *trial)
{
    png_filter best = FILTER_PAETH;
    uint32_t least = UINT32_MAX;
    for (png_filter filter = FILTER_PAETH; filter > FILTER_NONE; filter--) {
        SIMD_CALL(filter_row)(filter, row, above, size, step, trial);
        uint32_t cost = SIMD_CALL(filtered_cost)(trial, size);
        if (cost < least) {
            least = cost;
            best = filter;
        }
    }
    return best;
}

/* `rows` has room for three padded rows. */
static void filter_strip(const png_writing *writing, strip_span strip, uint8_t *rows, uint8_t *out)
{
    size_t size = writing->row_bytes, step = size / writing->image->width;
    size_t padded = padded_row_bytes(writing);
    memset(rows, 0, 2 * padded);
    uint8_t *above = rows + MARGIN, *row = above + padded, *native = row + padded;
    if (strip.top > 0)
        fetch_row(writing, strip.top - 1, native, above);
    png_filter filter = FILTER_NONE;
    for (size_t y = strip.top; y < strip.end; y++, out += 1 + size) {
        fetch_row(writing, y, native, row);
        if ((y - strip.top) % ROWS_PER_CHOICE == 0)
            filter = choose_filter(row, above, size, step, out + 1);
        out[0] = (uint8_t)filter;
        SIMD_CALL(filter_row)(filter, row, above, size, step, out + 1);
        uint8_t *done = row;
        row = above;
        above = done;
    }
}

/* The scratch holds the rows, the deflater's memory, and the filtered strip, in that order. */
static void code_strip(void *job, size_t index, void *scratch, byte_buffer *out)
{
    const png_writing *writing = job;
    strip_span strip = strip_at(writing->strips, index);
    size_t size = filtered_bytes(writing, strip);
    uint8_t *memory = (uint8_t *)scratch + 3 * padded_row_bytes(writing);
    uint8_t *filtered = memory + deflate_memory_bytes(size);
    filter_strip(writing, strip, scratch, filtered);
    writing->checksums[index] = libdeflate_adler32(1, filtered, size);
    size_t begun = png_begin_chunk(out, "IDAT");
    if (index == 0)
        buffer_text(out, "\x78\x01"); /* zlib's header: deflate, a window of 32 KiB */
    deflate_piece(filtered, size, memory, out);
    png_end_chunk(out, begun);
}

/* Adler-32 is 1 plus the sum of the bytes, and the sum of that figure after each byte. */
static uint32_t joined_checksum(const png_writing *writing)
{
    uint64_t sum = 1, sum_of_sums = 0;
    for (size_t i = 0; i < writing->strips.count; i++) {
        uint64_t surplus = sum + ADLER_MODULUS - 1; /* over the 1 that the strip began from */
        size_t size = filtered_bytes(writing, strip_at(writing->strips, i));
        sum_of_sums =
            (sum_of_sums + (writing->checksums[i] >> 16) + surplus * size) % ADLER_MODULUS;
        sum = (surplus + (writing->checksums[i] & 0xffff)) % ADLER_MODULUS;
    }
    return (uint32_t)(sum_of_sums << 16 | sum);
}

static void append_end(const png_writing *writing, byte_buffer *file)
{
    size_t begun = png_begin_chunk(file, "IDAT");
    deflate_end(file);
    buffer_big_endian(file, joined_checksum(writing), 4);
    png_end_chunk(file, begun);
    png_append_chunk(file, "IEND", NULL, 0);
}

svdimg_status png_write(svdimg_context *context, const svdimg_image *image, byte_buffer *file,
                        unsigned *notices)
{
    png_writing writing = {.image = image, .row_bytes = interleaved_bytes(image)};
    writing.strips = plan_cached_strips(image->height, 1 + writing.row_bytes);
    writing.checksums = allocate(writing.strips.count, sizeof *writing.checksums);
    if (!writing.checksums)
        return FAIL_MEMORY(context);
    buffer_reserve(file, writing.row_bytes * image->height / 3 * 2); /* enough for most photos */
    int colour_type = (image->channels == 3 ? PNG_COLOUR : 0) | (image->alpha ? PNG_ALPHA : 0);
    png_append_header(file,
                      (png_header){image->width, image->height, image->depth, colour_type, false});
    png_write_metadata(image, file, notices);
    size_t most = filtered_bytes(&writing, strip_at(writing.strips, 0));
    size_t scratch = 3 * padded_row_bytes(&writing) + deflate_memory_bytes(most) + most;
    svdimg_status status =
        append_strips(context, writing.strips.count, scratch, code_strip, &writing, file);
    if (status == SVDIMG_OK)
        append_end(&writing, file);
    release(writing.checksums);
    return status;
}
