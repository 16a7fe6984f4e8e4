/* Binary PGM and PPM. */
#include "formats/pictures.h"

#include "base/context.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "formats/metadata/metadata.h"
#include "formats/samples.h"
#include "formats/strips.h"

typedef struct {
    int kind; /* the character after the P */
    uint64_t width, height, maximum;
    byte_buffer comments; /* their lines, each with a line feed */
} pnm_header;

typedef struct {
    svdimg_image *image;
    strip_plan strips;
    uint8_t *raster;
    int maximum;
    uint16_t *scaled; /* what each sample up to the maximum becomes; NULL where it stays */
} pnm_job;

static int peek(const byte_reader *file)
{
    return file->left ? file->data[0] : -1;
}

static bool is_space(int character)
{
    return character == ' ' || (character >= '\t' && character <= '\r');
}

/* Stops before the end of the line. */
static void read_comment(byte_reader *file, byte_buffer *comments)
{
    if (!skip_prefix(file, LITERAL("#")))
        return;
    skip_prefix(file, LITERAL(" "));
    while (file->left && peek(file) != '\n' && peek(file) != '\r')
        buffer_append(comments, read_bytes(file, 1), 1);
    buffer_text(comments, "\n");
}

/* Fails the reader unless a number comes next, after some space. */
static uint64_t read_number(byte_reader *file, byte_buffer *comments)
{
    size_t before = file->left;
    for (read_comment(file, comments); is_space(peek(file)); read_comment(file, comments))
        read_bytes(file, 1);
    if (file->left == before || peek(file) < '0' || peek(file) > '9')
        read_bytes(file, SIZE_MAX);
    uint64_t number = 0;
    while (peek(file) >= '0' && peek(file) <= '9')
        number = min_size(10 * number + read_big_endian(file, 1) - '0', UINT32_MAX);
    return number;
}

static svdimg_status read_header(svdimg_context *context, byte_reader *file, pnm_header *header)
{
    static const char *const REFUSED[] = {"ASCII PBM", "ASCII PGM", "ASCII PPM", "PBM"};
    if (starts_with(*file, LITERAL("P7\n")) && contains(*file, LITERAL("ENDHDR")))
        return FAIL(context, SVDIMG_UNSUPPORTED, "PAM pictures are not read; " CONVERSION_HINT);
    header->kind = skip_prefix(file, LITERAL("P")) ? (int)read_big_endian(file, 1) : 0;
    if (header->kind < '1' || header->kind > '6')
        return SVDIMG_UNRECOGNISED;
    header->width = read_number(file, &header->comments);
    if (file->failed)
        return SVDIMG_UNRECOGNISED;
    if (header->kind < '5')
        return FAIL(context, SVDIMG_UNSUPPORTED, "%s pictures are not read; " CONVERSION_HINT,
                    REFUSED[header->kind - '1']);
    header->height = read_number(file, &header->comments);
    header->maximum = read_number(file, &header->comments);
    read_comment(file, &header->comments);
    if (!is_space(peek(file)) || header->maximum == 0 || header->maximum > UINT16_MAX)
        return FAIL(context, SVDIMG_DAMAGED,
                    "the PNM header lacks a width, a height or a maximum from 1 to 65535");
    return image_check_size(context, header->width, header->height);
}

/* One space character ends the header. Windows programs write CR LF, which also reads as CR and a
 * first sample of 10, so the header's other lines and the size of the file decide. */
static svdimg_status find_raster(svdimg_context *context, byte_reader header_text, size_t size,
                                 byte_reader *file, byte_reader *raster)
{
    bool crlf = starts_with(*file, LITERAL("\r\n")) &&
                (file->left != size + 1 || contains(header_text, LITERAL("\r\n")));
    read_bytes(file, crlf ? 2 : 1);
    size_t present = file->left;
    *raster = read_part(file, size);
    if (raster->failed)
        return FAIL(context, SVDIMG_DAMAGED,
                    "the PNM is cut off: it has %zu of its %zu bytes of pixels", present, size);
    if (crlf && file->left && !equals_text(*file, "\r\n") && !equals_text(*file, "\n"))
        return FAIL(context, SVDIMG_DAMAGED,
                    "the PNM has Windows line endings and too many bytes, as if it had been "
                    "copied as text; copy it again in binary mode");
    return SVDIMG_OK;
}

static svdimg_status scale_row(const pnm_job *job, const void *from, void *to)
{
    int depth = job->image->depth;
    for (size_t i = 0, count = job->image->width * (size_t)job->image->channels; i < count; i++) {
        int sample = sample_at(from, depth, i);
        if (sample > job->maximum)
            return SVDIMG_DAMAGED;
        sample_set(to, depth, i, job->scaled[sample]);
    }
    return SVDIMG_OK;
}

static svdimg_status read_strip(void *argument, size_t index, void *scratch)
{
    const pnm_job *job = argument;
    size_t bytes = interleaved_bytes(job->image);
    strip_span strip = strip_at(job->strips, index);
    for (size_t y = strip.top; y < strip.end; y++) {
        const void *row = job->raster + y * bytes;
        if (job->image->depth == 16) {
            SIMD_CALL(copy_big_endian)(row, bytes / 2, scratch);
            row = scratch;
        }
        if (job->scaled)
            TRY(scale_row(job, row, scratch));
        svdimg_image_set_row(job->image, y, job->scaled ? scratch : row);
    }
    return SVDIMG_OK;
}

static svdimg_status read_raster(svdimg_context *context, const uint8_t *raster, int maximum,
                                 svdimg_image *image)
{
    size_t bytes = interleaved_bytes(image), levels = (size_t)maximum;
    size_t peak = (size_t)sample_peak(image->depth);
    pnm_job job = {image, plan_cached_strips(image->height, bytes), (uint8_t *)raster, maximum,
                   NULL};
    if (levels != peak) {
        job.scaled = allocate(levels + 1, sizeof *job.scaled);
        if (!job.scaled)
            return FAIL_MEMORY(context);
        for (size_t i = 0; i <= levels; i++)
            job.scaled[i] = (uint16_t)((i * peak + levels / 2) / levels);
    }
    svdimg_status status = parallel_for(context, job.strips.count, bytes, read_strip, &job);
    release(job.scaled);
    return status == SVDIMG_DAMAGED
               ? FAIL(context, status, "the PNM has samples above its maximum of %d", maximum)
               : status;
}

static svdimg_status read_picture(svdimg_context *context, byte_reader file, pnm_header *header,
                                  svdimg_image *image, unsigned *notices)
{
    byte_reader start = file, raster;
    TRY(read_header(context, &file, header));
    int channels = header->kind == '5' ? 1 : 3, depth = header->maximum > 255 ? 16 : 8;
    size_t size = header->width * header->height * (size_t)channels * sample_bytes(depth);
    TRY(find_raster(context, reader_of(start.data, start.left - file.left), size, &file, &raster));
    if (has_content(file))
        *notices |= SVDIMG_NOTICE_EXTRA_PICTURES;
    if (header->comments.failed)
        return FAIL_MEMORY(context);
    TRY(svdimg_image_create(context, header->width, header->height, channels, depth, false, image));
    if (header->comments.size)
        TRY(keep_text(context, &image->metadata, reader_of(LITERAL(COMMENT_KEYWORD)),
                      reader_of(header->comments.data, header->comments.size - 1)));
    return read_raster(context, raster.data, (int)header->maximum, image);
}

svdimg_status pnm_read(svdimg_context *context, byte_reader file, svdimg_image *image,
                       unsigned *notices)
{
    pnm_header header = {0};
    svdimg_status status = read_picture(context, file, &header, image, notices);
    buffer_free(&header.comments);
    return status;
}

static void write_comments(const svdimg_metadata *metadata, byte_buffer *file, unsigned *notices)
{
    for (size_t i = 0; i < metadata->count; i++) {
        byte_reader text = reader_of_bytes(&metadata->items[i].bytes);
        if (metadata->items[i].kind != SVDIMG_META_TEXT ||
            !skip_prefix(&text, LITERAL(COMMENT_KEYWORD "\0"))) {
            *notices |= SVDIMG_NOTICE_METADATA_DROPPED;
            continue;
        }
        buffer_text(file, "# ");
        while (text.left) {
            if (skip_prefix(&text, LITERAL("\r\n")) || skip_prefix(&text, LITERAL("\r")) ||
                skip_prefix(&text, LITERAL("\n")))
                buffer_text(file, "\n# ");
            else
                buffer_append(file, read_bytes(&text, 1), 1);
        }
        buffer_text(file, "\n");
    }
}

static size_t raster_row_bytes(const svdimg_image *image)
{
    return image->width * (size_t)image->channels * sample_bytes(image->depth);
}

static svdimg_status write_strip(void *argument, size_t index, void *scratch)
{
    const pnm_job *job = argument;
    int depth = job->image->depth;
    size_t bytes = raster_row_bytes(job->image);
    uint8_t *native = scratch;
    strip_span strip = strip_at(job->strips, index);
    for (size_t y = strip.top; y < strip.end; y++) {
        uint8_t *row = job->raster + y * bytes;
        get_flat_row(job->image, y, depth, native + bytes, depth == 16 ? native : row);
        if (depth == 16)
            SIMD_CALL(copy_big_endian)(native, bytes / 2, row);
    }
    return SVDIMG_OK;
}

svdimg_status pnm_write(svdimg_context *context, const svdimg_image *image, byte_buffer *file,
                        unsigned *notices)
{
    size_t bytes = raster_row_bytes(image);
    buffer_reserve(file, bytes * image->height + 64);
    buffer_text(file, image->channels == 1 ? "P5\n" : "P6\n");
    write_comments(&image->metadata, file, notices);
    buffer_printf(file, "%zu %zu\n%d\n", image->width, image->height, sample_peak(image->depth));
    pnm_job job = {.image = (svdimg_image *)image,
                   .strips = plan_cached_strips(image->height, bytes),
                   .raster = buffer_extend(file, bytes * image->height)};
    if (!job.raster)
        return FAIL_MEMORY(context);
    return parallel_for(context, job.strips.count, bytes + interleaved_bytes(image), write_strip,
                        &job);
}
