/* Reading a JPEG through libjpeg-turbo, with its default, exact, methods. On its own it warns where
 * pixels are lost and goes on with grey, so here those warnings stop it. */
#include "formats/jpeg/jpeg.h"

#include "base/parallel.h"
#include "formats/metadata/metadata.h"

#include <math.h>

/* Each scan is a pass over the whole picture. Encoders write about ten. */
enum { MAX_SCANS = 256 };

/* Below this, a second decoder costs more than it saves. */
enum { MIN_SHARED_PIXELS = 1 << 18 };

/* Arithmetic coding can describe any flat picture in a few bytes, so it is held to the bound of
 * Huffman coding only above this many blocks. */
enum { MAX_FREE_BLOCKS = 1 << 20 };

/* It keeps its failure to itself until asked, so it can run in a parallel loop. */
typedef struct {
    struct jpeg_decompress_struct jpeg;
    jpeg_trap trap;
    byte_reader file;
    bool several_scans, ran_out, failed;
} jpeg_decoder;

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

/* Reads the header. The decoder must be destroyed even if this fails. */
static bool jpeg_open(jpeg_decoder *decoder, byte_reader file)
{
    *decoder = (jpeg_decoder){.file = file};
    struct jpeg_decompress_struct *jpeg = &decoder->jpeg;
    jpeg->err = jpeg_set_trap(&decoder->trap);
    jpeg->err->emit_message = judge_message;
    if (setjmp(decoder->trap.escape)) {
        decoder->failed = true;
        return false;
    }
    jpeg_create_decompress(jpeg);
    jpeg_mem_src(jpeg, file.data, file.left);
    jpeg_read_header(jpeg, TRUE);
    decoder->several_scans = jpeg_has_multiple_scans(jpeg);
    return true;
}

/* A file that is cut between two scans draws no warning. A progressive one that ends properly may
 * leave out detail by design, but never a component. */
static bool has_all_scans(const jpeg_decoder *decoder)
{
    const struct jpeg_decompress_struct *jpeg = &decoder->jpeg;
    for (int c = 0; c < jpeg->num_components; c++) {
        if (!jpeg->comp_info[c].quant_table)
            return false;
        for (int i = 0; i < DCTSIZE2 && jpeg->progressive_mode && decoder->ran_out; i++)
            if (jpeg->coef_bits[c][i] != 0)
                return false;
    }
    return true;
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

static void jpeg_decode_rows(jpeg_decoder *decoder, size_t top, size_t end, svdimg_image *image)
{
    struct jpeg_decompress_struct *jpeg = &decoder->jpeg;
    if (setjmp(decoder->trap.escape)) {
        decoder->failed = !is_harmless_ending(decoder);
        return;
    }
    jpeg_start_decompress(jpeg);
    if (!has_all_scans(decoder)) {
        decoder->failed = decoder->ran_out = true;
        return;
    }
    read_rows(decoder, top, end, image);
    if (end == image->height)
        jpeg_finish_decompress(jpeg);
}

static svdimg_status jpeg_outcome(svdimg_context *context, jpeg_decoder *decoder)
{
    if (!decoder->failed)
        return SVDIMG_OK;
    const struct jpeg_error_mgr *errors = &decoder->trap.manager;
    if (errors->msg_code == JERR_OUT_OF_MEMORY)
        return FAIL_MEMORY(context);
    if (errors->msg_code == JERR_IMAGE_TOO_BIG)
        return FAIL(context, SVDIMG_OVER_LIMIT, "the JPEG is past libjpeg's limit of %ld a side",
                    JPEG_MAX_DIMENSION);
    if (decoder->ran_out)
        return FAIL(context, SVDIMG_DAMAGED, "the JPEG is cut off before the end of its pixels");
    if (errors->msg_code == JERR_EMPTY_IMAGE || errors->msg_code == JERR_FRACT_SAMPLE_NOTIMPL)
        return FAIL(context, SVDIMG_UNSUPPORTED, "JPEG with %s is not read; save it as PNG first",
                    errors->msg_code == JERR_EMPTY_IMAGE ? "no size in its header"
                                                         : "fractional subsampling");
    if (errors->msg_code == JWRN_EXTRANEOUS_DATA)
        return FAIL(context, SVDIMG_DAMAGED,
                    "the JPEG looks damaged: %d bytes of its pixel data are left over; if it looks "
                    "right in a viewer, repair it with: jpegtran -copy all FILE",
                    errors->msg_parm.i[0]);
    char detail[JMSG_LENGTH_MAX];
    errors->format_message((j_common_ptr)&decoder->jpeg, detail);
    return FAIL(context, SVDIMG_DAMAGED, "the JPEG is damaged (%s)", detail);
}

/* Refuses from the header what can't be read, or is not all there. Gives the bytes that libjpeg
 * will take for the coefficients of a picture in several scans. */
static svdimg_status admit(picture_job *job, jpeg_decoder *decoder, int64_t *coefficients)
{
    struct jpeg_decompress_struct *jpeg = &decoder->jpeg;
    svdimg_context *context = job->context;
    TRY(image_check_size(context, jpeg->image_width, jpeg->image_height));
    if (jpeg->out_color_space == JCS_UNKNOWN)
        return FAIL(context, SVDIMG_UNSUPPORTED, "JPEG with %d colour components is not read",
                    jpeg->num_components);
    size_t blocks = 0;
    for (int c = 0; c < jpeg->num_components; c++)
        blocks += (size_t)jpeg->comp_info[c].width_in_blocks * jpeg->comp_info[c].height_in_blocks;
    /* Each block takes a bit at the least. */
    if (blocks > 8 * decoder->file.left && (!jpeg->arith_code || blocks > MAX_FREE_BLOCKS))
        return FAIL(context, SVDIMG_DAMAGED,
                    "the JPEG is cut off: it has far too little data for %u x %u pixels",
                    jpeg->image_width, jpeg->image_height);
    *coefficients = decoder->several_scans ? (int64_t)(blocks * sizeof(JBLOCK)) : 0;
    double plane = (double)jpeg->image_width * jpeg->image_height;
    double spare = fmax((double)*coefficients, metadata_turn(&job->image).moves ? plane : 0);
    return context_admit(context, plane * jpeg->num_components + spare);
}

/* The lower of two decoders must still read the codes of the rows that it skips. If the codes take
 * the time C and all else takes P, the two finish together when the upper has (C + P) / (C + 2P) of
 * the rows. A byte of codes takes about as long as three pixels. */
static size_t shared_row(const jpeg_decoder *decoder)
{
    double codes = 3 * (double)decoder->jpeg.src->bytes_in_buffer;
    double pixels = (double)decoder->jpeg.image_width * decoder->jpeg.image_height;
    return (size_t)(decoder->jpeg.image_height * (codes + pixels) / (codes + 2 * pixels));
}

typedef struct {
    svdimg_image *image;
    jpeg_decoder *lower; /* goes through the whole file */
    jpeg_decoder upper;
    size_t split;
} shared_decoding;

static svdimg_status decode_part(void *job, size_t index, void *scratch)
{
    (void)scratch;
    shared_decoding *shared = job;
    if (index == 0)
        jpeg_decode_rows(shared->lower, shared->split, shared->image->height, shared->image);
    else if (jpeg_open(&shared->upper, shared->lower->file))
        jpeg_decode_rows(&shared->upper, 0, shared->split, shared->image);
    return SVDIMG_OK;
}

static svdimg_status decode_pixels(svdimg_context *context, jpeg_decoder *decoder,
                                   svdimg_image *image)
{
    shared_decoding shared = {.image = image, .lower = decoder};
    if (context->settings.threads > 1 && !decoder->several_scans && !decoder->jpeg.arith_code &&
        image->width * image->height >= MIN_SHARED_PIXELS)
        shared.split = shared_row(decoder);
    svdimg_status status = parallel_for(context, shared.split ? 2 : 1, 0, decode_part, &shared);
    if (status == SVDIMG_OK)
        status = jpeg_outcome(context, decoder->failed ? decoder : &shared.upper);
    jpeg_destroy_decompress(&shared.upper.jpeg);
    return status;
}

static svdimg_status read_picture(picture_job *job, jpeg_decoder *decoder)
{
    const struct jpeg_decompress_struct *jpeg = &decoder->jpeg;
    int64_t coefficients;
    TRY(jpeg_outcome(job->context, decoder));
    TRY(admit(job, decoder, &coefficients));
    bool cmyk = jpeg->out_color_space == JCS_CMYK;
    TRY(create_planes(job, jpeg->image_width, jpeg->image_height, jpeg->num_components == 1 ? 1 : 3,
                      8, cmyk));
    if (!ledger_add(coefficients))
        return FAIL_MEMORY(job->context);
    svdimg_status status = decode_pixels(job->context, decoder, &job->image);
    ledger_add(-coefficients);
    return status == SVDIMG_OK && cmyk ? convert_cmyk(job) : status;
}

/* Told from the frame's header, since libjpeg's versions differ in which kinds they open. */
static const char *unsupported_frame(byte_reader segments)
{
    enum { MARKER_HIERARCHY = 0xde, MARKER_JPEG_LS = 0xf7, TABLES = 0, LOSSLESS = 3, LAYERED = 4 };
    for (jpeg_segment segment; jpeg_next_segment(&segments, &segment);) {
        int marker = segment.marker;
        if (marker == MARKER_JPEG_LS)
            return "JPEG-LS";
        bool is_frame = marker == MARKER_FRAME || (marker < JPEG_RST0 && marker % 4 != TABLES);
        if (marker == MARKER_HIERARCHY || (is_frame && marker & LAYERED))
            return "hierarchical JPEG";
        if (is_frame && marker % 4 == LOSSLESS)
            return "lossless JPEG";
        uint64_t bits = read_big_endian(&segment.body, 1);
        if (is_frame)
            return bits == 8 ? NULL : bits == 12 ? "12-bit JPEG" : "JPEG of other than 8 bits";
    }
    return NULL;
}

svdimg_status jpeg_read(picture_job *job, byte_reader file)
{
    size_t end = jpeg_samsung_trailer_start(file), scans = 0;
    drop_trailer(job, reader_at(file, end));
    file.left = end;
    byte_reader segments = reader_at(file, 2);
    const char *kind = unsupported_frame(segments);
    if (kind)
        return FAIL(job->context, SVDIMG_UNSUPPORTED, "%s is not read; save it as PNG first", kind);
    jpeg_read_metadata(job, segments);
    for (jpeg_segment segment; jpeg_next_segment(&segments, &segment);)
        if (segment.marker == MARKER_SCAN && ++scans > MAX_SCANS)
            return FAIL(job->context, SVDIMG_OVER_LIMIT, "the JPEG is past the limit of %d scans",
                        MAX_SCANS);
    jpeg_decoder decoder;
    jpeg_open(&decoder, file);
    svdimg_status status = read_picture(job, &decoder);
    jpeg_destroy_decompress(&decoder.jpeg);
    return status;
}
