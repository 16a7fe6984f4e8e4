/* The solvers against double-precision LAPACK. */
#include "support.h"

#include "base/random.h"
#include "image/image.h"
#include "linalg/spectrum.h"
#include "linalg/truncated.h"

#include <cblas.h>
#include <lapacke.h>

enum { ROWS = 230, COLUMNS = 300 };

static double *reference_sigma(const double *matrix, size_t rows, size_t columns)
{
    double *copy = malloc(rows * columns * sizeof *copy);
    double *sigma = calloc(rows + columns, sizeof *sigma);
    memcpy(copy, matrix, rows * columns * sizeof *copy);
    assert_int_equal(LAPACKE_dgesdd(LAPACK_COL_MAJOR, 'N', columns, rows, copy, columns, sigma,
                                    NULL, 1, NULL, 1),
                     0);
    free(copy);
    return sigma;
}

static double optimal_error(const double *sigma, size_t count, size_t rank)
{
    return cblas_dnrm2(count - rank, sigma + rank, 1);
}

static void assert_orthonormal(const double *vectors, size_t count, size_t length, double tolerance)
{
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j <= i; j++)
            assert_near(cblas_ddot(length, vectors + i * length, 1, vectors + j * length, 1),
                        i == j, tolerance);
}

/* Eckart-Young: |A - A_k| is at least the norm of the singular values after the k-th. */
static void assert_factors_optimal(const double *matrix, size_t rows, size_t columns, size_t rank,
                                   svdimg_factors *found)
{
    svdimg_factors factors = *found;
    assert_int_equal(factors.rank, rank);
    double *sigma = reference_sigma(matrix, rows, columns);
    double *rest =
        memcpy(malloc(rows * columns * sizeof *rest), matrix, rows * columns * sizeof *rest);
    for (size_t k = 0; k < rank; k++)
        cblas_dger(CblasRowMajor, rows, columns, -factors.sigma[k], factors.u + k * rows, 1,
                   factors.v + k * columns, 1, rest, columns);
    double best = optimal_error(sigma, min_size(rows, columns), rank);
    double tolerance = 1e-4 * best + 1e-13 * sigma[0];
    assert_near(cblas_dnrm2(rows * columns, rest, 1), best, tolerance);
    assert_near(factors.error, best, tolerance);
    assert_orthonormal(factors.u, rank, rows, 1e-3);
    assert_orthonormal(factors.v, rank, columns, 1e-3);
    free(rest);
    free(sigma);
    svdimg_factors_free(found);
}

static void assert_optimal(const double *matrix, size_t rows, size_t columns, size_t rank)
{
    svdimg_factors factors;
    assert_ok(svdimg_svd(context, matrix, rows, columns, rank, &factors));
    assert_factors_optimal(matrix, rows, columns, rank, &factors);
}

static double *random_matrix(size_t rows, size_t columns, uint64_t seed)
{
    double *matrix = malloc(rows * columns * sizeof *matrix);
    for (size_t i = 0; i < rows * columns; i++)
        matrix[i] = random_uniform(&seed) - 0.5;
    return matrix;
}

/* ROWS orthonormal vectors, at random. */
static double *random_frame(size_t length, uint64_t seed)
{
    double *frame = random_matrix(ROWS, length, seed), scales[ROWS];
    LAPACKE_dgeqrf(LAPACK_COL_MAJOR, length, ROWS, frame, length, scales);
    LAPACKE_dorgqr(LAPACK_COL_MAJOR, length, ROWS, ROWS, frame, length, scales);
    return frame;
}

typedef enum {
    POWER_LAW,
    STEEP,
    FLAT,
    REPEATED,
    NEARLY_REPEATED,
    MANY_COPIES,
    FLAT_TOP,
    CLIFF,
    DOMINANT,
    SHAPES
} spectrum_shape;

static double shaped_sigma(spectrum_shape shape, size_t k)
{
    switch (shape) {
    case POWER_LAW:
        return 1.0 / (k + 1);
    case STEEP:
        return pow(0.7, k);
    case FLAT:
        return 1;
    case REPEATED:
        return k < 24 ? 1 : 0.3 * pow(0.9, k - 24);
    case NEARLY_REPEATED:
        return k < 24 ? 1 - 1e-4 * k : 0.3 * pow(0.9, k - 24);
    case MANY_COPIES:
        return k < 38 ? 1 : 0.3 / pow(k - 37, 0.2);
    case FLAT_TOP:
        return k < 36 ? 1 - 1e-3 * k : 0.05 / (k - 35);
    case CLIFF:
        return k < 7 ? 7.0 - k : 0;
    default:
        return k == 0 ? 1 : 1e-4 / sqrt(k);
    }
}

static void hard_spectra_reach_the_optimum(void **state)
{
    (void)state;
    double *v = random_frame(COLUMNS, 2), *matrix = malloc(sizeof(double[ROWS][COLUMNS]));
    for (spectrum_shape shape = 0; shape < SHAPES; shape++) {
        double *u = random_frame(ROWS, shape);
        for (size_t k = 0; k < ROWS; k++)
            cblas_dscal(ROWS, shaped_sigma(shape, k), u + k * ROWS, 1);
        cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, ROWS, COLUMNS, ROWS, 1, u, ROWS, v,
                    COLUMNS, 0, matrix, COLUMNS);
        assert_optimal(matrix, ROWS, COLUMNS, 3);
        assert_optimal(matrix, ROWS, COLUMNS, 11);
        assert_optimal(matrix, ROWS, COLUMNS, 30);
        assert_optimal(matrix, ROWS, COLUMNS, 38);
        free(u);
    }
    free(matrix);
    free(v);
}

static void noise_of_any_shape_and_scale_reaches_the_optimum(void **state)
{
    (void)state;
    static const struct {
        size_t rows, columns, rank;
        double scale;
    } cases[] = {{1, 1, 1, 1},          {1, 37, 1, 1},         {41, 1, 1, 1},   {13, 7, 7, 1e200},
                 {401, 307, 5, 1e-200}, {307, 401, 20, 1e150}, {90, 70, 69, 1}, {200, 150, 4, 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double *matrix = random_matrix(cases[i].rows, cases[i].columns, i);
        cblas_dscal(cases[i].rows * cases[i].columns, cases[i].scale, matrix, 1);
        assert_optimal(matrix, cases[i].rows, cases[i].columns, cases[i].rank);
        free(matrix);
    }
}

static void the_textbook_two_by_two(void **state)
{
    (void)state;
    svdimg_factors factors;
    assert_ok(svdimg_svd(context, (double[]){3, 0, 4, 5}, 2, 2, 2, &factors));
    assert_near(factors.sigma[0], 3 * sqrt(5), 1e-13);
    assert_near(factors.sigma[1], sqrt(5), 1e-13);
    assert_near(factors.v[0], sqrt(0.5), 1e-13);
    assert_near(factors.v[1], sqrt(0.5), 1e-13);
    assert_near(factors.u[0], 1 / sqrt(10), 1e-13);
    assert_near(factors.u[1], 3 / sqrt(10), 1e-13);
    svdimg_factors_free(&factors);
}

/* The values are LAPACK's, the rank is as given, and all the layers add up to the matrix. */
static void assert_exact(matrix_view view, size_t rank)
{
    size_t rows = view.rows, columns = view.columns, side = short_side(&view);
    double *matrix = malloc(rows * columns * sizeof *matrix);
    SIMD_CALL(read_doubles)(&view, (matrix_block){0, 0, rows, columns}, 1, matrix, columns);
    double *sigma = reference_sigma(matrix, rows, columns);
    spectrum found;
    svdimg_factors factors;
    assert_ok(spectrum_exactly(context, &view, &found));
    assert_ok(spectra_factors(context, &found, 1, side, &factors));
    assert_int_equal(found.rank, rank);
    for (size_t k = 0; k < side; k++) {
        assert_near(found.sigma[k], sigma[k], 1e-13 * sigma[0]);
        cblas_dger(CblasRowMajor, rows, columns, -factors.sigma[k], factors.u + k * rows, 1,
                   factors.v + k * columns, 1, matrix, columns);
    }
    assert_near(cblas_dnrm2(rows * columns, matrix, 1), 0, 1e-11 * sigma[0]);
    assert_orthonormal(factors.u, side, rows, 1e-11);
    assert_orthonormal(factors.v, side, columns, 1e-11);
    svdimg_factors_free(&factors);
    spectrum_free(&found);
    free(sigma);
    free(matrix);
}

static matrix_view doubles(const double *entries, size_t rows, size_t columns)
{
    return matrix_of(entries, SVDIMG_ENTRIES_DOUBLE, rows, columns);
}

static void small_values_of_plain_matrices_survive(void **state)
{
    (void)state;
    double hilbert[10][10];
    for (int i = 0; i < 10; i++)
        for (int j = 0; j < 10; j++)
            hilbert[i][j] = 1.0 / (i + j + 1);
    assert_exact(doubles(hilbert[0], 10, 10), 10);
    assert_exact(doubles((double[]){1e7, 0, 0, 1}, 2, 2), 2);
    assert_exact(doubles((double[]){1, 2, 3, 4, 5, 6, 7, 8, 9}, 3, 3), 2);
    assert_exact(doubles((double[6]){0}, 3, 2), 0);

    double *noise = random_matrix(300, 200, 1);
    assert_exact(doubles(noise, 300, 200), 200);
    for (size_t i = 0; i < 60000; i++)
        noise[i] += 1e7;
    assert_exact(doubles(noise, 300, 200), 200);
    assert_exact(doubles(noise, 6000, 10), 10);
    assert_exact(doubles(noise, 12, 5000), 12);
    assert_optimal(noise, 300, 200, 5);
    free(noise);
}

/* Less their means, these columns are orthogonal, and so their lengths are the values. */
static void columns_beside_a_timestamp_keep_their_digits(void **state)
{
    (void)state;
    enum { LENGTH = 4096 };
    static double table[LENGTH][4];
    const double means[] = {20, 50, 0x1p62, 7}, spreads[] = {3, 9, 0x1p60, 0};
    for (size_t i = 0; i < LENGTH; i++)
        for (size_t j = 0; j < 4; j++)
            table[i][j] = means[j] + (i >> j & 1 ? spreads[j] : -spreads[j]);
    matrix_view view = doubles(table[0], LENGTH, 4);
    view.means = means;
    spectrum found;
    assert_ok(spectrum_exactly(context, &view, &found));
    assert_near(found.sigma[1], 9 * 64, 1e-9);
    assert_near(found.sigma[2], 3 * 64, 1e-9);
    assert_true(found.sigma[3] == 0);
    spectrum_free(&found);
    view.divisors = (double[]){3, 9, 0x1p60, 1};
    assert_exact(view, 3);
}

static void bad_matrices_are_refused(void **state)
{
    (void)state;
    svdimg_factors factors;
    assert_refused(svdimg_svd(context, (double[]){1, 2, NAN, 4}, 2, 2, 1, &factors),
                   SVDIMG_BAD_ARGUMENT, "row 2, column 1");
    assert_refused(svdimg_svd(context, (double[]){1, 2}, 1, 2, 2, &factors), SVDIMG_BAD_ARGUMENT,
                   "no rank 2");
}

static svdimg_status svd_for(const svdimg_array *array, svdimg_option option, double value,
                             svdimg_factors *factors)
{
    svdimg_options *options = svdimg_options_create();
    svdimg_options_set(options, option, value);
    svdimg_status status = svdimg_svd_with(context, array, options, factors);
    svdimg_options_free(options);
    return status;
}

/* The array's factors for a rank and for an error, and its spectrum, are those of its doubles. */
static void assert_read_in_place(svdimg_array array)
{
    size_t rows = array.shape[0], columns = array.shape[1], side = min_size(rows, columns);
    matrix_view view = {array.data,       array.type,       rows,     columns,
                        array.strides[0], array.strides[1], .unit = 1};
    double *matrix = malloc(rows * columns * sizeof *matrix);
    SIMD_CALL(read_doubles)(&view, (matrix_block){0, 0, rows, columns}, 1, matrix, columns);
    double *sigma = reference_sigma(matrix, rows, columns);
    svdimg_factors factors;
    assert_ok(svd_for(&array, SVDIMG_OPTION_RANK, 9, &factors));
    assert_factors_optimal(matrix, rows, columns, 9, &factors);
    double share = optimal_error(sigma, side, 11) / optimal_error(sigma, side, 0);
    assert_ok(svd_for(&array, SVDIMG_OPTION_ERROR, 0.9999 * share, &factors));
    assert_factors_optimal(matrix, rows, columns, 12, &factors);
    svdimg_analysis *analysis;
    assert_ok(svdimg_analyze_array(context, &array, &analysis));
    for (size_t k = 0; k < side; k++)
        assert_near(svdimg_analysis_spectrum(analysis).sigma[0][k], sigma[k], 1e-6 * sigma[0]);
    svdimg_analysis_free(analysis);
    free(sigma);
    free(matrix);
}

static void arrays_of_every_type_and_stride_are_read_in_place(void **state)
{
    (void)state;
    svdimg_image image = make_scene(COLUMNS, ROWS, 1, 8, false, 3);
    double *entries = malloc((size_t)ROWS * COLUMNS * sizeof *entries);
    char *data = (char *)entries;
    for (svdimg_entry_type type = 0; type <= SVDIMG_ENTRIES_DOUBLE; type++) {
        for (size_t i = 0; i < (size_t)ROWS * COLUMNS; i++) {
            int level = sample_at(image.planes[0], 8, i);
            if (type == SVDIMG_ENTRIES_DOUBLE)
                entries[i] = level * 1e-9;
            else if (type == SVDIMG_ENTRIES_FLOAT)
                ((float *)data)[i] = level * -0.3f;
            else if (entry_bytes(type) == 2)
                ((uint16_t *)data)[i] = level * 257;
            else
                data[i] = (char)level;
        }
        ptrdiff_t size = entry_bytes(type), row = COLUMNS * size;
        assert_read_in_place((svdimg_array){data, type, 2, {ROWS, COLUMNS}, {row, size}});
        assert_read_in_place((svdimg_array){data, type, 2, {COLUMNS, ROWS}, {size, row}});
        assert_read_in_place((svdimg_array){
            data + (ROWS - 1) * row, type, 2, {ROWS, COLUMNS / 2}, {-row, 2 * size}});
    }
    free(data);
    svdimg_image_free(&image);
}

static void floats_of_any_size_are_scaled(void **state)
{
    (void)state;
    static float entries[ROWS][COLUMNS];
    static const double SIZES[] = {1e37, 4000, 1e-3, 1e-41};
    for (size_t i = 0; i < COUNT_OF(SIZES); i++) {
        double *matrix = random_matrix(ROWS, COLUMNS, i);
        for (size_t j = 0; j < (size_t)ROWS * COLUMNS; j++)
            matrix[j] = entries[j / COLUMNS][j % COLUMNS] =
                matrix[j] * SIZES[i] / (1 + j % COLUMNS);
        svdimg_array array = {
            entries, SVDIMG_ENTRIES_FLOAT, 2, {ROWS, COLUMNS}, {sizeof *entries, sizeof **entries}};
        svdimg_factors factors;
        assert_ok(svd_for(&array, SVDIMG_OPTION_RANK, 7, &factors));
        assert_factors_optimal(matrix, ROWS, COLUMNS, 7, &factors);
        free(matrix);
    }
}

static void bad_requests_are_refused(void **state)
{
    (void)state;
    svdimg_factors factors;
    svdimg_array array = {(float[]){1, INFINITY, 3, 4}, SVDIMG_ENTRIES_FLOAT, 2, {2, 2}, {4, 8}};
    assert_refused(svd_for(&array, SVDIMG_OPTION_RANK, 1, &factors), SVDIMG_BAD_ARGUMENT,
                   "row 2, column 1");
    assert_refused(svd_for(&array, SVDIMG_OPTION_RANK, 1.5, &factors), SVDIMG_BAD_ARGUMENT,
                   "no rank 1.5");
    assert_refused(svd_for(&array, SVDIMG_OPTION_ERROR, 1, &factors), SVDIMG_BAD_ARGUMENT,
                   "between 0 and 1");
    assert_refused(svdimg_svd_with(context, &array, NULL, &factors), SVDIMG_BAD_ARGUMENT,
                   "a rank or an error");
    array.axes = 3;
    assert_refused(svd_for(&array, SVDIMG_OPTION_RANK, 1, &factors), SVDIMG_BAD_ARGUMENT, "2 axes");
}

/* Both routes give LAPACK's tails for a picture, and the smallest rank under a limit. */
static void pictures_give_the_reference_tails(void **state)
{
    (void)state;
    for (int depth = 8; depth <= 16; depth += 8) {
        size_t width = depth == 8 ? 333 : 270, height = 600 - width, side = min_size(width, height);
        svdimg_image image = make_scene(width, height, 1, depth, false, depth);
        matrix_view view = matrix_of_channel(&image, 0);
        double *matrix = malloc(width * height * sizeof *matrix);
        SIMD_CALL(read_doubles)(&view, (matrix_block){0, 0, height, width}, 1, matrix, width);
        double *sigma = reference_sigma(matrix, height, width);

        spectrum whole;
        assert_ok(spectra_compute(context, &view, 1, &whole));
        for (size_t k = 0; k < side; k++)
            assert_near(whole.sigma[k] * view.unit, sigma[k], 1e-6 * sigma[0]);
        spectrum_free(&whole);

        matrix_set set = matrix_set_of(&view, 1);
        for (size_t rank = 2; rank < side; rank *= 3) {
            double best = optimal_error(sigma, side, rank);
            double just_short = optimal_error(sigma, side, rank - 1) * (1 - 2e-5);
            truncation found;
            rank_goal goal = {.tail_share = pow(just_short / optimal_error(sigma, side, 0), 2)};
            assert_ok(truncated_svd(context, &set, goal, &found));
            assert_int_equal(found.rank, rank);
            assert_near(sqrt(found.tails[0][rank]), best, 1e-4 * best);
            truncation_free(&found);
        }
        free(sigma);
        free(matrix);
        svdimg_image_free(&image);
    }
}

/* A grey picture's tail at that rank is LAPACK's. Frees the picture. */
static void assert_true_tail(svdimg_image image, size_t rank)
{
    size_t width = image.width, height = image.height;
    matrix_view view = matrix_of_channel(&image, 0);
    double *matrix = malloc(width * height * sizeof *matrix);
    SIMD_CALL(read_doubles)(&view, (matrix_block){0, 0, height, width}, 1, matrix, width);
    double *sigma = reference_sigma(matrix, height, width);
    double best = optimal_error(sigma, short_side(&view), rank);
    matrix_set set = matrix_set_of(&view, 1);
    truncation found;
    assert_ok(truncated_svd(context, &set, (rank_goal){.rank = rank}, &found));
    assert_near(sqrt(found.tails[0][rank]), best, 1e-4 * best);
    truncation_free(&found);
    free(sigma);
    free(matrix);
    svdimg_image_free(&image);
}

static svdimg_image make_ramp(size_t width, size_t height, int depth, bool curved)
{
    svdimg_image image;
    assert_ok(svdimg_image_create(context, width, height, 1, depth, false, &image));
    for (size_t row = 0; row < height; row++)
        for (size_t column = 0; column < width; column++) {
            double x = (double)column / width, y = (double)row / height;
            sample_set(image.planes[0], depth, row * width + column,
                       lrint(sample_peak(depth) * (curved ? hypot(x, y) / 1.5 : (x + y) / 2)));
        }
    return image;
}

/* All that a ramp leaves after a few layers is the rounding of its pixels. */
static void faint_tails_are_reported_truly(void **state)
{
    (void)state;
    assert_true_tail(make_ramp(229, 219, 16, false), 2);
    assert_true_tail(make_ramp(229, 219, 16, false), 16);
    assert_true_tail(make_ramp(235, 388, 8, false), 42);
    assert_true_tail(make_ramp(437, 409, 8, false), 99);
    assert_true_tail(make_ramp(292, 319, 8, true), 55);
}

/* Seventeen copies of one shape, a little unlike in brightness: more than two blocks can hold. */
static void a_cluster_wider_than_a_block_is_resolved(void **state)
{
    (void)state;
    enum { SHAPE = 8, HEIGHT = 17 * SHAPE, WIDTH = 2000 };
    for (uint64_t trial = 0; trial < 4; trial++) {
        svdimg_image image = make_ramp(WIDTH, HEIGHT, 16, false);
        uint16_t(*pixels)[WIDTH] = memset(image.planes[0], 0, sizeof(uint16_t[HEIGHT][WIDTH]));
        for (size_t start = 0; start < HEIGHT; start += SHAPE) {
            uint64_t seed = trial;
            for (size_t i = 0; i < (size_t)SHAPE * SHAPE; i++)
                pixels[start + i / SHAPE][start + i % SHAPE] =
                    (65535.0 - 5.0 * start) * random_uniform(&seed);
        }
        assert_true_tail(image, 9 + trial);
    }
}

typedef enum { CHECKERS, HALFTONE, TEXT, NOISE, BRIGHT_PIXEL, BRIGHT_COLUMNS, DETAILS } fine_detail;

static int with_detail(fine_detail detail, int level, size_t x, size_t y, uint64_t *seed)
{
    uint64_t letter = x / 5 * 7 + y / 7 * 3, dot = letter % 11 * 35 + y % 7 * 5 + x % 5;
    switch (detail) {
    case CHECKERS:
        return level / 2 + 2 * ((x + y) % 2);
    case HALFTONE:
        return level > (int)((x % 4 * 6 + y % 4 * 11) % 16 * 16) ? 255 : 0;
    case TEXT:
        return random_bits(&dot) % 3 ? 255 : level / 4;
    case NOISE:
        return level / 8 + random_bits(seed) % 200;
    case BRIGHT_PIXEL:
        return x == 101 && y == 57 ? 255 : level / 40;
    default:
        return x % 47 == 3 && random_bits(seed) % 3 ? 255 : level / 20;
    }
}

/* Detail that a smaller copy would lose, and vectors that 16-bit integers hold badly. */
static void fine_detail_is_found_at_every_vector_level(void **state)
{
    (void)state;
    for (fine_detail detail = 0; detail < DETAILS; detail++) {
        size_t width = detail % 2 ? 1061 : 163, height = detail % 2 ? 139 : 331;
        svdimg_image image = make_scene(width, height, 1, 8, false, detail);
        uint8_t *pixels = image.planes[0];
        double *matrix = malloc(width * height * sizeof *matrix);
        uint64_t seed = 0;
        for (size_t i = 0; i < width * height; i++)
            matrix[i] = pixels[i] = with_detail(detail, pixels[i], i % width, i / width, &seed);
        svdimg_array array = {pixels, SVDIMG_ENTRIES_UINT8, 2, {height, width}, {width, 1}};
        for (simd_level level = SIMD_BASELINE; level <= SIMD_AVX512; level++) {
            simd_set_ceiling(level);
            for (size_t rank = 3; rank < 50; rank *= 11) {
                svdimg_factors factors;
                assert_ok(svd_for(&array, SVDIMG_OPTION_RANK, rank, &factors));
                assert_factors_optimal(matrix, height, width, rank, &factors);
            }
        }
        free(matrix);
        svdimg_image_free(&image);
    }
}

/* The largest sums that integers meet: white times a constant vector, along a wide row. */
static void strips_multiply_alike_as_integers_and_floats(void **state)
{
    (void)state;
    enum { HEIGHT = 29, WIDTH = 2083, STRIDE = 2096 };
    static uint8_t pixels[HEIGHT][WIDTH];
    static float block[BLOCK][STRIDE], images[BLOCK][32], sums[BLOCK][STRIDE],
        cells[STRIP_CELLS][STRIDE];
    static int16_t integers[BLOCK][2 * STRIDE];
    uint64_t seed = 0;
    for (size_t x = 0; x < WIDTH; x++) {
        for (size_t y = 0; y < HEIGHT; y++)
            pixels[y][x] = y % 2 ? random_bits(&seed) : 255;
        for (size_t j = 0; j < BLOCK; j++)
            block[j][x] = j < 2 ? 1 - 2.0 * j : random_uniform(&seed) - 0.5;
    }
    matrix_view matrix = matrix_of(pixels, SVDIMG_ENTRIES_UINT8, HEIGHT, WIDTH);
    rounded_block rounded = {.integers = integers[0]};
    for (int run = 0; run < 2 * (SIMD_AVX512 + 1); run++) {
        simd_set_ceiling(run / 2);
        strip_job job = {&matrix,
                         1,
                         0,
                         HEIGHT,
                         {block[0], STRIDE},
                         run % 2 ? &rounded : NULL,
                         {images[0], 32},
                         {memset(sums, 0, sizeof sums), STRIDE},
                         cells[0]};
        SIMD_CALL(round_block)(job.block, WIDTH, &rounded, (float[BLOCK]){0});
        SIMD_CALL(multiply_strip)(&job);
        for (size_t j = 0; j < BLOCK; j++) {
            double expected[WIDTH] = {0}, largest = 0;
            for (size_t y = 0; y < HEIGHT; y++) {
                double image = 0;
                for (size_t x = 0; x < WIDTH; x++)
                    image += pixels[y][x] * (double)block[j][x];
                assert_near(images[j][y], image, 1e-6 * 255 * WIDTH);
                largest = fmax(largest, fabs(image));
                for (size_t x = 0; x < WIDTH; x++)
                    expected[x] += pixels[y][x] * image;
            }
            for (size_t x = 0; x < WIDTH; x++)
                assert_near(sums[j][x], expected[x], 2e-5 * largest * 255 * HEIGHT);
        }
    }
}

static void flat_pictures_leave_no_tail(void **state)
{
    (void)state;
    static uint8_t pixels[ROWS][COLUMNS];
    for (int level = 0; level < 256; level += 85) {
        memset(pixels, level, sizeof pixels);
        matrix_set set = matrix_set_of(
            &(matrix_view[]){matrix_of(pixels, SVDIMG_ENTRIES_UINT8, ROWS, COLUMNS)}[0], 1);
        truncation found;
        assert_ok(truncated_svd(context, &set, (rank_goal){.rank = 5}, &found));
        assert_int_equal(found.rank, 5);
        assert_near(found.sigma[0][0], level * sqrt(ROWS * COLUMNS), 1e-5 * level * ROWS);
        assert_true(found.tails[0][1] == 0);
        truncation_free(&found);
    }
}

static svdimg_status solve_both_ways(svdimg_context *own, void *matrix)
{
    svdimg_factors factors;
    svdimg_status status = svdimg_svd(own, matrix, 150, 140, 1, &factors);
    svdimg_factors_free(&factors);
    if (status == SVDIMG_OK)
        status = svdimg_svd(own, matrix, 20, 30, 20, &factors);
    svdimg_factors_free(&factors);
    return status;
}

static void failed_allocations_are_survived(void **state)
{
    (void)state;
    double *matrix = random_matrix(150, 140, 1);
    matrix[0] = 1000;
    assert_survives_failed_allocations(solve_both_ways, matrix);
    free(matrix);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_textbook_two_by_two),
        cmocka_unit_test(small_values_of_plain_matrices_survive),
        cmocka_unit_test(columns_beside_a_timestamp_keep_their_digits),
        cmocka_unit_test(bad_matrices_are_refused),
        cmocka_unit_test(floats_of_any_size_are_scaled),
        cmocka_unit_test(bad_requests_are_refused),
        cmocka_unit_test(arrays_of_every_type_and_stride_are_read_in_place),
        cmocka_unit_test(hard_spectra_reach_the_optimum),
        cmocka_unit_test(noise_of_any_shape_and_scale_reaches_the_optimum),
        cmocka_unit_test(pictures_give_the_reference_tails),
        cmocka_unit_test(faint_tails_are_reported_truly),
        cmocka_unit_test(a_cluster_wider_than_a_block_is_resolved),
        cmocka_unit_test(fine_detail_is_found_at_every_vector_level),
        cmocka_unit_test(strips_multiply_alike_as_integers_and_floats),
        cmocka_unit_test(flat_pictures_leave_no_tail),
        cmocka_unit_test(failed_allocations_are_survived),
    };
    return RUN_TESTS(tests);
}
