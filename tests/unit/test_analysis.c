/* The analysis and its pictures, against double-precision LAPACK and identities. */
#include "unit/support.h"

#include "analysis/shrink.h"
#include "base/context.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/sizes.h"
#include "image/image.h"

#include <lapacke.h>

enum { SIDE = 70 }; /* of the largest picture that goes to gesdd */

typedef struct {
    double s[SIDE], u[SIDE * SIDE], vt[SIDE * SIDE];
    size_t count, columns;
} reference;

static void decompose_channel(const svdimg_image *image, int channel, reference *truth)
{
    static double matrix[SIDE * SIDE];
    int rows = image->height, columns = image->width, count = min_size(rows, columns);
    for (int i = 0; i < rows * columns; i++)
        matrix[i] =
            sample_at(image->planes[channel], image->depth, i) / (double)sample_peak(image->depth);
    assert_int_equal(LAPACKE_dgesdd(LAPACK_ROW_MAJOR, 'S', rows, columns, matrix, columns, truth->s,
                                    truth->u, count, truth->vt, columns),
                     0);
    truth->count = count;
    truth->columns = columns;
}

static double layer_at(const reference *truth, size_t k, size_t pixel)
{
    return truth->s[k] * truth->u[pixel / truth->columns * truth->count + k] *
           truth->vt[k * truth->columns + pixel % truth->columns];
}

typedef struct {
    svdimg_analysis *analysis;
    svdimg_factors factors[SVDIMG_MAX_CHANNELS];
} decomposition;

static decomposition of_picture(const svdimg_image *image, size_t rank)
{
    decomposition made;
    assert_ok(svdimg_analyze_image(context, image, &made.analysis));
    assert_ok(svdimg_analysis_factors(context, made.analysis, rank, made.factors));
    return made;
}

static decomposition of_matrix(const double *matrix, size_t rows, size_t columns)
{
    decomposition made;
    assert_ok(svdimg_analyze_matrix(context, matrix, rows, columns, &made.analysis));
    assert_ok(svdimg_analysis_factors(context, made.analysis, 0, made.factors));
    return made;
}

static void free_decomposition(decomposition *made)
{
    for (int c = 0; c < SVDIMG_MAX_CHANNELS; c++)
        svdimg_factors_free(&made->factors[c]);
    svdimg_analysis_free(made->analysis);
}

static void check_figures(const svdimg_image *image, const decomposition *made,
                          const reference *truths, size_t rank)
{
    svdimg_rank_figures figures = svdimg_analysis_figures(made->analysis, rank);
    svdimg_spectrum values = svdimg_analysis_spectrum(made->analysis);
    double dropped = 0, energy = 0, pixels = image->width * image->height;
    for (int c = 0; c < image->channels; c++) {
        const double *s = truths[c].s;
        for (size_t k = 0; k < values.count; k++) {
            assert_near(values.sigma[c][k], s[k], 1e-6 * s[0]);
            dropped += k >= rank ? s[k] * s[k] : 0;
            energy += s[k] * s[k];
        }
        assert_near(1 / figures.condition[c], s[rank - 1] / s[0], 1e-6);
    }
    assert_near(figures.errors.frobenius, sqrt(dropped), 1e-6);
    assert_near(figures.energy, 1 - dropped / energy, 1e-12);
    assert_near(pow(10, -figures.errors.psnr / 10), dropped / pixels / image->channels, 1e-12);
    assert_near(figures.storage_ratio * pixels, rank * (image->width + image->height + 1), 1e-9);
    double relative = figures.errors.relative;
    if (relative > 0) { /* the target is strict */
        assert_int_equal(svdimg_analysis_smallest_rank(made->analysis, relative), rank + 1);
        assert_int_equal(svdimg_analysis_smallest_rank(made->analysis, relative * 1.00001), rank);
    }
}

static void check_rank_picture(const svdimg_image *image, const decomposition *made,
                               const reference *truths, size_t rank)
{
    svdimg_image picture;
    assert_ok(svdimg_draw_rank(context, made->analysis, made->factors, rank, &picture));
    assert_true(!picture.alpha == !image->alpha);
    if (image->alpha)
        assert_memory_equal(picture.alpha, image->alpha,
                            image->width * image->height * sample_bytes(image->depth));
    assert_non_null(svdimg_metadata_find(&picture.metadata, SVDIMG_META_ICC));
    assert_null(svdimg_metadata_find(&picture.metadata, SVDIMG_META_EXIF));
    for (int c = 0; c < image->channels; c++)
        for (size_t i = 0; i < image->width * image->height; i++) {
            double sum = 0;
            bool hidden = image->alpha &&
                          sample_at(image->alpha, image->depth, i) < (image->depth == 16 ? 129 : 1);
            for (size_t k = 0; k < rank && !hidden; k++)
                sum += layer_at(&truths[c], k, i);
            assert_near(sample_at(picture.planes[c], image->depth, i),
                        fmin(fmax(sum, 0), 1) * sample_peak(image->depth), 0.55);
        }
    if (rank == truths->count && !image->alpha)
        assert_same_pixels(&picture, image);
    svdimg_image_free(&picture);
}

static void check_layer_picture(const svdimg_image *image, const decomposition *made,
                                const reference *truths, size_t rank)
{
    svdimg_image picture;
    double peak, largest = 0;
    assert_ok(svdimg_draw_layer(context, made->analysis, made->factors, rank, &picture, &peak));
    assert_int_equal(picture.width, image->channels * image->width);
    assert_int_equal(picture.metadata.count, 0);
    for (int c = 0; c < image->channels; c++)
        for (size_t i = 0; i < image->width * image->height; i++) {
            double value = layer_at(&truths[c], rank - 1, i) / peak;
            size_t at = i / image->width * picture.width + c * image->width + i % image->width;
            for (int colour = 0; colour < 3; colour++) {
                plaid_ramp ramp = PLAID_RAMPS[colour];
                double full = value > 0 ? ramp.gold : ramp.blue;
                assert_near(sample_at(picture.planes[colour], 8, at),
                            ramp.dark + sqrt(fabs(value)) * (full - ramp.dark), 0.55);
            }
            largest = fmax(largest, fabs(value));
        }
    assert_near(largest, 1, 1e-5);
    svdimg_image_free(&picture);
}

static void pictures_and_figures_match_gesdd(void **state)
{
    (void)state;
    static const size_t SHAPES[][2] = {{1, 1},  {37, 1},  {1, 37},  {2, 3},
                                       {70, 9}, {13, 70}, {33, 65}, {41, 40}};
    static reference truths[SVDIMG_MAX_CHANNELS];
    uint64_t seed = 1;
    for (size_t trial = 0; trial < 3 * COUNT_OF(SHAPES); trial++) {
        const size_t *shape = SHAPES[trial / 3];
        uint64_t bits = random_bits(&seed);
        simd_set_ceiling((simd_level)(trial % 3));
        svdimg_image image =
            make_scene(shape[0], shape[1], bits & 1 ? 3 : 1, bits & 2 ? 16 : 8, bits & 4, trial);
        assert_ok(svdimg_metadata_add(context, &image.metadata, SVDIMG_META_EXIF, "place", 5));
        assert_ok(svdimg_metadata_add(context, &image.metadata, SVDIMG_META_ICC, "colour", 6));
        for (int c = 0; c < image.channels; c++)
            decompose_channel(&image, c, &truths[c]);
        decomposition made = of_picture(&image, 0);
        size_t count = min_size(shape[0], shape[1]), rank = 1 + (bits >> 8) % divide_up(count, 2);
        check_figures(&image, &made, truths, rank);
        check_figures(&image, &made, truths, count);
        check_rank_picture(&image, &made, truths, rank);
        check_rank_picture(&image, &made, truths, count);
        check_layer_picture(&image, &made, truths, rank);
        free_decomposition(&made);
        svdimg_image_free(&image);
    }
}

static void a_matrix_is_drawn_to_its_range(void **state)
{
    (void)state;
    static const struct {
        double entries[4];
        uint8_t greys[4];
    } cases[] = {{{-3, 2, 7, 1}, {0, 128, 255, 102}},
                 {{1e100, 3e100, 6e100, 2e100}, {0, 102, 255, 51}},
                 {{1e-100, 3e-100, 6e-100, 2e-100}, {0, 102, 255, 51}},
                 {{5, 5, 5, 5}, {255, 255, 255, 255}},
                 {{-5, -5, -5, -5}, {0}},
                 {{0}, {0}}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        decomposition made = of_matrix(cases[i].entries, 2, 2);
        svdimg_image picture;
        assert_ok(svdimg_draw_rank(context, made.analysis, made.factors, 2, &picture));
        for (int at = 0; at < 4; at++)
            assert_near(sample_at(picture.planes[0], 8, at), cases[i].greys[at], 1);
        svdimg_image_free(&picture);
        free_decomposition(&made);
    }
}

static void what_passes_the_limits_of_a_picture_is_shrunk(void **state)
{
    (void)state;
    static double tall[70000][2];
    for (size_t y = 0; y < COUNT_OF(tall); y++)
        tall[y][1] = 1;
    decomposition made = of_matrix(tall[0], COUNT_OF(tall), 2);
    svdimg_image picture;
    assert_ok(svdimg_draw_rank(context, made.analysis, made.factors, 1, &picture));
    assert_int_equal(picture.height, SVDIMG_MAX_SIDE);
    assert_memory_equal(picture.planes[0], ((uint8_t[]){0, 255, 0, 255}), 4);
    svdimg_image_free(&picture);
    free_decomposition(&made);

    svdimg_image wide = make_scene(30000, 2, 3, 8, false, 1);
    made = of_picture(&wide, 1);
    double peak;
    assert_ok(svdimg_draw_layer(context, made.analysis, made.factors, 1, &picture, &peak));
    assert_int_equal(picture.width, SVDIMG_MAX_SIDE);
    svdimg_image_free(&picture);
    svdimg_image_free(&wide);
    free_decomposition(&made);
}

/* P A Q^T = sum of (P u) sigma (Q v)^T, and averaging areas keeps the mean. */
static void shrunken_layers_add_up_to_the_shrunken_source(void **state)
{
    (void)state;
    enum { WIDTH = 17, HEIGHT = 11, RANK = 31 };
    svdimg_image image = make_scene(47, RANK, 1, 16, true, 5);
    decomposition made = of_picture(&image, 0);
    drawn_size size = {WIDTH, HEIGHT};
    drawn_layers layers;
    uint8_t planes[2][HEIGHT][WIDTH];
    assert_ok(shrink_layers(context, made.analysis, made.factors, 0, RANK, size, &layers));
    assert_ok(shrink_source(context, made.analysis, size, (uint8_t *)planes));
    double mean = 0;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            double sum = 0;
            for (int k = 0; k < RANK; k++)
                sum += layers.left[0][k * HEIGHT + y] * layers.right[0][k * WIDTH + x];
            assert_near(planes[0][y][x], 255 * sum, 0.501);
            mean += sum / (WIDTH * HEIGHT);
        }
    for (size_t i = 0; i < image.width * image.height; i++)
        mean -= sample_at(image.planes[0], 16, i) / 65535.0 / (image.width * image.height);
    assert_near(mean, 0, 1e-6);
    release(layers.left[0]);
    free_decomposition(&made);
    svdimg_image_free(&image);
}

/* The page's size follows from the shape alone, so blank factors stand in for a decomposition. */
static void the_page_stays_under_five_megabytes(void **state)
{
    (void)state;
    static const size_t SHAPES[][2] = {{4000, 3000}, {632, 632}, {1024, 390}};
    double *zeros = calloc(4000 * 3000, 1);
    assert_non_null(zeros);
    for (size_t i = 0; i < COUNT_OF(SHAPES); i++) {
        size_t columns = SHAPES[i][0], rows = SHAPES[i][1];
        svdimg_analysis blank = {.rows = rows,
                                 .columns = columns,
                                 .count = rows,
                                 .channels = 3,
                                 .source = {.channels = 3, .alpha = i ? zeros : NULL},
                                 .range = 1};
        svdimg_factors factors[3];
        for (int c = 0; c < 3; c++) {
            blank.spectra[c] =
                (spectrum){.matrix = matrix_of(zeros, SVDIMG_ENTRIES_UINT8, rows, columns),
                           .sigma = zeros,
                           .tails = zeros};
            factors[c] = (svdimg_factors){rows, columns, rows, zeros, zeros, zeros, 0};
        }
        svdimg_bytes page;
        assert_ok(svdimg_write_lab(context, &blank, factors, NULL, 0.1, &page));
        assert_in_range(page.size, 4000000, 4999999);
        assert_in_range(svdimg_lab_rank(&blank), 100, rows);
        svdimg_bytes_free(&page);
    }
    free(zeros);
}

static void senseless_requests_are_refused(void **state)
{
    (void)state;
    svdimg_analysis *none;
    assert_refused(svdimg_analyze_matrix(context, (double[]){1, 2, NAN, 4}, 2, 2, &none),
                   SVDIMG_BAD_ARGUMENT, "row 2, column 1");
    assert_refused(svdimg_analyze_matrix(context, (double[]){1e-200}, 1, 1, &none),
                   SVDIMG_OVER_LIMIT, "rescale");
    assert_refused(svdimg_analyze_matrix(context, NULL, 0, 3, &none), SVDIMG_BAD_ARGUMENT,
                   "no entries");
    assert_null(none);

    decomposition made = of_matrix((double[]){3, 0, 4, 5}, 2, 2);
    svdimg_image picture;
    svdimg_bytes file;
    assert_int_equal(svdimg_analysis_figures(made.analysis, 0).rank, 1);
    assert_int_equal(svdimg_analysis_figures(made.analysis, 9).rank, 2);
    assert_refused(svdimg_draw_rank(context, made.analysis, made.factors, 3, &picture),
                   SVDIMG_BAD_ARGUMENT, "layers 1 to 2");
    assert_refused(svdimg_draw_rank_sheet(context, made.analysis, made.factors, NULL, 0, &picture),
                   SVDIMG_BAD_ARGUMENT, "from 1 to 1024 ranks");
    assert_refused(svdimg_write_rank_animation(context, made.analysis, made.factors,
                                               (size_t[]){1, 0}, 2, &file),
                   SVDIMG_BAD_ARGUMENT, "layers 1 to 2");
    assert_refused(svdimg_write_lab(context, made.analysis, &made.factors[1], "", 0.1, &file),
                   SVDIMG_BAD_ARGUMENT, "another shape");
    assert_refused(svdimg_write_spectrum_plot(context, made.analysis, "", NAN, &file),
                   SVDIMG_BAD_ARGUMENT, "between 0 and 1");
    assert_refused(svdimg_write_npy(context, made.factors, 2, SVDIMG_NPY_U, &file),
                   SVDIMG_BAD_ARGUMENT, "differ in shape");
    free_decomposition(&made);
}

static svdimg_status make_outputs(svdimg_context *own, const decomposition *made,
                                  svdimg_image *pictures, svdimg_bytes *files)
{
    double peak;
    TRY(svdimg_draw_rank(own, made->analysis, made->factors, 2, &pictures[0]));
    TRY(svdimg_draw_layer(own, made->analysis, made->factors, 2, &pictures[1], &peak));
    TRY(svdimg_write_spectrum_csv(own, made->analysis, &files[0]));
    TRY(svdimg_write_spectrum_plot(own, made->analysis, "a", 0.1, &files[1]));
    TRY(svdimg_write_lab(own, made->analysis, made->factors, "a", 0.1, &files[2]));
    const size_t ranks[] = {1, 3};
    TRY(svdimg_draw_rank_sheet(own, made->analysis, made->factors, ranks, 2, &pictures[2]));
    TRY(svdimg_write_rank_animation(own, made->analysis, made->factors, ranks, 1, &files[4]));
    return svdimg_write_npy(own, made->factors, 3, SVDIMG_NPY_U, &files[3]);
}

static svdimg_status make_everything(svdimg_context *own, void *image)
{
    decomposition made = {0};
    svdimg_image pictures[3] = {0};
    svdimg_bytes files[5] = {0};
    TRY(svdimg_analyze_image(own, image, &made.analysis));
    svdimg_status status = svdimg_analysis_factors(own, made.analysis, 3, made.factors);
    if (status == SVDIMG_OK)
        status = make_outputs(own, &made, pictures, files);
    for (size_t i = 0; i < COUNT_OF(pictures); i++)
        svdimg_image_free(&pictures[i]);
    for (size_t i = 0; i < COUNT_OF(files); i++)
        svdimg_bytes_free(&files[i]);
    free_decomposition(&made);
    return status;
}

static void failed_allocations_are_survived(void **state)
{
    (void)state;
    svdimg_image image = make_scene(9, 7, 3, 8, true, 2);
    assert_ok(svdimg_metadata_add(context, &image.metadata, SVDIMG_META_ICC, "profile", 7));
    assert_survives_failed_allocations(make_everything, &image);
    svdimg_image_free(&image);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pictures_and_figures_match_gesdd),
        cmocka_unit_test(a_matrix_is_drawn_to_its_range),
        cmocka_unit_test(what_passes_the_limits_of_a_picture_is_shrunk),
        cmocka_unit_test(shrunken_layers_add_up_to_the_shrunken_source),
        cmocka_unit_test(the_page_stays_under_five_megabytes),
        cmocka_unit_test(senseless_requests_are_refused),
        cmocka_unit_test(failed_allocations_are_survived),
    };
    return RUN_TESTS(tests);
}
