#include "formats/jpeg/jpeg_decoder.h"

#include "base/context.h"
#include "base/sizes.h"

/* Each scan is a pass over the whole picture. Encoders write about ten. */
enum { MAX_SCANS = 256 };

/* Failures of our own, numbered after libjpeg's. */
enum { TOO_MANY_SCANS = JMSG_LASTMSGCODE + 1, SCANS_MISSING };

static _Noreturn void stop(jpeg_decoder *decoder, int code)
{
    decoder->trap.manager.msg_code = code;
    jpeg_escape((j_common_ptr)&decoder->jpeg);
}

/* Bytes left over after a scan. Cameras leave a few, or pad with a pattern. Many that look as
 * random as coded data mean that damage threw the decoder off, and it finished too soon. */
static bool is_lost_data(const jpeg_decoder *decoder)
{
    enum { SAMPLE = 48 };
    const struct jpeg_decompress_struct *jpeg = &decoder->jpeg;
    if (jpeg->input_scan_number == 0 || decoder->ran_out)
        return decoder->ran_out;
    if (jpeg->err->msg_parm.i[0] < SAMPLE)
        return false;
    bool seen[256] = {false};
    size_t different = 0;
    for (const uint8_t *at = jpeg->src->next_input_byte - SAMPLE;
         at < jpeg->src->next_input_byte;) {
        different += !seen[*at];
        seen[*at++] = true;
    }
    return different > SAMPLE / 3;
}

static void judge_message(j_common_ptr jpeg, int level)
{
    jpeg_decoder *decoder = (jpeg_decoder *)jpeg;
    int code = jpeg->err->msg_code;
    if (level >= 0 || code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM ||
        code == JWRN_NOT_SEQUENTIAL || (code == JWRN_EXTRANEOUS_DATA && !is_lost_data(decoder)))
        return;
    /* Huffman decoding reads ahead, and warns again if it needs the bits that are missing. */
    if (code == JWRN_JPEG_EOF) {
        decoder->ran_out = true;
        if (!decoder->jpeg.arith_code)
            return;
    }
    jpeg_escape(jpeg);
}

static void count_scans(j_common_ptr jpeg)
{
    jpeg_decoder *decoder = (jpeg_decoder *)jpeg;
    if (decoder->jpeg.input_scan_number > MAX_SCANS)
        stop(decoder, TOO_MANY_SCANS);
}

bool jpeg_open(jpeg_decoder *decoder, byte_reader file)
{
    *decoder = (jpeg_decoder){.file = file, .progress.progress_monitor = count_scans};
    struct jpeg_decompress_struct *jpeg = &decoder->jpeg;
    jpeg->err = jpeg_set_trap(&decoder->trap);
    jpeg->err->emit_message = judge_message;
    if (setjmp(decoder->trap.escape)) {
        decoder->failed = true;
        return false;
    }
    jpeg_create_decompress(jpeg);
    jpeg->progress = &decoder->progress;
    jpeg_mem_src(jpeg, file.data, file.left);
    jpeg_read_header(jpeg, TRUE);
    decoder->several_scans = jpeg_has_multiple_scans(jpeg);
    return true;
}

/* A file that is cut between two scans draws no warning. A progressive one that ends properly may
 * leave out detail by design, but never a component. */
static void check_scans(jpeg_decoder *decoder)
{
    const struct jpeg_decompress_struct *jpeg = &decoder->jpeg;
    for (int c = 0; c < jpeg->num_components; c++) {
        if (!jpeg->comp_info[c].quant_table)
            stop(decoder, SCANS_MISSING);
        for (int i = 0; i < DCTSIZE2 && jpeg->progressive_mode && decoder->ran_out; i++)
            if (jpeg->coef_bits[c][i] != 0)
                stop(decoder, SCANS_MISSING);
    }
}

static void read_rows(jpeg_decoder *decoder, size_t top, size_t end, svdimg_image *image)
{
    struct jpeg_decompress_struct *jpeg = &decoder->jpeg;
    /* Colour is smoothed from one row of blocks to the next, so decoding starts a row early. */
    size_t unit = (size_t)jpeg->max_v_samp_factor * DCTSIZE;
    if (top >= 2 * unit)
        jpeg_skip_scanlines(jpeg, (JDIMENSION)((top / unit - 1) * unit));
    JSAMPARRAY rows = jpeg->mem->alloc_sarray(
        (j_common_ptr)jpeg, JPOOL_IMAGE, jpeg->output_width * (JDIMENSION)jpeg->output_components,
        MAX_SAMP_FACTOR);
    for (size_t y = jpeg->output_scanline; y < end;) {
        size_t count =
            jpeg_read_scanlines(jpeg, rows, (JDIMENSION)min_size(MAX_SAMP_FACTOR, end - y));
        for (size_t i = 0; i < count; i++, y++)
            if (y >= top)
                svdimg_image_set_row(image, y, rows[i]);
    }
}

/* Once every row is decoded, a fault in the markers that follow costs no pixel. */
static bool is_harmless_ending(const jpeg_decoder *decoder)
{
    int code = decoder->trap.manager.msg_code;
    return decoder->jpeg.output_scanline == decoder->jpeg.image_height &&
           !decoder->jpeg.arith_code && (code == JERR_SOI_DUPLICATE || code == JERR_UNKNOWN_MARKER);
}

void jpeg_decode_rows(jpeg_decoder *decoder, size_t top, size_t end, svdimg_image *image)
{
    struct jpeg_decompress_struct *jpeg = &decoder->jpeg;
    if (setjmp(decoder->trap.escape)) {
        decoder->failed = !is_harmless_ending(decoder);
        return;
    }
    jpeg_start_decompress(jpeg);
    check_scans(decoder);
    read_rows(decoder, top, end, image);
    if (end < image->height)
        return;
    jpeg_finish_decompress(jpeg);
}

static const char *unsupported_kind(const struct jpeg_error_mgr *errors)
{
    switch (errors->msg_code) {
    case JERR_EMPTY_IMAGE:
        return "JPEG with no size in its header";
    case JERR_FRACT_SAMPLE_NOTIMPL:
        return "JPEG with fractional subsampling";
    default:
        return NULL;
    }
}

svdimg_status jpeg_outcome(svdimg_context *context, jpeg_decoder *decoder)
{
    if (!decoder->failed)
        return SVDIMG_OK;
    const struct jpeg_error_mgr *errors = &decoder->trap.manager;
    if (errors->msg_code == JERR_OUT_OF_MEMORY)
        return FAIL_MEMORY(context);
    if (errors->msg_code == TOO_MANY_SCANS)
        return FAIL(context, SVDIMG_OVER_LIMIT, "the JPEG is past the limit of %d scans",
                    MAX_SCANS);
    if (errors->msg_code == JERR_IMAGE_TOO_BIG)
        return FAIL(context, SVDIMG_OVER_LIMIT, "the JPEG is past libjpeg's limit of %ld a side",
                    JPEG_MAX_DIMENSION);
    if (decoder->ran_out || errors->msg_code == SCANS_MISSING)
        return FAIL(context, SVDIMG_DAMAGED, "the JPEG is cut off before the end of its pixels");
    if (unsupported_kind(errors))
        return FAIL(context, SVDIMG_UNSUPPORTED, "%s is not read; save it as PNG first",
                    unsupported_kind(errors));
    if (errors->msg_code == JWRN_EXTRANEOUS_DATA)
        return FAIL(context, SVDIMG_DAMAGED,
                    "the JPEG looks damaged: %d bytes of its pixel data are left over; if it looks "
                    "right in a viewer, repair it with: jpegtran -copy all FILE",
                    errors->msg_parm.i[0]);
    char detail[JMSG_LENGTH_MAX];
    errors->format_message((j_common_ptr)&decoder->jpeg, detail);
    return FAIL(context, SVDIMG_DAMAGED, "the JPEG is damaged (%s)", detail);
}

void jpeg_close(jpeg_decoder *decoder)
{
    jpeg_destroy_decompress(&decoder->jpeg);
}
