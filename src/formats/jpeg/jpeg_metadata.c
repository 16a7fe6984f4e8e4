/* Between metadata items and a JPEG's segments, each of which holds under 64 KiB. */
#include "formats/jpeg/jpeg.h"

#include "base/context.h"
#include "base/sizes.h"
#include "formats/colour.h"
#include "formats/metadata/metadata.h"

#include <lcms2_plugin.h>

enum { MAX_BODY = 65533, MAX_PROFILE_PARTS = 255 };

/* What a kind of segment begins with. */
typedef struct {
    int marker;
    const char *name;
    size_t size;
} segment_kind;

static const segment_kind JFIF = {JPEG_APP0, LITERAL("JFIF\0")};
static const segment_kind EXIF = {MARKER_APP1, LITERAL("Exif\0\0")};
static const segment_kind XMP = {MARKER_APP1, LITERAL("http://ns.adobe.com/xap/1.0/\0")};
static const segment_kind EXTENSION = {MARKER_APP1,
                                       LITERAL("http://ns.adobe.com/xmp/extension/\0")};
static const segment_kind PROFILE = {MARKER_APP2, LITERAL("ICC_PROFILE\0")};
static const segment_kind RESOURCES = {MARKER_APP13, LITERAL("Photoshop 3.0\0")};
static const segment_kind ADOBE = {MARKER_ADOBE, LITERAL("Adobe")};
static const segment_kind COMMENT = {JPEG_COM, LITERAL("")};

/* These describe pictures that follow the main one, and go with them. */
static const segment_kind OF_EXTRA_PICTURES[] = {
    {MARKER_APP2, LITERAL("MPF\0")},
    {MARKER_APP2, LITERAL("urn:iso:std:iso:ts:21496")},
    {MARKER_APP2, LITERAL("AROT\0")},
    {JPEG_APP0 + 10, LITERAL("AROT\0")},
};

/* ---- Reading ---- */

/* If the segment is of that kind, its body moves past the name. */
static bool take(jpeg_segment *segment, segment_kind kind)
{
    return segment->marker == kind.marker && skip_prefix(&segment->body, kind.name, kind.size);
}

typedef struct {
    byte_buffer exif, resources;
    bool exif_ended;
    byte_reader profile[MAX_PROFILE_PARTS + 1]; /* by the number of each part */
} joined_items;

static svdimg_status read_segment(svdimg_context *context, jpeg_segment segment,
                                  joined_items *joined, svdimg_metadata *metadata,
                                  unsigned *notices)
{
    if (take(&segment, XMP))
        return keep_item(context, metadata, SVDIMG_META_XMP, segment.body, notices);
    if (take(&segment, COMMENT))
        return keep_text(context, metadata, reader_of(LITERAL(COMMENT_KEYWORD)), segment.body);
    bool placed = true;
    if (take(&segment, (segment_kind){EXIF.marker, EXIF.name, EXIF.size - 1})) {
        read_bytes(&segment.body, 1); /* a pad byte, which need not be zero */
        /* A further segment goes on from the last, unless it starts a block of its own. */
        joined->exif_ended |= joined->exif.size && exif_has_header(segment.body);
        placed = !joined->exif_ended;
        buffer_append(&joined->exif, segment.body.data, placed ? segment.body.left : 0);
    } else if (take(&segment, RESOURCES)) {
        buffer_append(&joined->resources, segment.body.data, segment.body.left);
    } else if (take(&segment, PROFILE)) {
        byte_reader *part = &joined->profile[read_big_endian(&segment.body, 2) >> 8];
        if (!part->left)
            *part = segment.body;
    } else if (take(&segment, JFIF)) {
        read_bytes(&segment.body, 9);
        placed = !has_content(segment.body); /* a thumbnail */
    } else if (segment.marker >= JPEG_APP0) {
        placed = take(&segment, EXTENSION) || take(&segment, ADOBE) || !has_content(segment.body);
        for (size_t i = 0; i < COUNT_OF(OF_EXTRA_PICTURES); i++)
            placed |= take(&segment, OF_EXTRA_PICTURES[i]);
    }
    if (!placed)
        *notices |= SVDIMG_NOTICE_METADATA_DROPPED;
    return SVDIMG_OK;
}

/* Each part has the digest, the size of the whole, its own offset, and its bytes. Returns false,
 * and leaves `out` empty, if they don't add up. */
static bool join_extension(byte_reader segments, const uint8_t *digest, byte_buffer *out)
{
    size_t present = segments.left, filled = 0;
    bool mentioned = false;
    for (jpeg_segment part; jpeg_next_segment(&segments, &part);) {
        if (!take(&part, EXTENSION))
            continue;
        mentioned = true;
        if (!digest || !skip_prefix(&part.body, digest, XMP_DIGEST_DIGITS))
            continue;
        size_t size = read_big_endian(&part.body, 4), offset = read_big_endian(&part.body, 4);
        if (!out->size && size <= present && buffer_extend(out, size))
            memset(out->data, ' ', size);
        if (!out->data || offset + part.body.left > out->size)
            continue;
        memcpy(out->data + offset, part.body.data, part.body.left);
        filled += part.body.left;
    }
    if (filled < out->size)
        out->size = 0;
    return out->size || !mentioned;
}

static svdimg_status read_extension(svdimg_context *context, byte_reader segments,
                                    svdimg_metadata *metadata, unsigned *notices)
{
    const svdimg_bytes *found = svdimg_metadata_find(metadata, SVDIMG_META_XMP);
    svdimg_bytes xmp = found ? *found : (svdimg_bytes){0};
    byte_buffer extension = {0};
    if (!join_extension(segments, xmp_extension_digest(&xmp), &extension))
        *notices |= SVDIMG_NOTICE_METADATA_DROPPED;
    if (!extension.size)
        xmp_forget_extension(&xmp);
    return keep_buffer(context, metadata, SVDIMG_META_EXTENDED_XMP, &extension, notices);
}

static svdimg_status read_segments(svdimg_context *context, byte_reader segments,
                                   joined_items *joined, svdimg_metadata *metadata,
                                   unsigned *notices)
{
    byte_reader rest = segments;
    for (jpeg_segment segment; jpeg_next_segment(&rest, &segment);)
        TRY(read_segment(context, segment, joined, metadata, notices));
    if (has_content(rest))
        *notices |= SVDIMG_NOTICE_EXTRA_PICTURES;
    /* A missing part shows later, as a profile shorter than its header says. */
    byte_buffer profile = {0};
    for (size_t i = 0; i < COUNT_OF(joined->profile); i++)
        if (joined->profile[i].left)
            buffer_append(&profile, joined->profile[i].data, joined->profile[i].left);
    TRY(keep_buffer(context, metadata, SVDIMG_META_ICC, &profile, notices));
    TRY(keep_buffer(context, metadata, SVDIMG_META_EXIF, &joined->exif, notices));
    TRY(keep_buffer(context, metadata, SVDIMG_META_IPTC, &joined->resources, notices));
    return read_extension(context, segments, metadata, notices);
}

svdimg_status jpeg_read_metadata(svdimg_context *context, byte_reader segments,
                                 svdimg_metadata *metadata, unsigned *notices)
{
    joined_items joined = {0};
    svdimg_status status = read_segments(context, segments, &joined, metadata, notices);
    buffer_free(&joined.exif);
    buffer_free(&joined.resources);
    return status;
}

/* ---- Writing ---- */

/* Appends a segment with the name, the fields, and as much of the rest as fits. */
static void write_part(byte_buffer *file, segment_kind kind, byte_reader fields, byte_reader *rest)
{
    size_t size = min_size(rest->left, MAX_BODY - kind.size - fields.left);
    buffer_big_endian(file, 0xff00u | (unsigned)kind.marker, 2);
    buffer_big_endian(file, 2 + kind.size + fields.left + size, 2);
    buffer_append(file, kind.name, kind.size);
    buffer_append(file, fields.data, fields.left);
    buffer_append(file, read_bytes(rest, size), size);
}

static void write_parts(byte_buffer *file, segment_kind kind, byte_reader bytes)
{
    while (bytes.left)
        write_part(file, kind, reader_of(NULL, 0), &bytes);
}

/* The first item of that kind, or no bytes if it is missing or malformed. */
static byte_reader item_of(const svdimg_metadata *metadata, svdimg_metadata_kind kind)
{
    const svdimg_bytes *bytes = svdimg_metadata_find(metadata, kind);
    return bytes && metadata_is_well_formed(kind, reader_of_bytes(bytes)) ? reader_of_bytes(bytes)
                                                                          : reader_of(NULL, 0);
}

static bool write_jfif(byte_reader density, byte_buffer *file)
{
    uint8_t body[9] = {1, 1, 0, 0, 1, 0, 1}; /* version 1.01, square pixels, no thumbnail */
    double across = (double)read_big_endian(&density, 4),
           down = (double)read_big_endian(&density, 4);
    bool in_metres = read_big_endian(&density, 1) == 1;
    across = across / (in_metres ? INCHES_PER_METRE : 1) + 0.5;
    down = down / (in_metres ? INCHES_PER_METRE : 1) + 0.5;
    bool fits = across >= 1 && down >= 1 && across < 65536 && down < 65536;
    if (fits) {
        body[2] = in_metres;
        store_big_endian(body + 3, (uint64_t)across, 2);
        store_big_endian(body + 5, (uint64_t)down, 2);
    }
    write_parts(file, JFIF, reader_of(body, sizeof body));
    return fits || density.failed;
}

static bool write_digest(byte_reader bytes, uint8_t *digits)
{
    cmsHANDLE state = cmsMD5alloc(NULL);
    if (!state)
        return false;
    cmsProfileID digest;
    cmsMD5add(state, bytes.data, (cmsUInt32Number)bytes.left);
    cmsMD5finish(&digest, state);
    for (size_t i = 0; i < XMP_DIGEST_DIGITS; i++)
        digits[i] = (uint8_t) "0123456789ABCDEF"[digest.ID8[i / 2] >> (i % 2 ? 0 : 4) & 0xf];
    return true;
}

/* The packet has a place for the digest, which is filled in. */
static void write_extended_xmp(const byte_buffer *packet, byte_reader extension, byte_buffer *file)
{
    uint8_t fields[XMP_DIGEST_DIGITS + 8];
    uint8_t *place = xmp_extension_digest(&(svdimg_bytes){packet->data, packet->size});
    if (packet->failed || !place || !write_digest(extension, fields)) {
        file->failed = true;
        return;
    }
    memcpy(place, fields, XMP_DIGEST_DIGITS);
    write_parts(file, XMP, reader_of(packet->data, packet->size));
    store_big_endian(fields + XMP_DIGEST_DIGITS, extension.left, 4);
    for (size_t size = extension.left; extension.left;) {
        store_big_endian(fields + XMP_DIGEST_DIGITS + 4, size - extension.left, 4);
        write_part(file, EXTENSION, reader_of(fields, sizeof fields), &extension);
    }
}

/* A packet too long for one segment becomes the extension of an empty one. */
static bool write_xmp(const svdimg_bytes *xmp, const svdimg_bytes *extension, byte_buffer *file)
{
    bool whole = true;
    byte_buffer packet = {0}, joined = {0};
    if (extension && xmp->size <= MAX_BODY - XMP.size && xmp_extension_digest(xmp)) {
        buffer_append(&packet, xmp->data, xmp->size);
        write_extended_xmp(&packet, reader_of_bytes(extension), file);
    } else {
        whole = xmp_append_joined(xmp, extension, &joined);
        file->failed |= joined.failed;
    }
    if (joined.size > MAX_BODY - XMP.size) {
        xmp_append_stub(&packet);
        write_extended_xmp(&packet, reader_of(joined.data, joined.size), file);
    } else {
        write_parts(file, XMP, reader_of(joined.data, joined.size));
    }
    buffer_free(&packet);
    buffer_free(&joined);
    return whole;
}

static bool write_profile(byte_reader profile, byte_buffer *file)
{
    size_t count = divide_up(profile.left, MAX_BODY - PROFILE.size - 2);
    for (size_t part = 1; part <= count && count <= MAX_PROFILE_PARTS; part++) {
        uint8_t fields[] = {(uint8_t)part, (uint8_t)count};
        write_part(file, PROFILE, reader_of(fields, sizeof fields), &profile);
    }
    return count <= MAX_PROFILE_PARTS;
}

static bool write_colour(const svdimg_image *image, byte_buffer *file, unsigned *notices)
{
    const svdimg_bytes *profile = fitting_profile(image, notices);
    if (profile)
        return write_profile(reader_of_bytes(profile), file);
    byte_buffer made = {0};
    profile_from_png_chunks(image, &made, notices);
    file->failed |= made.failed;
    write_profile(reader_of(made.data, made.size), file);
    buffer_free(&made);
    return true;
}

/* A comment has no keyword, so any other goes before the text. */
static void write_comment(byte_reader text, byte_buffer *file)
{
    byte_reader keyword = read_until(&text, 0);
    byte_buffer comment = {0};
    if (!equals_text(keyword, COMMENT_KEYWORD)) {
        buffer_append(&comment, keyword.data, keyword.left);
        buffer_text(&comment, ": ");
    }
    buffer_append(&comment, text.data, text.left);
    file->failed |= comment.failed;
    write_parts(file, COMMENT, reader_of(comment.data, comment.size));
    buffer_free(&comment);
}

void jpeg_write_metadata(const svdimg_image *image, byte_buffer *file, unsigned *notices)
{
    const svdimg_metadata *metadata = &image->metadata;
    const svdimg_bytes *xmp = svdimg_metadata_find(metadata, SVDIMG_META_XMP);
    bool whole = write_jfif(item_of(metadata, SVDIMG_META_DENSITY), file);
    write_parts(file, EXIF, item_of(metadata, SVDIMG_META_EXIF));
    if (xmp && xmp->size)
        whole &= write_xmp(xmp, svdimg_metadata_find(metadata, SVDIMG_META_EXTENDED_XMP), file);
    whole &= write_colour(image, file, notices);
    write_parts(file, RESOURCES, item_of(metadata, SVDIMG_META_IPTC));
    for (size_t i = 0; i < metadata->count; i++) {
        const svdimg_metadata_item *item = &metadata->items[i];
        if (!metadata_is_writable(metadata, item))
            whole = false;
        else if (item->kind == SVDIMG_META_TEXT)
            write_comment(reader_of_bytes(&item->bytes), file);
    }
    if (!whole)
        *notices |= SVDIMG_NOTICE_METADATA_DROPPED;
}
