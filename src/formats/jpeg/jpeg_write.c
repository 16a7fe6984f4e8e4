/* Writing a baseline JPEG. A restart marker puts a decoder back in its starting state, so strips
 * that were encoded as pictures of their own, side by side, join into one with a marker between. */
#include "formats/jpeg/jpeg.h"

#include "formats/common/strips.h"
#include "formats/metadata/metadata.h"

#include <stdlib.h>

/* Few enough rows that the blocks of the widest strip fit a restart interval's 16 bits. */
enum { STRIP_ROWS = 64 };

/* From this quality on, colour keeps its full resolution. */
enum { FULL_COLOUR_QUALITY = 90 };

typedef struct {
    const svdimg_image *image;
    int quality;
    strip_plan strips;
} jpeg_writing;

typedef struct {
    struct jpeg_compress_struct jpeg;
    jpeg_trap trap;
    unsigned char *data; /* libjpeg allocates it */
    unsigned long size;
} jpeg_encoder;

static void configure(struct jpeg_compress_struct *jpeg, const jpeg_writing *writing, size_t rows)
{
    const svdimg_image *image = writing->image;
    jpeg->image_width = (JDIMENSION)image->width;
    jpeg->image_height = (JDIMENSION)rows;
    jpeg->input_components = image->channels;
    jpeg->in_color_space = image->channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, writing->quality, TRUE);
    jpeg->write_JFIF_header = FALSE;
    jpeg_component_info *luma = &jpeg->comp_info[0];
    if (writing->quality >= FULL_COLOUR_QUALITY)
        luma->h_samp_factor = luma->v_samp_factor = 1;
    if (writing->strips.count > 1)
        jpeg->restart_in_rows = STRIP_ROWS / (DCTSIZE * luma->v_samp_factor);
}

/* The settings are valid, so only memory can fail. */
static bool encode(jpeg_encoder *encoder, const jpeg_writing *writing, strip_span strip,
                   JSAMPROW row)
{
    struct jpeg_compress_struct *jpeg = &encoder->jpeg;
    jpeg->err = jpeg_set_trap(&encoder->trap);
    if (setjmp(encoder->trap.escape)) {
        if (jpeg->dest) /* it has the data's latest place */
            jpeg->dest->term_destination(jpeg);
        return false;
    }
    jpeg_create_compress(jpeg);
    jpeg_mem_dest(jpeg, &encoder->data, &encoder->size);
    configure(jpeg, writing, strip.end - strip.top);
    jpeg_start_compress(jpeg, TRUE);
    while (jpeg->next_scanline < jpeg->image_height) {
        svdimg_image_get_row(writing->image, strip.top + jpeg->next_scanline, row);
        jpeg_write_scanlines(jpeg, &row, 1);
    }
    jpeg_finish_compress(jpeg);
    return true;
}

/* Puts the whole picture's height into a strip's header, and returns the header's size. */
static size_t patch_header(uint8_t *strip, size_t size, size_t height)
{
    byte_reader rest = reader_of(strip + 2, size - 2);
    for (jpeg_segment segment; jpeg_next_segment(&rest, &segment) && segment.marker != MARKER_SCAN;)
        if (segment.marker == MARKER_FRAME)
            store_big_endian((uint8_t *)segment.body.data + 1, height, 2);
    return size - rest.left;
}

/* The first strip loses its opening marker, and the others their whole header. In all but the last,
 * the closing marker becomes a restart marker. */
static void code_strip(void *job, size_t index, void *scratch, byte_buffer *out)
{
    const jpeg_writing *writing = job;
    jpeg_encoder encoder = {0};
    if (encode(&encoder, writing, strip_at(writing->strips, index), scratch)) {
        size_t header = patch_header(encoder.data, encoder.size, writing->image->height),
               cut = index == 0 ? 2 : header;
        if (index + 1 < writing->strips.count)
            encoder.data[encoder.size - 1] = (uint8_t)(JPEG_RST0 + index % 8);
        buffer_append(out, encoder.data + cut, encoder.size - cut);
    } else {
        out->failed = true;
    }
    jpeg_destroy_compress(&encoder.jpeg);
    free(encoder.data);
}

svdimg_status jpeg_write(picture_job *job, byte_buffer *file)
{
    svdimg_context *context = job->context;
    const svdimg_image *image = &job->image;
    int quality = job->quality;
    if (quality < 1 || quality > 100)
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "a JPEG's quality is from 1 to 100, not %d",
                    quality);
    if (max_size(image->width, image->height) > JPEG_MAX_DIMENSION)
        return FAIL(context, SVDIMG_OVER_LIMIT,
                    "a JPEG has at most %ld pixels a side; write a PNG instead",
                    JPEG_MAX_DIMENSION);
    TRY(profile_from_png_chunks(job));
    buffer_reserve(file, image->width * image->height / 2); /* enough for most photos */
    buffer_text(file, "\xff\xd8");
    jpeg_write_metadata(job, file);
    jpeg_writing writing = {image, quality, plan_strips(image->height, STRIP_ROWS)};
    return append_strips(context, writing.strips.count, interleaved_bytes(image), code_strip,
                         &writing, file);
}
