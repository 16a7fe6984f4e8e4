/* XMP ignores space between properties, so one is removed by writing spaces over it. Every
 * packet here belongs to the job, so it may be changed through a reader's pointer. */
#include "formats/metadata/metadata.h"

#include "formats/metadata/xml.h"

#define GOOGLE "http://ns.google.com/photos/"

static const xml_name ORIENTATION = {ADOBE "tiff/1.0/", "Orientation"};
static const xml_name THUMBNAILS = {ADOBE "xap/1.0/", "Thumbnails"};
static const xml_name EXTENSION = {ADOBE "xmp/note/", "HasExtendedXMP"};
static const xml_name PROPERTIES = {RDF, "RDF"};

/* Removed when width and height change places: the numbers may differ in length, so they can't be
 * swapped in place, and the file states its size anyway. */
static const xml_name DIMENSIONS[] = {
    {ADOBE "tiff/1.0/", "ImageWidth"},
    {ADOBE "tiff/1.0/", "ImageLength"},
    {ADOBE "exif/1.0/", "PixelXDimension"},
    {ADOBE "exif/1.0/", "PixelYDimension"},
};

static const xml_name EXTRA_PICTURES[] = {
    {GOOGLE "1.0/camera/", "MotionPhoto*"}, {GOOGLE "1.0/camera/", "MicroVideo*"},
    {GOOGLE "1.0/container/", "*"},         {GOOGLE "1.0/container/item/", "*"},
    {GOOGLE "dd/1.0/device", "*"},          {GOOGLE "dd/1.0/device/", "*"},
    {ADOBE "hdr-gain-map/1.0/", "*"},       {"http://ns.apple.com/HDRGainMap/1.0/", "*"},
};

static void remove_all(byte_reader xmp, const xml_name *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        xml_search search = xml_search_for(xmp, names[i]);
        for (xml_property found; xml_find(&search, &found);)
            memset((uint8_t *)found.whole.data, ' ', found.whole.left);
    }
}

/* A failed reader where there is none. */
static byte_reader first_value(byte_reader xmp, xml_name name)
{
    xml_search search = xml_search_for(xmp, name);
    xml_property found;
    return xml_find(&search, &found) ? found.value : (byte_reader){.failed = true};
}

int xmp_orientation(byte_reader xmp)
{
    byte_reader value = first_value(xmp, ORIENTATION);
    return value.left == 1 ? value.data[0] - '0' : -1;
}

svdimg_status xmp_make_upright(svdimg_context *context, svdimg_bytes *packet, picture_turn turn)
{
    byte_reader xmp = reader_of_bytes(packet);
    xml_search search = xml_search_for(xmp, ORIENTATION);
    for (xml_property found; xml_find(&search, &found);)
        if (found.value.left == 1)
            *(uint8_t *)found.value.data = '1';
        else
            memset((uint8_t *)found.whole.data, ' ', found.whole.left);
    if (turn.moves)
        remove_all(xmp, &THUMBNAILS, 1);
    if (turn.transposes)
        remove_all(xmp, DIMENSIONS, COUNT_OF(DIMENSIONS));
    remove_all(xmp, EXTRA_PICTURES, COUNT_OF(EXTRA_PICTURES));
    return turn.moves ? xmp_turn_regions(context, packet, turn) : SVDIMG_OK;
}

uint8_t *xmp_extension_digest(byte_reader xmp)
{
    byte_reader value = first_value(xmp, EXTENSION);
    return value.left == XMP_DIGEST_DIGITS ? (uint8_t *)value.data : NULL;
}

void xmp_forget_extension(byte_reader xmp)
{
    remove_all(xmp, &EXTENSION, 1);
}

void xmp_append_joined(picture_job *job, byte_buffer *out)
{
    byte_reader xmp = item_of(&job->image, SVDIMG_META_XMP), own = first_value(xmp, PROPERTIES);
    byte_reader extension = item_of(&job->image, SVDIMG_META_EXTENDED_XMP);
    byte_reader more = own.left ? first_value(extension, PROPERTIES) : own;
    if (extension.left && !more.left)
        drop_metadata(job);
    if (!xmp.left)
        return;
    xmp_forget_extension(xmp);
    size_t split = more.left ? (size_t)(own.data - xmp.data) + own.left : xmp.left;
    buffer_append(out, xmp.data, split);
    buffer_append(out, more.data, more.left);
    buffer_append(out, xmp.data + split, xmp.left - split);
}
