#include "picture_files.h"

#include "base/simd.h"

/* EXIF's table: the sides of the upright picture along which the first row and column lie. */
static size_t upright_index(unsigned orientation, size_t width, size_t height, size_t x, size_t y)
{
    static const char *const SIDES[] = {"", "TL", "TR", "BR", "BL", "LT", "RT", "RB", "LB"};
    const char *sides = SIDES[orientation];
    size_t by_row = sides[0] == 'T' || sides[0] == 'L' ? y : height - 1 - y;
    size_t by_column = sides[1] == 'T' || sides[1] == 'L' ? x : width - 1 - x;
    return orientation < 5 ? by_row * width + by_column : by_column * height + by_row;
}

static void assert_turned(const svdimg_image *stored, const svdimg_image *upright,
                          unsigned orientation)
{
    assert_int_equal(upright->width, orientation < 5 ? stored->width : stored->height);
    assert_int_equal(upright->height, orientation < 5 ? stored->height : stored->width);
    for (int c = 0; c < stored->channels + !!stored->alpha; c++) {
        const void *from = c < stored->channels ? stored->planes[c] : stored->alpha;
        const void *to = c < stored->channels ? upright->planes[c] : upright->alpha;
        for (size_t i = 0; i < stored->width * stored->height; i++) {
            size_t at = upright_index(orientation, stored->width, stored->height, i % stored->width,
                                      i / stored->width);
            if (sample_at(from, stored->depth, i) != sample_at(to, stored->depth, at))
                FAIL_TEST("orientation %u, sample %zu", orientation, i);
        }
    }
}

static void check_orientations(svdimg_format format, size_t width, size_t height, int depth)
{
    svdimg_image scene = make_scene(width, height, 3, depth, format == SVDIMG_PNG, 1);
    svdimg_image stored = through_format(&scene, format, 0);
    for (unsigned orientation = 0; orientation <= 9; orientation++) {
        attach_item(&scene, SVDIMG_META_EXIF, make_exif(depth == 16, orientation, false));
        svdimg_image upright = through_format(&scene, format, 0);
        assert_turned(&stored, &upright, orientation % 9 ? orientation : 1);
        svdimg_image again = through_format(&upright, SVDIMG_PNG, 0);
        assert_same_pixels(&again, &upright);
        svdimg_image_free(&again);
        svdimg_image_free(&upright);
        svdimg_metadata_free(&scene.metadata);
    }
    svdimg_image_free(&stored);
    svdimg_image_free(&scene);
}

static void all_eight_turn_once_and_others_are_ignored(void **state)
{
    (void)state;
    for (simd_level level = SIMD_BASELINE; level <= SIMD_AVX512; level++) {
        simd_set_ceiling(level);
        check_orientations(SVDIMG_PNG, 131, 67, 8);
        check_orientations(SVDIMG_PNG, 65, 64, 16);
    }
    check_orientations(SVDIMG_PNG, 1, 5, 8);
    check_orientations(SVDIMG_JPEG, 40, 30, 8);
}

/* Frees the bytes. */
static svdimg_image read_with(unsigned orientation, svdimg_metadata_kind kind, byte_buffer bytes)
{
    svdimg_image scene = make_scene(40, 30, 1, 8, false, 1);
    if (orientation)
        attach_item(&scene, SVDIMG_META_EXIF, make_exif(false, orientation, false));
    attach_item(&scene, kind, bytes);
    svdimg_image image = through_format(&scene, SVDIMG_PNG, 0);
    svdimg_image_free(&scene);
    return image;
}

static void exif_describes_the_upright_picture(void **state)
{
    (void)state;
    for (int big = 0; big < 2; big++) {
        byte_buffer wanted = make_exif(big, 1, true);
        svdimg_image image = read_with(0, SVDIMG_META_EXIF, make_exif(big, 1, true));
        assert_item(&image, SVDIMG_META_EXIF, wanted.data, wanted.size);
        svdimg_image_free(&image);

        image = read_with(0, SVDIMG_META_EXIF, make_exif(big, 6, true));
        wanted.data[60 + 3 * big] = 30;
        wanted.data[72 + 3 * big] = 40;
        wanted.data[46 + 3 * big] = 0; /* the link to the thumbnail */
        assert_item(&image, SVDIMG_META_EXIF, wanted.data, wanted.size - 8);
        svdimg_image_free(&image);
        buffer_free(&wanted);
    }
}

static void xmp_describes_the_upright_picture(void **state)
{
    (void)state;
    svdimg_image image =
        read_with(6, SVDIMG_META_XMP,
                  make_xmp("tiff:Orientation = '3' tiff:ImageWidth='40' tiff:Make='Orientation=6' "
                           "xmlns:xap='http://ns.adobe.com/xap/1.0/'",
                           "<xap:Thumbnails><rdf:Alt><rdf:li/></rdf:Alt></xap:Thumbnails>"
                           "<!-- <tiff:Orientation>8</tiff:Orientation> -->"));
    assert_int_equal(image.width, 30); /* EXIF's word counts */
    assert_true(item_holds(&image, SVDIMG_META_XMP, "tiff:Orientation = '1'"));
    assert_true(item_holds(&image, SVDIMG_META_XMP, "'Orientation=6'"));
    assert_true(item_holds(&image, SVDIMG_META_XMP, "  <!-- <tiff:Orientation>8<"));
    assert_false(item_holds(&image, SVDIMG_META_XMP, "ImageWidth"));
    assert_false(item_holds(&image, SVDIMG_META_XMP, "Thumbnails"));
    svdimg_image_free(&image);

    image = read_with(
        0, SVDIMG_META_XMP,
        make_xmp("xmlns:t='http://ns.adobe.com/tiff/1.0/'", "<t:Orientation>8</t:Orientation>"));
    assert_int_equal(image.width, 30);
    assert_true(item_holds(&image, SVDIMG_META_XMP, "<t:Orientation>1<"));
    svdimg_image_free(&image);
}

static void the_other_items_describe_it_too(void **state)
{
    (void)state;
    svdimg_image image = read_with(5, SVDIMG_META_DENSITY, bytes_of(LITERAL("\0\0\0\1\0\0\0\2\0")));
    assert_item(&image, SVDIMG_META_DENSITY, LITERAL("\0\0\0\2\0\0\0\1\0"));
    svdimg_image_free(&image);

    image = read_with(3, SVDIMG_META_IPTC,
                      bytes_of(LITERAL("8BIM\4\x0c\2ab\0\0\0\0\3jpg\0"
                                       "8BIM\4\4\0\0\0\0\0\2hi")));
    assert_item(&image, SVDIMG_META_IPTC, LITERAL("8BIM\4\4\0\0\0\0\0\2hi"));
    svdimg_image_free(&image);

    image = read_with(6, SVDIMG_META_TEXT, bytes_of(LITERAL("exif:Orientation\0006")));
    assert_item(&image, SVDIMG_META_TEXT, LITERAL("exif:Orientation\0001"));
    svdimg_image_free(&image);
}

/* The number after each of the next `count` places where the text stands. */
static void assert_numbers(const char **at, const char *text, const double *wanted, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        *at = strstr(*at, text) + strlen(text);
        assert_near(strtod(*at, NULL), wanted[i], 1e-6);
    }
}

static const char REGION_SPACES[] =
    "xmlns:m='http://www.metadataworkinggroup.com/schemas/regions/' "
    "xmlns:a='http://ns.adobe.com/xmp/sType/Area#' xmlns:e='http://ns.adobe.com/exif/1.0/' "
    "xmlns:d='http://ns.adobe.com/xap/1.0/sType/Dimensions#' "
    "xmlns:p='http://ns.microsoft.com/photo/1.2/t/Region#' "
    "xmlns:i='http://iptc.org/std/Iptc4xmpExt/2008-02-29/'";

/* Each marks the pixels from (4, 6) to (12, 8), of 40 x 30. */
static const char REGIONS[] =
    "<m:AppliedToDimensions d:w='40' d:h='30' d:unit='pixel'/>"
    "<m:Area a:x='0.2125' a:y='.25' a:w='0.225'><a:h>0.1</a:h></m:Area>"
    "<rdf:li p:Rectangle='0.1, 0.2, 0.225, 0.1'/>"
    "<i:RegionBoundary i:rbUnit='pixel' i:rbX='4' i:rbY='6' i:rbW='9' i:rbH='3'/>"
    "<i:RegionBoundary i:rbUnit='relative' i:rbX='0.2125' i:rbY='0.25' i:rbRx='0.075'/>"
    "<i:RegionBoundary i:rbUnit='pixel'><i:rbVertices><rdf:Seq><rdf:li i:rbX='4' i:rbY='6'/>"
    "<rdf:li i:rbX='8' i:rbY='7'/></rdf:Seq></i:rbVertices></i:RegionBoundary>"
    "<e:SubjectArea><rdf:Seq><rdf:li>8</rdf:li><rdf:li>7</rdf:li><rdf:li>9</rdf:li>"
    "<rdf:li>3</rdf:li></rdf:Seq></e:SubjectArea>";

static void regions_follow_their_pixels(void **state)
{
    (void)state;
    for (unsigned orientation = 1; orientation <= 8; orientation++) {
        svdimg_image image =
            read_with(orientation, SVDIMG_META_XMP, make_xmp(REGION_SPACES, REGIONS));
        size_t centre = upright_index(orientation, 40, 30, 8, 7);
        size_t column = centre % image.width, row = centre / image.width;
        double x = column, y = row, across = image.width, down = image.height;
        double w = orientation < 5 ? 9 : 3, h = 12 - w, left = x + 0.5 - w / 2,
               top = y + 0.5 - h / 2;
        const svdimg_bytes *xmp = svdimg_metadata_find(&image.metadata, SVDIMG_META_XMP);
        char *text = strndup((const char *)xmp->data, xmp->size);
        const char *at = strstr(text, "<m:Applied");
        assert_numbers(&at, "='", (double[]){across, down}, 2);
        at = strstr(at, "<m:Area");
        assert_numbers(&at, "='", (double[]){(x + 0.5) / across, (y + 0.5) / down, w / across}, 3);
        assert_numbers(&at, "<a:h>", (double[]){h / down}, 1);
        assert_numbers(&at, "='", (double[]){left / across}, 1);
        assert_numbers(&at, ", ", (double[]){top / down, w / across, h / down}, 3);
        at = strstr(at, "'pixel'");
        assert_numbers(&at, "='", (double[]){left, top, w, h}, 4);
        at = strstr(at, "'relative'");
        assert_numbers(&at, "='", (double[]){(x + 0.5) / across, (y + 0.5) / down, 3 / across}, 3);
        at = strstr(strstr(at, "<i:rbVertices"), "/>");
        assert_numbers(&at, "='", (double[]){x, y}, 2);
        assert_numbers(&at, "<rdf:li>", (double[]){x, y, w, h}, 4);
        free(text);
        svdimg_image_free(&image);

        /* EXIF's SubjectArea, in place of the width, with its numbers at the end. */
        byte_buffer exif = make_exif(true, orientation, false);
        exif.size = 152;
        memcpy(exif.data + 52, LITERAL("\x92\x14\0\3\0\0\0\4\0\0\0\x98"));
        buffer_append(&exif, LITERAL("\0\x08\0\7\0\x09\0\3"));
        image = read_with(0, SVDIMG_META_EXIF, exif);
        const uint8_t area[] = {0, column, 0, row, 0, w, 0, h};
        assert_memory_equal(image.metadata.items[0].bytes.data + 152, area, sizeof area);
        svdimg_image_free(&image);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_eight_turn_once_and_others_are_ignored),
        cmocka_unit_test(exif_describes_the_upright_picture),
        cmocka_unit_test(xmp_describes_the_upright_picture),
        cmocka_unit_test(regions_follow_their_pixels),
        cmocka_unit_test(the_other_items_describe_it_too),
    };
    return RUN_TESTS(tests);
}
