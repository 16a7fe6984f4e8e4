/* From a PNG's deflated data to planes.
 *
 * Inflating and unfiltering can only run from first byte to last, so they are done here in the
 * fastest way. stb_image then turns the rows into samples, whatever their depth, palette and
 * transparency. It gets each strip as a small uncompressed PNG of its own, which lets it work on
 * every core, in the cache, and on pictures past its own size limit. */
#include "formats/png/png.h"

#include "base/context.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "formats/strips.h"

#include <libdeflate.h>
#include <stb_image.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_PASSES = 7, PALETTE_ENTRIES = 256, STORED_BLOCK_BYTES = 65535 };

/* Deflate never does better than this. */
enum { MAX_DEFLATE_RATIO = 1032 };

/* Room for the surplus data with which some programs end the pixels. */
enum { SURPLUS_BYTES = 1 << 20 };

/* The rows of this many strips, about 16 MB, go back to the system together. */
enum { STRIPS_PER_BATCH = 128 };

/* The pixels from (left, top) on, at these distances. Without interlacing there is one grid. */
typedef struct {
    size_t left, top, across, down;
} png_grid;

typedef struct {
    png_grid grid;
    size_t width, height;
    size_t row_bytes; /* with the byte that names the filter */
    size_t offset;    /* in the inflated data */
} png_pass;

typedef struct {
    const png_pixels *pixels;
    png_pass passes[MAX_PASSES];
    size_t pass_count, size;
    uint8_t *inflated;
    byte_buffer colours; /* PLTE and tRNS, put right for stb_image */
    svdimg_image *image;
    const png_pass *pass; /* the one at work */
    strip_plan strips;
    size_t first_strip; /* of the batch at work */
} png_decoding;

static size_t samples_per_pixel(int colour_type)
{
    if (colour_type & PNG_INDEXED)
        return 1;
    return (colour_type & PNG_COLOUR ? 3u : 1u) + (colour_type & PNG_ALPHA ? 1u : 0u);
}

static size_t bits_per_pixel(png_header header)
{
    return samples_per_pixel(header.colour_type) * (size_t)header.bits;
}

static void plan_passes(png_decoding *decoding)
{
    static const png_grid ADAM7[MAX_PASSES] = {{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8},
                                               {2, 0, 4, 4}, {0, 2, 2, 4}, {1, 0, 2, 2},
                                               {0, 1, 1, 2}};
    png_header header = decoding->pixels->header;
    for (size_t i = 0; i < (header.interlaced ? MAX_PASSES : 1); i++) {
        png_grid grid = header.interlaced ? ADAM7[i] : (png_grid){0, 0, 1, 1};
        if (grid.left >= header.width || grid.top >= header.height)
            continue;
        png_pass pass = {.grid = grid,
                         .width = divide_up(header.width - grid.left, grid.across),
                         .height = divide_up(header.height - grid.top, grid.down),
                         .offset = decoding->size};
        pass.row_bytes = 1 + divide_up(pass.width * bits_per_pixel(header), 8);
        decoding->size += pass.row_bytes * pass.height;
        decoding->passes[decoding->pass_count++] = pass;
    }
}

static svdimg_status inflate_rows(svdimg_context *context, png_decoding *decoding)
{
    const byte_buffer *deflated = &decoding->pixels->deflated;
    size_t room = decoding->size + min_size(decoding->size + 4096, SURPLUS_BYTES), used, size = 0;
    decoding->inflated = allocate(room, 1);
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    if (!decoding->inflated || !inflater) {
        libdeflate_free_decompressor(inflater);
        return FAIL_MEMORY(context);
    }
    enum libdeflate_result result = (decoding->pixels->apple ? libdeflate_deflate_decompress_ex
                                                             : libdeflate_zlib_decompress_ex)(
        inflater, deflated->data, deflated->size, decoding->inflated, room, &used, &size);
    libdeflate_free_decompressor(inflater);
    if (result != LIBDEFLATE_SUCCESS)
        return FAIL(context, SVDIMG_DAMAGED,
                    "the PNG is damaged: its pixels don't decompress, or fail their checksum");
    if (size < decoding->size)
        return FAIL(context, SVDIMG_DAMAGED, "the PNG is damaged: some of its rows are missing");
    return SVDIMG_OK;
}

static svdimg_status unfilter_pass(svdimg_context *context, const png_decoding *decoding)
{
    const png_pass *pass = decoding->pass;
    size_t step = divide_up(bits_per_pixel(decoding->pixels->header), 8);
    uint8_t *zeros = allocate_zeroed(pass->row_bytes, 1);
    if (!zeros)
        return FAIL_MEMORY(context);
    uint8_t *row = decoding->inflated + pass->offset, *above = zeros;
    size_t y = 0;
    for (; y < pass->height && row[0] <= FILTER_PAETH; y++, above = row, row += pass->row_bytes) {
        SIMD_CALL(unfilter_row)((png_filter)row[0], row + 1, above + 1, pass->row_bytes - 1, step);
        row[0] = FILTER_NONE;
    }
    release(zeros);
    return y == pass->height
               ? SVDIMG_OK
               : FAIL(context, SVDIMG_DAMAGED, "the PNG is damaged: a row has an unknown filter");
}

static bool has_transparency(const png_pixels *pixels)
{
    int type = pixels->header.colour_type;
    if (type & PNG_INDEXED)
        return pixels->transparency.left > 0;
    return !(type & PNG_ALPHA) && pixels->transparency.left == 2 * samples_per_pixel(type);
}

/* A palette of greys makes a grey picture, unless a profile gives them a tint. */
static bool is_grey(const png_pixels *pixels)
{
    if (!(pixels->header.colour_type & PNG_INDEXED))
        return !(pixels->header.colour_type & PNG_COLOUR);
    for (size_t i = 0; i + 3 <= pixels->palette.left; i += 3)
        if (memcmp(pixels->palette.data + i, pixels->palette.data + i + 1, 2) != 0)
            return false;
    return !pixels->profiled;
}

/* The palette is filled up with black, which is how viewers show an index past its end. */
static void append_colours(const png_pixels *pixels, byte_buffer *out)
{
    if (pixels->header.colour_type & PNG_INDEXED) {
        uint8_t palette[3 * PALETTE_ENTRIES] = {0};
        memcpy(palette, pixels->palette.data,
               min_size(pixels->palette.left / 3 * 3, sizeof palette));
        png_append_chunk(out, "PLTE", palette, sizeof palette);
    }
    if (has_transparency(pixels))
        png_append_chunk(out, "tRNS", pixels->transparency.data,
                         min_size(pixels->transparency.left, PALETTE_ENTRIES));
}

static uint8_t *inflated_row(const png_decoding *decoding, size_t row)
{
    return decoding->inflated + decoding->pass->offset + row * decoding->pass->row_bytes;
}

static void append_strip_file(const png_decoding *decoding, strip_span strip, byte_buffer *file)
{
    const png_pass *pass = decoding->pass;
    png_header header = decoding->pixels->header;
    byte_reader rows =
        reader_of(inflated_row(decoding, strip.top), (strip.end - strip.top) * pass->row_bytes);
    png_append_header(file, (png_header){pass->width, strip.end - strip.top, header.bits,
                                         header.colour_type, false});
    buffer_append(file, decoding->colours.data, decoding->colours.size);
    /* stb_image looks at neither of the two checksums, so zeros stand in for them. */
    buffer_big_endian(file, 2 + 5 * divide_up(rows.left, STORED_BLOCK_BYTES) + rows.left + 4, 4);
    buffer_text(file, "IDAT\x78\x01");
    while (rows.left) {
        size_t size = min_size(rows.left, STORED_BLOCK_BYTES);
        buffer_integer(file, size == rows.left, 1);
        buffer_integer(file, size, 2);
        buffer_integer(file, ~size, 2);
        buffer_append(file, read_bytes(&rows, size), size);
    }
    buffer_integer(file, 0, 8);
    png_append_chunk(file, "IEND", NULL, 0);
}

static void place_row(const png_decoding *decoding, size_t row, const void *samples)
{
    svdimg_image *image = decoding->image;
    png_grid grid = decoding->pass->grid;
    size_t y = grid.top + row * grid.down;
    if (grid.across == 1) {
        svdimg_image_set_row(image, y, samples);
        return;
    }
    size_t channels = (size_t)image->channels, count = (size_t)plane_count(image);
    for (size_t c = 0; c < count; c++) {
        void *to = plane_row(image, c < channels ? image->planes[c] : image->alpha, y);
        for (size_t x = 0; x < decoding->pass->width; x++)
            sample_set(to, image->depth, grid.left + x * grid.across,
                       sample_at(samples, image->depth, x * count + c));
    }
}

/* The scratch holds the strip's file, which never outgrows it. */
static size_t strip_file_bytes(const png_decoding *decoding)
{
    return decoding->strips.rows * decoding->pass->row_bytes + decoding->colours.size + 256;
}

static svdimg_status expand_strip(void *job, size_t index, void *scratch)
{
    const png_decoding *decoding = job;
    const svdimg_image *image = decoding->image;
    strip_span strip = strip_at(decoding->strips, decoding->first_strip + index);
    byte_buffer file = {.data = scratch, .capacity = strip_file_bytes(decoding)};
    append_strip_file(decoding, strip, &file);
    int width, height, stored, wanted = plane_count(image);
    uint8_t *samples =
        image->depth == 16
            ? (uint8_t *)stbi_load_16_from_memory(scratch, (int)file.size, &width, &height, &stored,
                                                  wanted)
            : stbi_load_from_memory(scratch, (int)file.size, &width, &height, &stored, wanted);
    if (!samples) /* the file is of our own making, so nothing else can be wrong */
        return SVDIMG_OUT_OF_MEMORY;
    size_t row_bytes = (size_t)width * (size_t)wanted * sample_bytes(image->depth);
    for (size_t row = strip.top; row < strip.end; row++)
        place_row(decoding, row, samples + (row - strip.top) * row_bytes);
    stbi_image_free(samples);
    return SVDIMG_OK;
}

/* The whole pages between the two stop taking memory, and lose their contents. */
static void discard_pages(uint8_t *start, const uint8_t *end)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), lead = -(uintptr_t)start % page;
    size_t size = (size_t)(end - start);
    if (size > lead)
        madvise(start + lead, (size - lead) / page * page, MADV_DONTNEED);
}

/* The rows shrink as the planes fill, so a large picture is not held twice. */
static svdimg_status expand_pass(svdimg_context *context, png_decoding *decoding)
{
    strip_plan strips = decoding->strips =
        plan_cached_strips(decoding->pass->height, 1 + interleaved_bytes(decoding->image));
    for (size_t first = 0; first < strips.count; first += STRIPS_PER_BATCH) {
        decoding->first_strip = first;
        if (first > 0)
            discard_pages(inflated_row(decoding, 0), inflated_row(decoding, first * strips.rows));
        TRY(parallel_for(context, min_size(STRIPS_PER_BATCH, strips.count - first),
                         strip_file_bytes(decoding), expand_strip, decoding));
    }
    return SVDIMG_OK;
}

static void undo_apple_order(svdimg_image *image)
{
    void *blue = image->planes[0];
    image->planes[0] = image->planes[2];
    image->planes[2] = blue;
    size_t peak = (size_t)sample_peak(image->depth);
    for (int c = 0; c < 3 && image->alpha; c++)
        for (size_t i = 0; i < image->width * image->height; i++) {
            size_t alpha = max_size((size_t)sample_at(image->alpha, image->depth, i), 1);
            size_t value =
                ((size_t)sample_at(image->planes[c], image->depth, i) * peak + alpha / 2);
            sample_set(image->planes[c], image->depth, i, (int)min_size(value / alpha, peak));
        }
}

static svdimg_status decode(svdimg_context *context, png_pixels *pixels, png_decoding *decoding)
{
    png_header header = pixels->header;
    int channels = is_grey(pixels) ? 1 : 3, depth = header.bits == 16 ? 16 : 8;
    bool alpha = header.colour_type & PNG_ALPHA || has_transparency(pixels);
    size_t plane_bytes = header.width * header.height * sample_bytes(depth);
    TRY(context_admit(context, (double)decoding->size + (double)plane_bytes * (channels + alpha)));
    TRY(inflate_rows(context, decoding));
    buffer_free(&pixels->deflated);
    append_colours(pixels, &decoding->colours);
    if (decoding->colours.failed)
        return FAIL_MEMORY(context);
    TRY(svdimg_image_create(context, header.width, header.height, channels, depth, alpha,
                            decoding->image));
    for (size_t i = 0; i < decoding->pass_count; i++) {
        decoding->pass = &decoding->passes[i];
        TRY(unfilter_pass(context, decoding));
        TRY(expand_pass(context, decoding));
    }
    if (pixels->apple && (header.colour_type & ~PNG_ALPHA) == PNG_COLOUR)
        undo_apple_order(decoding->image);
    return SVDIMG_OK;
}

svdimg_status png_decode(svdimg_context *context, png_pixels *pixels, svdimg_image *image)
{
    png_decoding decoding = {.pixels = pixels, .image = image};
    plan_passes(&decoding);
    if (pixels->header.colour_type & PNG_INDEXED && pixels->palette.left < 3)
        return FAIL(context, SVDIMG_DAMAGED, "the PNG is damaged: its palette is missing");
    if (decoding.size > MAX_DEFLATE_RATIO * pixels->deflated.size)
        return FAIL(context, SVDIMG_DAMAGED,
                    "the PNG is damaged: it has far too little data for %zu x %zu pixels",
                    pixels->header.width, pixels->header.height);
    svdimg_status status = decode(context, pixels, &decoding);
    release(decoding.inflated);
    buffer_free(&decoding.colours);
    return status;
}
