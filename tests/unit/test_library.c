/* The calls as a program sees them: options, interleaved pixels, progress and cancelling. */
#include "round_trip.h"

#include "base/context.h"
#include "base/sizes.h"
#include "image/image.h"

static svdimg_options *options_with(svdimg_option option, double value)
{
    svdimg_options *options = svdimg_options_create();
    assert_ok(svdimg_options_set(options, option, value));
    return options;
}

static void assert_same_bytes(svdimg_bytes a, svdimg_bytes b)
{
    assert_int_equal(a.size, b.size);
    assert_memory_equal(a.data, b.data, a.size);
}

static void options_give_the_plain_calls_results(void **state)
{
    (void)state;
    static const struct {
        svdimg_option option;
        svdimg_target target;
        double value;
    } targets[] = {{SVDIMG_OPTION_QUALITY, SVDIMG_TARGET_QUALITY, 40},
                   {SVDIMG_OPTION_RANK, SVDIMG_TARGET_RANK, 5},
                   {SVDIMG_OPTION_ERROR, SVDIMG_TARGET_ERROR, 0.1},
                   {SVDIMG_OPTION_ENERGY, SVDIMG_TARGET_ENERGY, 0.99},
                   {SVDIMG_OPTION_PSNR, SVDIMG_TARGET_PSNR, 33},
                   {SVDIMG_OPTION_SIZE, SVDIMG_TARGET_SIZE, 900}};
    svdimg_image image = make_scene(70, 50, 3, 8, false, 1), decoded;
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        svdimg_options *options = options_with(targets[i].option, targets[i].value);
        svdimg_compressed *result;
        assert_ok(svdimg_compress_with(context, &image, options, &result));
        trip plain = round_trip(&image, SVDIMG_LAYOUT_AUTO, targets[i].target, targets[i].value);
        assert_same_bytes(result->file, plain.file);
        assert_int_equal(result->target, targets[i].target);
        assert_ok(
            svdimg_decompress_with(context, plain.file.data, plain.file.size, options, &decoded));
        assert_same_pixels(&decoded, &plain.decoded);
        svdimg_image_free(&decoded);
        trip_free(&plain);
        svdimg_compressed_free(result);
        svdimg_options_free(options);
    }
    svdimg_image_free(&image);
}

static void senseless_options_are_named(void **state)
{
    (void)state;
    svdimg_image image = make_scene(20, 20, 1, 8, false, 1), decoded;
    trip done = round_trip(&image, SVDIMG_LAYOUT_AUTO, SVDIMG_TARGET_RANK, 3);
    svdimg_options *options = options_with(SVDIMG_OPTION_RANK, 1.5);
    svdimg_compressed *result;
    assert_refused(
        svdimg_decompress_with(context, done.file.data, done.file.size, options, &decoded),
        SVDIMG_BAD_ARGUMENT, "whole number");
    assert_ok(svdimg_options_set(options, SVDIMG_OPTION_PSNR, 30));
    assert_refused(svdimg_compress_with(context, &image, options, &result), SVDIMG_BAD_ARGUMENT,
                   "one target");
    svdimg_options_free(options);
    options = options_with(SVDIMG_OPTION_LAYOUT, NAN);
    assert_refused(svdimg_compress_with(context, &image, options, &result), SVDIMG_BAD_ARGUMENT,
                   "layout");
    assert_null(result);
    svdimg_options_free(options);
    trip_free(&done);
    svdimg_image_free(&image);
}

static void pixels_come_back_through_a_stride(void **state)
{
    (void)state;
    enum { WIDTH = 37, HEIGHT = 70, STRIDE = WIDTH * 8 + 6, UNTOUCHED = 0x5a };
    static _Alignas(2) uint8_t given[HEIGHT][STRIDE], back[HEIGHT][STRIDE];
    for (size_t i = 0; i < sizeof given; i++)
        given[i / STRIDE][i % STRIDE] = i * i / 7;
    for (int kind = 0; kind < 8; kind++) {
        svdimg_pixels pixels = {given, WIDTH, HEIGHT, STRIDE, 1 + kind % 4, kind < 4 ? 8 : 16};
        svdimg_image image;
        assert_ok(svdimg_image_from_pixels(context, &pixels, &image));
        assert_int_equal(plane_count(&image), pixels.channels);
        assert_int_equal(sample_at(image.planes[0], image.depth, 3 * WIDTH + 2),
                         sample_at(given[3], pixels.depth, 2 * pixels.channels));
        pixels.data = memset(back, UNTOUCHED, sizeof back);
        assert_ok(svdimg_image_to_pixels(context, &image, &pixels));
        size_t row = WIDTH * pixels.channels * pixels.depth / 8;
        for (size_t y = 0; y < HEIGHT; y++) {
            assert_memory_equal(back[y], given[y], row);
            assert_int_equal(back[y][row], UNTOUCHED);
        }
        pixels.width++;
        assert_refused(svdimg_image_to_pixels(context, &image, &pixels), SVDIMG_BAD_ARGUMENT,
                       "37 x 70");
        svdimg_image_free(&image);
        pixels.stride = row;
        assert_refused(svdimg_image_from_pixels(context, &pixels, &image), SVDIMG_BAD_ARGUMENT,
                       "stride");
    }
}

static void any_file_decodes_as_rgba(void **state)
{
    (void)state;
    for (int kind = 0; kind < 8; kind++) {
        svdimg_image image =
            make_scene(45, 70, kind & 1 ? 3 : 1, kind & 2 ? 16 : 8, kind & 4, kind);
        trip done = round_trip(&image, SVDIMG_LAYOUT_AUTO, SVDIMG_TARGET_QUALITY, 80);
        svdimg_pixels rgba = {0};
        assert_ok(svdimg_decompress_pixels(context, done.file.data, done.file.size, NULL, &rgba));
        assert_true(rgba.width == 45 && rgba.height == 70 && rgba.stride == 180);
        for (size_t i = 0; i < rgba.height * rgba.stride; i++) {
            void *plane =
                i % 4 == 3 ? done.decoded.alpha : done.decoded.planes[i % 4 % image.channels];
            double level =
                plane ? 255.0 * sample_at(plane, image.depth, i / 4) / sample_peak(image.depth)
                      : 255;
            assert_int_equal(((uint8_t *)rgba.data)[i], lround(level));
        }
        svdimg_pixels_free(&rgba);
        trip_free(&done);
        svdimg_image_free(&image);
    }
}

static void fewer_channels_give_luma_on_white(void **state)
{
    (void)state;
    uint8_t rgba[] = {200, 100, 50, 255, 0, 0, 0, 51}, grey[2];
    svdimg_image image;
    assert_ok(svdimg_image_from_pixels(context, &(svdimg_pixels){.data = rgba, 2, 1}, &image));
    assert_ok(svdimg_image_to_pixels(context, &image, &(svdimg_pixels){grey, 2, 1, .channels = 1}));
    assert_int_equal(grey[0], 124);
    assert_int_equal(grey[1], 204);
    svdimg_image_free(&image);
}

typedef struct {
    size_t calls, cancel_at;
    double done, longest_jump;
} watcher;

static bool watch(void *argument, double done)
{
    watcher *seen = argument;
    assert_true(done >= seen->done && done <= 1);
    seen->longest_jump = fmax(seen->longest_jump, done - seen->done);
    seen->done = done;
    return ++seen->calls != seen->cancel_at;
}

/* Decodes the file if there is one, and else makes it. */
static svdimg_status watched(svdimg_context *own, watcher *seen, const svdimg_image *image,
                             const svdimg_compress_options *options, svdimg_bytes *file)
{
    svdimg_set_progress(own, watch, seen);
    if (image)
        return svdimg_compress(own, image, options, file, NULL);
    svdimg_pixels rgba = {0};
    svdimg_status status = svdimg_decompress_pixels(own, file->data, file->size, NULL, &rgba);
    assert_int_equal(rgba.data != NULL, status == SVDIMG_OK);
    svdimg_pixels_free(&rgba);
    return status;
}

static void progress_rises_and_cancels_at_any_point(void **state)
{
    (void)state;
    static const svdimg_compress_options options[] = {
        {SVDIMG_LAYOUT_PATCH, SVDIMG_TARGET_QUALITY, 75},
        {SVDIMG_LAYOUT_PATCH, SVDIMG_TARGET_SIZE, 4000},
        {SVDIMG_LAYOUT_WHOLE, SVDIMG_TARGET_PSNR, 30},
        {SVDIMG_LAYOUT_WHOLE, SVDIMG_TARGET_RANK, 6}};
    svdimg_image image = make_scene(150, 140, 3, 8, true, 3);
    svdimg_context *own = svdimg_context_create(&(svdimg_settings){.threads = 1});
    svdimg_bytes file = {0};
    for (size_t i = 0; i < 2 * COUNT_OF(options); i++) {
        const svdimg_image *source = i % 2 ? NULL : &image;
        watcher whole = {0};
        if (source)
            svdimg_bytes_free(&file);
        assert_ok(watched(own, &whole, source, &options[i / 2], &file));
        assert_true(whole.calls > 5 && whole.done > 0.8 && whole.longest_jump < 0.35);
        for (size_t at = 1; at <= whole.calls; at += 1 + at / 8) {
            watcher seen = {.cancel_at = at};
            svdimg_bytes unfinished = file;
            assert_int_equal(watched(own, &seen, source, &options[i / 2], &unfinished),
                             SVDIMG_CANCELLED);
            assert_int_equal(seen.calls, at);
            assert_true(!source || !unfinished.data);
        }
    }
    svdimg_bytes_free(&file);
    svdimg_context_free(own);
    svdimg_image_free(&image);
}

static void zero_means_the_default(void **state)
{
    (void)state;
    svdimg_context *own = svdimg_context_create(&(svdimg_settings){0});
    svdimg_settings usual = svdimg_default_settings();
    assert_int_equal(own->settings.threads, usual.threads);
    assert_true(own->settings.max_memory > 0 && own->settings.max_work == usual.max_work);
    svdimg_image image = make_scene(70, 50, 3, 8, false, 1);
    svdimg_bytes zeroed;
    svdimg_compressed *plain, *worst;
    svdimg_options *options = options_with(SVDIMG_OPTION_QUALITY, 0);
    assert_ok(svdimg_compress(own, &image, &(svdimg_compress_options){0}, &zeroed, NULL));
    assert_ok(svdimg_compress_with(context, &image, NULL, &plain));
    assert_ok(svdimg_compress_with(context, &image, options, &worst));
    assert_same_bytes(zeroed, plain->file);
    assert_true(worst->value == 0 && worst->file.size < zeroed.size / 2);
    svdimg_options_free(options);
    svdimg_compressed_free(plain);
    svdimg_compressed_free(worst);
    svdimg_bytes_free(&zeroed);
    svdimg_image_free(&image);
    svdimg_context_free(own);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_give_the_plain_calls_results),
        cmocka_unit_test(senseless_options_are_named),
        cmocka_unit_test(pixels_come_back_through_a_stride),
        cmocka_unit_test(any_file_decodes_as_rgba),
        cmocka_unit_test(fewer_channels_give_luma_on_white),
        cmocka_unit_test(progress_rises_and_cancels_at_any_point),
        cmocka_unit_test(zero_means_the_default),
    };
    return RUN_TESTS(tests);
}
