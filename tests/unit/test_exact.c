/* The exact layout: planes of integers, and the targets that lead to it. */
#include "round_trip.h"

#include "base/context.h"
#include "base/random.h"
#include "base/simd.h"
#include "base/sizes.h"
#include "exact/exact.h"
#include "image/image.h"

typedef struct {
    plane_shape shape;
    int32_t *samples;
} cube;

static size_t sample_count(plane_shape shape)
{
    return shape.width * shape.height * shape.count;
}

static int32_t *run_in(const cube *from, sample_run run)
{
    return from->samples + (run.plane * from->shape.height + run.y) * from->shape.width + run.x;
}

static void give(void *from, sample_run run, int32_t *samples)
{
    memcpy(samples, run_in(from, run), run.count * sizeof *samples);
}

static void take(void *to, sample_run run, int32_t *samples)
{
    memcpy(run_in(to, run), samples, run.count * sizeof *samples);
}

static cube make_cube(plane_shape shape)
{
    cube made = {shape, calloc(sample_count(shape), sizeof(int32_t))};
    if (!made.samples)
        FAIL_TEST("out of memory");
    return made;
}

/* Returns the bytes. Planes outside the range must be left alone. */
static size_t assert_comes_back(cube source, size_t channels, size_t first, size_t end)
{
    CALL(context);
    byte_buffer body = {0};
    assert_ok(
        exact_write(context, &body, &(exact_planes){source.shape, channels, give, &source, 0}));
    cube copy = make_cube(source.shape);
    byte_reader reader = reader_of(body.data, body.size);
    assert_ok(exact_read(context, &reader, &(exact_planes){copy.shape, channels, take, &copy, 0},
                         first, end));
    assert_int_equal(reader.left, 0);
    size_t pixels = source.shape.width * source.shape.height, size = body.size;
    for (size_t i = 0; i < sample_count(source.shape); i++)
        if (copy.samples[i] != (i / pixels >= first && i / pixels < end ? source.samples[i] : 0))
            FAIL_TEST("sample %zu of %zu x %zu differs", i, source.shape.width,
                      source.shape.height);
    free(copy.samples);
    buffer_free(&body);
    return size;
}

static int32_t random_within(uint64_t *seed, int32_t limit)
{
    return (int32_t)(random_bits(seed) % (2 * (uint64_t)limit + 1)) - limit;
}

static void any_integers_come_back(void **state)
{
    (void)state;
    static const size_t widths[] = {1, 2, 3, 17, 256, 259}, heights[] = {1, 2, 5, 33, 130};
    static const int32_t limits[] = {0, 1, 127, 32767, EXACT_LIMIT};
    uint64_t seed = 1;
    for (size_t round = 0; round < COUNT_OF(widths) * COUNT_OF(heights); round++) {
        size_t channels = 1 + round % EXACT_MAX_CHANNELS;
        cube source = make_cube((plane_shape){widths[round % COUNT_OF(widths)],
                                              heights[round % COUNT_OF(heights)], 2 * channels});
        int32_t limit = limits[random_bits(&seed) % COUNT_OF(limits)];
        bool extremes = round % 3 == 0;
        for (size_t i = 0; i < sample_count(source.shape); i++)
            source.samples[i] =
                extremes ? limit * random_within(&seed, 1) : random_within(&seed, limit);
        assert_comes_back(source, channels, 0, source.shape.count);
        free(source.samples);
    }
}

static void any_range_of_many_planes_comes_back(void **state)
{
    (void)state;
    uint64_t seed = 2;
    cube source = make_cube((plane_shape){5, 4, 1200});
    for (size_t i = 0; i < sample_count(source.shape); i++)
        source.samples[i] = i / 20 % 300 < 3 ? 7 : random_within(&seed, 1000);
    static const size_t ranges[][2] = {{0, 1200}, {0, 1}, {99, 101}, {1100, 1103}, {1199, 1200}};
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        assert_comes_back(source, 1 + i % 3, ranges[i][0], ranges[i][1]);
    free(source.samples);
}

/* Each band is one scene, scaled, plus noise of 31 equally likely values. No coder gets under the
 * noise's entropy, and one that uses other bands comes near it. */
static void bands_cost_little_more_than_their_noise(void **state)
{
    (void)state;
    uint64_t seed = 3;
    cube source = make_cube((plane_shape){90, 70, 60});
    size_t pixels = source.shape.width * source.shape.height;
    for (size_t i = 0; i < pixels; i++) {
        double scene = random_within(&seed, 10000);
        for (size_t band = 0; band < source.shape.count; band++)
            source.samples[band * pixels + i] =
                (int32_t)(scene * (2 + sin((double)band))) + random_within(&seed, 15);
    }
    double bits = 8.0 * (double)assert_comes_back(source, 1, 0, source.shape.count) /
                  (double)sample_count(source.shape);
    assert_near(bits, log2(31) + 0.4, 0.4);
    free(source.samples);
}

static int largest_error(const svdimg_image *a, const svdimg_image *b)
{
    int largest = 0;
    for (int c = 0; c < a->channels; c++)
        for (size_t i = 0; i < a->width * a->height; i++) {
            int error =
                abs(sample_at(a->planes[c], a->depth, i) - sample_at(b->planes[c], a->depth, i));
            largest = error > largest && !is_hidden(a, i) ? error : largest;
        }
    return largest;
}

static trip within(const svdimg_image *image, double tolerance)
{
    return round_trip(image, SVDIMG_LAYOUT_AUTO, SVDIMG_TARGET_MAX_ERROR, tolerance);
}

static void every_sample_is_within_the_tolerance(void **state)
{
    (void)state;
    static const double tolerances[] = {0, 0.9, 1, 2.5, 20, 700, 1e30};
    for (int kind = 0; kind < 8; kind++) {
        svdimg_image image =
            kind < 6 ? make_scene(70, 45, kind % 2 ? 3 : 1, kind % 3 ? 8 : 16, kind > 2, kind)
                     : make_noise(kind == 6 ? 1 : 30, 20, 3, 8, kind);
        for (size_t i = 0; i < COUNT_OF(tolerances); i++) {
            trip done = within(&image, tolerances[i]);
            assert_true(largest_error(&image, &done.decoded) <= tolerances[i]);
            if (tolerances[i] < 1)
                assert_same_pixels(&image, &done.decoded);
            trip_free(&done);
        }
        svdimg_image_free(&image);
    }
}

/* Rows of a few random glyphs, in two colours and their blends. */
static svdimg_image make_page(void)
{
    svdimg_image page = make_noise(300, 160, 3, 8, 1);
    for (size_t i = 0; i < page.width * page.height; i++) {
        size_t x = i % page.width, y = i / page.width;
        uint64_t place = y / 10 * 1000 + x / 8;
        uint64_t pixel = random_bits(&place) % 6 * 80 + y % 10 * 8 + x % 8;
        int ink = (int)(random_bits(&pixel) % 8);
        for (int c = 0; c < 3; c++)
            sample_set(page.planes[c], 8, i, ink < 4 ? 255 : 255 - (ink - 3) * (40 + 10 * c));
    }
    return page;
}

static void each_kind_of_picture_gets_its_smaller_way(void **state)
{
    (void)state;
    svdimg_image page = make_page(), photo = make_scene(300, 160, 3, 8, false, 1);
    trip text = within(&page, 4), scene = within(&photo, 12);
    assert_int_equal(text.report.info.layout, SVDIMG_LAYOUT_EXACT);
    /* Pixel by pixel it would take 2 bits each. */
    assert_true(6 * text.file.size < page.width * page.height);
    assert_int_equal(scene.report.info.layout, SVDIMG_LAYOUT_PATCH);
    trip_free(&text);
    trip_free(&scene);
    svdimg_image_free(&page);
    svdimg_image_free(&photo);
}

static void by_default_a_drawing_is_exact_unless_it_hides_pixels(void **state)
{
    (void)state;
    svdimg_image page = make_page();
    uint8_t alpha[300 * 160];
    for (size_t at = 0; at < sizeof alpha; at++)
        alpha[at] = at < 900 ? 0 : 255;
    for (size_t y = 0; y < page.height; y++)
        for (int c = 0; c < 3; c++)
            memset(plane_row(&page, page.planes[c], y), 255, 150);
    trip chosen = round_trip(&page, SVDIMG_LAYOUT_AUTO, SVDIMG_TARGET_QUALITY, 75);
    trip lossy = round_trip(&page, SVDIMG_LAYOUT_PATCH, SVDIMG_TARGET_QUALITY, 75);
    assert_same_pixels(&page, &chosen.decoded);
    assert_true(chosen.file.size < lossy.file.size);
    svdimg_image cut_out = page;
    cut_out.alpha = alpha;
    trip hiding = round_trip(&cut_out, SVDIMG_LAYOUT_AUTO, SVDIMG_TARGET_QUALITY, 75);
    assert_int_equal(hiding.report.info.layout, SVDIMG_LAYOUT_PATCH);
    trip_free(&chosen);
    trip_free(&lossy);
    trip_free(&hiding);
    svdimg_image_free(&page);
}

static void only_a_lossless_file_keeps_what_is_hidden(void **state)
{
    (void)state;
    svdimg_image images[] = {make_page(), make_scene(300, 160, 3, 8, false, 1)};
    for (size_t i = 0; i < COUNT_OF(images); i++) {
        svdimg_image image = images[i];
        uint8_t alpha[300 * 160];
        for (size_t at = 0; at < sizeof alpha; at++)
            alpha[at] = at % 300 < 100 ? 0 : 255;
        image.alpha = alpha;
        trip before = within(&image, 3);
        for (size_t y = 0; y < image.height; y++)
            memset(plane_row(&image, image.planes[1], y), (int)y, 100);
        trip after = within(&image, 3), lossless = within(&image, 0);
        assert_int_equal(before.file.size, after.file.size);
        assert_memory_equal(before.file.data, after.file.data, after.file.size);
        assert_same_pixels(&image, &lossless.decoded);
        trip_free(&before);
        trip_free(&after);
        trip_free(&lossless);
        svdimg_image_free(&images[i]);
    }
}

static void a_size_gives_a_lossless_file_just_when_one_fits(void **state)
{
    (void)state;
    svdimg_image images[] = {make_noise(1280, 640, 1, 8, 1), make_page(),
                             make_scene(270, 140, 3, 8, false, 2)};
    /* A large picture is first judged by a few parts. This one is blank but for its top. */
    memset(plane_row(&images[0], images[0].planes[0], 100), 0, 1280L * 540);
    for (size_t i = 0; i < COUNT_OF(images); i++) {
        trip lossless = within(&images[i], 0);
        for (size_t short_by = 0; short_by < 2; short_by++) {
            size_t size = lossless.file.size - short_by;
            trip done =
                round_trip(&images[i], SVDIMG_LAYOUT_AUTO, SVDIMG_TARGET_SIZE, (double)size);
            assert_true(done.file.size <= size);
            assert_int_equal(done.report.info.lossless, !short_by);
            trip_free(&done);
        }
        trip_free(&lossless);
        svdimg_image_free(&images[i]);
    }
}

/* One scene under several gains, with spikes that no eigenpicture holds, and with gaps. */
static void a_stack_within_a_tolerance_is_mended(void **state)
{
    (void)state;
    enum { FRAMES = 8, WIDTH = 260, HEIGHT = 24, PIXELS = WIDTH * HEIGHT };
    static float samples[FRAMES * PIXELS];
    svdimg_image scene = make_scene(WIDTH, HEIGHT, 1, 8, false, 1);
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        size_t frame = i / PIXELS;
        float sample =
            (float)(sample_at(scene.planes[0], 8, i % PIXELS) * (3 + sin((double)frame)));
        samples[i] = i % PIXELS < 30 ? NAN : i % 997 ? sample : sample + 60;
    }
    svdimg_array array = {
        samples, SVDIMG_ENTRIES_FLOAT, 3, {FRAMES, HEIGHT, WIDTH}, {4L * PIXELS, 4L * WIDTH, 4}};
    svdimg_options *options = svdimg_options_create();
    svdimg_options_set(options, SVDIMG_OPTION_MAX_ERROR, 12.5);
    svdimg_options_set(options, SVDIMG_OPTION_FRAME_AXIS, 0);
    svdimg_stack stack, copy;
    svdimg_compressed_stack *made;
    assert_ok(svdimg_stack_from_array(context, &array, options, &stack));
    assert_ok(svdimg_compress_stack(context, &stack, options, &made));
    assert_true(made->info.rank > 0);
    for (size_t frame = 0; frame <= FRAMES; frame += 4) {
        if (frame)
            svdimg_options_set(options, SVDIMG_OPTION_FRAME, (double)frame);
        assert_ok(
            svdimg_decompress_stack(context, made->file.data, made->file.size, options, &copy));
        const float *source = samples + (frame ? frame - 1 : 0) * PIXELS, *decoded = copy.data;
        for (size_t i = 0; i < copy.frames * PIXELS; i++)
            assert_true(isnan(source[i])
                            ? isnan(decoded[i])
                            : fabs((double)source[i] - decoded[i]) <= made->decoded.largest);
        svdimg_stack_free(&copy);
    }
    assert_true(made->decoded.largest <= 12.5);
    svdimg_compressed_stack_free(made);
    svdimg_options_free(options);
    svdimg_image_free(&scene);
}

static void every_vector_level_reads_the_others(void **state)
{
    (void)state;
    svdimg_image image = make_scene(280, 50, 3, 16, true, 5);
    for (simd_level writer = SIMD_BASELINE; writer <= SIMD_AVX512; writer++) {
        simd_set_ceiling(writer);
        trip done = within(&image, 0);
        simd_set_ceiling((writer + 1) % (SIMD_AVX512 + 1));
        svdimg_image copy;
        assert_ok(svdimg_decompress(context, done.file.data, done.file.size, 0, &copy));
        assert_same_pixels(&image, &copy);
        svdimg_image_free(&copy);
        trip_free(&done);
    }
    simd_set_ceiling(SIMD_AVX512);
    svdimg_image_free(&image);
}

static void senseless_requests_are_refused(void **state)
{
    (void)state;
    svdimg_image image = make_noise(4, 4, 1, 8, 1), copy;
    svdimg_bytes file;
    svdimg_compress_options goal = {SVDIMG_LAYOUT_AUTO, SVDIMG_TARGET_MAX_ERROR, -1};
    assert_refused(svdimg_compress(context, &image, &goal, &file, NULL), SVDIMG_BAD_ARGUMENT,
                   "from 0 up");
    goal = (svdimg_compress_options){SVDIMG_LAYOUT_WHOLE, SVDIMG_TARGET_MAX_ERROR, 0};
    assert_refused(svdimg_compress(context, &image, &goal, &file, NULL), SVDIMG_BAD_ARGUMENT,
                   "own layout");
    trip done = within(&image, 0);
    assert_refused(svdimg_decompress(context, done.file.data, done.file.size, 1, &copy),
                   SVDIMG_BAD_ARGUMENT, "exact layout");
    trip_free(&done);
    svdimg_image_free(&image);
}

static svdimg_status compress_and_decode(svdimg_context *own, void *image)
{
    svdimg_bytes file;
    svdimg_image copy = {0};
    svdimg_compress_options goal = {SVDIMG_LAYOUT_AUTO, SVDIMG_TARGET_MAX_ERROR, 2};
    svdimg_status status = svdimg_compress(own, image, &goal, &file, NULL);
    if (status == SVDIMG_OK)
        status = svdimg_decompress(own, file.data, file.size, 0, &copy);
    if (status == SVDIMG_OK)
        assert_true(largest_error(image, &copy) <= 2);
    svdimg_bytes_free(&file);
    svdimg_image_free(&copy);
    return status;
}

static void any_allocation_may_fail(void **state)
{
    (void)state;
    svdimg_image image = make_noise(12, 9, 3, 8, 1);
    assert_survives_failed_allocations(compress_and_decode, &image);
    svdimg_image_free(&image);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_integers_come_back),
        cmocka_unit_test(any_range_of_many_planes_comes_back),
        cmocka_unit_test(bands_cost_little_more_than_their_noise),
        cmocka_unit_test(every_sample_is_within_the_tolerance),
        cmocka_unit_test(each_kind_of_picture_gets_its_smaller_way),
        cmocka_unit_test(by_default_a_drawing_is_exact_unless_it_hides_pixels),
        cmocka_unit_test(only_a_lossless_file_keeps_what_is_hidden),
        cmocka_unit_test(a_size_gives_a_lossless_file_just_when_one_fits),
        cmocka_unit_test(a_stack_within_a_tolerance_is_mended),
        cmocka_unit_test(every_vector_level_reads_the_others),
        cmocka_unit_test(senseless_requests_are_refused),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return RUN_TESTS(tests);
}
