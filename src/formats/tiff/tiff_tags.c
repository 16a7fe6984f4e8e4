/* Between a page's tags and metadata items. EXIF is made of TIFF's tags, so its item takes all that
 * have no item of their own: descriptions, GeoTIFF's and GDAL's tags, and private ones. */
#include "formats/metadata/metadata.h"
#include "formats/tiff/tiff.h"

#include <math.h>

enum {
    TAG_MICROSCOPE_FIRST = 33628,
    TAG_MICROSCOPE_LAST = 33631,
    TAG_ZEISS_INFO = 34412,
    TAG_IMAGEJ_SIZES = 50838,
    TAG_IMAGEJ_METADATA = 50839
};

static const double METRES[] = {[RESUNIT_INCH] = 0.0254, [RESUNIT_CENTIMETER] = 0.01};

/* These say how the samples are stored, which the next file does in its own way. */
static bool is_structure(unsigned number)
{
    static const uint16_t RANGES[][2] = {
        {TIFFTAG_SUBFILETYPE, TIFFTAG_FILLORDER},
        {TIFFTAG_STRIPOFFSETS, TIFFTAG_STRIPOFFSETS},
        {TIFFTAG_SAMPLESPERPIXEL, TIFFTAG_STRIPBYTECOUNTS},
        {TIFFTAG_PLANARCONFIG, TIFFTAG_PLANARCONFIG},
        {TIFFTAG_FREEOFFSETS, TIFFTAG_FREEBYTECOUNTS},
        {TIFFTAG_GROUP3OPTIONS, TIFFTAG_GROUP4OPTIONS},
        {TIFFTAG_PREDICTOR, TIFFTAG_PREDICTOR},
        {TIFFTAG_TILEWIDTH, TIFFTAG_SAMPLEFORMAT},
        {TIFFTAG_JPEGTABLES, TIFFTAG_JPEGTABLES},
        {TIFFTAG_JPEGPROC, TIFFTAG_REFERENCEBLACKWHITE},
        {TIFFTAG_MATTEING, TIFFTAG_TILEDEPTH},
        {TIFFTAG_LERC_PARAMETERS, TIFFTAG_LERC_PARAMETERS},
    };
    for (size_t i = 0; i < COUNT_OF(RANGES); i++)
        if (number >= RANGES[i][0] && number <= RANGES[i][1])
            return true;
    return false;
}

/* These hold offsets into their file in forms of their own, which a copy would leave pointing at
 * nothing. */
static bool is_immovable(unsigned number)
{
    return (number >= TAG_MICROSCOPE_FIRST && number <= TAG_MICROSCOPE_LAST) ||
           number == TAG_ZEISS_INFO;
}

static bool has_own_item(unsigned number)
{
    return number == TIFFTAG_ICCPROFILE || number == TIFFTAG_XMLPACKET ||
           number == TIFFTAG_PHOTOSHOP || number == TIFFTAG_RICHTIFFIPTC;
}

static void keep_resolution(picture_job *job, tiff_directory tags)
{
    tiff_tag unit_tag = directory_find(tags, TIFFTAG_RESOLUTIONUNIT);
    double unit = unit_tag.value.left ? tag_number(unit_tag) : RESUNIT_INCH;
    bool in_metres = unit == RESUNIT_INCH || unit == RESUNIT_CENTIMETER;
    double across = tag_number(directory_find(tags, TIFFTAG_XRESOLUTION));
    double down = tag_number(directory_find(tags, TIFFTAG_YRESOLUTION));
    /* Without a unit only their ratio counts, which whole numbers must then express. */
    double scale = in_metres ? 1 / METRES[(int)unit] : 1e6 / fmax(fmax(across, down), 1e-9);
    if (fmin(across, down) * scale >= 1 && fmax(across, down) * scale < INT32_MAX)
        keep_density(job, across * scale, down * scale, in_metres);
}

static void keep_iptc(picture_job *job, tiff_directory tags)
{
    byte_reader resources = directory_find(tags, TIFFTAG_PHOTOSHOP).value;
    byte_reader records = directory_find(tags, TIFFTAG_RICHTIFFIPTC).value;
    byte_buffer item = {0};
    if (records.left && !iptc_records(resources).left)
        buffer_append(&item, records.data, records.left);
    iptc_wrap_bare_records(&item);
    if (resources.left)
        buffer_append(&item, resources.data, resources.left);
    keep_buffer(job, SVDIMG_META_IPTC, &item);
}

/* The item keeps the file's byte order, on which ImageJ's tags and makers' notes depend. */
static void keep_other_tags(picture_job *job, tiff_directory tags, const tiff_page *page)
{
    tag_list list = {0};
    for (tiff_tag tag; directory_next(&tags, &tag);)
        if (tag.number == TIFFTAG_IMAGESOURCEDATA) /* Photoshop's layers */
            job->notices |= SVDIMG_NOTICE_EXTRA_PICTURES;
        else if (is_immovable(tag.number))
            list.dropped = true;
        else if (!is_structure(tag.number) && !has_own_item(tag.number) &&
                 (tag.number != TIFFTAG_COLORMAP || page->tones == TONES_PLAIN))
            tag_list_add(&list, tag);
    if (list.tags.size || list.tags.failed) {
        directory_chain chain = {{.big_endian = tiff_form_of(tags.file).big_endian}, .base = 8};
        byte_buffer item = {0};
        buffer_append(&item, chain.form.big_endian ? "MM\0*\0\0\0" : "II*\0\0\0\0", chain.base);
        directory_append(&chain, &list);
        chain_finish(&chain, &item);
        keep_buffer(job, SVDIMG_META_EXIF, &item);
    }
    if (list.dropped)
        drop_metadata(job);
}

void tiff_keep_tags(picture_job *job, const tiff_file *tiff, size_t index)
{
    const tiff_page *page = page_at(tiff, index);
    tiff_directory tags = directory_at(tiff->file, page->offset);
    tiff_tag profile = directory_find(tags, TIFFTAG_ICCPROFILE);
    tiff_tag xmp = directory_find(tags, TIFFTAG_XMLPACKET);
    if (profile.number)
        keep_item(job, SVDIMG_META_ICC, profile.value);
    if (xmp.number)
        keep_item(job, SVDIMG_META_XMP, xmp.value);
    keep_resolution(job, tags);
    keep_iptc(job, tags);
    keep_other_tags(job, tags, page);
}

/* ---- Writing ---- */

static void add_own(tag_list *list, unsigned number, unsigned type, byte_reader value)
{
    if (value.left)
        tag_list_add(list, (tiff_tag){number, type, value, .file = {0}});
}

/* Each fraction is pixels to the metre over 100, or else a mere ratio. */
static void list_density(byte_reader density, tag_list *list, byte_buffer *values)
{
    bool in_metres = density.data[8] == 1;
    for (int axis = 0; axis < 2; axis++) {
        buffer_integer(values, read_big_endian(&density, 4), 4);
        buffer_integer(values, in_metres ? 100 : 1, 4);
    }
    buffer_integer(values, in_metres ? RESUNIT_CENTIMETER : RESUNIT_NONE, 2);
    byte_reader rest = reader_of_buffer(values);
    add_own(list, TIFFTAG_XRESOLUTION, TIFF_RATIONAL, read_part(&rest, 8));
    add_own(list, TIFFTAG_YRESOLUTION, TIFF_RATIONAL, read_part(&rest, 8));
    add_own(list, TIFFTAG_RESOLUTIONUNIT, TIFF_SHORT, rest);
}

/* The description has room for one comment. Other texts have no place. */
static void list_texts(picture_job *job, bool has_room, tag_list *list, byte_buffer *values)
{
    for (size_t i = 0; i < job->image.metadata.count; i++) {
        const svdimg_metadata_item *item = &job->image.metadata.items[i];
        byte_reader text = reader_of_bytes(&item->bytes);
        if (item->kind != SVDIMG_META_TEXT)
            continue;
        if (has_room && !values->size && skip_prefix(&text, LITERAL(COMMENT_KEYWORD "\0"))) {
            buffer_append(values, text.data, text.left);
            buffer_integer(values, 0, 1);
        } else {
            drop_metadata(job);
        }
    }
    add_own(list, TIFFTAG_IMAGEDESCRIPTION, TIFF_ASCII, reader_of_buffer(values));
}

/* Whether the tag tells of each plane of its file, and so is wrong for any other set of planes. */
static bool counts_planes(tiff_tag tag)
{
    if (tag.number == TIFFTAG_IMAGEDESCRIPTION)
        return starts_with(tag.value, LITERAL("ImageJ=")) || contains(tag.value, LITERAL("<OME")) ||
               contains(tag.value, LITERAL("\"shape\":"));
    return tag.number == TIFFTAG_GDAL_METADATA || tag.number == TAG_IMAGEJ_SIZES ||
           tag.number == TAG_IMAGEJ_METADATA;
}

void tiff_list_tags(picture_job *job, const raster *shape, tag_list *list,
                    byte_buffer values[TIFF_OWN_VALUES])
{
    const svdimg_image *image = &job->image;
    tiff_directory exif = first_directory(item_of(image, SVDIMG_META_EXIF)), rest = exif;
    xmp_append_joined(job, &values[0]);
    add_own(list, TIFFTAG_XMLPACKET, TIFF_BYTE, reader_of_buffer(&values[0]));
    add_own(list, TIFFTAG_ICCPROFILE, TIFF_UNDEFINED, item_of(image, SVDIMG_META_ICC));
    add_own(list, TIFFTAG_PHOTOSHOP, TIFF_BYTE, item_of(image, SVDIMG_META_IPTC));
    add_own(list, TIFFTAG_RICHTIFFIPTC, TIFF_UNDEFINED,
            iptc_records(item_of(image, SVDIMG_META_IPTC)));
    byte_reader density = item_of(image, SVDIMG_META_DENSITY);
    if (density.left && !directory_find(exif, TIFFTAG_XRESOLUTION).number)
        list_density(density, list, &values[1]);
    list_texts(job, !directory_find(exif, TIFFTAG_IMAGEDESCRIPTION).number, list, &values[2]);
    file_order source;
    bool regrouped = order_find(&image->metadata, &source) &&
                     order_planes(&source) != shape->count &&
                     order_planes(&source) != page_samples(&shape->order);
    for (tiff_tag tag; directory_next(&rest, &tag);)
        if (regrouped && counts_planes(tag))
            list->dropped = true;
        else if (!is_structure(tag.number))
            tag_list_add(list, tag);
    byte_reader name = item_of(image, SVDIMG_META_NAME);
    if (name.left && shape->order.pages > 1)
        buffer_printf(&values[3], "%.*s%c", (int)name.left, (const char *)name.data, 0);
    add_own(list, TIFFTAG_PAGENAME, TIFF_ASCII, reader_of_buffer(&values[3]));
    list->dropped |= exif.next != 0; /* a JPEG's thumbnail */
    for (size_t i = 0; i < TIFF_OWN_VALUES; i++)
        list->tags.failed |= values[i].failed;
}
