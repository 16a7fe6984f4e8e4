/* What format 2 added to the patch layout. */
#include "round_trip.h"

#include "base/context.h"
#include "base/random.h"
#include "codec/axes.h"
#include "image/image.h"
#include "linalg/blas.h"
#include "patch/decoder.h"
#include "patch/encoder.h"
#include "patch/syntax.h"

typedef struct {
    plane_shape shape;
    float *values;
} plane_set;

static float *row_of(const plane_set *set, size_t plane, size_t y)
{
    return set->values + (plane * set->shape.height + y) * set->shape.width;
}

static size_t count_of(plane_shape shape)
{
    return shape.width * shape.height * shape.count;
}

static void read_row(const void *argument, size_t y, float *const *rows)
{
    const plane_set *set = argument;
    for (size_t p = 0; p < set->shape.count; p++)
        memcpy(rows[p], row_of(set, p, y), set->shape.width * sizeof(float));
}

static void take_row(void *argument, size_t y, float *const *rows)
{
    const plane_set *set = argument;
    for (size_t p = 0; p < set->shape.count; p++)
        memcpy(row_of(set, p, y), rows[p], set->shape.width * sizeof(float));
}

/* One texture, which each region of 64 by 32 pixels shares out among the planes in its own way. */
static plane_set shared_texture(plane_shape shape)
{
    plane_set set = {shape, calloc(count_of(shape), sizeof(float))};
    uint64_t seed = 7;
    for (size_t y = 0; y < shape.height; y++)
        for (size_t x = 0; x < shape.width; x++) {
            double texture = 200 * (random_uniform(&seed) - 0.5);
            size_t region = x / 64 + 5 * (y / 32);
            for (size_t p = 0; p < shape.count; p++)
                row_of(&set, p, y)[x] = texture * cos(0.4 * (p + 1) * region + p);
        }
    return set;
}

static svdimg_status quantise(plane_coder *coder, double step, kept_layers *kept)
{
    USE_BLAS(context);
    return coder->quantise(coder, step, false, kept);
}

/* Checks that the body decodes to what the encoder saw, and near the source. Returns its size. */
static size_t code_planes(const plane_set *set, patch_style style, double step)
{
    CALL(context);
    size_t count = count_of(set->shape);
    plane_set seen = {set->shape, calloc(2 * count, sizeof(float))};
    plane_set decoded = {set->shape, seen.values + count};
    plane_source source = {set->shape, read_row, set, .peak = 100};
    plane_coder *coder;
    kept_layers kept;
    byte_buffer body = {0};
    assert_ok(patch_coder_create(context, &source, style, &coder));
    assert_ok(quantise(coder, step, &kept));
    assert_ok(coder->render(coder, (plane_visitor){take_row, &seen}));
    assert_ok(coder->write(coder, &body));
    coder->destroy(coder);

    patch_factors *factors;
    patch_header header = {PATCH_VERSION, set->shape, style.side, kept.ranks};
    assert_ok(patch_factors_read(context, reader_of(body.data, body.size), header, &factors));
    assert_ok(patches_render(context, factors, (plane_visitor){take_row, &decoded}));
    patch_factors_free(factors);
    assert_memory_equal(seen.values, decoded.values, count * sizeof(float));
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += pow(decoded.values[i] - set->values[i], 2);
    assert_true(squares < step * step * count);
    size_t size = body.size;
    buffer_free(&body);
    free(seen.values);
    return size;
}

static void any_number_of_planes_comes_back(void **state)
{
    (void)state;
    static const size_t counts[] = {1, 2, 3, 4, 5, 8, 11, MAX_PLANES};
    uint64_t seed = 1;
    for (size_t i = 0; i < 2 * COUNT_OF(counts); i++) {
        size_t count = counts[i / 2], most = count > 20 ? 30 : 150;
        plane_set set = shared_texture(
            (plane_shape){1 + random_bits(&seed) % most, 1 + random_bits(&seed) % most, count});
        code_planes(&set, (patch_style){i % 2 ? 8 : 16, .turned_planes = min_size(count, 8)}, 3);
        free(set.values);
    }
}

static void regions_find_their_own_axes(void **state)
{
    (void)state;
    for (size_t count = 2; count <= 6; count++) {
        plane_set set = shared_texture((plane_shape){256, 96, count});
        size_t side = count % 2 ? 8 : 16,
               plain = code_planes(&set, (patch_style){.side = side}, 12);
        assert_true(code_planes(&set, (patch_style){side, .turned_planes = count}, 12) <
                    0.85 * plain);
        free(set.values);
    }
}

/* Samples below the range in use have negative squares, which must come back too. */
static void the_cones_invert(void **state)
{
    (void)state;
    enum { WIDTH = 20000 };
    static float values[3][WIDTH];
    float *planes[3] = {values[0], values[1], values[2]};
    static const sample_range ranges[] = {{.low = 0, .high = 255}, {.low = 100, .high = 140}};
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        svdimg_image image = make_noise(WIDTH, 1, 3, 8, i), copy = make_noise(WIDTH, 1, 3, 8, 9);
        picture_planes picture = {.image = &image};
        set_eye_axes(&image, ranges[i], &picture.colour);
        SIMD_CALL(read_picture_row)(&picture, 0, planes);
        picture.image = &copy;
        SIMD_CALL(write_picture_row)(&picture, 0, planes);
        assert_same_pixels(&image, &copy);
        svdimg_image_free(&image);
        svdimg_image_free(&copy);
    }
}

/* The post-filter is fitted to a few strips, and these miss the mark. */
static void a_lone_mark_is_not_blurred(void **state)
{
    (void)state;
    enum { WIDTH = 160, HEIGHT = 120, MARK = 60 * WIDTH + 9 };
    svdimg_image image = make_noise(WIDTH, HEIGHT, 1, 8, 0);
    memset(image.planes[0], 255, (size_t)WIDTH * HEIGHT);
    memset((uint8_t *)image.planes[0] + MARK, 0, 3);
    trip done = round_trip(&image, SVDIMG_LAYOUT_PATCH, SVDIMG_TARGET_QUALITY, 75);
    for (size_t at = MARK; at < MARK + 3; at++)
        assert_in_range(sample_at(done.decoded.planes[0], 8, at), 0, 30);
    trip_free(&done);
    svdimg_image_free(&image);
}

/* The right half's error over the left half's. Both hold noise, the right ten times as much. */
static double busy_over_calm(svdimg_target target, double value)
{
    enum { SIDE = 128 };
    svdimg_image image = make_noise(SIDE, SIDE, 1, 8, 3);
    uint8_t *samples = image.planes[0];
    for (size_t at = 0; at < (size_t)SIDE * SIDE; at++)
        samples[at] = at % SIDE < SIDE / 2 ? 115 + samples[at] / 10 : samples[at];
    trip done = round_trip(&image, SVDIMG_LAYOUT_PATCH, target, value);
    double squares[2] = {0};
    for (size_t at = 0; at < (size_t)SIDE * SIDE; at++)
        squares[at % SIDE >= SIDE / 2] +=
            pow(sample_at(done.decoded.planes[0], 8, at) - samples[at], 2);
    trip_free(&done);
    svdimg_image_free(&image);
    return sqrt(squares[1] / squares[0]);
}

static void only_the_eye_hides_error_in_texture(void **state)
{
    (void)state;
    assert_true(busy_over_calm(SVDIMG_TARGET_QUALITY, 90) > 1.3);
    assert_near(busy_over_calm(SVDIMG_TARGET_PSNR, 42), 1, 0.1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_number_of_planes_comes_back),
        cmocka_unit_test(regions_find_their_own_axes),
        cmocka_unit_test(the_cones_invert),
        cmocka_unit_test(a_lone_mark_is_not_blurred),
        cmocka_unit_test(only_the_eye_hides_error_in_texture),
    };
    return RUN_TESTS(tests);
}
