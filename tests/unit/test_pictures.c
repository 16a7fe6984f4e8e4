/* What holds for every picture format. */
#include "picture_files.h"

#include "base/simd.h"

#include <pthread.h>

static void check_lossless(size_t width, size_t height, int channels, int depth, bool alpha)
{
    svdimg_image scene = make_scene(width, height, channels, depth, alpha, width + height);
    for (int i = 0; i < (alpha ? 1 : 2); i++) {
        svdimg_image copy = through_format(&scene, i ? SVDIMG_PNM : SVDIMG_PNG, 0);
        assert_same_pixels(&copy, &scene);
        svdimg_image_free(&copy);
    }
    svdimg_image_free(&scene);
}

static void png_and_pnm_lose_nothing(void **state)
{
    (void)state;
    static const size_t SIZES[][2] = {{1, 1}, {1, 97}, {97, 1}, {67, 41}};
    for (simd_level level = SIMD_BASELINE; level <= SIMD_AVX512; level++) {
        simd_set_ceiling(level);
        for (size_t i = 0; i < 8 * COUNT_OF(SIZES); i++)
            check_lossless(SIZES[i / 8][0], SIZES[i / 8][1], i & 1 ? 3 : 1, i & 2 ? 16 : 8, i & 4);
    }
    check_lossless(SVDIMG_MAX_SIDE, 2, 3, 16, true);
    check_lossless(2, SVDIMG_MAX_SIDE, 1, 8, false);
}

static void noise_fits_in_a_png(void **state)
{
    (void)state;
    byte_buffer noise = make_profile("RGB ", 700 * 500);
    svdimg_image image = {700, 500, 1, 8, {noise.data}, NULL, {0}};
    byte_buffer file = write_picture(&image, SVDIMG_PNG, 0);
    assert_true(file.size < 1.01 * noise.size);
    assert_reads_as(&file, &image, 0);
    buffer_free(&file);
    buffer_free(&noise);
}

static void flat_pictures_stay_flat_and_small(void **state)
{
    (void)state;
    svdimg_image flat;
    assert_ok(svdimg_image_create(context, 2100, 2000, 1, 8, false, &flat));
    for (int level = 0; level <= 255; level += 255) {
        memset(flat.planes[0], level, flat.width * flat.height);
        for (svdimg_format format = SVDIMG_PNG; format <= SVDIMG_JPEG; format++) {
            byte_buffer file = write_picture(&flat, format, 0);
            assert_true(file.size < 60000);
            assert_reads_as(&file, &flat, 0);
            buffer_free(&file);
        }
    }
    svdimg_image_free(&flat);
}

static void alpha_is_composited_on_white_where_it_has_no_place(void **state)
{
    (void)state;
    for (int depth = 8; depth <= 16; depth += 8) {
        svdimg_image scene = make_scene(70, 30, 3, depth, true, 1);
        svdimg_image pnm = through_format(&scene, SVDIMG_PNM, SVDIMG_NOTICE_FLATTENED);
        svdimg_image jpeg = through_format(&scene, SVDIMG_JPEG,
                                           SVDIMG_NOTICE_FLATTENED |
                                               (depth == 16 ? SVDIMG_NOTICE_DEPTH_REDUCED : 0));
        svdimg_image rounded = make_scene(70, 30, 3, 8, false, 1);
        double peak = sample_peak(depth);
        for (size_t i = 0; i < scene.width * scene.height; i++)
            for (int c = 0; c < 3; c++) {
                double alpha = sample_at(scene.alpha, depth, i) / peak;
                double wanted = alpha * sample_at(scene.planes[c], depth, i) + (1 - alpha) * peak;
                assert_near(sample_at(pnm.planes[c], depth, i), wanted, 0.5);
                sample_set(rounded.planes[c], 8, i,
                           (int)lround(sample_at(pnm.planes[c], depth, i) * 255 / peak));
            }
        byte_buffer of_rounded = write_picture(&rounded, SVDIMG_JPEG, 0);
        assert_reads_as(&of_rounded, &jpeg, 0);
        buffer_free(&of_rounded);
        svdimg_image_free(&rounded);
        svdimg_image_free(&jpeg);
        svdimg_image_free(&pnm);
        memset(scene.alpha, 0xff, scene.width * scene.height * sample_bytes(depth));
        pnm = through_format(&scene, SVDIMG_PNM, 0); /* nothing to report */
        svdimg_image_free(&pnm);
        svdimg_image_free(&scene);
    }
}

static void other_formats_are_named_with_a_way_to_convert(void **state)
{
    (void)state;
    assert_not_read(LITERAL("\0\0\0\30ftypheic\0\0\0\0mif1"), SVDIMG_UNSUPPORTED, "HEIC");
    assert_not_read(LITERAL("\0\0\0\30ftypavif\0\0\0\0mif1"), SVDIMG_UNSUPPORTED, "AVIF");
    assert_not_read(LITERAL("\0\0\0\30ftypmif1\0\0\0\0avif"), SVDIMG_UNSUPPORTED, "AVIF");
    assert_not_read(LITERAL("RIFF\0\0\0\0WEBPVP8L"), SVDIMG_UNSUPPORTED, "WebP");
    assert_not_read(LITERAL("MM\0*"), SVDIMG_DAMAGED, "TIFF");
    assert_not_read(LITERAL("\xff\x0a"), SVDIMG_UNSUPPORTED, "JPEG XL");
    assert_non_null(strstr(svdimg_message(context), "png:- | svdimg compress -"));
    assert_not_read(LITERAL("BMI,age\n22,40\n"), SVDIMG_UNRECOGNISED, "not a PNG");
    assert_not_read(NULL, 0, SVDIMG_UNRECOGNISED, "empty");
}

static void requests_past_a_limit_are_refused(void **state)
{
    (void)state;
    svdimg_image wide = make_scene(SVDIMG_MAX_SIDE, 1, 1, 8, false, 1), image;
    svdimg_bytes out;
    assert_refused(svdimg_write_image(context, &wide, SVDIMG_JPEG, 0, &out, NULL),
                   SVDIMG_BAD_ARGUMENT, "1 to 100");
    assert_refused(svdimg_write_image(context, &wide, SVDIMG_JPEG, 80, &out, NULL),
                   SVDIMG_OVER_LIMIT, "65500");
    assert_refused(svdimg_write_image(context, &wide, 7, 80, &out, NULL), SVDIMG_BAD_ARGUMENT,
                   "format");
    svdimg_image_free(&wide);
    svdimg_context *small = svdimg_context_create(&(svdimg_settings){.max_memory = 1000});
    for (svdimg_format format = SVDIMG_PNG; format <= SVDIMG_BMP; format++) {
        byte_buffer file = plain_file(format, 3);
        assert_int_equal(svdimg_read_image(small, file.data, file.size, &image, NULL),
                         SVDIMG_OVER_LIMIT);
        buffer_free(&file);
    }
    svdimg_context_free(small);
}

static svdimg_image scene_with_metadata(size_t width, size_t height)
{
    svdimg_image scene = make_scene(width, height, 3, 8, true, 5);
    byte_buffer xmp = make_xmp("", "");
    memset(buffer_extend(&xmp, 70000), ' ', 70000);
    attach_item(&scene, SVDIMG_META_XMP, xmp);
    attach_item(&scene, SVDIMG_META_EXIF, make_exif(false, 6, true));
    attach_item(&scene, SVDIMG_META_IPTC, bytes_of(LITERAL("8BIM\4\4\0\0\0\0\0\2hi")));
    attach_item(&scene, SVDIMG_META_TEXT, bytes_of(LITERAL("Comment\0hello")));
    attach_item(&scene, SVDIMG_META_GAMMA, bytes_of(LITERAL("\0\1\x86\xa0")));
    return scene;
}

typedef struct {
    const svdimg_image *image;
    svdimg_format format;
    bool same;
    byte_buffer wanted; /* the PNG of what the picture reads back as */
} trip;

static svdimg_status write_and_read(svdimg_context *own, void *argument)
{
    trip *job = argument;
    svdimg_bytes file, png = {0};
    svdimg_image copy = {0};
    svdimg_status status = svdimg_write_image(own, job->image, job->format, 95, &file, NULL);
    if (status == SVDIMG_OK)
        status = svdimg_read_image(own, file.data, file.size, &copy, NULL);
    if (status == SVDIMG_OK)
        status = svdimg_write_image(own, &copy, SVDIMG_PNG, 0, &png, NULL);
    if (status == SVDIMG_OK && !job->wanted.data)
        job->wanted = bytes_of(png.data, png.size);
    if (status == SVDIMG_OK)
        job->same &= png.size == job->wanted.size &&
                     starts_with(reader_of(job->wanted.data, job->wanted.size), png.data, png.size);
    svdimg_bytes_free(&file);
    svdimg_bytes_free(&png);
    svdimg_image_free(&copy);
    return status;
}

static void a_failed_allocation_loses_nothing_in_silence(void **state)
{
    (void)state;
    svdimg_image scene = scene_with_metadata(20, 70);
    for (int profiled = 0; profiled < 2; profiled++) {
        for (svdimg_format format = SVDIMG_PNG; format <= SVDIMG_BMP; format++) {
            trip job = {&scene, format, .same = true};
            assert_ok(write_and_read(context, &job));
            assert_survives_failed_allocations(write_and_read, &job);
            assert_true(job.same);
            buffer_free(&job.wanted);
        }
        attach_item(&scene, SVDIMG_META_ICC, make_profile("RGB ", 200));
    }
    svdimg_image_free(&scene);
}

static void a_made_profile_ends_where_its_header_says(void **state)
{
    (void)state;
    svdimg_image scene = scene_with_metadata(8, 8), copy;
    svdimg_bytes file;
    assert_ok(svdimg_write_image(context, &scene, SVDIMG_JPEG, 90, &file, NULL));
    assert_ok(svdimg_read_image(context, file.data, file.size, &copy, NULL));
    const svdimg_bytes *profile = svdimg_metadata_find(&copy.metadata, SVDIMG_META_ICC);
    byte_reader header = reader_of_bytes(profile);
    assert_int_equal(read_big_endian(&header, 4), profile->size);
    svdimg_bytes_free(&file);
    svdimg_image_free(&copy);
    svdimg_image_free(&scene);
}

static void *travel(void *argument)
{
    trip *job = argument;
    svdimg_settings settings = svdimg_default_settings();
    settings.threads = 1;
    svdimg_context *own = svdimg_context_create(&settings);
    if (write_and_read(own, job) != SVDIMG_OK)
        job->same = false;
    svdimg_context_free(own);
    return NULL;
}

static void calls_run_side_by_side_and_threads_change_no_byte(void **state)
{
    (void)state;
    svdimg_image scene = scene_with_metadata(300, 900);
    trip jobs[8];
    pthread_t threads[COUNT_OF(jobs)];
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        jobs[i] = (trip){&scene, i % 4, .same = true};
        assert_ok(write_and_read(context, &jobs[i]));
    }
    for (size_t i = 0; i < COUNT_OF(jobs); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, travel, &jobs[i]), 0);
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        pthread_join(threads[i], NULL);
        assert_true(jobs[i].same);
        buffer_free(&jobs[i].wanted);
    }
    svdimg_image_free(&scene);
}

static void the_stated_need_of_memory_is_enough(void **state)
{
    (void)state;
    svdimg_image scene = make_scene(1100, 900, 3, 8, true, 1), image;
    attach_item(&scene, SVDIMG_META_EXIF, make_exif(false, 6, false));
    for (svdimg_format format = SVDIMG_PNG; format <= SVDIMG_BMP; format++) {
        svdimg_bytes file;
        assert_ok(svdimg_write_image(context, &scene, format, 90, &file, NULL));
        svdimg_settings settings = {.max_memory = 1000000, .threads = 2};
        for (int attempt = 0; attempt < 2; attempt++) {
            svdimg_context *own = svdimg_context_create(&settings);
            assert_int_equal(svdimg_read_image(own, file.data, file.size, &image, NULL),
                             attempt ? SVDIMG_OK : SVDIMG_OVER_LIMIT);
            if (attempt == 0)
                settings.max_memory = 1e6 * strtod(strpbrk(svdimg_message(own), "123456789"), NULL);
            svdimg_context_free(own);
        }
        svdimg_image_free(&image);
        svdimg_bytes_free(&file);
    }
    svdimg_image_free(&scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(png_and_pnm_lose_nothing),
        cmocka_unit_test(noise_fits_in_a_png),
        cmocka_unit_test(flat_pictures_stay_flat_and_small),
        cmocka_unit_test(alpha_is_composited_on_white_where_it_has_no_place),
        cmocka_unit_test(other_formats_are_named_with_a_way_to_convert),
        cmocka_unit_test(requests_past_a_limit_are_refused),
        cmocka_unit_test(the_stated_need_of_memory_is_enough),
        cmocka_unit_test(a_failed_allocation_loses_nothing_in_silence),
        cmocka_unit_test(a_made_profile_ends_where_its_header_says),
        cmocka_unit_test(calls_run_side_by_side_and_threads_change_no_byte),
    };
    return RUN_TESTS(tests);
}
