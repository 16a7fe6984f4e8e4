/* Between metadata items and a JPEG's segments, each of which holds under 64 KiB. */
#include "formats/jpeg/jpeg.h"

#include "formats/metadata/metadata.h"

#include <lcms2_plugin.h>

#define INCHES_PER_METRE (1 / 0.0254)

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
static const segment_kind COMMENT = {JPEG_COM, LITERAL("")};

/* The first says how the pixels are coded. The others describe pictures behind the main one. */
static const segment_kind DISPENSABLE[] = {
    {MARKER_ADOBE, LITERAL("Adobe")},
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
    bool has_extension;
    byte_reader profile[MAX_PROFILE_PARTS + 1]; /* by the number of each part */
} joined_items;

/* JFIF counts dots to the inch or the centimetre, or gives only the shape of a pixel. */
static void read_jfif(picture_job *job, byte_reader body)
{
    uint64_t unit = read_big_endian(&body, 3) & 0xff; /* after the version */
    double scale = unit == 1 ? INCHES_PER_METRE : unit == 2 ? 100 : 1;
    double across = (double)read_big_endian(&body, 2), down = (double)read_big_endian(&body, 2);
    if (!item_of(&job->image, SVDIMG_META_DENSITY).left)
        keep_density(job, across * scale, down * scale, scale > 1);
    if (has_content(reader_at(body, 2))) /* a thumbnail */
        drop_metadata(job);
}

static void read_segment(picture_job *job, jpeg_segment segment, joined_items *joined)
{
    if (take(&segment, JFIF)) {
        read_jfif(job, segment.body);
    } else if (take(&segment, XMP)) {
        keep_item(job, SVDIMG_META_XMP, segment.body);
    } else if (take(&segment, EXTENSION)) {
        joined->has_extension = true;
    } else if (take(&segment, COMMENT)) {
        keep_text(job, reader_of(LITERAL(COMMENT_KEYWORD)), segment.body);
    } else if (take(&segment, (segment_kind){EXIF.marker, EXIF.name, EXIF.size - 1})) {
        read_bytes(&segment.body, 1); /* a pad byte, which need not be zero */
        /* A further segment goes on from the last, unless it starts a block of its own. */
        if (exif_has_header(segment.body))
            keep_buffer(job, SVDIMG_META_EXIF, &joined->exif);
        buffer_append(&joined->exif, segment.body.data, segment.body.left);
    } else if (take(&segment, RESOURCES)) {
        buffer_append(&joined->resources, segment.body.data, segment.body.left);
    } else if (take(&segment, PROFILE)) {
        byte_reader *part = &joined->profile[read_big_endian(&segment.body, 2) >> 8];
        if (!part->left)
            *part = segment.body;
    } else if (segment.marker >= JPEG_APP0) {
        for (size_t i = 0; i < COUNT_OF(DISPENSABLE); i++)
            if (take(&segment, DISPENSABLE[i]))
                return;
        if (has_content(segment.body))
            drop_metadata(job);
    }
}

/* Each part has the digest, the size of the whole, its own offset, and its bytes. */
static void read_extension(picture_job *job, byte_reader segments)
{
    const uint8_t *digest = xmp_extension_digest(item_of(&job->image, SVDIMG_META_XMP));
    byte_buffer whole = {0};
    size_t present = segments.left, filled = 0;
    for (jpeg_segment part; digest && jpeg_next_segment(&segments, &part);) {
        if (!take(&part, EXTENSION) || !skip_prefix(&part.body, digest, XMP_DIGEST_DIGITS))
            continue;
        size_t size = read_big_endian(&part.body, 4), offset = read_big_endian(&part.body, 4);
        if (!whole.size && size <= present && buffer_extend(&whole, size))
            memset(whole.data, ' ', size);
        if (!whole.data || offset + part.body.left > whole.size)
            continue;
        memcpy(whole.data + offset, part.body.data, part.body.left);
        filled += part.body.left;
    }
    if (filled == 0 || filled < whole.size) {
        whole.size = 0;
        drop_metadata(job);
    }
    keep_buffer(job, SVDIMG_META_EXTENDED_XMP, &whole);
}

void jpeg_read_metadata(picture_job *job, byte_reader segments)
{
    joined_items joined = {0};
    byte_reader rest = segments;
    for (jpeg_segment segment; jpeg_next_segment(&rest, &segment);)
        read_segment(job, segment, &joined);
    drop_trailer(job, rest);
    /* A missing part shows later, as a profile shorter than its header says. */
    byte_buffer profile = {0};
    for (size_t i = 0; i < COUNT_OF(joined.profile); i++)
        buffer_append(&profile, joined.profile[i].data, joined.profile[i].left);
    keep_buffer(job, SVDIMG_META_ICC, &profile);
    keep_buffer(job, SVDIMG_META_EXIF, &joined.exif);
    keep_buffer(job, SVDIMG_META_IPTC, &joined.resources);
    if (joined.has_extension)
        read_extension(job, segments);
    if (!item_of(&job->image, SVDIMG_META_EXTENDED_XMP).left)
        xmp_forget_extension(item_of(&job->image, SVDIMG_META_XMP));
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
static void write_extended_xmp(byte_reader packet, byte_reader extension, byte_buffer *file)
{
    uint8_t fields[XMP_DIGEST_DIGITS + 8], *place = xmp_extension_digest(packet);
    if (!place || !write_digest(extension, fields)) {
        file->failed = true;
        return;
    }
    memcpy(place, fields, XMP_DIGEST_DIGITS);
    write_parts(file, XMP, packet);
    store_big_endian(fields + XMP_DIGEST_DIGITS, extension.left, 4);
    for (size_t size = extension.left; extension.left;) {
        store_big_endian(fields + XMP_DIGEST_DIGITS + 4, size - extension.left, 4);
        write_part(file, EXTENSION, reader_of(fields, sizeof fields), &extension);
    }
}

/* A packet too long for one segment becomes the extension of an empty one. */
static void write_xmp(picture_job *job, byte_buffer *file)
{
    byte_reader xmp = item_of(&job->image, SVDIMG_META_XMP);
    byte_reader extension = item_of(&job->image, SVDIMG_META_EXTENDED_XMP);
    char stub[] = XMP_STUB;
    SCOPED(buffer_free) byte_buffer joined = {0};
    if (extension.left && xmp.left <= MAX_BODY - XMP.size && xmp_extension_digest(xmp))
        write_extended_xmp(xmp, extension, file);
    else if (xmp.left)
        xmp_append_joined(job, &joined);
    if (joined.size > MAX_BODY - XMP.size)
        write_extended_xmp(reader_of(LITERAL(stub)), reader_of_buffer(&joined), file);
    else
        write_parts(file, XMP, reader_of_buffer(&joined));
    file->failed |= joined.failed;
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

/* A comment has no keyword, so any other goes before the text. */
static void write_comment(byte_reader text, byte_buffer *file)
{
    byte_reader keyword = read_until(&text, 0);
    SCOPED(buffer_free) byte_buffer comment = {0};
    if (!equals_text(keyword, COMMENT_KEYWORD))
        buffer_printf(&comment, "%s: ", (const char *)keyword.data);
    buffer_append(&comment, text.data, text.left);
    file->failed |= comment.failed;
    write_parts(file, COMMENT, reader_of_buffer(&comment));
}

void jpeg_write_metadata(picture_job *job, byte_buffer *file)
{
    const svdimg_image *image = &job->image;
    if (!write_jfif(item_of(image, SVDIMG_META_DENSITY), file))
        drop_metadata(job);
    write_parts(file, EXIF, item_of(image, SVDIMG_META_EXIF));
    write_xmp(job, file);
    if (!write_profile(item_of(image, SVDIMG_META_ICC), file))
        drop_metadata(job);
    write_parts(file, RESOURCES, item_of(image, SVDIMG_META_IPTC));
    for (size_t i = 0; i < image->metadata.count; i++)
        if (image->metadata.items[i].kind == SVDIMG_META_TEXT)
            write_comment(reader_of_bytes(&image->metadata.items[i].bytes), file);
}
