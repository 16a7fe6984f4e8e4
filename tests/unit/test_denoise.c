/* Denoising: what it removes, and what it leaves alone. */
#include "support.h"

#include "base/random.h"
#include "base/simd.h"
#include "base/sizes.h"
#include "image/image.h"

/* The level, from 0 to 255, of a sample. */
typedef double pattern(double x, double y, int channel);

static double plaid(double x, double y, int channel)
{
    return 128 + 60 * sin(x / 9 + channel) * cos(y / 7);
}

static double dusk(double x, double y, int channel)
{
    return plaid(x, y, channel) / 8;
}

static double black(double x, double y, int channel)
{
    return 0 * (x + y + channel);
}

/* Fine, irregular detail in stripes, between which the picture is smooth. */
static double texture(double x, double y, int channel)
{
    return 128 + channel * 9 + 50 * pow(sin(y / 9), 4) * sin(x * x * y / 77);
}

static double writing(double x, double y, int channel)
{
    uint64_t seed = (uint64_t)(x * 1000 + y);
    return fmod(y, 14) < 9 && fmod(x, 31) < 24 && random_uniform(&seed) < 0.4 ? 20 + channel : 245;
}

/* Flat blocks, each of a colour picked from a palette. */
static struct {
    int width, height, offset, colours;
} block;

static double blocks(double x, double y, int channel)
{
    int column = (x + block.offset) / block.width, row = (y + block.offset) / block.height;
    uint64_t place = column * 1000 + row,
             colour = random_bits(&place) % block.colours * 3 + channel;
    return round(20 + 215 * random_uniform(&colour));
}

static svdimg_image draw(pattern *level, size_t width, size_t height, int channels, int depth,
                         double noise)
{
    svdimg_image image;
    uint64_t seed = 3;
    assert_ok(svdimg_image_create(context, width, height, channels, depth, false, &image));
    for (int c = 0; c < channels; c++)
        for (size_t y = 0; y < height; y++)
            for (size_t x = 0; x < width; x++) {
                double normal = sqrt(-2 * log(1 - random_uniform(&seed))) *
                                cos(2 * M_PI * random_uniform(&seed));
                double value = fmin(fmax(level(x, y, c) + noise * normal, 0), 255);
                sample_set(image.planes[c], depth, y * width + x,
                           lround(value / 255 * sample_peak(depth)));
            }
    return image;
}

/* Frees the copy. */
static double psnr_of(const svdimg_image *clean, svdimg_image *copy)
{
    svdimg_errors errors;
    assert_ok(svdimg_compare(context, clean, copy, &errors, NULL));
    svdimg_image_free(copy);
    return errors.psnr;
}

static double gain(pattern *level, int channels, int depth, svdimg_denoise_options options,
                   double *noise)
{
    svdimg_image clean = draw(level, 170, 60, channels, depth, 0), denoised;
    svdimg_image noisy = draw(level, 170, 60, channels, depth, 15);
    assert_ok(svdimg_denoise(context, &noisy, &options, &denoised, noise));
    assert_int_equal(denoised.depth, depth);
    double decibels = psnr_of(&clean, &denoised) - psnr_of(&clean, &noisy);
    svdimg_image_free(&clean);
    return decibels;
}

static void noise_is_measured_and_removed(void **state)
{
    (void)state;
    for (int i = 0; i < 4; i++) {
        double noise;
        svdimg_denoise_options options = {.layout =
                                              i & 2 ? SVDIMG_LAYOUT_WHOLE : SVDIMG_LAYOUT_PATCH};
        assert_true(gain(plaid, i & 1 ? 3 : 1, i % 3 ? 8 : 16, options, &noise) > 11);
        assert_near(noise, 15, 0.6);
    }
}

static double gain_on_blocks(int channels, int depth, svdimg_layout layout, double noise)
{
    svdimg_image clean = draw(blocks, 120, 72, channels, depth, 0), denoised;
    svdimg_image noisy = draw(blocks, 120, 72, channels, depth, noise);
    assert_ok(svdimg_denoise(context, &noisy, &(svdimg_denoise_options){.layout = layout},
                             &denoised, NULL));
    double after = psnr_of(&clean, &denoised), before = psnr_of(&clean, &noisy);
    svdimg_image_free(&clean);
    return after == before ? 0 : after - before;
}

/* Blocks of one pixel are pixel art or dithering, with nothing to average: those must not lose. */
static void blocks_are_not_made_worse(void **state)
{
    (void)state;
    static const struct {
        int width, height, colours;
        double least_gain;
    } kinds[] = {{1, 1, 3, -0.2}, {2, 1, 999, -0.2}, {2, 2, 999, 1}, {3, 3, 999, 0},
                 {4, 4, 999, 2},  {6, 6, 9, 2},      {7, 7, 999, 2}, {8, 8, 999, 3}};
    for (size_t i = 0; i < 4 * COUNT_OF(kinds); i++) {
        block.width = kinds[i / 4].width;
        block.height = kinds[i / 4].height;
        block.colours = kinds[i / 4].colours;
        block.offset = i % 5;
        int channels = i & 1 ? 3 : 1, depth = i % 3 ? 8 : 16;
        svdimg_layout layout = i & 2 ? SVDIMG_LAYOUT_WHOLE : SVDIMG_LAYOUT_PATCH;
        double decibels = gain_on_blocks(channels, depth, layout, 3);
        if (!(decibels > kinds[i / 4].least_gain))
            FAIL_TEST("case %zu gains %.2f dB", i, decibels);
        assert_near(gain_on_blocks(channels, depth, layout, 0), 0, 0);
    }
}

static void noise_is_found_in_a_jpeg(void **state)
{
    (void)state;
    svdimg_image clean = draw(plaid, 96, 64, 3, 8, 0), noisy = draw(plaid, 96, 64, 3, 8, 15), saved,
                 denoised;
    svdimg_bytes jpeg;
    assert_ok(svdimg_write_image(context, &noisy, SVDIMG_JPEG, 85, &jpeg, NULL));
    assert_ok(svdimg_read_image(context, jpeg.data, jpeg.size, &saved, NULL));
    assert_ok(svdimg_denoise(context, &saved, NULL, &denoised, NULL));
    assert_true(psnr_of(&clean, &denoised) > psnr_of(&clean, &saved) + 5);
    svdimg_bytes_free(&jpeg);
    svdimg_image_free(&noisy);
    svdimg_image_free(&clean);
}

/* Many of its steps are 0 and few are 1, which must not pass for an absence of noise. */
static void noise_is_found_among_spread_levels(void **state)
{
    (void)state;
    for (int depth = 8; depth <= 16; depth += 8) {
        svdimg_image dark = draw(dusk, 96, 64, 1, 8, 1.5),
                     spread = draw(black, 96, 64, 1, depth, 0);
        for (size_t i = 0; i < dark.width * dark.height; i++) {
            int level = sample_at(dark.planes[0], 8, i);
            sample_set(spread.planes[0], depth, i,
                       depth == 16 ? 257 * level : 255 * sqrt(level / 255.0));
        }
        double noise;
        svdimg_image denoised;
        assert_ok(svdimg_denoise(context, &spread, NULL, &denoised, &noise));
        /* The square root's slope at the mean level is 2. */
        assert_near(noise / (depth == 16 ? 1 : 2), 1.5, 0.3);
        svdimg_image_free(&dark);
        svdimg_image_free(&spread);
        svdimg_image_free(&denoised);
    }
}

static void vector_levels_agree(void **state)
{
    (void)state;
    double gains[3];
    for (simd_level level = SIMD_BASELINE; level <= SIMD_AVX512; level++) {
        simd_set_ceiling(level);
        gains[level] = gain(texture, 1, 8, (svdimg_denoise_options){0}, NULL);
        assert_near(gains[level], gains[0], 0.01);
    }
}

/* Averaging alone would leave black at 0.4 of the noise, a gain of 5 dB. */
static void clipped_noise_leaves_black_black(void **state)
{
    (void)state;
    svdimg_denoise_options options = {.noise_known = true, .noise = 15};
    assert_true(gain(black, 1, 8, options, NULL) > 20);
}

static void clean_pictures_hardly_change(void **state)
{
    (void)state;
    pattern *const patterns[] = {plaid, black, texture, writing};
    for (size_t i = 0; i < 2 * COUNT_OF(patterns); i++) {
        svdimg_image clean = draw(patterns[i / 2], 120, 90, i % 2 ? 3 : 1, 8, 0), denoised;
        assert_ok(svdimg_denoise(context, &clean, NULL, &denoised, NULL));
        assert_true(psnr_of(&clean, &denoised) > 50);
        svdimg_image_free(&clean);
    }
}

static void a_lone_star_stays(void **state)
{
    (void)state;
    svdimg_image sky = draw(plaid, 150, 150, 1, 8, 10), denoised;
    sample_set(sky.planes[0], 8, 4321, 255);
    assert_ok(svdimg_denoise(context, &sky, NULL, &denoised, NULL));
    assert_int_equal(sample_at(denoised.planes[0], 8, 4321), 255);
    svdimg_image_free(&sky);
    svdimg_image_free(&denoised);
}

static void every_size_keeps_alpha_and_metadata(void **state)
{
    (void)state;
    static const size_t sizes[][2] = {{1, 1}, {1, 9}, {311, 1}, {2, 5}, {7, 155}};
    for (size_t i = 0; i < 2 * COUNT_OF(sizes); i++) {
        size_t width = sizes[i / 2][0], height = sizes[i / 2][1];
        svdimg_image image = make_scene(width, height, i % 3 ? 1 : 3, 16, true, i), denoised;
        assert_ok(svdimg_metadata_add(context, &image.metadata, SVDIMG_META_XMP, "note", 4));
        svdimg_denoise_options options = {i % 2 ? SVDIMG_LAYOUT_WHOLE : SVDIMG_LAYOUT_PATCH, true,
                                          1};
        assert_ok(svdimg_denoise(context, &image, &options, &denoised, NULL));
        assert_memory_equal(denoised.alpha, image.alpha, 2 * width * height);
        assert_non_null(svdimg_metadata_find(&denoised.metadata, SVDIMG_META_XMP));
        assert_true(psnr_of(&image, &denoised) > 40);
        svdimg_image_free(&image);
    }
}

static svdimg_status denoise_both_ways(svdimg_context *own, void *image)
{
    svdimg_image denoised;
    svdimg_status status = svdimg_denoise(own, image, NULL, &denoised, NULL);
    svdimg_image_free(&denoised);
    if (status == SVDIMG_OK)
        status = svdimg_denoise(own, image, &(svdimg_denoise_options){SVDIMG_LAYOUT_WHOLE, true, 9},
                                &denoised, NULL);
    svdimg_image_free(&denoised);
    return status;
}

static void failed_allocations_are_survived(void **state)
{
    (void)state;
    svdimg_image image = draw(plaid, 16, 8, 1, 8, 9);
    assert_survives_failed_allocations(denoise_both_ways, &image);
    svdimg_image_free(&image);
}

static bool give_up_at(void *calls_left, double done)
{
    (void)done;
    return --*(int *)calls_left > 0;
}

static void a_cancel_and_the_memory_limit_are_heeded(void **state)
{
    (void)state;
    svdimg_image image = draw(plaid, 320, 200, 1, 8, 9), denoised;
    for (int whole = 0; whole < 2; whole++) {
        svdimg_denoise_options options = {.layout =
                                              whole ? SVDIMG_LAYOUT_WHOLE : SVDIMG_LAYOUT_PATCH};
        svdimg_context *own = svdimg_context_create(&(svdimg_settings){.threads = 1});
        /* At each report in turn, until the call ends before the report that would stop it. */
        int stop = 0, calls_left;
        svdimg_set_progress(own, give_up_at, &calls_left);
        do {
            calls_left = stop += 1 + stop / 4;
            svdimg_status status = svdimg_denoise(own, &image, &options, &denoised, NULL);
            assert_int_equal(status, calls_left > 0 ? SVDIMG_OK : SVDIMG_CANCELLED);
            assert_int_equal(denoised.planes[0] != NULL, calls_left > 0);
            svdimg_image_free(&denoised);
        } while (calls_left <= 0);
        assert_true(stop > 4);
        svdimg_context_free(own);

        options.noise_known = true;
        options.noise = 9;
        own = svdimg_context_create(&(svdimg_settings){.max_memory = 200000});
        assert_int_equal(svdimg_denoise(own, &image, &options, &denoised, NULL), SVDIMG_OVER_LIMIT);
        svdimg_context_free(own);
    }
    svdimg_image_free(&image);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(noise_is_measured_and_removed),
        cmocka_unit_test(blocks_are_not_made_worse),
        cmocka_unit_test(noise_is_found_in_a_jpeg),
        cmocka_unit_test(noise_is_found_among_spread_levels),
        cmocka_unit_test(vector_levels_agree),
        cmocka_unit_test(clipped_noise_leaves_black_black),
        cmocka_unit_test(clean_pictures_hardly_change),
        cmocka_unit_test(a_lone_star_stays),
        cmocka_unit_test(every_size_keeps_alpha_and_metadata),
        cmocka_unit_test(a_cancel_and_the_memory_limit_are_heeded),
        cmocka_unit_test(failed_allocations_are_survived),
    };
    return RUN_TESTS(tests);
}
