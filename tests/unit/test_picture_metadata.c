#include "picture_files.h"

#include <lcms2.h>

#define XMP_NAME "http://ns.adobe.com/xap/1.0/\0"
#define EXTENSION_NAME "http://ns.adobe.com/xmp/extension/\0"
#define DIGEST "0123456789ABCDEF0123456789ABCDEF"
#define DISPLAY_P3                                                                                 \
    "\0\0\x7a\x26\0\0\x80\x84\0\1\x09\xa0\0\0\x7d\0"                                               \
    "\0\0\x67\x84\0\1\x0d\x88\0\0\x3a\x98\0\0\x17\x70"

enum { DROPPED = SVDIMG_NOTICE_METADATA_DROPPED, APP1 = 0xe1, APP2 = 0xe2 };

static byte_buffer padded(byte_buffer bytes, size_t more)
{
    memset(buffer_extend(&bytes, more), ' ', more);
    return bytes;
}

static void assert_has_items_of(const svdimg_image *image, const svdimg_image *source)
{
    for (size_t i = 0; i < source->metadata.count; i++) {
        const svdimg_metadata_item *item = &source->metadata.items[i];
        assert_item(image, item->kind, item->bytes.data, item->bytes.size);
    }
}

static void every_item_goes_through_png_and_jpeg(void **state)
{
    (void)state;
    for (size_t extra = 0; extra <= 150000; extra += 150000) { /* and past one JPEG segment */
        svdimg_image scene = make_scene(9, 7, extra ? 3 : 1, 8, false, 1);
        attach_item(&scene, SVDIMG_META_ICC, make_profile(extra ? "RGB " : "GRAY", 200 + extra));
        attach_item(&scene, SVDIMG_META_EXIF, padded(make_exif(true, 1, true), extra));
        attach_item(&scene, SVDIMG_META_XMP, make_xmp("tiff:Make='Acme'", ""));
        attach_item(&scene, SVDIMG_META_IPTC, padded(bytes_of(LITERAL("8BIM\4\4")), extra));
        attach_item(&scene, SVDIMG_META_DENSITY, /* 300 by 72 to the inch */
                    bytes_of(LITERAL("\0\0\x2e\x23\0\0\x0b\x13\1")));
        attach_item(&scene, SVDIMG_META_TEXT, bytes_of(LITERAL("Comment\0caf\xc3\xa9")));
        attach_item(&scene, SVDIMG_META_TEXT, bytes_of(LITERAL("Comment\0caf\xe9")));
        for (svdimg_format format = SVDIMG_PNG; format <= SVDIMG_JPEG; format++) {
            byte_buffer file = write_picture(&scene, format, 0);
            if (format == SVDIMG_PNG) {
                offset_of(&file, LITERAL("iTXtComment\0\0\0\0\0caf\xc3\xa9"));
                offset_of(&file, LITERAL("tEXtComment\0caf\xe9"));
            }
            svdimg_image copy = read_and_free(&file, 0);
            assert_has_items_of(&copy, &scene);
            assert_int_equal(copy.metadata.count, scene.metadata.count);
            svdimg_image_free(&copy);
        }
        svdimg_image_free(&scene);
    }
}

static void png_texts_are_read_in_every_form(void **state)
{
    (void)state;
    byte_buffer file = plain_file(SVDIMG_PNG, 3), exif = make_exif(false, 1, false);
    byte_buffer title = bytes_of(LITERAL("Title\0\1\0en\0Titel\0"));
    append_zlib(&title, LITERAL("Sea"));
    add_chunk(&file, "iTXt", title.data, title.size);
    byte_buffer hex = {0}, raw = bytes_of(LITERAL("Raw profile type APP1\0\0"));
    buffer_printf(&hex, "\nAPP1\n%8zu\n457869660000", exif.size + 6);
    for (size_t i = 0; i < exif.size; i++)
        buffer_printf(&hex, i % 36 ? "%02x" : "\n%02X", exif.data[i]);
    append_zlib(&raw, hex.data, hex.size);
    add_chunk(&file, "zTXt", raw.data, raw.size);
    add_chunk(&file, "tEXt", LITERAL("Raw profile type iptc\0\niptc\n 5\n1c02050000\n"));
    svdimg_image image = read_and_free(&file, 0);
    assert_item(&image, SVDIMG_META_TEXT, LITERAL("Title\0Sea"));
    assert_item(&image, SVDIMG_META_EXIF, exif.data, exif.size);
    assert_item(&image, SVDIMG_META_IPTC, LITERAL("8BIM\4\4\0\0\0\0\0\5\x1c\2\5\0\0\0"));
    svdimg_image copy = through_format(&image, SVDIMG_JPEG, 0);
    assert_item(&copy, SVDIMG_META_TEXT, LITERAL("Comment\0Title: Sea"));
    svdimg_image_free(&copy);
    svdimg_image_free(&image);
    free(exif.data), free(title.data), free(hex.data), free(raw.data);
}

static void a_profile_never_lands_on_another_colour_model(void **state)
{
    (void)state;
    svdimg_image scene = make_scene(9, 7, 1, 8, false, 1);
    attach_item(&scene, SVDIMG_META_ICC, make_profile("RGB ", 300));
    for (svdimg_format format = SVDIMG_PNG; format <= SVDIMG_PNM; format++) {
        svdimg_image copy = through_format(&scene, format, DROPPED);
        assert_int_equal(copy.metadata.count, 0);
        svdimg_image_free(&copy);
    }
    const uint8_t *profile = scene.metadata.items[0].bytes.data;
    for (int channels = 1; channels <= 3; channels += 2)
        for (int parts = 1; parts <= 2; parts++) {
            byte_buffer file = plain_file(SVDIMG_JPEG, channels);
            add_segment(&file, APP2, LITERAL("ICC_PROFILE\0\1\2"), profile, 200);
            if (parts == 2) /* which puts it first */
                add_segment(&file, APP2, LITERAL("ICC_PROFILE\0\2\2"), profile + 200, 100);
            bool fits = channels == 3 && parts == 2;
            svdimg_image image = read_and_free(&file, fits ? 0 : DROPPED);
            assert_int_equal(image.metadata.count, fits);
            if (fits)
                assert_item(&image, SVDIMG_META_ICC, profile, 300);
            svdimg_image_free(&image);
        }
    svdimg_image_free(&scene);
}

static svdimg_image jpeg_from_chunk(int channels, const char *type, const void *body, size_t size,
                                    unsigned notices)
{
    byte_buffer file = plain_file(SVDIMG_PNG, channels);
    add_chunk(&file, type, body, size);
    svdimg_image image = read_and_free(&file, 0);
    file = write_picture(&image, SVDIMG_PNG, 0);
    assert_memory_equal(file.data + offset_of(&file, type, 4) + 4, body, size);
    buffer_free(&file);
    svdimg_image jpeg = through_format(&image, SVDIMG_JPEG, notices);
    svdimg_image_free(&image);
    return jpeg;
}

/* By the picture's profile, a colour has that luminance. Frees the picture. */
static void assert_luminance(svdimg_image image, const uint8_t *colour, double luminance)
{
    const svdimg_bytes *bytes = svdimg_metadata_find(&image.metadata, SVDIMG_META_ICC);
    if (!bytes)
        FAIL_TEST("no profile");
    cmsHPROFILE from = cmsOpenProfileFromMem(bytes->data, bytes->size), to = cmsCreateXYZProfile();
    cmsHTRANSFORM transform =
        cmsCreateTransform(from, image.channels == 1 ? TYPE_GRAY_8 : TYPE_RGB_8, to, TYPE_XYZ_DBL,
                           INTENT_RELATIVE_COLORIMETRIC, 0);
    cmsCIEXYZ light;
    cmsDoTransform(transform, colour, &light, 1);
    assert_near(light.Y, luminance, 0.002);
    cmsDeleteTransform(transform);
    cmsCloseProfile(from);
    cmsCloseProfile(to);
    svdimg_image_free(&image);
}

static void png_colour_chunks_become_a_profile_in_jpeg(void **state)
{
    (void)state;
    const uint8_t grey[] = {102, 102, 102}, red[] = {255, 0, 0};
    assert_luminance(jpeg_from_chunk(3, "gAMA", LITERAL("\0\1\x86\xa0"), 0), grey, 0.4);
    assert_luminance(jpeg_from_chunk(1, "gAMA", LITERAL("\0\0\xc3\x50"), 0), grey, 0.16);
    /* Display P3's published profile gives its red a Y of 0.2412; sRGB's has 0.2225. */
    assert_luminance(jpeg_from_chunk(3, "cHRM", LITERAL(DISPLAY_P3), 0), red, 0.2412);
    assert_luminance(jpeg_from_chunk(3, "cICP", LITERAL("\x0c\x0d\0\1"), 0), red, 0.2412);
    svdimg_image unprofiled[] = {
        jpeg_from_chunk(3, "sRGB", LITERAL("\0"), 0),
        jpeg_from_chunk(3, "gAMA", LITERAL("\0\0\xb1\x8f"), 0),
        jpeg_from_chunk(3, "cICP", LITERAL("\2\2\0\1"), 0), /* not stated */
    };
    for (size_t i = 0; i < COUNT_OF(unprofiled); i++) {
        assert_int_equal(unprofiled[i].metadata.count, 0);
        svdimg_image_free(&unprofiled[i]);
    }
}

static void adobe_rgb_marked_in_exif_alone_becomes_a_profile(void **state)
{
    (void)state;
    /* Three directories, each pointing to the next. The second has the colour space. */
    uint8_t exif[] = "MM\0*\0\0\0\x08"
                     "\0\1\x87\x69\0\4\0\0\0\1\0\0\0\x1a\0\0\0\0"
                     "\0\2\xa0\1\0\3\0\0\0\1\xff\xff\0\0\xa0\5\0\4\0\0\0\1\0\0\0\x38\0\0\0\0"
                     "\0\1\0\1\0\2\0\0\0\4R03\0\0\0\0";
    const uint8_t red[] = {255, 0, 0}; /* Adobe's published profile gives it a Y of 0.3111 */
    svdimg_image scene = make_scene(9, 7, 3, 8, false, 1);
    attach_item(&scene, SVDIMG_META_EXIF, bytes_of(exif, sizeof exif));
    byte_buffer png = write_picture(&scene, SVDIMG_PNG, 0);
    offset_of(&png, "iCCP", 4);
    buffer_free(&png);
    svdimg_image_free(&scene);
    const struct {
        int space;
        const char *index;
    } CASES[] = {{0xffff, "R03"}, {2, "R98"}, {1, "R03"}, {0xffff, "R98"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        store_big_endian(exif + 36, CASES[i].space, 2);
        memcpy(exif + 66, CASES[i].index, 4);
        byte_buffer file = plain_file(SVDIMG_JPEG, 3);
        add_segment(&file, APP1, LITERAL("Exif\0\xff"), exif, sizeof exif); /* any pad byte */
        svdimg_image image = read_and_free(&file, 0);
        assert_item(&image, SVDIMG_META_EXIF, exif, sizeof exif);
        svdimg_metadata_strip(&image.metadata);
        assert_int_equal(image.metadata.count, i < 2);
        if (i < 2)
            assert_luminance(through_format(&image, SVDIMG_PNG, 0), red, 0.3111);
        svdimg_image_free(&image);
    }
}

static void colours_that_jpeg_cannot_describe_are_refused(void **state)
{
    (void)state;
    const char *cases[][2] = {{"\x09\x10\0\1", "HDR colours (cICP 9/16/0/1)"},
                              {"\x09\x12\0\1", "HDR"},
                              {"\1\1\0\0", "narrow-range"},
                              {"\x0a\x11\0\1", "unusual"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        svdimg_image scene = make_scene(16, 16, 3, 8, false, 1);
        attach_item(&scene, SVDIMG_META_CICP, bytes_of(cases[i][0], 4));
        svdimg_bytes refused;
        assert_refused(svdimg_write_image(context, &scene, SVDIMG_JPEG, 90, &refused, NULL),
                       SVDIMG_UNSUPPORTED, cases[i][1]);
        attach_item(&scene, SVDIMG_META_ICC, make_profile("RGB ", 200));
        byte_buffer file = write_picture(&scene, SVDIMG_JPEG, DROPPED);
        buffer_free(&file);
        svdimg_image_free(&scene);
    }
}

static void add_xmp(byte_buffer *jpeg, const char *attributes, const char *elements)
{
    byte_buffer xmp = make_xmp(attributes, elements);
    add_segment(jpeg, APP1, LITERAL(XMP_NAME), xmp.data, xmp.size);
    buffer_free(&xmp);
}

static void add_extension(byte_buffer *jpeg, const byte_buffer *whole, size_t start, size_t end)
{
    byte_buffer name = bytes_of(LITERAL(EXTENSION_NAME DIGEST));
    buffer_big_endian(&name, whole->size, 4);
    buffer_big_endian(&name, start, 4);
    add_segment(jpeg, APP1, name.data, name.size, whole->data + start, end - start);
    buffer_free(&name);
}

static void extended_xmp_stays_with_its_packet(void **state)
{
    (void)state;
    byte_buffer file = plain_file(SVDIMG_JPEG, 3), more = make_xmp("tiff:Model='Two'", "");
    add_xmp(&file, "xmlns:n='http://ns.adobe.com/xmp/note/' n:HasExtendedXMP='" DIGEST "'", "");
    add_extension(&file, &more, 0, 50);
    svdimg_image image = read_picture(&file, DROPPED); /* a part is missing */
    assert_true(image.metadata.count == 1 && !item_holds(&image, SVDIMG_META_XMP, "HasExtended"));
    svdimg_image_free(&image);

    add_extension(&file, &more, 50, more.size);
    image = read_and_free(&file, 0);
    svdimg_image jpeg = through_format(&image, SVDIMG_JPEG, 0);
    assert_item(&jpeg, SVDIMG_META_EXTENDED_XMP, more.data, more.size);
    /* The digest is md5sum's. */
    assert_true(item_holds(&jpeg, SVDIMG_META_XMP, "'77BA9E9181F1DE46715C67634B684492'"));
    svdimg_image png = through_format(&image, SVDIMG_PNG, 0);
    assert_true(
        item_holds(&png, SVDIMG_META_XMP, "</rdf:Description>\n<rdf:Description tiff:Model"));
    assert_false(item_holds(&png, SVDIMG_META_XMP, "HasExtended"));
    svdimg_image_free(&png);
    svdimg_image_free(&jpeg);
    svdimg_metadata_free(&image.metadata);

    more = padded(more, 150000);
    attach_item(&image, SVDIMG_META_XMP, bytes_of(more.data, more.size));
    jpeg = through_format(&image, SVDIMG_JPEG, 0);
    assert_item(&jpeg, SVDIMG_META_EXTENDED_XMP, more.data, more.size);
    svdimg_image_free(&jpeg);
    svdimg_image_free(&image);
    buffer_free(&more);
}

static void nothing_claims_the_pictures_that_were_left_out(void **state)
{
    (void)state;
    byte_buffer file = plain_file(SVDIMG_JPEG, 3), gain_map = plain_file(SVDIMG_JPEG, 1);
    buffer_append(&file, gain_map.data, gain_map.size);
    add_segment(&file, APP2, LITERAL("MPF\0"), LITERAL("MM\0*"));
    add_xmp(&file,
            "GCamera:MotionPhoto='1' GCamera:MicroVideoOffset=\"9\" GCamera:BurstID='kept' "
            "xmlns:GCamera='http://ns.google.com/photos/1.0/camera/' hdrgm:Version='1.0' "
            "xmlns:hdrgm='http://ns.adobe.com/hdr-gain-map/1.0/' "
            "xmlns:Container='http://ns.google.com/photos/1.0/container/'",
            "<Container:Directory><rdf:Seq><rdf:li><Container:Item Semantic='GainMap>'/></rdf:li>"
            "</rdf:Seq></Container:Directory><tiff:Make>Acme</tiff:Make>");
    svdimg_image image = read_and_free(&file, SVDIMG_NOTICE_EXTRA_PICTURES);
    file = write_picture(&image, SVDIMG_JPEG, 0);
    const char *gone[] = {"MPF", "MotionPhoto", "MicroVideo", "hdrgm", "Container", "rdf:Seq"};
    for (size_t i = 0; i < COUNT_OF(gone); i++)
        assert_null(memmem(file.data, file.size, gone[i], strlen(gone[i])));
    assert_true(item_holds(&image, SVDIMG_META_XMP, " GCamera:BurstID='kept' xmlns:GCamera="));
    assert_true(item_holds(&image, SVDIMG_META_XMP, " <tiff:Make>Acme</tiff:Make></rdf:Desc"));
    svdimg_image_free(&image);
    buffer_free(&gain_map);
    buffer_free(&file);
}

static void what_has_no_place_is_reported(void **state)
{
    (void)state;
    byte_buffer file = plain_file(SVDIMG_JPEG, 3);
    add_segment(&file, 0xeb, LITERAL("JP"), LITERAL("credentials"));
    svdimg_image image = read_and_free(&file, DROPPED);
    for (int kind = SVDIMG_META_GAMMA; kind < 100; kind += 90) { /* malformed, and unknown */
        attach_item(&image, kind, bytes_of(LITERAL("odd")));
        for (svdimg_format format = SVDIMG_PNG; format <= SVDIMG_PNM; format++) {
            svdimg_image copy = through_format(&image, format, DROPPED);
            assert_int_equal(copy.metadata.count, 0);
            svdimg_image_free(&copy);
        }
        svdimg_metadata_free(&image.metadata);
    }
    svdimg_image_free(&image);
}

static bool is_located(svdimg_metadata_kind kind, byte_buffer bytes)
{
    svdimg_metadata_item item = {kind, {bytes.data, bytes.size}};
    bool located = svdimg_metadata_has_location(&(svdimg_metadata){&item, 1});
    buffer_free(&bytes);
    return located;
}

static void a_location_is_found_wherever_it_is(void **state)
{
    (void)state;
    assert_true(is_located(SVDIMG_META_EXIF, make_exif(false, 1, true)));
    assert_true(is_located(SVDIMG_META_EXIF, make_exif(true, 1, true)));
    assert_false(is_located(SVDIMG_META_EXIF, make_exif(true, 1, false)));
    assert_false(is_located(SVDIMG_META_EXIF, bytes_of(LITERAL("MM\0*\xff\xff\xff\xff"))));
    assert_true(is_located(SVDIMG_META_XMP, make_xmp("exif:GPSLatitude='48,51N'", "")));
    assert_false(is_located(SVDIMG_META_XMP, make_xmp("tiff:Make='Acme'", "")));
    assert_true(is_located(SVDIMG_META_TEXT, bytes_of(LITERAL("exif:GPSLatitude\0 48/1"))));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_item_goes_through_png_and_jpeg),
        cmocka_unit_test(png_texts_are_read_in_every_form),
        cmocka_unit_test(a_profile_never_lands_on_another_colour_model),
        cmocka_unit_test(png_colour_chunks_become_a_profile_in_jpeg),
        cmocka_unit_test(adobe_rgb_marked_in_exif_alone_becomes_a_profile),
        cmocka_unit_test(colours_that_jpeg_cannot_describe_are_refused),
        cmocka_unit_test(extended_xmp_stays_with_its_packet),
        cmocka_unit_test(nothing_claims_the_pictures_that_were_left_out),
        cmocka_unit_test(what_has_no_place_is_reported),
        cmocka_unit_test(a_location_is_found_wherever_it_is),
    };
    return RUN_TESTS(tests);
}
