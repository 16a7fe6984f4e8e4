/* A picture's metadata items taken together. */
#include "formats/metadata/metadata.h"

static bool is_well_formed(svdimg_metadata_kind kind, byte_reader bytes)
{
    static const size_t FIXED_SIZES[] = {[SVDIMG_META_GAMMA] = 4,
                                         [SVDIMG_META_CHROMATICITIES] = 32,
                                         [SVDIMG_META_SRGB] = 1,
                                         [SVDIMG_META_CICP] = 4,
                                         [SVDIMG_META_DENSITY] = 9};
    if (kind >= SVDIMG_META_GAMMA && kind <= SVDIMG_META_DENSITY)
        return bytes.left == FIXED_SIZES[kind];
    if (kind == SVDIMG_META_EXIF)
        return exif_has_header(bytes);
    if (kind == SVDIMG_META_TEXT)
        return read_until(&bytes, 0).left > 0;
    return bytes.left > 0 && kind >= SVDIMG_META_ICC && kind <= SVDIMG_META_ARRANGEMENT;
}

void keep_item(picture_job *job, svdimg_metadata_kind kind, byte_reader bytes)
{
    /* Some PNGs have JPEG's name for it, and its pad byte, by mistake. */
    if (kind == SVDIMG_META_EXIF && skip_prefix(&bytes, LITERAL("Exif\0")))
        read_bytes(&bytes, 1);
    byte_reader first = kind == SVDIMG_META_TEXT ? reader_of(NULL, 0) : item_of(&job->image, kind);
    if (!first.left && is_well_formed(kind, bytes) && job->metadata_status == SVDIMG_OK)
        job->metadata_status =
            svdimg_metadata_add(job->context, &job->image.metadata, kind, bytes.data, bytes.left);
    else if (!first.left || first.left != bytes.left || !starts_with(bytes, first.data, first.left))
        drop_metadata(job);
}

void keep_buffer(picture_job *job, svdimg_metadata_kind kind, byte_buffer *buffer)
{
    if (buffer->failed)
        job->metadata_status = FAIL_MEMORY(job->context);
    else if (buffer->size)
        keep_item(job, kind, reader_of_buffer(buffer));
    buffer_free(buffer);
}

void keep_text(picture_job *job, byte_reader keyword, byte_reader text)
{
    /* C programs often write a string's terminator too. */
    while (text.left && text.data[text.left - 1] == 0)
        text.left--;
    byte_buffer item = {0};
    buffer_append(&item, keyword.data, keyword.left);
    buffer_integer(&item, 0, 1);
    buffer_append(&item, text.data, text.left);
    keep_buffer(job, SVDIMG_META_TEXT, &item);
}

void keep_comment(picture_job *job, byte_buffer *text)
{
    if (text->failed)
        job->metadata_status = FAIL_MEMORY(job->context);
    else if (text->size)
        keep_text(job, reader_of(LITERAL(COMMENT_KEYWORD)), reader_of_buffer(text));
    buffer_free(text);
}

void keep_density(picture_job *job, double across, double down, bool in_metres)
{
    uint8_t density[9] = {[8] = in_metres};
    store_big_endian(density, (uint64_t)(across + 0.5), 4);
    store_big_endian(density + 4, (uint64_t)(down + 0.5), 4);
    if (across > 0 && down > 0 && (in_metres || across != down))
        keep_item(job, SVDIMG_META_DENSITY, reader_of(density, sizeof density));
}

picture_turn metadata_turn(const svdimg_image *image)
{
    const svdimg_bytes *exif = svdimg_metadata_find(&image->metadata, SVDIMG_META_EXIF);
    int64_t orientation = exif ? exif_orientation(exif) : -1;
    if (orientation < 0)
        orientation = xmp_orientation(item_of(image, SVDIMG_META_XMP));
    int code = orientation >= 1 && orientation <= 8 ? (int)orientation : 1;
    return (picture_turn){.moves = code != 1,
                          .mirrors = {code == 2 || code == 3 || code == 7 || code == 8,
                                      code == 3 || code == 4 || code == 6 || code == 7},
                          .transposes = code >= 5,
                          .sides = {image->width, image->height}};
}

/* ImageMagick repeats each EXIF tag as a text, and reads them back. */
static void reset_orientation_text(svdimg_bytes *item)
{
    byte_reader text = reader_of_bytes(item);
    if (skip_prefix(&text, LITERAL("exif:Orientation\0")) && text.left == 1)
        item->data[item->size - 1] = '1';
}

svdimg_status metadata_make_upright(svdimg_context *context, svdimg_metadata *metadata,
                                    picture_turn turn)
{
    for (size_t i = 0; i < metadata->count; i++) {
        svdimg_metadata_kind kind = metadata->items[i].kind;
        svdimg_bytes *bytes = &metadata->items[i].bytes;
        if (kind == SVDIMG_META_EXIF)
            exif_make_upright(bytes, turn);
        else if (kind == SVDIMG_META_XMP || kind == SVDIMG_META_EXTENDED_XMP)
            TRY(xmp_make_upright(context, bytes, turn));
        else if (kind == SVDIMG_META_TEXT && turn.moves)
            reset_orientation_text(bytes);
        else if (kind == SVDIMG_META_IPTC && turn.moves)
            iptc_remove_thumbnails(bytes);
        else if (kind == SVDIMG_META_DENSITY && turn.transposes)
            swap_bytes(bytes->data, bytes->data + 4, 4);
    }
    return SVDIMG_OK;
}

/* In XMP and text, under any schema: drones and editors have their own. */
static bool names_a_latitude(byte_reader text)
{
    return contains(text, LITERAL(":GPSLatitude")) || contains(text, LITERAL(":GpsLatitude"));
}

bool svdimg_metadata_has_location(const svdimg_metadata *metadata)
{
    for (size_t i = 0; i < metadata->count; i++) {
        const svdimg_metadata_item *item = &metadata->items[i];
        if (item->kind == SVDIMG_META_EXIF ? exif_has_location(&item->bytes)
                                           : names_a_latitude(reader_of_bytes(&item->bytes)))
            return true;
    }
    return false;
}
