/* EXIF is a TIFF file: directories of 12-byte entries, found by offsets from its start. */
#include "formats/metadata/metadata.h"

enum {
    TAG_INTEROPERABILITY = 0x0001,
    TAG_LATITUDE = 0x0002,
    TAG_WIDTH = 0x0100,
    TAG_STRIP_OFFSET = 0x0111,
    TAG_ORIENTATION = 0x0112,
    TAG_X_RESOLUTION = 0x011a,
    TAG_WHITE_POINT = 0x013e,
    TAG_PRIMARIES = 0x013f,
    TAG_THUMBNAIL_OFFSET = 0x0201,
    TAG_THUMBNAIL_SIZE = 0x0202,
    TAG_MAP_TIE_POINTS = 0x8482,
    TAG_MAP_TRANSFORM = 0x85d8,
    TAG_EXIF_DIRECTORY = 0x8769,
    TAG_GPS_DIRECTORY = 0x8825,
    TAG_SUBJECT_AREA = 0x9214,
    TAG_COLOUR_SPACE = 0xa001,
    TAG_PIXEL_WIDTH = 0xa002,
    TAG_INTEROPERABILITY_DIRECTORY = 0xa005,
    TAG_SENSOR_X_RESOLUTION = 0xa20e,
    TAG_SUBJECT_LOCATION = 0xa214,
    TAG_GAMMA = 0xa500,
};

enum { SPACE_SRGB = 1, SPACE_ADOBE_RGB = 2, SPACE_OTHER = 0xffff };
enum { TYPE_BYTE = 1, TYPE_SHORT = 3, TYPE_SIGNED_SHORT = 8 };
enum { HEADER_BYTES = 8, ENTRY_TYPE = 2, ENTRY_COUNT = 4, ENTRY_VALUE = 8, ENTRY_BYTES = 12 };

bool exif_has_header(byte_reader bytes)
{
    return bytes.left >= HEADER_BYTES &&
           (starts_with(bytes, LITERAL("II*\0")) || starts_with(bytes, LITERAL("MM\0*")));
}

static bool is_big_endian(const svdimg_bytes *exif)
{
    return starts_with(reader_of_bytes(exif), LITERAL("MM"));
}

/* 0 outside the block. */
static size_t number_at(const svdimg_bytes *exif, size_t offset, size_t bytes)
{
    byte_reader reader = reader_at(reader_of_bytes(exif), offset);
    return (size_t)(is_big_endian(exif) ? read_big_endian(&reader, bytes)
                                        : read_little_endian(&reader, bytes));
}

static void set_number(const svdimg_bytes *exif, size_t offset, size_t bytes, size_t value)
{
    for (size_t i = 0; i < bytes && offset + bytes <= exif->size; i++)
        exif->data[offset + (is_big_endian(exif) ? bytes - 1 - i : i)] = (uint8_t)(value >> 8 * i);
}

static size_t main_directory(const svdimg_bytes *exif)
{
    return number_at(exif, 4, 4);
}

/* Where the directory's entries end, and the offset of the next directory stands. */
static size_t directory_end(const svdimg_bytes *exif, size_t directory)
{
    return directory + 2 + ENTRY_BYTES * number_at(exif, directory, 2);
}

/* The offset of an entry that lies whole in the block, or 0. */
static size_t find_entry(const svdimg_bytes *exif, size_t directory, size_t tag)
{
    size_t end = directory < HEADER_BYTES ? 0 : directory_end(exif, directory);
    for (size_t at = directory + 2; at < end && at + ENTRY_BYTES <= exif->size; at += ENTRY_BYTES)
        if (number_at(exif, at, 2) == tag)
            return at;
    return 0;
}

static size_t value_bytes(const svdimg_bytes *exif, size_t entry)
{
    size_t type = number_at(exif, entry + ENTRY_TYPE, 2);
    return type == TYPE_BYTE ? 1 : type == TYPE_SHORT || type == TYPE_SIGNED_SHORT ? 2 : 4;
}

/* An integer, or the offset of a longer value. 0 where there is no such entry. */
static size_t value_of(const svdimg_bytes *exif, size_t directory, size_t tag)
{
    size_t entry = find_entry(exif, directory, tag);
    return entry ? number_at(exif, entry + ENTRY_VALUE, value_bytes(exif, entry)) : 0;
}

int64_t exif_orientation(const svdimg_bytes *exif)
{
    size_t directory = main_directory(exif);
    return find_entry(exif, directory, TAG_ORIENTATION)
               ? (int64_t)value_of(exif, directory, TAG_ORIENTATION)
               : -1;
}

static void set_value(const svdimg_bytes *exif, size_t directory, size_t tag, size_t value)
{
    size_t entry = find_entry(exif, directory, tag);
    if (entry)
        set_number(exif, entry + ENTRY_VALUE, value_bytes(exif, entry), value);
}

/* Each tag for the horizontal has the one for the vertical right after it. */
static void swap_axes(svdimg_bytes *exif, size_t directory, size_t horizontal_tag)
{
    size_t across = find_entry(exif, directory, horizontal_tag);
    size_t down = find_entry(exif, directory, horizontal_tag + 1);
    if (across && down)
        swap_bytes(exif->data + across + ENTRY_TYPE, exif->data + down + ENTRY_TYPE,
                   ENTRY_BYTES - ENTRY_TYPE);
}

/* The second directory is the thumbnail's. */
static void remove_thumbnail(svdimg_bytes *exif)
{
    size_t directory = main_directory(exif), link = directory_end(exif, directory);
    size_t second = directory < HEADER_BYTES ? 0 : number_at(exif, link, 4);
    size_t start = value_of(exif, second, TAG_THUMBNAIL_OFFSET);
    size_t size = value_of(exif, second, TAG_THUMBNAIL_SIZE);
    if (!start && !find_entry(exif, second, TAG_STRIP_OFFSET))
        return;
    memset(exif->data + link, 0, 4);
    byte_reader rest = reader_at(reader_of_bytes(exif), start);
    if (!starts_with(read_part(&rest, size), LITERAL("\xff\xd8")))
        return;
    memset(exif->data + start, 0, size);
    if (rest.left == 0)
        exif->size = start;
}

/* The tag holds the subject's centre, and may add a diameter, or a width and a height. */
static void turn_subject(svdimg_bytes *exif, size_t directory, size_t tag, picture_turn turn)
{
    size_t entry = find_entry(exif, directory, tag),
           count = number_at(exif, entry + ENTRY_COUNT, 4);
    if (!entry || count < 2 || count > 4 || value_bytes(exif, entry) != 2)
        return;
    size_t at = count == 2 ? entry + ENTRY_VALUE : number_at(exif, entry + ENTRY_VALUE, 4);
    size_t values[4], paired = count / 2 * 2;
    for (size_t i = 0; i < paired; i++) {
        values[i] = number_at(exif, at + 2 * i, 2);
        if (i < 2 && turn.mirrors[i])
            values[i] = turn.sides[i] - min_size(values[i] + 1, turn.sides[i]);
    }
    for (size_t i = 0; i < paired && at >= HEADER_BYTES; i++)
        set_number(exif, at + 2 * i, 2, values[i ^ turn.transposes]);
}

void exif_make_upright(svdimg_bytes *exif, picture_turn turn)
{
    size_t directory = main_directory(exif);
    size_t details = value_of(exif, directory, TAG_EXIF_DIRECTORY);
    set_value(exif, directory, TAG_ORIENTATION, 1);
    if (!turn.moves)
        return;
    remove_thumbnail(exif);
    turn_subject(exif, details, TAG_SUBJECT_AREA, turn);
    turn_subject(exif, details, TAG_SUBJECT_LOCATION, turn);
    if (!turn.transposes)
        return;
    swap_axes(exif, directory, TAG_WIDTH);
    swap_axes(exif, directory, TAG_X_RESOLUTION);
    swap_axes(exif, details, TAG_PIXEL_WIDTH);
    swap_axes(exif, details, TAG_SENSOR_X_RESOLUTION);
}

/* 0 where there is no such entry. */
static double fraction_of(const svdimg_bytes *exif, size_t directory, size_t tag, size_t index)
{
    size_t start = value_of(exif, directory, tag), at = start + 8 * index;
    size_t denominator = start ? number_at(exif, at + 4, 4) : 0;
    return denominator ? (double)number_at(exif, at, 4) / (double)denominator : 0;
}

/* Cameras mark Adobe RGB with the index "R03", or with a colour space of 2, or spell it out. */
bool exif_colours(const svdimg_bytes *exif, double xy[8], double *gamma)
{
    static const double ADOBE_RGB[8] = {0.3127, 0.3290, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06};
    size_t directory = main_directory(exif);
    size_t details = value_of(exif, directory, TAG_EXIF_DIRECTORY);
    size_t space = value_of(exif, details, TAG_COLOUR_SPACE);
    size_t index = find_entry(exif, value_of(exif, details, TAG_INTEROPERABILITY_DIRECTORY),
                              TAG_INTEROPERABILITY);
    if (space == SPACE_ADOBE_RGB ||
        (index && !memcmp(exif->data + index + ENTRY_VALUE, "R03", 3))) {
        memcpy(xy, ADOBE_RGB, sizeof ADOBE_RGB);
        *gamma = 563.0 / 256;
        return space != SPACE_SRGB;
    }
    for (size_t i = 0; i < 8; i++)
        xy[i] = i < 2 ? fraction_of(exif, directory, TAG_WHITE_POINT, i)
                      : fraction_of(exif, directory, TAG_PRIMARIES, i - 2);
    *gamma = fraction_of(exif, details, TAG_GAMMA, 0);
    return space == SPACE_OTHER && xy[1] > 0 && xy[3] > 0 && *gamma > 0;
}

void exif_mark_srgb(const svdimg_bytes *exif)
{
    size_t details = value_of(exif, main_directory(exif), TAG_EXIF_DIRECTORY);
    set_value(exif, details, TAG_COLOUR_SPACE, SPACE_SRGB);
}

/* Phones without a fix write a latitude all the same, as 0/0 degrees. */
bool exif_has_location(const svdimg_bytes *exif)
{
    size_t gps = value_of(exif, main_directory(exif), TAG_GPS_DIRECTORY);
    size_t degrees = value_of(exif, gps, TAG_LATITUDE);
    return (degrees && number_at(exif, degrees + 4, 4) != 0) ||
           find_entry(exif, main_directory(exif), TAG_MAP_TIE_POINTS) ||
           find_entry(exif, main_directory(exif), TAG_MAP_TRANSFORM);
}
