/* The default suits pictures of a narrow range, grey ones, and those with hidden pixels. */
#include "round_trip.h"

#include "base/random.h"
#include "base/sizes.h"
#include "image/image.h"

enum { WIDTH = 160, HEIGHT = 120, PIXELS = WIDTH * HEIGHT };

static svdimg_compressed *compressed(const svdimg_image *image)
{
    svdimg_compressed *result;
    assert_ok(svdimg_compress_with(context, image, NULL, &result));
    return result;
}

static void quality_follows_the_range_in_use(void **state)
{
    (void)state;
    static const struct {
        int depth, low, span;
    } ranges[] = {{16, 0, 1023}, {16, 0, 4095}, {16, 30000, 2000}, {8, 10, 85}};
    svdimg_image scene = make_scene(WIDTH, HEIGHT, 1, 16, false, 2);
    svdimg_compressed *full = compressed(&scene);
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        svdimg_image image = make_noise(WIDTH, HEIGHT, 1, ranges[i].depth, 0);
        double scale = ranges[i].span / 65535.0;
        for (size_t at = 0; at < PIXELS; at++) {
            int level = ranges[i].low + lround(scale * sample_at(scene.planes[0], 16, at));
            bool hot = at % 997 == 5, dead = at % 997 == 500;
            sample_set(image.planes[0], image.depth, at, hot ? 65535 : dead ? 0 : level);
        }
        svdimg_compressed *narrow = compressed(&image);
        assert_near(narrow->range_low, ranges[i].low + scale * full->range_low,
                    0.25 * ranges[i].span);
        assert_near(narrow->range_high, ranges[i].low + scale * full->range_high,
                    0.02 * ranges[i].span);
        assert_near(narrow->range_psnr, full->range_psnr, 2.5);
        svdimg_compressed_free(narrow);
        svdimg_image_free(&image);
    }
    svdimg_compressed_free(full);
    svdimg_image_free(&scene);
}

static void flat_areas_do_not_set_the_range(void **state)
{
    (void)state;
    svdimg_image image = make_noise(WIDTH, HEIGHT, 1, 16, 0);
    uint16_t *samples = image.planes[0];
    for (size_t at = 0; at < PIXELS; at++)
        samples[at] = at < PIXELS / 3 ? 0 : 30000 + samples[at] % 1001;
    svdimg_compressed *bordered = compressed(&image);
    assert_near(bordered->range_low, 30000, 5);
    assert_near(bordered->range_high, 31000, 5);
    memset(samples, 0xff, PIXELS * sizeof *samples);
    svdimg_compressed *blank = compressed(&image);
    assert_true(blank->range_low == 65535 - 32 && blank->range_high == 65535);
    memset(samples + PIXELS / 2 + 9, 0, 3 * sizeof *samples);
    svdimg_compressed *marked = compressed(&image);
    assert_true(marked->report.decoded.psnr > 50 && marked->file.size < 2000);
    svdimg_compressed_free(bordered);
    svdimg_compressed_free(blank);
    svdimg_compressed_free(marked);
    svdimg_image_free(&image);
}

static void three_equal_channels_cost_as_one(void **state)
{
    (void)state;
    static const svdimg_compress_options goals[] = {
        {SVDIMG_LAYOUT_PATCH, SVDIMG_TARGET_QUALITY, 75},
        {SVDIMG_LAYOUT_PATCH, SVDIMG_TARGET_PSNR, 120},
        {SVDIMG_LAYOUT_PATCH, SVDIMG_TARGET_SIZE, 3000},
        {SVDIMG_LAYOUT_WHOLE, SVDIMG_TARGET_PSNR, 35},
        {SVDIMG_LAYOUT_WHOLE, SVDIMG_TARGET_SIZE, 3000},
        {SVDIMG_LAYOUT_WHOLE, SVDIMG_TARGET_ERROR, 0.05},
        {SVDIMG_LAYOUT_WHOLE, SVDIMG_TARGET_RANK, 9},
        {SVDIMG_LAYOUT_WHOLE, SVDIMG_TARGET_RANK, HEIGHT}};
    for (size_t i = 0; i < 2 * COUNT_OF(goals); i++) {
        svdimg_compress_options goal = goals[i / 2];
        svdimg_image grey = make_scene(WIDTH, HEIGHT, 1, i % 2 ? 16 : 8, false, i), colour = grey;
        colour.channels = 3;
        colour.planes[1] = colour.planes[2] = grey.planes[0];
        trip one = round_trip(&grey, goal.layout, goal.target, goal.value);
        trip three = round_trip(&colour, goal.layout, goal.target, goal.value);
        assert_int_equal(three.report.info.version, goal.layout == SVDIMG_LAYOUT_WHOLE ? 1 : 2);
        assert_int_equal(one.report.info.version, three.report.info.version);
        assert_true(image_is_grey_as_colour(&three.decoded));
        if (goal.target == SVDIMG_TARGET_SIZE) {
            assert_true(three.file.size <= goal.value);
            assert_near(three.report.decoded.psnr, one.report.decoded.psnr, 0.3);
        } else {
            assert_true(three.file.size < 1.03 * one.file.size + 64);
            assert_memory_equal(three.decoded.planes[0], one.decoded.planes[0], plane_bytes(&grey));
            assert_near(three.report.truncation.relative, one.report.truncation.relative, 1e-12);
        }
        trip_free(&one);
        trip_free(&three);
        svdimg_image_free(&grey);
    }
}

/* A tint of one level makes it a colour picture. */
static void grey_is_kept_as_well_as_colour(void **state)
{
    (void)state;
    svdimg_image grey = make_scene(WIDTH, HEIGHT, 1, 8, false, 1);
    svdimg_image tinted = make_scene(WIDTH, HEIGHT, 1, 8, false, 1);
    assert_ok(image_to_colour(context, &tinted));
    ((uint8_t *)tinted.planes[2])[0] ^= 1;
    svdimg_compressed *one = compressed(&grey), *three = compressed(&tinted);
    assert_near(one->report.decoded.psnr, three->report.decoded.psnr, 0.3);
    svdimg_compressed_free(one);
    svdimg_compressed_free(three);
    svdimg_image_free(&grey);
    svdimg_image_free(&tinted);
}

/* A disc of the scene, with noise or black under the rest. */
static svdimg_image make_cut_out(int depth, double radius, bool over_noise)
{
    svdimg_image image = make_scene(WIDTH, HEIGHT, 3, depth, true, 5);
    uint64_t seed = 1;
    for (size_t y = 0, at = 0; y < HEIGHT; y++)
        for (size_t x = 0; x < WIDTH; x++, at++) {
            bool seen = hypot(x - 70.0, y - 60.0) < radius;
            sample_set(image.alpha, depth, at, seen ? 65535 : 0);
            for (int c = 0; c < 3 && !seen; c++)
                sample_set(image.planes[c], depth, at,
                           over_noise ? random_bits(&seed) & 0xffff : 0);
        }
    return image;
}

static void hidden_pixels_cost_and_count_nothing(void **state)
{
    (void)state;
    static const svdimg_target targets[] = {SVDIMG_TARGET_QUALITY, SVDIMG_TARGET_PSNR,
                                            SVDIMG_TARGET_PSNR, SVDIMG_TARGET_ERROR,
                                            SVDIMG_TARGET_SIZE};
    static const double values[] = {75, 35, 130, 0.03, 1500};
    for (size_t i = 0; i < 2 * COUNT_OF(targets); i++) {
        int depth = i % 3 ? 8 : 16;
        double radius = i % 2 ? 0 : 40;
        svdimg_image noisy = make_cut_out(depth, radius, true),
                     black = make_cut_out(depth, radius, false);
        trip one = round_trip(&noisy, SVDIMG_LAYOUT_PATCH, targets[i / 2], values[i / 2]);
        trip other = round_trip(&black, SVDIMG_LAYOUT_PATCH, targets[i / 2], values[i / 2]);
        assert_int_equal(one.file.size, other.file.size);
        assert_memory_equal(one.file.data, other.file.data, one.file.size);
        svdimg_errors errors;
        double ssim, other_ssim;
        assert_ok(svdimg_compare(context, &black, &one.decoded, &errors, &other_ssim));
        assert_ok(svdimg_compare(context, &noisy, &one.decoded, &errors, &ssim));
        assert_true(ssim == other_ssim && ssim > 0.7 && ssim <= 1);
        assert_true(errors.psnr == one.report.decoded.psnr &&
                    errors.relative == one.report.decoded.relative);
        if (values[i / 2] == 35 && radius > 0) {
            double samples = 3 * M_PI * radius * radius;
            assert_near(10 * log10(samples / pow(errors.frobenius, 2)), 35.05, 0.1);
        } else if (targets[i / 2] == SVDIMG_TARGET_QUALITY && radius > 0) {
            svdimg_image opaque = black;
            opaque.alpha = NULL;
            trip on_black = round_trip(&opaque, SVDIMG_LAYOUT_PATCH, targets[i / 2], values[i / 2]);
            assert_true(one.report.info.factor_bytes < on_black.report.info.factor_bytes);
            trip_free(&on_black);
        }
        trip_free(&one);
        trip_free(&other);
        svdimg_image_free(&noisy);
        svdimg_image_free(&black);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quality_follows_the_range_in_use),
        cmocka_unit_test(flat_areas_do_not_set_the_range),
        cmocka_unit_test(three_equal_channels_cost_as_one),
        cmocka_unit_test(grey_is_kept_as_well_as_colour),
        cmocka_unit_test(hidden_pixels_cost_and_count_nothing),
    };
    return RUN_TESTS(tests);
}
