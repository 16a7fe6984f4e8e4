/* The transforms invert. */
#include "round_trip.h"

#include "base/memory.h"
#include "base/random.h"
#include "image/colour_axes.h"
#include "image/image.h"
#include "kernels/wavelet.h"
#include "patch/unfold.h"

static float *random_floats(size_t count)
{
    float *values = allocate(count, sizeof *values);
    uint64_t seed = 1;
    for (size_t i = 0; i < count; i++)
        values[i] = random_uniform(&seed) - 0.5;
    return values;
}

static void the_wavelet_inverts(void **state)
{
    (void)state;
    enum { MOST = 70, STRIDE = 80, FLOATS = MOST * STRIDE };
    float *original = random_floats(FLOATS), *values = random_floats(FLOATS), scratch[2 * MOST];
    for (size_t length = 1; length <= MOST; length++) {
        size_t rows = MOST + 1 - length;
        memcpy(values, original, FLOATS * sizeof *values);
        SIMD_CALL(wavelet_forward)(values, length, scratch);
        SIMD_CALL(wavelet_inverse)(values, length, scratch);
        SIMD_CALL(wavelet_forward_grid)(values, rows, length, STRIDE, scratch);
        assert_memory_not_equal(values, original, FLOATS * sizeof *values);
        SIMD_CALL(wavelet_inverse_grid)(values, rows, length, STRIDE, scratch);
        for (size_t i = 0; i < FLOATS; i++)
            assert_near(values[i], original[i], 2e-5);
    }
    free(original);
    free(values);
}

/* Takes a grey picture to its patches and back, edges included. */
static void assert_lapping_inverts(const svdimg_image *image, size_t side)
{
    patch_tiling tiling;
    patch_tiling_init(&tiling, image->width, image->height, side);
    picture_planes picture = {.image = image};
    plane_source source = {plane_shape_of(image), SIMD_CALL(read_picture_row), .self = &picture};
    void *unfolding = allocate(1, CARVED_BYTES(unfolder_start, &source, &tiling));
    unfolder walk = unfolder_start(CARVER(unfolding), &source, &tiling);
    size_t each = side * tiling.pixel_stride;
    float *lines = allocate_zeroed(tiling.rows + 1, each * sizeof(float));
    float *cells = lines + tiling.rows * each;
    float *scratch = allocate_zeroed(lapped_scratch_floats(&tiling), sizeof(float));
    float *layers = allocate(plane_floats(&tiling), sizeof(float));
    for (size_t row = 0; row < tiling.rows; row++) {
        unfold_row(&walk, row, 0, side, layers);
        SIMD_CALL(synthesise_across)
        (&tiling, layers, tiling.diagonals, lines + row * each, scratch);
    }
    const uint8_t *pixels = image->planes[0];
    for (size_t y = 0; y < image->height; y++) {
        size_t row = (y + side / 2) / side;
        patch_lines above = {lines + (row ? row - 1 : 0) * each, side, row == 0};
        patch_lines below = {lines + min_size(row, tiling.rows - 1) * each, side,
                             row == tiling.rows};
        SIMD_CALL(synthesise_down)(&tiling, above, below, cells);
        const float *line = cells + (y + side / 2) % side * tiling.pixel_stride + side / 2;
        for (size_t x = 0; x < image->width; x++)
            assert_near(line[x], pixels[y * image->width + x], 1e-3);
    }
    free(unfolding);
    free(layers);
    free(lines);
    free(scratch);
}

static void the_lapped_transform_inverts(void **state)
{
    (void)state;
    static const size_t sizes[][2] = {{1, 1}, {16, 32}, {37, 21}, {128, 9}, {257, 50}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        svdimg_image image = make_noise(sizes[i][0], sizes[i][1], 1, 8, i);
        assert_lapping_inverts(&image, 8);
        assert_lapping_inverts(&image, 16);
        svdimg_image_free(&image);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_wavelet_inverts),
        cmocka_unit_test(the_lapped_transform_inverts),
    };
    return RUN_TESTS(tests);
}
