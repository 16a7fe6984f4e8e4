/* Unpacking the strips or tiles of a TIFF into planes. Each task opens the file for itself. */
#include "formats/tiff/tiff.h"

#include "base/parallel.h"

#include <math.h>
#include <stdatomic.h>

/* A task is worth the opening from this many bytes on. */
enum { TASK_BYTES = 256 << 10, MOST_TASKS_TO_A_PAGE = 64 };

typedef struct {
    const svdimg_context *context;
    const tiff_file *tiff;
    size_t tasks; /* to a page */
    atomic_bool failed;
    size_t failed_page;
    tiff_stream failure;
} decoding;

/* Samples of any width up to 16 bits, first bit first. */
static void unpack(const uint8_t *from, size_t bits, size_t count, void *to)
{
    uint32_t window = 0;
    for (size_t i = 0, held = 0; i < count; i++, held -= bits) {
        for (; held < bits; held += 8)
            window = window << 8 | *from++;
        sample_set(to, bits > 8 ? 16 : 8, i, (int)(window >> (held - bits) & ((1u << bits) - 1)));
    }
}

static void fill_empty_piece(const tiff_file *tiff, size_t size, uint8_t *piece)
{
    double value = tiff->has_no_data ? tiff->no_data : 0;
    int level = fabs(value) <= UINT16_MAX ? (int)value : 0;
    size_t bytes = entry_bytes(tiff->shape.type);
    const void *entry = bytes == 1   ? (const void *)&(uint8_t){(uint8_t)level}
                        : bytes == 2 ? (const void *)&(uint16_t){(uint16_t)level}
                        : bytes == 4 ? (const void *)&(float){(float)value}
                                     : &value;
    copy_entries(piece, (ptrdiff_t)bytes, entry, 0, size / bytes, bytes);
}

static size_t piece_bytes(const tiff_page *page)
{
    return piece_row_bytes(page) * page->piece_height;
}

/* A row of unpacked samples, and then a piece. */
static size_t row_room(const tiff_page *page)
{
    return page->bits % 8 ? round_up(page->piece_width * page->samples * sizeof(uint16_t), 8) : 0;
}

static bool read_piece(const tiff_file *tiff, size_t page_index, TIFF *handle, size_t index,
                       uint8_t *room)
{
    const tiff_page *page = page_at(tiff, page_index);
    const raster *shape = &tiff->shape;
    size_t place = index % pieces_in_plane(page), samples = page->planar ? 1 : page->samples;
    size_t plane = page_index * page->shape.count + index / pieces_in_plane(page);
    size_t x = place % pieces_across(page) * page->piece_width;
    size_t y = place / pieces_across(page) * page->piece_height;
    size_t width = min_size(page->piece_width, shape->width - x);
    size_t height = min_size(page->piece_height, shape->height - y), stride = piece_row_bytes(page);
    size_t size = page->tiled ? piece_bytes(page) : height * stride;
    uint8_t *piece = room + row_room(page);
    uint32_t number = (uint32_t)index;
    tiff_tag offsets = {0};
    if (!libtiff.GetStrileOffset(handle, number) && !libtiff.GetStrileByteCount(handle, number))
        offsets = directory_find(directory_at(tiff->file, page->offset),
                                 page->tiled ? TIFFTAG_TILEOFFSETS : TIFFTAG_STRIPOFFSETS);
    if (index < tag_count(offsets) && page->bits % 8 == 0)
        fill_empty_piece(tiff, size, piece);
    else if ((page->tiled ? libtiff.ReadEncodedTile : libtiff.ReadEncodedStrip)(
                 handle, number, piece, (tmsize_t)size) != (tmsize_t)size)
        return false;
    for (size_t row = 0; row < height; row++, piece += stride) {
        if (page->bits % 8)
            unpack(piece, page->bits, width * samples, room);
        raster_set_pixels(shape, plane, samples, x, y + row, width, page->bits % 8 ? room : piece);
    }
    return true;
}

/* libtiff turns the picture from its own orientation to the one asked for, so it is asked for that.
 */
static bool read_converted(const tiff_file *tiff, size_t page_index, TIFF *handle, uint32_t *pixels)
{
    const raster *shape = &tiff->shape;
    uint16_t orientation = ORIENTATION_TOPLEFT;
    libtiff.GetField(handle, TIFFTAG_ORIENTATION, &orientation);
    if (!libtiff.ReadRGBAImageOriented(handle, (uint32_t)shape->width, (uint32_t)shape->height,
                                       pixels, orientation, true))
        return false;
    for (size_t c = 0; c < 3; c++)
        for (size_t i = 0; i < shape->width * shape->height; i++)
            sample_set(shape->planes[3 * page_index + c], 8, i, (int)(pixels[i] >> 8 * c & 0xff));
    return true;
}

static bool open_page(const decoding *job, const tiff_page *page, tiff_stream *stream)
{
    if (!tiff_open(job->context, stream, "rh") ||
        !libtiff.SetSubDirectory(stream->tiff, page->offset))
        return false;
    uint16_t compression = 0;
    libtiff.GetField(stream->tiff, TIFFTAG_COMPRESSION, &compression);
    if (compression == COMPRESSION_JPEG && !page->planar)
        libtiff.SetField(stream->tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    stream->cause[0] = 0; /* what it said of the tags has done no harm */
    return true;
}

static svdimg_status decode_pieces(void *argument, size_t task, void *scratch)
{
    (void)scratch;
    decoding *job = argument;
    size_t page_index = task / job->tasks, part = task % job->tasks;
    const tiff_page *page = page_at(job->tiff, page_index);
    bool at_once = page->tones == TONES_YCBCR;
    size_t count = at_once ? 1 : piece_count(page);
    size_t index = count * part / job->tasks, end = count * (part + 1) / job->tasks;
    if (index == end)
        return SVDIMG_OK;
    void *room = at_once ? allocate(page->shape.width * page->shape.height, sizeof(uint32_t))
                         : allocate(row_room(page) + piece_bytes(page), 1);
    if (!room)
        return SVDIMG_OUT_OF_MEMORY;
    tiff_stream stream = {.in = job->tiff->file};
    bool done = open_page(job, page, &stream);
    for (; done && index < end; index++)
        done = (at_once ? read_converted(job->tiff, page_index, stream.tiff, room)
                        : read_piece(job->tiff, page_index, stream.tiff, index, room)) &&
               !stream.cause[0];
    tiff_close(&stream);
    release(room);
    if (!done && !atomic_exchange(&job->failed, true)) {
        job->failure = stream;
        job->failed_page = page_index;
    }
    return done ? SVDIMG_OK : SVDIMG_DAMAGED;
}

static svdimg_status convert_page(void *tiff, size_t page, void *scratch)
{
    (void)scratch;
    return tiff_convert_tones(tiff, page);
}

svdimg_status tiff_decode(svdimg_context *context, const tiff_file *tiff)
{
    const tiff_page *first = page_at(tiff, 0);
    size_t tasks = divide_up(piece_count(first) * piece_bytes(first), TASK_BYTES);
    decoding job = {context, tiff, min_size(tasks, MOST_TASKS_TO_A_PAGE), .failed = false};
    svdimg_status status =
        parallel_for(context, page_count(tiff) * job.tasks, 0, decode_pieces, &job);
    if (status == SVDIMG_DAMAGED)
        return FAIL(context, status, "the pixels of the TIFF's page %zu are damaged or cut off: %s",
                    job.failed_page + 1,
                    job.failure.cause[0] ? job.failure.cause : "there are too few");
    TRY(status);
    return parallel_for(context, page_count(tiff), 0, convert_page, (void *)tiff);
}
