/* Reading a JPEG through libjpeg-turbo, with its default, exact, methods. */
#include "formats/jpeg/jpeg.h"

#include "base/context.h"
#include "base/parallel.h"
#include "formats/colour.h"
#include "formats/jpeg/jpeg_decoder.h"
#include "formats/strips.h"

/* Below this, a second decoder costs more than it saves. */
enum { MIN_SHARED_PIXELS = 1 << 18 };

/* Arithmetic coding can describe any flat picture in a few bytes, so it is held to the bound of
 * Huffman coding only above this many blocks. */
enum { MAX_FREE_BLOCKS = 1 << 20 };

/* Refuses from the header what can't be read, or is not all there. */
static svdimg_status admit(svdimg_context *context, jpeg_decoder *decoder)
{
    struct jpeg_decompress_struct *jpeg = &decoder->jpeg;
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
    double coefficients = decoder->several_scans ? (double)blocks * sizeof(JBLOCK) : 0;
    return context_admit(context, coefficients + (double)jpeg->image_width * jpeg->image_height *
                                                     jpeg->num_components);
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
    jpeg_close(&shared.upper);
    return status;
}

/* JFIF counts dots to the inch or the centimetre, or gives only the shape of a pixel. */
static svdimg_status keep_density(svdimg_context *context,
                                  const struct jpeg_decompress_struct *jpeg,
                                  svdimg_metadata *metadata)
{
    bool has_unit = jpeg->density_unit == 1 || jpeg->density_unit == 2;
    if (!jpeg->X_density || !jpeg->Y_density || (!has_unit && jpeg->X_density == jpeg->Y_density))
        return SVDIMG_OK;
    double scale = !has_unit ? 1 : jpeg->density_unit == 1 ? INCHES_PER_METRE : 100;
    uint8_t density[9] = {[8] = has_unit};
    store_big_endian(density, (uint64_t)(jpeg->X_density * scale + 0.5), 4);
    store_big_endian(density + 4, (uint64_t)(jpeg->Y_density * scale + 0.5), 4);
    return svdimg_metadata_add(context, metadata, SVDIMG_META_DENSITY, density, sizeof density);
}

static svdimg_status read_picture(svdimg_context *context, jpeg_decoder *decoder,
                                  svdimg_image *image, unsigned *notices)
{
    const struct jpeg_decompress_struct *jpeg = &decoder->jpeg;
    TRY(jpeg_outcome(context, decoder));
    TRY(admit(context, decoder));
    bool cmyk = jpeg->out_color_space == JCS_CMYK;
    TRY(svdimg_image_create(context, jpeg->image_width, jpeg->image_height,
                            jpeg->num_components == 1 ? 1 : 3, 8, cmyk, image));
    TRY(decode_pixels(context, decoder, image));
    TRY(keep_density(context, jpeg, &image->metadata));
    TRY(jpeg_read_metadata(context, reader_of(decoder->file.data + 2, decoder->file.left - 2),
                           &image->metadata, notices));
    return cmyk ? convert_cmyk(context, image, notices) : SVDIMG_OK;
}

/* Told from the frame's header, since libjpeg's versions differ in which kinds they open. */
static const char *unsupported_frame(byte_reader file)
{
    enum { MARKER_HIERARCHY = 0xde, MARKER_JPEG_LS = 0xf7, TABLES = 0, LOSSLESS = 3, LAYERED = 4 };
    read_bytes(&file, 2);
    for (jpeg_segment segment; jpeg_next_segment(&file, &segment);) {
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

svdimg_status jpeg_read(svdimg_context *context, byte_reader file, svdimg_image *image,
                        unsigned *notices)
{
    const char *kind = unsupported_frame(file);
    if (kind)
        return FAIL(context, SVDIMG_UNSUPPORTED, "%s is not read; save it as PNG first", kind);
    size_t end = max_size(jpeg_samsung_trailer_start(file), 2);
    if (end < file.left)
        *notices |= SVDIMG_NOTICE_EXTRA_PICTURES;
    jpeg_decoder decoder;
    jpeg_open(&decoder, reader_of(file.data, end));
    svdimg_status status = read_picture(context, &decoder, image, notices);
    jpeg_close(&decoder);
    return status;
}
