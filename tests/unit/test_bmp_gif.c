/* The files are put together here, from the formats' descriptions. */
#include "picture_files.h"

/* Frees the file. */
static void assert_rows(byte_buffer file, unsigned notices, const void *interleaved, size_t size)
{
    svdimg_image image = read_and_free(&file, notices);
    size_t row_bytes = image.width * plane_count(&image);
    assert_int_equal(row_bytes * image.height, size);
    uint8_t rows[64];
    for (size_t y = 0; y < image.height; y++)
        svdimg_image_get_row(&image, y, rows + y * row_bytes);
    assert_memory_equal(rows, interleaved, size);
    svdimg_image_free(&image);
}

static void refuse(byte_buffer file, svdimg_status status, const char *words)
{
    assert_not_read(file.data, file.size, status, words);
    buffer_free(&file);
}

typedef struct {
    size_t header;
    int width, height, bits, coding;
} bmp_kind;

/* `middle` follows the header's first 40 bytes, or OS/2's 12: masks, a palette or a gap. */
static byte_buffer make_bmp(bmp_kind kind, const char *middle, size_t middle_size, const char *rows,
                            size_t size)
{
    size_t common = min_size(kind.header, 40);
    size_t offset = 14 + max_size(kind.header, common + middle_size);
    byte_buffer file = bytes_of(LITERAL("BM\0\0\0\0\0\0\0\0"));
    buffer_integer(&file, offset, 4);
    buffer_integer(&file, kind.header, 4);
    buffer_integer(&file, kind.width, common == 12 ? 2 : 4);
    buffer_integer(&file, kind.height, common == 12 ? 2 : 4);
    buffer_integer(&file, kind.bits << 16 | 1, 4);
    while (file.size < 14 + common)
        buffer_integer(&file, file.size == 30 ? kind.coding : 0, 4);
    buffer_append(&file, middle, middle_size);
    while (file.size < offset)
        buffer_integer(&file, 0, 1);
    buffer_append(&file, rows, size);
    return file;
}

#define MASKS_565 "\0\xf8\0\0\xe0\7\0\0\x1f\0\0\0"
#define MASKS_RGBA "\xff\0\0\0\0\xff\0\0\0\0\xff\0\0\0\0\xff"

static void every_kind_of_bmp_is_read(void **state)
{
    (void)state;
    for (size_t header = 12; header <= 124; header += header == 12 ? 28 : 4) {
        assert_rows(make_bmp((bmp_kind){header, 1, 2, 24, 0}, "", 0, LITERAL("zyx.wvu.")), 0,
                    LITERAL("uvwxyz"));
        if (header > 12)
            assert_rows(make_bmp((bmp_kind){header, 2, 1, 16, 3}, LITERAL(MASKS_565),
                                 LITERAL("\0\xf8\xff\7")),
                        0, LITERAL("\xff\0\0\0\xff\xff"));
        if (header >= 56)
            assert_rows(
                make_bmp((bmp_kind){header, 1, 1, 32, 3}, LITERAL(MASKS_RGBA), LITERAL("rgba")), 0,
                LITERAL("rgba"));
    }
    /* From the top down, after a gap, and with the last row unpadded. */
    assert_rows(make_bmp((bmp_kind){40, 1, -2, 24, 0}, LITERAL("gap"), LITERAL("wvu.zyx")), 0,
                LITERAL("uvwxyz"));
    assert_rows(make_bmp((bmp_kind){40, 1, 1, 32, 0}, "", 0, LITERAL("bgr?")), 0, LITERAL("rgb"));
    assert_rows(make_bmp((bmp_kind){40, 1, 1, 16, 0}, "", 0, LITERAL("\x1f\x7c\0\0")), 0,
                LITERAL("\xff\0\xff"));
    assert_rows(make_bmp((bmp_kind){12, 2, 1, 1, 0}, LITERAL("wvuzyx"), LITERAL("\x80\0\0\0")), 0,
                LITERAL("xyzuvw"));
    /* Greys, and an index past the palette. */
    assert_rows(
        make_bmp((bmp_kind){40, 3, 1, 4, 0}, LITERAL("xxx\0yyy\0"), LITERAL("\x10\x90\0\0")), 0,
        LITERAL("yx\0"));
    assert_rows(make_bmp((bmp_kind){40, 1, 1, 8, 0}, LITERAL("bgr\0"), LITERAL("\0\0\0\0more")),
                SVDIMG_NOTICE_EXTRA_PICTURES, LITERAL("rgb"));
}

static void a_bmp_keeps_alpha_and_density(void **state)
{
    (void)state;
    for (int i = 0; i < 4; i++) {
        svdimg_image scene = make_scene(37, 9, i & 1 ? 3 : 1, 8, i & 2, i);
        svdimg_image deep = make_scene(37, 9, scene.channels, 16, i & 2, i);
        for (int c = 0; c < plane_count(&scene); c++)
            for (size_t at = 0; at < scene.width * scene.height; at++)
                sample_set(
                    c < deep.channels ? deep.planes[c] : deep.alpha, 16, at,
                    257 * sample_at(c < scene.channels ? scene.planes[c] : scene.alpha, 8, at));
        attach_item(&scene, SVDIMG_META_DENSITY, bytes_of(LITERAL("\0\0\x2e\x23\0\0\x0b\x13\1")));
        svdimg_image copy = through_format(&scene, SVDIMG_BMP, 0);
        svdimg_image rounded = through_format(&deep, SVDIMG_BMP, SVDIMG_NOTICE_DEPTH_REDUCED);
        assert_same_pixels(&copy, &scene);
        assert_same_pixels(&rounded, &scene);
        assert_item(&copy, SVDIMG_META_DENSITY, LITERAL("\0\0\x2e\x23\0\0\x0b\x13\1"));
        svdimg_image_free(&rounded);
        svdimg_image_free(&copy);
        svdimg_image_free(&deep);
        svdimg_image_free(&scene);
    }
}

static void a_bmps_profile_is_kept(void **state)
{
    (void)state;
    byte_buffer file = make_bmp((bmp_kind){124, 1, 1, 24, 0}, "", 0, LITERAL("bgr."));
    byte_buffer profile = make_profile("RGB ", 200);
    memcpy(file.data + 70, LITERAL("DEBM"));
    file.data[126] = file.size - 14;
    file.data[130] = profile.size;
    buffer_append(&file, profile.data, profile.size);
    svdimg_image image = read_and_free(&file, 0);
    assert_item(&image, SVDIMG_META_ICC, profile.data, profile.size);
    file = write_picture(&image, SVDIMG_BMP, SVDIMG_NOTICE_METADATA_DROPPED);
    svdimg_image_free(&image);
    buffer_free(&profile);
    buffer_free(&file);
}

static void bad_bmps_are_refused(void **state)
{
    (void)state;
    byte_buffer file = make_bmp((bmp_kind){40, 4, 2, 8, 0}, LITERAL("bgr\0"), LITERAL("12345678"));
    for (size_t size = 18; size < file.size; size++)
        assert_not_read(file.data, size, SVDIMG_DAMAGED, "cut off");
    buffer_free(&file);
    refuse(make_bmp((bmp_kind){40, 1, 1, 8, 1}, LITERAL("bgr\0"), LITERAL("\1\0\0\1")),
           SVDIMG_UNSUPPORTED, "compressed");
    refuse(make_bmp((bmp_kind){40, 1, 1, 8, 0}, "", 0, LITERAL("1234")), SVDIMG_DAMAGED, "palette");
    refuse(make_bmp((bmp_kind){40, 16000, 16000, 24, 0}, "", 0, "", 0), SVDIMG_DAMAGED, "cut off");
    refuse(make_bmp((bmp_kind){40, 1, INT32_MIN, 24, 0}, "", 0, "", 0), SVDIMG_OVER_LIMIT, "limit");
}

/* A screen of 2 x 2, with the palette "abc", "def", "ghi", "jkl" and the second for a background.
 */
#define SCREEN "GIF89a\2\0\2\0\x81\1\0abcdefghijkl"
/* Codes of 8 bits: clear, the pixels 0 to 3, and the end. */
#define PIXELS "\7\6\x80\0\1\2\3\x81\0"
#define PICTURE ",\0\0\0\0\2\0\2\0\0" PIXELS
#define GIF(text) bytes_of(LITERAL(text))

static void still_gifs_are_read(void **state)
{
    (void)state;
    assert_rows(GIF(SCREEN PICTURE ";"), 0, LITERAL("abcdefghijkl"));
    assert_rows(GIF(SCREEN "!\xff\x0bNETSCAPE2.0\3\1\0\0\0" PICTURE), 0, LITERAL("abcdefghijkl"));
    assert_rows(GIF(SCREEN "!\xf9\4\1\0\0\2\0" PICTURE ";"), 0,
                LITERAL("abc\xff"
                        "def\xff\0\0\0\0jkl\xff"));
    /* Interlaced, with a palette of its own, and taller than the screen. */
    assert_rows(GIF("GIF87a\1\0\1\0\0\0\0,\0\0\0\0\1\0\4\0\xc1wwwxxxyyyzzz" PIXELS ";"), 0,
                LITERAL("wyxz"));
    /* On a part of the screen. */
    assert_rows(GIF(SCREEN ",\1\0\1\0\1\0\1\0\0" PIXELS ";"), 0,
                LITERAL("\0\0\0\0\0\0\0\0\0\0\0\0abc\xff"));
    assert_rows(GIF(SCREEN PICTURE ";PK"), SVDIMG_NOTICE_EXTRA_PICTURES, LITERAL("abcdefghijkl"));
    assert_rows(GIF(SCREEN "!\1\4text\0" PICTURE ";"), SVDIMG_NOTICE_METADATA_DROPPED,
                LITERAL("abcdefghijkl"));
}

static void a_gifs_metadata_is_kept(void **state)
{
    (void)state;
    byte_buffer xmp = make_xmp("", ""), profile = make_profile("RGB ", 200);
    byte_buffer file = GIF(SCREEN "!\xfe\2hi\3 yo\0!\xff\x0bICCRGBG1012\xc8");
    buffer_append(&file, profile.data, profile.size);
    buffer_append(&file, LITERAL("\0" PICTURE "!\xff\x0bXMP DataXMP"));
    buffer_append(&file, xmp.data, xmp.size);
    for (int byte = 257; byte >= 0; byte--)
        buffer_integer(&file, byte == 257 ? 1 : byte ? byte - 1 : 0, 1);
    svdimg_image image = read_and_free(&file, 0);
    assert_item(&image, SVDIMG_META_TEXT, LITERAL("Comment\0hi yo"));
    assert_item(&image, SVDIMG_META_ICC, profile.data, profile.size);
    assert_item(&image, SVDIMG_META_XMP, xmp.data, xmp.size);
    svdimg_image_free(&image);
    buffer_free(&profile);
    buffer_free(&xmp);
}

static svdimg_status read_gif(svdimg_context *own, void *unused)
{
    (void)unused;
    svdimg_image image;
    svdimg_status status =
        svdimg_read_image(own, LITERAL(SCREEN "!\xfe\2hi\0" PICTURE), &image, NULL);
    svdimg_image_free(&image);
    return status;
}

static void bad_gifs_are_refused(void **state)
{
    (void)state;
    for (size_t size = 6; size < sizeof(SCREEN PICTURE) - 1; size++)
        assert_not_read(SCREEN PICTURE, size, SVDIMG_DAMAGED, "cut off");
    refuse(GIF(SCREEN PICTURE "!\xf9\4\0\0\0\0\0" PICTURE ";"), SVDIMG_UNSUPPORTED, "animated GIF");
    refuse(GIF(SCREEN ",\0\0\0\0\2\0\3\0\0" PIXELS ";"), SVDIMG_DAMAGED, "not enough pixels");
    refuse(GIF(SCREEN ",\0\0\0\0\2\0\2\0\0\7\2\x80\xf0\0;"), SVDIMG_DAMAGED, "illegal code");
    refuse(GIF(SCREEN ",\0\0\0\0\0\x3e\0\x3e\0" PIXELS ";"), SVDIMG_DAMAGED, "cut off");
    assert_survives_failed_allocations(read_gif, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_bmp_is_read),
        cmocka_unit_test(a_bmp_keeps_alpha_and_density),
        cmocka_unit_test(a_bmps_profile_is_kept),
        cmocka_unit_test(bad_bmps_are_refused),
        cmocka_unit_test(still_gifs_are_read),
        cmocka_unit_test(a_gifs_metadata_is_kept),
        cmocka_unit_test(bad_gifs_are_refused),
    };
    return RUN_TESTS(tests);
}
