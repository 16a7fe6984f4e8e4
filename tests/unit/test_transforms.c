/* The transforms invert, and the fitted basis pays where the cosines suit a texture badly. */
#include "round_trip.h"

#include "base/memory.h"
#include "base/random.h"
#include "kernels/wavelet.h"
#include "patch/basis_fit.h"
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
    patch_grid grid;
    patch_grid_init(&grid, image->width, image->height, side);
    encoding job = {.image = image, .header = header_for(image, SVDIMG_LAYOUT_PATCH)};
    void *unfolding = allocate(1, unfolder_bytes(&grid, 1));
    unfolder walk = unfolder_start(&job, &grid, unfolding);
    size_t each = side * grid.pixel_stride;
    float *lines = allocate_zeroed(grid.rows + 1, each * sizeof(float));
    float *cells = lines + grid.rows * each;
    float *scratch = allocate_zeroed(lapped_scratch_floats(&grid), sizeof(float));
    for (size_t row = 0; row < grid.rows; row++) {
        unfold_row(&walk, row, 0, side);
        SIMD_CALL(synthesise_across)
        (&grid, walk.layers, grid.diagonals, lines + row * each, scratch);
    }
    const uint8_t *pixels = image->planes[0];
    for (size_t y = 0; y < image->height; y++) {
        size_t row = (y + side / 2) / side;
        patch_lines above = {lines + (row ? row - 1 : 0) * each, side, row == 0};
        patch_lines below = {lines + min_size(row, grid.rows - 1) * each, side, row == grid.rows};
        SIMD_CALL(synthesise_down)(&grid, above, below, cells);
        const float *line = cells + (y + side / 2) % side * grid.pixel_stride + side / 2;
        for (size_t x = 0; x < image->width; x++)
            assert_near(line[x], pixels[y * image->width + x], 1e-3);
    }
    free(unfolding);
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

/* An entropy coder's bits for the leading layers, roughly. */
static double bits_of_sample(patch_sample sample, float step)
{
    double bits = 0;
    for (size_t i = sample.stride; i < (BASIS_LAYERS + 1) * sample.stride; i++)
        bits += log2(1.0 + roundf(fabsf(sample.layers[i]) / step));
    return bits;
}

static void the_fitted_basis_pays_on_an_oblique_texture(void **state)
{
    (void)state;
    enum {
        SIDE = 256,
        PATCHES = SIDE * SIDE / 64,
        FLOATS = (BASIS_LAYERS + 1) * PATCHES,
        STEP = 8
    };
    svdimg_image image = make_noise(SIDE, SIDE, 1, 8, 0);
    uint8_t(*pixels)[SIDE] = image.planes[0];
    for (size_t y = 0; y < SIDE; y++)
        for (size_t x = 0; x < SIDE; x++)
            pixels[y][x] = 128 + 60 * sin(0.37 * (x + y)) + 40 * sin(0.9 * (x + y));
    patch_grid grid;
    patch_grid_init(&grid, SIDE, SIDE, 8);
    encoding job = {.image = &image, .header = header_for(&image, SVDIMG_LAYOUT_PATCH)};
    void *unfolding = allocate(1, unfolder_bytes(&grid, 1));
    unfolder walk = unfolder_start(&job, &grid, unfolding);
    patch_sample sample = {allocate(2, sizeof(float[FLOATS])), PATCHES, PATCHES, 1}, copy = sample;
    for (size_t row = 0; row < grid.rows; row++) {
        unfold_row(&walk, row, 0, BASIS_DIAGONALS);
        for (size_t k = 0; k <= BASIS_LAYERS; k++)
            memcpy(sample.layers + k * PATCHES + row * grid.columns, walk.layers + k * grid.stride,
                   grid.columns * sizeof(float));
    }
    copy.layers = memcpy(sample.layers + FLOATS, sample.layers, sizeof(float[FLOATS]));

    patch_basis basis;
    assert_int_equal(fit_basis(copy, STEP, 0.28f, &basis), SVDIMG_OK);
    assert_true(basis.count > 0);
    double with_cosines = bits_of_sample(sample, STEP);
    SIMD_CALL(coefficients_to_scores)(&basis, sample.layers, PATCHES, PATCHES);
    assert_true(bits_of_sample(sample, STEP) + 16.0 * basis.count < with_cosines);
    free(sample.layers);
    free(unfolding);
    svdimg_image_free(&image);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_wavelet_inverts),
        cmocka_unit_test(the_lapped_transform_inverts),
        cmocka_unit_test(the_fitted_basis_pays_on_an_oblique_texture),
    };
    return RUN_TESTS(tests);
}
