#include "picture_files.h"

#include "base/random.h"
#include "formats/png/png.h"

/* Frees the rows. */
static byte_buffer png_of_rows(png_header header, byte_buffer rows)
{
    byte_buffer file = {0};
    png_append_header(&file, header);
    size_t begun = png_begin_chunk(&file, "IDAT");
    append_zlib(&file, rows.data, rows.size);
    png_end_chunk(&file, begun);
    png_append_chunk(&file, "IEND", NULL, 0);
    buffer_free(&rows);
    return file;
}

/* ---- An encoder written straight from the standard ---- */

static int prediction(int filter, int a, int b, int c)
{
    int p = a + b - c, pa = abs(p - a), pb = abs(p - b), pc = abs(p - c);
    return (int[]){0, a, b, (a + b) / 2, pa <= pb && pa <= pc ? a : pb <= pc ? b : c}[filter];
}

static int stored_samples(png_header header)
{
    return (int[]){1, 0, 3, 1, 2, 0, 4}[header.colour_type];
}

static int stored_sample(png_header header, size_t x, size_t y, int c)
{
    uint64_t seed = x << 24 | y << 4 | c;
    return (int)(random_bits(&seed) >> (64 - header.bits));
}

static int pass_of(png_header header, size_t x, size_t y)
{
    static const char *const ADAM7[] = {"16462646", "77777777", "56565656", "77777777",
                                        "36463646", "77777777", "56565656", "77777777"};
    return header.interlaced ? ADAM7[y % 8][x % 8] - '0' : 1;
}

static size_t pack_row(png_header header, int pass, size_t y, uint8_t *row)
{
    size_t at = 0;
    for (size_t x = 0; x < header.width; x++)
        for (int c = 0; c < stored_samples(header) && pass_of(header, x, y) == pass; c++)
            for (int bit = header.bits - 1, sample = stored_sample(header, x, y, c); bit >= 0; at++)
                row[at / 8] |= (sample >> bit-- & 1) << (7 - at % 8);
    return divide_up(at, 8);
}

static byte_buffer encode_noise(png_header header)
{
    byte_buffer rows = {0};
    size_t step = divide_up(stored_samples(header) * header.bits, 8);
    for (int pass = 1, filter = 4; pass <= 7; pass++) {
        uint8_t above[2048] = {0};
        for (size_t y = 0; y < header.height; y++) {
            uint8_t row[sizeof above] = {0};
            size_t size = pack_row(header, pass, y, row + step);
            if (size == 0)
                continue;
            buffer_integer(&rows, filter, 1);
            for (size_t i = 0; i < size; i++)
                buffer_integer(
                    &rows, row[i + step] - prediction(filter, row[i], above[i + step], above[i]),
                    1);
            memcpy(above, row, sizeof row);
            filter = (filter + 1) % 5;
        }
    }
    return png_of_rows(header, rows);
}

static void check_kind(png_header header)
{
    byte_buffer file = encode_noise(header);
    bool indexed = header.colour_type & PNG_INDEXED;
    uint8_t palette[3 * 256];
    for (size_t i = 0; i < sizeof palette; i++)
        palette[i] = 7 * i;
    if (indexed)
        add_chunk(&file, "PLTE", palette, 3 << header.bits);
    svdimg_image image = read_and_free(&file, 0);
    assert_true(image.width == header.width && image.height == header.height);
    assert_int_equal(image.channels, header.colour_type & PNG_COLOUR ? 3 : 1);
    assert_int_equal(image.depth, header.bits == 16 ? 16 : 8);
    assert_int_equal(!image.alpha, !(header.colour_type & PNG_ALPHA));
    int scale = sample_peak(image.depth) / ((1 << header.bits) - 1);
    for (size_t i = 0; i < image.width * image.height; i++)
        for (int c = 0; c < image.channels + (image.alpha != NULL); c++) {
            int stored = stored_sample(header, i % image.width, i / image.width, indexed ? 0 : c);
            int got = sample_at(c < image.channels ? image.planes[c] : image.alpha, image.depth, i);
            if (got != (indexed ? palette[3 * stored + c] : stored * scale))
                FAIL_TEST("type %d, %d bits: pixel %zu", header.colour_type, header.bits, i);
        }
    svdimg_image_free(&image);
}

static void every_kind_of_png_is_read(void **state)
{
    (void)state;
    static const int KINDS[][2] = {{0, 1}, {0, 2}, {0, 4}, {0, 8}, {0, 16}, {2, 8}, {2, 16}, {3, 1},
                                   {3, 2}, {3, 4}, {3, 8}, {4, 8}, {4, 16}, {6, 8}, {6, 16}};
    static const size_t SIZES[][2] = {{1, 1}, {2, 9}, {5, 1}, {37, 23}};
    for (int interlaced = 0; interlaced < 2; interlaced++) {
        for (size_t k = 0; k < COUNT_OF(KINDS); k++)
            for (size_t s = 0; s < COUNT_OF(SIZES); s++)
                check_kind(
                    (png_header){SIZES[s][0], SIZES[s][1], KINDS[k][1], KINDS[k][0], interlaced});
        check_kind((png_header){211, 170, 16, 6, interlaced}); /* several strips */
    }
}

/* Frees the file. */
static void assert_row(byte_buffer *file, const void *interleaved, size_t size)
{
    svdimg_image image = read_and_free(file, 0);
    assert_int_equal(image.width * (image.channels + !!image.alpha) * image.depth / 8, size);
    uint16_t row[16];
    svdimg_image_get_row(&image, 0, row);
    assert_memory_equal(row, interleaved, size);
    svdimg_image_free(&image);
}

static byte_buffer one_row(size_t width, int bits, int type, const void *row, size_t size)
{
    return png_of_rows((png_header){width, 1, bits, type, false}, bytes_of(row, size));
}

static void transparency_counts_however_it_is_stored(void **state)
{
    (void)state;
    byte_buffer file = one_row(2, 8, 2, LITERAL("\0abcabd"));
    add_chunk(&file, "tRNS", LITERAL("\0a\0b\0c"));
    assert_row(&file, LITERAL("abc\0abd\xff"));
    file = one_row(2, 16, 0, LITERAL("\0\1\2\1\3"));
    add_chunk(&file, "tRNS", LITERAL("\1\3"));
    assert_row(&file, (uint16_t[]){258, 65535, 259, 0}, 8);
    file = one_row(2, 4, 0, LITERAL("\0\x12"));
    add_chunk(&file, "tRNS", LITERAL("\0\1"));
    assert_row(&file, LITERAL("\x11\0\x22\xff"));
    file = one_row(3, 8, 3, LITERAL("\0\0\1\7")); /* the last is past the palette */
    add_chunk(&file, "tRNS", LITERAL("\x80"));
    add_chunk(&file, "PLTE", LITERAL("xyzuvw"));
    assert_row(&file, LITERAL("xyz\x80uvw\xff\0\0\0\xff"));
    file = one_row(2, 8, 4, LITERAL("\0x\xffy\xff"));
    assert_row(&file, LITERAL("xy"));
}

static void a_palette_of_greys_gives_one_channel(void **state)
{
    (void)state;
    byte_buffer file = one_row(2, 1, 3, LITERAL("\0\x80"));
    add_chunk(&file, "PLTE", LITERAL("aaa\xff\xff\xff"));
    assert_row(&file, LITERAL("\xff"
                              "a"));
}

static void apples_variant_is_put_right(void **state)
{
    (void)state;
    byte_buffer file = {0}, mark = {0};
    png_append_header(&file, (png_header){1, 1, 8, 6, false});
    png_append_chunk(&file, "IDAT", LITERAL("\1\5\0\xfa\xff\0\x0a\x14\x33\x33"));
    png_append_chunk(&mark, "CgBI", LITERAL("\x50\0\x20\6"));
    insert_bytes(&file, 8, mark.data, mark.size);
    assert_row(&file, LITERAL("\xff\x64\x32\x33"));
    buffer_free(&mark);
}

static void no_cut_or_flipped_bit_gives_wrong_pixels(void **state)
{
    (void)state;
    byte_buffer file = encode_noise((png_header){9, 7, 8, 2, false});
    svdimg_image whole = read_picture(&file, 0), image;
    size_t pixels_end = file.size - 12;
    for (size_t size = 4; size < pixels_end; size++)
        assert_not_read(file.data, size, SVDIMG_DAMAGED, "cut off");
    for (size_t at = 0; at < pixels_end; at++) {
        file.data[at] ^= 1 << at % 8;
        assert_int_not_equal(svdimg_read_image(context, file.data, file.size, &image, NULL), 0);
        file.data[at] ^= 1 << at % 8;
    }
    for (; file.size >= pixels_end; file.size--)
        assert_reads_as(&file, &whole, 0);
    svdimg_image_free(&whole);
    buffer_free(&file);
}

static void refuse(byte_buffer file, svdimg_status status, const char *words)
{
    assert_not_read(file.data, file.size, status, words);
    buffer_free(&file);
}

static byte_buffer with_chunk(const char *type, const void *body, size_t size)
{
    byte_buffer file = one_row(2, 8, 0, LITERAL("\0xy"));
    add_chunk(&file, type, body, size);
    return file;
}

static void faults_are_named(void **state)
{
    (void)state;
    refuse(one_row(3, 8, 0, LITERAL("\0xy")), SVDIMG_DAMAGED, "not enough pixels");
    refuse(one_row(2, 8, 0, LITERAL("\5xy")), SVDIMG_DAMAGED, "invalid filter");
    refuse(one_row(2, 8, 3, LITERAL("\0xy")), SVDIMG_DAMAGED, "palette is missing");
    refuse(one_row(2, 4, 2, LITERAL("\0xyz")), SVDIMG_DAMAGED, "header");
    refuse(with_chunk("acTL", LITERAL("\0\0\0\2\0\0\0\0")), SVDIMG_UNSUPPORTED, "animated");
    refuse(with_chunk("NEWs", "", 0), SVDIMG_UNSUPPORTED, "NEWs");
    assert_not_read(LITERAL("\x89PNG\n\x1a\n\0\0\0\rIHDR and so on"), SVDIMG_DAMAGED, "as text");

    byte_buffer file = with_chunk("tRNS", LITERAL("\0x"));
    file.data[offset_of(&file, "tRNS", 4) + 5] ^= 1;
    refuse(file, SVDIMG_DAMAGED, "tRNS chunk fails its checksum");

    file = one_row(2, 8, 0, LITERAL("\0xy")); /* a wrong Adler-32 under a right CRC */
    file.size -= 12 + 4;
    file.data[file.size - 1] ^= 1;
    png_end_chunk(&file, offset_of(&file, "IDAT", 4) + 4);
    png_append_chunk(&file, "IEND", NULL, 0);
    refuse(file, SVDIMG_DAMAGED, "checksum");
}

static void harmless_quirks_pass(void **state)
{
    (void)state;
    byte_buffer files[] = {
        one_row(2, 8, 0, LITERAL("\0xy\0surplus")), with_chunk("bKGD", LITERAL("\0x")),
        with_chunk("paDs", LITERAL("\0\0\0")),      with_chunk("IDAT", "", 0),
        with_chunk("tRNS", LITERAL("odd")),         with_chunk("acTL", LITERAL("\0\0\0\1\0\0\0\0")),
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        buffer_text(&files[i], "\r\n");
        assert_row(&files[i], LITERAL("xy"));
    }
    byte_buffer sound = with_chunk("soNd", LITERAL("RIFF"));
    svdimg_image mute = read_and_free(&sound, SVDIMG_NOTICE_METADATA_DROPPED);
    svdimg_image_free(&mute);
    byte_buffer file = with_chunk("tEXt", LITERAL("Title\0sea"));
    file.data[offset_of(&file, "sea", 3)] ^= 1;
    svdimg_image image = read_and_free(&file, SVDIMG_NOTICE_METADATA_DROPPED);
    assert_int_equal(image.metadata.count, 0);
    svdimg_image_free(&image);
}

static void a_second_picture_is_noticed(void **state)
{
    (void)state;
    byte_buffer page = one_row(2, 8, 0, LITERAL("\0ab"));
    byte_buffer files[] = {one_row(2, 8, 0, LITERAL("\0xy")),
                           with_chunk("gdAT", page.data, page.size), with_chunk("IDAT", "", 0)};
    buffer_text(&files[2], "PK an archive");
    buffer_append(&files[0], page.data, page.size);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        svdimg_image image = read_and_free(&files[i], SVDIMG_NOTICE_EXTRA_PICTURES);
        assert_memory_equal(image.planes[0], "xy", 2);
        svdimg_image_free(&image);
    }
    buffer_free(&page);
}

static void bombs_are_refused(void **state)
{
    (void)state;
    refuse(png_of_rows((png_header){60000, 60000, 8, 0, false}, bytes_of("", 1)), SVDIMG_OVER_LIMIT,
           "60000 x 60000");
    refuse(png_of_rows((png_header){16000, 16000, 16, 6, false}, bytes_of("", 1)), SVDIMG_DAMAGED,
           "too little data");
    uint8_t *zeros = calloc(METADATA_MAX_BYTES + 1, 1);
    refuse(one_row(2, 8, 0, zeros, 1 << 20), SVDIMG_DAMAGED, "don't decompress");
    byte_buffer text = bytes_of(LITERAL("Title\0\0"));
    append_zlib(&text, zeros, METADATA_MAX_BYTES + 1);
    refuse(with_chunk("zTXt", text.data, text.size), SVDIMG_OVER_LIMIT, "64 MiB");
    buffer_free(&text);
    free(zeros);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_png_is_read),
        cmocka_unit_test(transparency_counts_however_it_is_stored),
        cmocka_unit_test(a_palette_of_greys_gives_one_channel),
        cmocka_unit_test(apples_variant_is_put_right),
        cmocka_unit_test(no_cut_or_flipped_bit_gives_wrong_pixels),
        cmocka_unit_test(faults_are_named),
        cmocka_unit_test(harmless_quirks_pass),
        cmocka_unit_test(a_second_picture_is_noticed),
        cmocka_unit_test(bombs_are_refused),
    };
    return RUN_TESTS(tests);
}
