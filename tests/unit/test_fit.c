/* Shrinking a picture, and decoding at a reduced size. */
#include "support.h"

#include "base/options.h"
#include "base/simd.h"
#include "image/image.h"

/* The mean under a pixel, by summing a grid so fine that the edges of both pictures lie on it. */
static double mean_by_counting(const svdimg_image *image, const svdimg_image *small, int c,
                               size_t x, size_t y)
{
    double sum = 0, weights = 0;
    for (size_t down = y * image->height; down < (y + 1) * image->height; down++)
        for (size_t across = x * image->width; across < (x + 1) * image->width; across++) {
            size_t at = down / small->height * image->width + across / small->width;
            bool colour = c < image->channels;
            double weight = colour && image->alpha ? sample_at(image->alpha, image->depth, at) : 1;
            sum += weight * sample_at(colour ? image->planes[c] : image->alpha, image->depth, at);
            weights += weight;
        }
    return weights > 0 ? sum / weights : 0;
}

static void pixels_are_means_of_areas(void **state)
{
    (void)state;
    for (size_t seed = 0; seed < 24; seed++) {
        svdimg_image image = make_scene(5 + seed * 7 % 29, 1 + seed * 11 % 31, seed % 3 ? 3 : 1,
                                        seed & 1 ? 16 : 8, seed & 2, seed);
        svdimg_image small, plain;
        assert_ok(svdimg_image_fit(context, &image, 1 + seed * 5 % 23, &small));
        for (int c = 0; c < plane_count(&image); c++)
            for (size_t i = 0; i < small.width * small.height; i++)
                assert_near(
                    sample_at(c < small.channels ? small.planes[c] : small.alpha, small.depth, i),
                    mean_by_counting(&image, &small, c, i % small.width, i / small.width), 0.50001);
        simd_set_ceiling(SIMD_BASELINE);
        assert_ok(svdimg_image_fit(context, &image, 1 + seed * 5 % 23, &plain));
        simd_set_ceiling(SIMD_AVX512);
        assert_same_pixels(&small, &plain);
        svdimg_image_free(&image);
        svdimg_image_free(&small);
        svdimg_image_free(&plain);
    }
}

static void sizes_keep_their_proportions_and_never_grow(void **state)
{
    (void)state;
    static const size_t CASES[][5] = {{256, 4000, 3000, 256, 192}, {256, 1000, 1500, 171, 256},
                                      {256, 65535, 2, 256, 1},     {256, 100, 50, 100, 50},
                                      {0, 4000, 3000, 4000, 3000}, {1, 7, 9, 1, 1}};
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        size_t width = CASES[i][1], height = CASES[i][2];
        svdimg_fit_size(CASES[i][0], &width, &height);
        assert_int_equal(width, CASES[i][3]);
        assert_int_equal(height, CASES[i][4]);
    }
}

static svdimg_status decode_to_fit(svdimg_context *own, svdimg_bytes file, double fit,
                                   svdimg_image *image)
{
    svdimg_options options = {0};
    svdimg_options_set(&options, SVDIMG_OPTION_FIT, fit);
    return svdimg_decompress_with(own, file.data, file.size, &options, image);
}

static svdimg_bytes file_of(const svdimg_image *image, svdimg_layout layout)
{
    svdimg_bytes file;
    assert_ok(
        svdimg_compress(context, image, &(svdimg_compress_options){.layout = layout}, &file, NULL));
    return file;
}

static void a_preview_is_like_the_shrunken_full_decode(void **state)
{
    (void)state;
    static const size_t FITS[] = {1, 11, 20, 33, 100, 330, 331, 5000};
    for (size_t kind = 0; kind < 8; kind++) {
        svdimg_image image =
            make_scene(331, 203, kind == 4 ? 1 : 3, kind & 2 ? 16 : 8, kind > 5, 1);
        svdimg_bytes file = file_of(&image, kind & 1 ? SVDIMG_LAYOUT_WHOLE : SVDIMG_LAYOUT_PATCH);
        svdimg_image full, wanted, got;
        assert_ok(svdimg_decompress(context, file.data, file.size, 0, &full));
        for (size_t i = 0; i < sizeof FITS / sizeof *FITS; i++) {
            assert_ok(svdimg_image_fit(context, &full, FITS[i], &wanted));
            assert_ok(decode_to_fit(context, file, (double)FITS[i], &got));
            svdimg_errors errors;
            assert_ok(svdimg_compare(context, &wanted, &got, &errors, NULL));
            if (errors.psnr < (FITS[i] >= 331 ? INFINITY : kind & 1 ? 45 : 32))
                FAIL_TEST("kind %zu at %zu pixels: %.1f dB", kind, FITS[i], errors.psnr);
            assert_int_equal(got.depth, image.depth);
            if (image.alpha)
                assert_memory_equal(got.alpha, wanted.alpha, plane_bytes(&wanted));
            svdimg_image_free(&wanted);
            svdimg_image_free(&got);
        }
        svdimg_image_free(&image);
        svdimg_image_free(&full);
        svdimg_bytes_free(&file);
    }
}

static void a_preview_keeps_its_colour_and_its_size_in_print(void **state)
{
    (void)state;
    svdimg_image image = make_scene(400, 101, 3, 8, false, 2), small;
    assert_ok(svdimg_metadata_add(context, &image.metadata, SVDIMG_META_SRGB, "\0", 1));
    assert_ok(svdimg_metadata_add(context, &image.metadata, SVDIMG_META_TEXT, "a\0b", 3));
    assert_ok(svdimg_metadata_add(context, &image.metadata, SVDIMG_META_DENSITY,
                                  "\0\0\x28\0\0\0\x50\0\1", 9));
    for (svdimg_layout layout = SVDIMG_LAYOUT_WHOLE; layout <= SVDIMG_LAYOUT_PATCH; layout++) {
        svdimg_bytes file = file_of(&image, layout);
        assert_ok(decode_to_fit(context, file, 10, &small));
        assert_int_equal(small.metadata.count, 2);
        assert_memory_equal(svdimg_metadata_find(&small.metadata, SVDIMG_META_DENSITY)->data,
                            "\0\0\1\0\0\0\2\0\1", 9);
        svdimg_image_free(&small);
        assert_refused(decode_to_fit(context, file, 2.5, &small), SVDIMG_BAD_ARGUMENT, "whole");
        assert_refused(decode_to_fit(context, file, NAN, &small), SVDIMG_BAD_ARGUMENT, "whole");
        svdimg_bytes_free(&file);
    }
    svdimg_image_free(&image);
}

static svdimg_status preview(svdimg_context *own, void *file)
{
    svdimg_image image;
    svdimg_status status = decode_to_fit(own, *(svdimg_bytes *)file, 3, &image);
    svdimg_image_free(&image);
    return status;
}

static void any_allocation_may_fail(void **state)
{
    (void)state;
    for (int kind = 0; kind < 3; kind++) {
        svdimg_image image = make_scene(64, 48, 3, 8, kind == 2, 3);
        svdimg_bytes file = file_of(&image, kind ? SVDIMG_LAYOUT_PATCH : SVDIMG_LAYOUT_WHOLE);
        assert_survives_failed_allocations(preview, &file);
        svdimg_bytes_free(&file);
        svdimg_image_free(&image);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pixels_are_means_of_areas),
        cmocka_unit_test(sizes_keep_their_proportions_and_never_grow),
        cmocka_unit_test(a_preview_is_like_the_shrunken_full_decode),
        cmocka_unit_test(a_preview_keeps_its_colour_and_its_size_in_print),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return RUN_TESTS(tests);
}
