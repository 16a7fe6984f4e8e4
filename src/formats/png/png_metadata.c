/* Between metadata items and PNG's chunks. */
#include "formats/png/png.h"

#include "base/context.h"
#include "base/sizes.h"
#include "formats/colour.h"
#include "formats/metadata/metadata.h"
#include "image/image.h"

#include <libdeflate.h>

#define XMP_KEYWORD "XML:com.adobe.xmp"

/* ImageMagick's way to keep any item in a text: its name, its size and its bytes in hexadecimal. */
#define RAW_PROFILE "Raw profile type "

enum { MAX_KEYWORD_BYTES = 79 };

typedef struct {
    const char *name;
    svdimg_metadata_kind kind;
} named_kind;

/* The chunks whose body is the item. */
static const named_kind PLAIN_CHUNKS[] = {
    {"gAMA", SVDIMG_META_GAMMA}, {"cHRM", SVDIMG_META_CHROMATICITIES}, {"sRGB", SVDIMG_META_SRGB},
    {"cICP", SVDIMG_META_CICP},  {"pHYs", SVDIMG_META_DENSITY},        {"eXIf", SVDIMG_META_EXIF},
};

static const named_kind RAW_PROFILES[] = {
    {"exif", SVDIMG_META_EXIF}, {"APP1", SVDIMG_META_EXIF}, {"xmp", SVDIMG_META_XMP},
    {"8bim", SVDIMG_META_IPTC}, {"iptc", SVDIMG_META_IPTC}, {"icc", SVDIMG_META_ICC},
    {"icm", SVDIMG_META_ICC},
};

/* ---- Reading ---- */

/* Fills `out`, or gives SVDIMG_DAMAGED with no message. */
static svdimg_status inflate_text(svdimg_context *context, byte_reader deflated, byte_buffer *out)
{
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    enum libdeflate_result result = LIBDEFLATE_INSUFFICIENT_SPACE;
    for (size_t room = 0; result == LIBDEFLATE_INSUFFICIENT_SPACE && room < METADATA_MAX_BYTES;) {
        room = min_size(8 * max_size(room, deflated.left) + 256, METADATA_MAX_BYTES);
        buffer_free(out);
        if (!inflater || !buffer_reserve(out, room)) {
            libdeflate_free_decompressor(inflater);
            return FAIL_MEMORY(context);
        }
        result = libdeflate_zlib_decompress(inflater, deflated.data, deflated.left, out->data, room,
                                            &out->size);
    }
    libdeflate_free_decompressor(inflater);
    if (result == LIBDEFLATE_INSUFFICIENT_SPACE)
        return FAIL(context, SVDIMG_OVER_LIMIT, "the metadata inflates past the limit of %d MiB",
                    METADATA_MAX_BYTES >> 20);
    return result == LIBDEFLATE_SUCCESS ? SVDIMG_OK : SVDIMG_DAMAGED;
}

static svdimg_metadata_kind raw_profile_kind(byte_reader keyword)
{
    for (size_t i = 0; i < COUNT_OF(RAW_PROFILES); i++) {
        byte_reader name = keyword;
        if (skip_prefix(&name, LITERAL(RAW_PROFILE)) && equals_text(name, RAW_PROFILES[i].name))
            return RAW_PROFILES[i].kind;
    }
    return SVDIMG_META_TEXT;
}

static void decode_hexadecimal(byte_reader text, byte_buffer *out)
{
    unsigned digits = 1; /* those of the byte so far, under a leading 1 */
    for (size_t i = 0; i < text.left; i++) {
        unsigned character = text.data[i];
        if (character <= ' ')
            continue;
        digits = digits << 4 | ((character + (character > '9' ? 9 : 0)) & 0xf);
        if (digits > 0xff) {
            buffer_integer(out, digits, 1);
            digits = 1;
        }
    }
}

static svdimg_status keep_raw_profile(svdimg_context *context, svdimg_metadata *metadata,
                                      svdimg_metadata_kind kind, byte_reader text,
                                      unsigned *notices)
{
    /* ImageMagick writes some items twice, in different forms. */
    if (svdimg_metadata_find(metadata, kind))
        return SVDIMG_OK;
    for (int line = 0; line < 3; line++)
        read_until(&text, '\n');
    byte_buffer bytes = {0}, resources = {0};
    decode_hexadecimal(text, &bytes);
    if (bytes.size == 0)
        *notices |= SVDIMG_NOTICE_METADATA_DROPPED;
    if (kind != SVDIMG_META_IPTC || bytes.failed)
        return keep_buffer(context, metadata, kind, &bytes, notices);
    iptc_append_resources(reader_of(bytes.data, bytes.size), &resources);
    buffer_free(&bytes);
    return keep_buffer(context, metadata, kind, &resources, notices);
}

static svdimg_status keep_by_keyword(svdimg_context *context, svdimg_metadata *metadata,
                                     byte_reader keyword, byte_reader text, unsigned *notices)
{
    if (equals_text(keyword, XMP_KEYWORD))
        return keep_item(context, metadata, SVDIMG_META_XMP, text, notices);
    svdimg_metadata_kind kind = raw_profile_kind(keyword);
    return kind == SVDIMG_META_TEXT ? keep_text(context, metadata, keyword, text)
                                    : keep_raw_profile(context, metadata, kind, text, notices);
}

/* iCCP, tEXt, zTXt and iTXt are each a keyword, a few fields, and bytes that may be deflated. */
static svdimg_status read_keyed(svdimg_context *context, const png_chunk *chunk,
                                byte_buffer *inflated, svdimg_metadata *metadata, unsigned *notices)
{
    bool is_profile = strcmp(chunk->type, "iCCP") == 0, deflated = strcmp(chunk->type, "tEXt") != 0;
    byte_reader body = chunk->body, keyword = read_until(&body, 0);
    if (strcmp(chunk->type, "iTXt") == 0) {
        deflated = read_big_endian(&body, 2) > 0xff;
        read_until(&body, 0); /* the language */
        read_until(&body, 0); /* the keyword in it */
    } else if (deflated) {
        read_bytes(&body, 1); /* the method */
    }
    if (body.failed || (keyword.left == 0 && !is_profile))
        return SVDIMG_DAMAGED;
    if (deflated) {
        TRY(inflate_text(context, body, inflated));
        body = reader_of(inflated->data, inflated->size);
    }
    return is_profile ? keep_item(context, metadata, SVDIMG_META_ICC, body, notices)
                      : keep_by_keyword(context, metadata, keyword, body, notices);
}

svdimg_status png_read_metadata(svdimg_context *context, const png_chunk *chunk,
                                svdimg_metadata *metadata, unsigned *notices)
{
    for (size_t i = 0; i < COUNT_OF(PLAIN_CHUNKS); i++)
        if (strcmp(chunk->type, PLAIN_CHUNKS[i].name) == 0)
            return keep_item(context, metadata, PLAIN_CHUNKS[i].kind, chunk->body, notices);
    if (!strstr("iCCP tEXt zTXt iTXt", chunk->type)) {
        /* These few hold hints to a decoder or a viewer, and the time that the file was saved. */
        if (has_content(chunk->body) &&
            !strstr("bKGD sBIT hIST sPLT iDOT acTL fcTL tIME", chunk->type))
            *notices |= SVDIMG_NOTICE_METADATA_DROPPED;
        return SVDIMG_OK;
    }
    byte_buffer inflated = {0};
    svdimg_status status = read_keyed(context, chunk, &inflated, metadata, notices);
    buffer_free(&inflated);
    if (status != SVDIMG_DAMAGED)
        return status;
    *notices |= SVDIMG_NOTICE_METADATA_DROPPED;
    return SVDIMG_OK;
}

/* ---- Writing ---- */

static void write_profile(const svdimg_bytes *profile, byte_buffer *file)
{
    size_t begun = png_begin_chunk(file, "iCCP");
    buffer_append(file, LITERAL("ICC profile\0\0"));
    struct libdeflate_compressor *deflater = libdeflate_alloc_compressor(6);
    file->failed |= !deflater;
    size_t size = deflater ? libdeflate_zlib_compress_bound(deflater, profile->size) : 0;
    uint8_t *room = buffer_reserve(file, size);
    if (room)
        file->size += libdeflate_zlib_compress(deflater, profile->data, profile->size, room, size);
    libdeflate_free_compressor(deflater);
    png_end_chunk(file, begun);
}

static bool write_xmp(const svdimg_bytes *xmp, const svdimg_bytes *extension, byte_buffer *file)
{
    size_t begun = png_begin_chunk(file, "iTXt");
    buffer_append(file, LITERAL(XMP_KEYWORD "\0\0\0\0\0"));
    bool whole = xmp_append_joined(xmp, extension, file);
    png_end_chunk(file, begun);
    return whole;
}

static void write_iptc(const svdimg_bytes *resources, byte_buffer *file)
{
    enum { BYTES_PER_LINE = 36 };
    static const char DIGITS[] = "0123456789abcdef";
    size_t begun = png_begin_chunk(file, "tEXt");
    buffer_append(file, LITERAL(RAW_PROFILE "iptc\0"));
    buffer_printf(file, "\niptc\n%8zu", resources->size);
    for (size_t i = 0; i < resources->size; i++) {
        char text[] = {'\n', DIGITS[resources->data[i] >> 4], DIGITS[resources->data[i] & 0xf], 0};
        buffer_text(file, text + (i % BYTES_PER_LINE != 0));
    }
    buffer_text(file, "\n");
    png_end_chunk(file, begun);
}

/* Whether the text has characters of several bytes, all in the form that UTF-8 gives them. */
static bool needs_utf8(byte_reader text)
{
    bool found = false;
    while (text.left) {
        uint64_t lead = read_big_endian(&text, 1);
        if (lead >= 0x80 && (lead < 0xc2 || lead > 0xf4))
            return false;
        for (int more = (lead >= 0xc2) + (lead >= 0xe0) + (lead >= 0xf0); more > 0; more--)
            if (read_big_endian(&text, 1) >> 6 != 2)
                return false;
        found |= lead >= 0x80;
    }
    return found;
}

/* The text's bytes stay as they came. tEXt declares them Latin-1, and iTXt declares them UTF-8. */
static bool write_text(byte_reader text, byte_buffer *file)
{
    byte_reader keyword = read_until(&text, 0);
    if (keyword.left > MAX_KEYWORD_BYTES || contains(text, LITERAL("\0")))
        return false;
    bool utf8 = needs_utf8(text);
    size_t begun = png_begin_chunk(file, utf8 ? "iTXt" : "tEXt");
    buffer_append(file, keyword.data, keyword.left);
    buffer_integer(file, 0, utf8 ? 5 : 1);
    buffer_append(file, text.data, text.left);
    png_end_chunk(file, begun);
    return true;
}

/* Returns false if the item has no place. */
static bool write_item(const svdimg_metadata *metadata, const svdimg_metadata_item *item,
                       bool profiled, byte_buffer *file)
{
    const svdimg_bytes *bytes = &item->bytes;
    switch (item->kind) {
    case SVDIMG_META_TEXT:
        return write_text(reader_of_bytes(bytes), file);
    case SVDIMG_META_XMP:
        return write_xmp(bytes, svdimg_metadata_find(metadata, SVDIMG_META_EXTENDED_XMP), file);
    case SVDIMG_META_IPTC:
        write_iptc(bytes, file);
        return true;
    default:
        break;
    }
    /* PNG allows a profile or an sRGB chunk, but not both. */
    for (size_t i = 0; i < COUNT_OF(PLAIN_CHUNKS); i++)
        if (item->kind == PLAIN_CHUNKS[i].kind && !(profiled && item->kind == SVDIMG_META_SRGB))
            png_append_chunk(file, PLAIN_CHUNKS[i].name, bytes->data, bytes->size);
    return true;
}

void png_write_metadata(const svdimg_image *image, byte_buffer *file, unsigned *notices)
{
    const svdimg_bytes *profile = fitting_profile(image, notices);
    byte_buffer made = {0};
    profile_from_exif(image, &made, notices);
    file->failed |= made.failed;
    if (profile || made.size)
        write_profile(profile ? profile : &(svdimg_bytes){made.data, made.size}, file);
    buffer_free(&made);
    for (size_t i = 0; i < image->metadata.count; i++) {
        const svdimg_metadata_item *item = &image->metadata.items[i];
        if (!metadata_is_writable(&image->metadata, item) ||
            !write_item(&image->metadata, item, profile != NULL, file))
            *notices |= SVDIMG_NOTICE_METADATA_DROPPED;
    }
}
