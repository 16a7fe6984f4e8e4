/* Between metadata items and PNG's chunks. */
#include "formats/png/png.h"

#include "formats/common/deflate.h"
#include "formats/metadata/metadata.h"

#define XMP_KEYWORD "XML:com.adobe.xmp"

/* ImageMagick's way to keep any item in a text: its name, its size and its bytes in hexadecimal. */
#define RAW_PROFILE "Raw profile type "

enum { MAX_KEYWORD_BYTES = 79, RAW_LINE_BYTES = 36 };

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

/* False if it is damaged. The size is not stated, so the room grows until it fits. */
static bool inflate_text(picture_job *job, byte_reader deflated, byte_buffer *out)
{
    enum libdeflate_result result = LIBDEFLATE_INSUFFICIENT_SPACE;
    for (size_t room = 0; result == LIBDEFLATE_INSUFFICIENT_SPACE && room < METADATA_MAX_BYTES;) {
        room = min_size(8 * max_size(room, deflated.left) + 256, METADATA_MAX_BYTES);
        buffer_free(out);
        result = inflate_into(out, room, deflated, true);
    }
    if (out->failed)
        job->metadata_status = FAIL_MEMORY(job->context);
    else if (result == LIBDEFLATE_INSUFFICIENT_SPACE)
        job->metadata_status =
            FAIL(job->context, SVDIMG_OVER_LIMIT, "the metadata inflates past the limit of %d MiB",
                 METADATA_MAX_BYTES >> 20);
    return result == LIBDEFLATE_SUCCESS;
}

static svdimg_metadata_kind raw_profile_kind(byte_reader keyword)
{
    bool is_raw = skip_prefix(&keyword, LITERAL(RAW_PROFILE));
    for (size_t i = 0; i < COUNT_OF(RAW_PROFILES) && is_raw; i++)
        if (equals_text(keyword, RAW_PROFILES[i].name))
            return RAW_PROFILES[i].kind;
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

static void keep_raw_profile(picture_job *job, svdimg_metadata_kind kind, byte_reader text)
{
    for (int line = 0; line < 3; line++)
        read_until(&text, '\n');
    byte_buffer bytes = {0};
    decode_hexadecimal(text, &bytes);
    if (bytes.size == 0)
        drop_metadata(job);
    if (kind == SVDIMG_META_IPTC)
        iptc_wrap_bare_records(&bytes);
    keep_buffer(job, kind, &bytes);
}

/* iCCP, tEXt, zTXt and iTXt are each a keyword, a few fields, and bytes that may be deflated. */
static void read_keyed(picture_job *job, const png_chunk *chunk)
{
    bool deflated = png_is(chunk, "iCCP zTXt");
    byte_reader body = chunk->body, keyword = read_until(&body, 0);
    read_bytes(&body, deflated); /* the method */
    if (png_is(chunk, "iTXt")) {
        deflated = read_big_endian(&body, 2) > 0xff;
        read_until(&body, 0); /* the language */
        read_until(&body, 0); /* the keyword in it */
    }
    SCOPED(buffer_free) byte_buffer inflated = {0};
    bool readable = !body.failed && (!deflated || inflate_text(job, body, &inflated));
    body = deflated ? reader_of_buffer(&inflated) : body;
    svdimg_metadata_kind kind = raw_profile_kind(keyword);
    if (!readable)
        drop_metadata(job);
    else if (png_is(chunk, "iCCP"))
        keep_item(job, SVDIMG_META_ICC, body);
    else if (equals_text(keyword, XMP_KEYWORD))
        keep_item(job, SVDIMG_META_XMP, body);
    else if (kind == SVDIMG_META_TEXT)
        keep_text(job, keyword, body);
    else if (!item_of(&job->image, kind).left) /* ImageMagick writes some twice, in two forms */
        keep_raw_profile(job, kind, body);
}

void png_read_metadata(picture_job *job, const png_chunk *chunk)
{
    for (size_t i = 0; i < COUNT_OF(PLAIN_CHUNKS); i++)
        if (png_is(chunk, PLAIN_CHUNKS[i].name)) {
            keep_item(job, PLAIN_CHUNKS[i].kind, chunk->body);
            return;
        }
    /* These hold only hints to a decoder or a viewer, and the time that the file was saved. */
    bool dispensable = png_is(chunk, "bKGD sBIT hIST sPLT iDOT acTL fcTL tIME");
    if (png_is(chunk, "iCCP tEXt zTXt iTXt"))
        read_keyed(job, chunk);
    else if (!dispensable && has_content(chunk->body))
        drop_metadata(job);
}

/* ---- Writing ---- */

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
static void write_text(picture_job *job, byte_reader text, byte_buffer *file)
{
    byte_reader keyword = read_until(&text, 0);
    if (keyword.left > MAX_KEYWORD_BYTES || contains(text, LITERAL("\0"))) {
        drop_metadata(job);
        return;
    }
    bool utf8 = needs_utf8(text);
    size_t begun = png_begin_chunk(file, utf8 ? "iTXt" : "tEXt");
    buffer_append(file, keyword.data, keyword.left);
    buffer_integer(file, 0, utf8 ? 5 : 1);
    buffer_append(file, text.data, text.left);
    png_end_chunk(file, begun);
}

void png_write_metadata(picture_job *job, byte_buffer *file)
{
    const svdimg_image *image = &job->image;
    byte_reader profile = item_of(image, SVDIMG_META_ICC), iptc = item_of(image, SVDIMG_META_IPTC);
    if (profile.left) {
        size_t begun = png_begin_chunk(file, "iCCP");
        buffer_append(file, LITERAL("ICC profile\0\0"));
        append_deflated(file, profile, true);
        png_end_chunk(file, begun);
        metadata_remove(&job->image.metadata,
                        SVDIMG_META_SRGB); /* PNG allows only one of the two */
    }
    for (size_t i = 0; i < COUNT_OF(PLAIN_CHUNKS); i++) {
        byte_reader body = item_of(image, PLAIN_CHUNKS[i].kind);
        if (body.left)
            png_append_chunk(file, PLAIN_CHUNKS[i].name, body.data, body.left);
    }
    if (item_of(image, SVDIMG_META_XMP).left) {
        size_t begun = png_begin_chunk(file, "iTXt");
        buffer_append(file, LITERAL(XMP_KEYWORD "\0\0\0\0\0"));
        xmp_append_joined(job, file);
        png_end_chunk(file, begun);
    }
    if (iptc.left) {
        size_t begun = png_begin_chunk(file, "tEXt");
        buffer_printf(file, RAW_PROFILE "iptc%c\niptc\n%8zu", 0, iptc.left);
        for (size_t i = 0; i < iptc.left; i++)
            buffer_printf(file, "%s%02x", i % RAW_LINE_BYTES ? "" : "\n", iptc.data[i]);
        buffer_text(file, "\n");
        png_end_chunk(file, begun);
    }
    for (size_t i = 0; i < image->metadata.count; i++)
        if (image->metadata.items[i].kind == SVDIMG_META_TEXT)
            write_text(job, reader_of_bytes(&image->metadata.items[i].bytes), file);
}
