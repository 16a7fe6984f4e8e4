/* The container's framing, limits and metadata. */
#include "round_trip.h"

#include "whole/syntax.h"

static svdimg_bytes small_file(void)
{
    svdimg_image image = make_scene(9, 7, 3, 8, true, 1);
    assert_ok(svdimg_metadata_add(context, &image.metadata, SVDIMG_META_ICC, "profile", 7));
    assert_ok(svdimg_metadata_add(context, &image.metadata, 200, "", 0));
    svdimg_bytes file;
    assert_ok(svdimg_compress(context, &image, NULL, &file, NULL));
    svdimg_image_free(&image);
    return file;
}

static svdimg_status decode_and_free(const void *data, size_t size)
{
    svdimg_image image;
    svdimg_status status = svdimg_decompress(context, data, size, 0, &image);
    assert_int_equal(image.planes[0] != NULL, status == SVDIMG_OK);
    svdimg_image_free(&image);
    return status;
}

static void every_cut_and_flipped_bit_is_caught(void **state)
{
    (void)state;
    svdimg_bytes file = small_file();
    assert_ok(decode_and_free(file.data, file.size));
    for (size_t size = 0; size < file.size; size++)
        assert_int_not_equal(decode_and_free(file.data, size), SVDIMG_OK);
    for (size_t bit = 0; bit < 8 * file.size; bit++) {
        file.data[bit / 8] ^= 1 << bit % 8;
        assert_int_equal(decode_and_free(file.data, file.size),
                         bit < 32 ? SVDIMG_UNRECOGNISED : SVDIMG_DAMAGED);
        file.data[bit / 8] ^= 1 << bit % 8;
    }
    svdimg_bytes_free(&file);
}

enum { END_BYTES = 9 };

/* The file with one more chunk, and this version. */
static svdimg_status decode_with(const char *tag, uint8_t version)
{
    svdimg_bytes file = small_file();
    byte_buffer longer = {0};
    file.data[MAGIC_BYTES] = version;
    buffer_append(&longer, file.data, file.size - END_BYTES);
    chunk_write(&longer, tag, &(byte_buffer){.data = file.data, .size = 3});
    chunks_write_end(&longer);
    svdimg_status status = decode_and_free(longer.data, longer.size);
    buffer_free(&longer);
    svdimg_bytes_free(&file);
    return status;
}

static void later_features_are_skipped_or_named(void **state)
{
    (void)state;
    assert_ok(decode_with("note", 2));
    assert_refused(decode_with("TILE", 2), SVDIMG_UNSUPPORTED, "'TILE'");
    assert_refused(decode_with("note", 3), SVDIMG_UNSUPPORTED, "format 3");
    assert_refused(decode_with("FACT", 2), SVDIMG_DAMAGED, "repeated");
}

static void metadata_of_any_kind_comes_back(void **state)
{
    (void)state;
    svdimg_bytes file = small_file();
    svdimg_info info;
    svdimg_metadata metadata;
    assert_ok(svdimg_inspect(context, file.data, file.size, &info, &metadata));
    assert_int_equal(metadata.count, 2);
    assert_memory_equal(svdimg_metadata_find(&metadata, SVDIMG_META_ICC)->data, "profile", 7);
    svdimg_metadata_strip(&metadata);
    assert_int_equal(metadata.count, 1);
    assert_int_equal(
        info.factor_bytes + info.alpha_bytes + info.metadata_bytes + info.framing_bytes, file.size);
    svdimg_metadata_free(&metadata);
    svdimg_bytes_free(&file);
}

static svdimg_status decode_declared(size_t width, size_t height, size_t rank)
{
    container contents = {
        .header.shape = {.width = width, .height = height, .channels = 1, .depth = 8}};
    contents.header.version = 1;
    contents.header.ranks[0] = rank;
    byte_buffer body = {0};
    bit_writer bits = {.bytes = &body};
    write_unsigned(&bits, rank);
    bits_flush(&bits);
    contents.parts[PART_FACTORS] = reader_of(body.data, body.size);
    svdimg_bytes file;
    assert_ok(container_write(context, &contents, &file));
    svdimg_status status = decode_and_free(file.data, file.size);
    svdimg_bytes_free(&file);
    buffer_free(&body);
    return status;
}

static void enormous_declared_work_is_refused(void **state)
{
    (void)state;
    assert_refused(decode_declared(16000, 16000, 16000), SVDIMG_OVER_LIMIT, "multiplications");
    assert_refused(decode_declared(65535, 65535, 1), SVDIMG_OVER_LIMIT, "past the limit");
    assert_refused(decode_declared(10, 10, 11), SVDIMG_DAMAGED, "header");
}

static void the_memory_limit_names_the_amount(void **state)
{
    (void)state;
    svdimg_bytes file = small_file();
    svdimg_settings settings = svdimg_default_settings();
    settings.max_memory = 100;
    svdimg_context *tight = svdimg_context_create(&settings);
    svdimg_image image;
    assert_int_equal(svdimg_decompress(tight, file.data, file.size, 0, &image), SVDIMG_OVER_LIMIT);
    assert_non_null(strstr(svdimg_message(tight), "MB of memory"));
    svdimg_context_free(tight);
    svdimg_bytes_free(&file);
}

static void truncating_keeps_unknown_chunks(void **state)
{
    (void)state;
    static const char NOTES[] = "note\3abcno\xffz\0";
    svdimg_image image = make_scene(20, 20, 1, 8, false, 1);
    trip done = round_trip(&image, SVDIMG_LAYOUT_WHOLE, SVDIMG_TARGET_RANK, 5);
    byte_buffer longer = {0};
    buffer_append(&longer, done.file.data, done.file.size - END_BYTES);
    buffer_append(&longer, NOTES, sizeof NOTES - 1);
    chunks_write_end(&longer);
    svdimg_bytes shorter;
    assert_ok(svdimg_truncate(context, longer.data, longer.size, 2, &shorter));
    assert_non_null(memmem(shorter.data, shorter.size, NOTES, sizeof NOTES - 1));
    assert_ok(decode_and_free(shorter.data, shorter.size));
    svdimg_bytes_free(&shorter);
    buffer_free(&longer);
    trip_free(&done);
    svdimg_image_free(&image);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_cut_and_flipped_bit_is_caught),
        cmocka_unit_test(later_features_are_skipped_or_named),
        cmocka_unit_test(metadata_of_any_kind_comes_back),
        cmocka_unit_test(enormous_declared_work_is_refused),
        cmocka_unit_test(the_memory_limit_names_the_amount),
        cmocka_unit_test(truncating_keeps_unknown_chunks),
    };
    return RUN_TESTS(tests);
}
