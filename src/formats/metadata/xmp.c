/* XMP ignores space between properties, so one is removed by writing spaces over it. */
#include "formats/metadata/metadata.h"

#include "base/sizes.h"
#include "formats/metadata/xml.h"

#define GOOGLE "http://ns.google.com/photos/"

static const xml_name ORIENTATION = {ADOBE "tiff/1.0/", "Orientation"};
static const xml_name THUMBNAILS = {ADOBE "xap/1.0/", "Thumbnails"};
static const xml_name EXTENSION = {ADOBE "xmp/note/", "HasExtendedXMP"};
static const xml_name PROPERTIES = {RDF, "RDF"};

/* They can't be swapped in place, and the picture itself says the same. */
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

static uint8_t *writable(const svdimg_bytes *xmp, byte_reader part)
{
    return xmp->data + (part.data - xmp->data);
}

static void remove_all(svdimg_bytes *xmp, const xml_name *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        xml_search search = xml_search_for(xmp, names[i]);
        for (xml_property found; xml_find(&search, &found);)
            memset(writable(xmp, found.whole), ' ', found.whole.left);
    }
}

/* A failed reader where there is none. */
static byte_reader first_value(const svdimg_bytes *xmp, xml_name name)
{
    xml_search search = xml_search_for(xmp, name);
    xml_property found;
    return xml_find(&search, &found) ? found.value : (byte_reader){.failed = true};
}

int xmp_orientation(const svdimg_bytes *xmp)
{
    byte_reader value = first_value(xmp, ORIENTATION);
    return value.left == 1 ? value.data[0] - '0' : -1;
}

void xmp_make_upright(svdimg_bytes *xmp, picture_turn turn)
{
    xml_search search = xml_search_for(xmp, ORIENTATION);
    for (xml_property found; xml_find(&search, &found);)
        if (found.value.left == 1)
            *writable(xmp, found.value) = '1';
        else
            memset(writable(xmp, found.whole), ' ', found.whole.left);
    if (turn.moves)
        remove_all(xmp, &THUMBNAILS, 1);
    if (turn.transposes)
        remove_all(xmp, DIMENSIONS, COUNT_OF(DIMENSIONS));
}

void xmp_forget_extra_pictures(svdimg_bytes *xmp)
{
    remove_all(xmp, EXTRA_PICTURES, COUNT_OF(EXTRA_PICTURES));
}

uint8_t *xmp_extension_digest(const svdimg_bytes *xmp)
{
    byte_reader value = first_value(xmp, EXTENSION);
    return value.left == XMP_DIGEST_DIGITS ? writable(xmp, value) : NULL;
}

void xmp_forget_extension(svdimg_bytes *xmp)
{
    remove_all(xmp, &EXTENSION, 1);
}

void xmp_append_stub(byte_buffer *out)
{
    buffer_printf(out,
                  "<x:xmpmeta xmlns:x=\"adobe:ns:meta/\"><rdf:RDF xmlns:rdf=\"" RDF "\">"
                  "<rdf:Description rdf:about=\"\" xmlns:xmpNote=\"%s\" xmpNote:%s=\"%0*d\"/>"
                  "</rdf:RDF></x:xmpmeta>",
                  EXTENSION.space, EXTENSION.name, XMP_DIGEST_DIGITS, 0);
}

bool xmp_append_joined(const svdimg_bytes *xmp, const svdimg_bytes *extension, byte_buffer *out)
{
    byte_reader own = first_value(xmp, PROPERTIES);
    byte_reader more =
        extension && own.left ? first_value(extension, PROPERTIES) : reader_of("", 0);
    size_t start = out->size;
    size_t split = more.left ? (size_t)(own.data - xmp->data) + own.left : xmp->size;
    buffer_append(out, xmp->data, split);
    buffer_append(out, more.data, more.left);
    buffer_append(out, xmp->data + split, xmp->size - split);
    if (!out->failed)
        xmp_forget_extension(&(svdimg_bytes){out->data + start, out->size - start});
    return !extension || more.left;
}
