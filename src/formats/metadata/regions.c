/* Faces and other regions that XMP marks. Their coordinates are those of the stored pixels, so they
 * must turn when the pixels do. */
#include "formats/metadata/metadata.h"

#include "formats/metadata/xml.h"

#include <math.h>
#include <stdlib.h>

#define MWG "http://www.metadataworkinggroup.com/schemas/regions/"
#define ACDSEE "http://ns.acdsee.com/"
#define IPTC "http://iptc.org/std/Iptc4xmpExt/2008-02-29/"

enum { X, Y, WIDTH, HEIGHT, RADIUS, FIELD_COUNT };

typedef struct {
    xml_name holder;
    const char *space; /* of the fields; NULL where the holder lists the numbers with commas */
    const char *fields[FIELD_COUNT];
    bool from_corner; /* X and Y are not the centre, but the top left */
} region_form;

static const region_form FORMS[] = {
    {{MWG, "Area"}, ADOBE "xmp/sType/Area#", {"x", "y", "w", "h"}, false},
    {{MWG, "AppliedToDimensions"}, ADOBE "xap/1.0/sType/Dimensions#", {[WIDTH] = "w", "h"}, false},
    {{ACDSEE "regions/", "DLYArea"}, ACDSEE "sType/Area#", {"x", "y", "w", "h"}, false},
    {{ACDSEE "regions/", "ALGArea"}, ACDSEE "sType/Area#", {"x", "y", "w", "h"}, false},
    {{ACDSEE "regions/", "Applied*"}, ACDSEE "sType/Dimensions#", {[WIDTH] = "w", "h"}, false},
    {{IPTC, "RegionBoundary"}, IPTC, {"rbX", "rbY", "rbW", "rbH", "rbRx"}, true},
    {{"http://ns.microsoft.com/photo/1.2/t/Region#", "Rectangle"}, NULL, {NULL}, true},
    {{ADOBE "exif/1.0/", "Subject*"}, RDF, {"li", "li", "li", "li"}, false},
};

/* A number in the packet, and what it becomes. */
typedef struct {
    byte_reader text;
    double value;
} region_number;

/* Not-a-number where the text is missing, or is no coordinate. */
static double parse(byte_reader text)
{
    char digits[64], *end;
    if (text.left == 0 || text.left >= sizeof digits)
        return NAN;
    memcpy(digits, text.data, text.left);
    digits[text.left] = 0;
    double value = strtod_l(digits, &end, plain_locale());
    return end > digits && !end[strspn(end, " \t\r\n")] && fabs(value) < 1e6 ? value : NAN;
}

/* The edits are an array of region_number. */
static void turn_numbers(picture_turn turn, const byte_reader *texts, bool from_corner,
                         bool in_pixels, byte_buffer *edits)
{
    double values[FIELD_COUNT];
    for (int i = 0; i < FIELD_COUNT; i++)
        values[i] = parse(texts[i]);
    for (int axis = X; axis <= Y; axis++) {
        double size = values[WIDTH + axis], side = in_pixels ? (double)turn.sides[axis] : 1;
        if (turn.mirrors[axis])
            values[axis] = side - values[axis] - (from_corner && size >= 0 ? size : in_pixels);
    }
    if (turn.transposes && !in_pixels) /* a radius is a share of the width */
        values[RADIUS] *= (double)turn.sides[X] / (double)turn.sides[Y];
    for (int i = 0; i < FIELD_COUNT; i++) {
        region_number edit = {texts[i], values[turn.transposes && i < RADIUS ? i ^ 1 : i]};
        if (!isnan(values[i]) && !isnan(edit.value))
            buffer_append(edits, &edit, sizeof edit);
    }
}

/* Finds each field's next value, as a polygon has many. In an RDF list all the fields are called
 * "li", so they share one place and are read in order. */
static bool next_fields(const region_form *form, xml_search *search, xml_scanner *places,
                        byte_reader *texts)
{
    bool any = false;
    for (int i = 0; i < FIELD_COUNT; i++) {
        texts[i] = reader_of(NULL, 0);
        if (!form->fields[i])
            continue;
        xml_scanner *place = &places[strcmp(form->space, RDF) == 0 ? 0 : i];
        xml_property found;
        search->scanner = *place;
        search->wanted.name = form->fields[i];
        if (xml_find(search, &found))
            texts[i] = found.value;
        *place = search->scanner;
        any |= texts[i].data != NULL;
    }
    return any;
}

static void turn_form(picture_turn turn, byte_reader xmp, const region_form *form,
                      byte_buffer *edits)
{
    xml_search holders = xml_search_for(xmp, form->holder);
    xml_search fields = xml_search_for(xmp, (xml_name){form->space ? form->space : RDF, ""});
    for (xml_property holder; xml_find(&holders, &holder);) {
        byte_reader texts[FIELD_COUNT] = {{0}};
        if (!form->space) {
            for (int i = X; i < HEIGHT; i++)
                texts[i] = read_until(&holder.value, ',');
            texts[HEIGHT] = holder.value;
            turn_numbers(turn, texts, form->from_corner, false, edits);
        }
        bool in_pixels = contains(holder.whole, LITERAL("pixel")) ||
                         strcmp(form->holder.space, ADOBE "exif/1.0/") == 0;
        xml_scanner places[FIELD_COUNT];
        for (int i = 0; i < FIELD_COUNT; i++)
            places[i] = (xml_scanner){.rest = holder.whole};
        while (next_fields(form, &fields, places, texts))
            turn_numbers(turn, texts, form->from_corner, in_pixels, edits);
    }
}

static int by_place(const void *a, const void *b)
{
    const region_number *first = a, *second = b;
    return (first->text.data > second->text.data) - (first->text.data < second->text.data);
}

static void append_edited(const svdimg_bytes *xmp, region_number *edits, size_t count,
                          byte_buffer *out)
{
    if (count)
        qsort(edits, count, sizeof *edits, by_place);
    const uint8_t *copied = xmp->data;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *start = edits[i].text.data;
        if (start < copied)
            continue;
        double value = round(edits[i].value * 1e6) / 1e6 + 0.0; /* adding 0 turns -0 into 0 */
        buffer_append(out, copied, (size_t)(start - copied) + (*start == ' '));
        buffer_printf(out, "%.*f", value == floor(value) ? 0 : 6, value);
        copied = start + edits[i].text.left;
    }
    buffer_append(out, copied, (size_t)(xmp->data + xmp->size - copied));
}

svdimg_status xmp_turn_regions(svdimg_context *context, svdimg_bytes *xmp, picture_turn turn)
{
    SCOPED(buffer_free) byte_buffer edits = {0};
    for (size_t i = 0; i < COUNT_OF(FORMS); i++)
        turn_form(turn, reader_of_bytes(xmp), &FORMS[i], &edits);
    byte_buffer edited = {.failed = edits.failed};
    append_edited(xmp, (region_number *)edits.data, edits.size / sizeof(region_number), &edited);
    svdimg_bytes_free(xmp);
    return buffer_finish(context, &edited, xmp);
}
