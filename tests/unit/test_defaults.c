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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quality_follows_the_range_in_use),
        cmocka_unit_test(flat_areas_do_not_set_the_range),
    };
    return RUN_TESTS(tests);
}
