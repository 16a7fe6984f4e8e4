/* Binary PGM and PPM. */
#include "formats/common/strips.h"
#include "formats/metadata/metadata.h"

#define SPACES " \t\n\v\f\r"

typedef struct {
    const uint8_t *rows;
    size_t maximum;
    uint16_t *scaled; /* what each sample up to the maximum becomes; NULL where it stays */
} pnm_samples;

/* Stops before the end of the line. Comments gather in one text, a line each. */
static void read_comment(byte_reader *file, byte_buffer *comments)
{
    if (!skip_prefix(file, LITERAL("#")))
        return;
    skip_prefix(file, LITERAL(" "));
    byte_reader line = read_run(file, "\r\n", false);
    buffer_append(comments, "\n", comments->data != NULL);
    buffer_append(comments, line.data, line.left);
}

/* 0 unless a number comes next, after some space. */
static size_t read_number(byte_reader *file, byte_buffer *comments)
{
    size_t before = file->left, number = 0;
    do
        read_comment(file, comments);
    while (read_run(file, SPACES, true).left);
    byte_reader digits = read_run(file, file->left < before ? "0123456789" : "", true);
    for (size_t i = 0; i < digits.left; i++)
        number = min_size(10 * number + digits.data[i] - '0', UINT32_MAX);
    return number;
}

/* One space character ends the header. Windows programs write CR LF, which also reads as CR and a
 * first sample of 10, so the header's other lines and the size of the file decide. */
static svdimg_status find_rows(picture_job *job, byte_reader header, byte_reader rest, size_t size,
                               const uint8_t **rows)
{
    bool crlf = starts_with(rest, LITERAL("\r\n")) &&
                (rest.left != size + 1 || contains(header, LITERAL("\r\n")));
    read_bytes(&rest, crlf ? 2 : 1);
    if (rest.left < size)
        return FAIL(job->context, SVDIMG_DAMAGED,
                    "the PNM is cut off: it has %zu of its %zu bytes of pixels", rest.left, size);
    *rows = read_bytes(&rest, size);
    if (crlf && rest.left && !equals_text(rest, "\r\n") && !equals_text(rest, "\n"))
        return FAIL(job->context, SVDIMG_DAMAGED,
                    "the PNM has Windows line endings and too many bytes, as if it had been "
                    "copied as text; copy it again in binary mode");
    drop_trailer(job, rest);
    return SVDIMG_OK;
}

static svdimg_status read_row(svdimg_image *image, size_t y, const void *argument, void *scratch)
{
    const pnm_samples samples = *(const pnm_samples *)argument;
    const void *row = samples.rows + y * interleaved_bytes(image);
    int depth = image->depth;
    if (depth == 16) {
        copy_big_endian(row, interleaved_bytes(image), scratch);
        row = scratch;
    }
    for (size_t i = 0, count = image->width * (size_t)image->channels; samples.scaled && i < count;
         i++) {
        size_t sample = (size_t)sample_at(row, depth, i);
        if (sample > samples.maximum)
            return SVDIMG_DAMAGED;
        sample_set(scratch, depth, i, samples.scaled[sample]);
    }
    svdimg_image_set_row(image, y, samples.scaled ? scratch : row);
    return SVDIMG_OK;
}

static svdimg_status read_rows(picture_job *job, pnm_samples samples)
{
    size_t maximum = samples.maximum, peak = (size_t)sample_peak(job->image.depth);
    if (maximum != peak && !(samples.scaled = allocate(maximum + 1, sizeof *samples.scaled)))
        return FAIL_MEMORY(job->context);
    for (size_t i = 0; samples.scaled && i <= maximum; i++)
        samples.scaled[i] = (uint16_t)((i * peak + maximum / 2) / maximum);
    svdimg_status status = for_each_row(job->context, &job->image, read_row, &samples);
    release(samples.scaled);
    if (status == SVDIMG_DAMAGED)
        return FAIL(job->context, status, "the PNM has samples above its maximum of %zu", maximum);
    return status;
}

svdimg_status pnm_read(picture_job *job, byte_reader file)
{
    static const char *const REFUSED[] = {"ASCII PBM", "ASCII PGM", "ASCII PPM", "PBM"};
    if (starts_with(file, LITERAL("P7\n")) && contains(file, LITERAL("ENDHDR")))
        return FAIL(job->context, SVDIMG_UNSUPPORTED,
                    "PAM pictures are not read; " CONVERSION_HINT);
    byte_reader rest = reader_at(file, 1);
    byte_buffer comments = {0};
    uint64_t kind = read_big_endian(&rest, 1);
    size_t width = read_number(&rest, &comments);
    bool has_width =
        rest.data && rest.data > file.data + 2 && rest.data[-1] >= '0' && rest.data[-1] <= '9';
    size_t height = read_number(&rest, &comments), maximum = read_number(&rest, &comments);
    read_comment(&rest, &comments);
    keep_comment(job, &comments);
    if (kind < '1' || kind > '6' || !has_width)
        return SVDIMG_UNRECOGNISED;
    if (kind < '5')
        return FAIL(job->context, SVDIMG_UNSUPPORTED, "%s pictures are not read; " CONVERSION_HINT,
                    REFUSED[kind - '1']);
    if (!rest.left || !is_among(rest.data[0], SPACES) || maximum == 0 || maximum > UINT16_MAX)
        return FAIL(job->context, SVDIMG_DAMAGED,
                    "the PNM header lacks a width, a height or a maximum from 1 to 65535");
    TRY(image_check_size(job->context, width, height));
    int channels = kind == '5' ? 1 : 3, depth = maximum > 255 ? 16 : 8;
    pnm_samples samples = {.maximum = maximum};
    TRY(find_rows(job, between(file.data, rest.data), rest,
                  width * height * (size_t)channels * sample_bytes(depth), &samples.rows));
    TRY(create_planes(job, width, height, channels, depth, false));
    return read_rows(job, samples);
}

static void write_comment(byte_reader text, byte_buffer *file)
{
    do {
        byte_reader line = read_run(&text, "\r\n", false);
        buffer_text(file, "# ");
        buffer_append(file, line.data, line.left);
        buffer_text(file, "\n");
    } while (skip_prefix(&text, LITERAL("\r\n")) || read_bytes(&text, 1));
}

static svdimg_status write_row(svdimg_image *image, size_t y, const void *rows, void *scratch)
{
    get_file_row(image, y, scratch, (uint8_t *)rows + y * interleaved_bytes(image));
    return SVDIMG_OK;
}

/* The planes are interleaved straight into the file, which is allocated once. */
svdimg_status pnm_write(picture_job *job, byte_buffer *file)
{
    svdimg_image *image = &job->image;
    buffer_text(file, image->channels == 1 ? "P5\n" : "P6\n");
    for (size_t i = 0; i < image->metadata.count; i++) {
        byte_reader text = reader_of_bytes(&image->metadata.items[i].bytes);
        if (image->metadata.items[i].kind == SVDIMG_META_TEXT &&
            skip_prefix(&text, LITERAL(COMMENT_KEYWORD "\0")))
            write_comment(text, file);
        else
            drop_metadata(job);
    }
    buffer_printf(file, "%zu %zu\n%d\n", image->width, image->height, sample_peak(image->depth));
    uint8_t *rows = buffer_extend(file, interleaved_bytes(image) * image->height);
    if (!rows)
        return FAIL_MEMORY(job->context);
    return for_each_row(job->context, image, write_row, rows);
}
