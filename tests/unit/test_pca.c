/* Principal components, against published examples and LAPACK's full SVD. */
#include "support.h"

#include "base/random.h"
#include "base/simd.h"
#include "base/sizes.h"
#include "image/image.h"

#include <lapacke.h>

static svdimg_table table_of(double *values, size_t rows, size_t columns)
{
    return (svdimg_table){.rows = rows, .columns = columns, .values = values};
}

static svdimg_pca fit(double *values, size_t rows, size_t columns, svdimg_pca_options options)
{
    svdimg_table table = table_of(values, rows, columns);
    svdimg_pca pca;
    assert_ok(svdimg_pca_table(context, &table, &options, &pca));
    return pca;
}

static void assert_all_near(const double *got, const double *wanted, size_t count, double tolerance)
{
    for (size_t i = 0; i < count; i++)
        assert_near(got[i], wanted[i], tolerance);
}

static double *random_values(size_t count, uint64_t seed)
{
    double *values = calloc(count, sizeof *values);
    if (!values)
        FAIL_TEST("out of memory");
    for (size_t i = 0; i < count; i++)
        values[i] = random_uniform(&seed) * (double)(1 + i % 3);
    return values;
}

static void four_points_in_the_plane(void **state)
{
    (void)state;
    svdimg_pca pca =
        fit((double[]){5, 4, -1, -2, 3, 0, 1, 2}, 4, 2, (svdimg_pca_options){.variance = 0.9});
    assert_all_near(pca.mean, (double[]){2, 1}, 2, 0);
    assert_all_near(pca.singular_values, (double[]){6, 2}, 2, 1e-14);
    assert_near(pca.explained[0], 0.9, 1e-15);
    assert_int_equal(pca.model.components, 1);
    assert_all_near(pca.model.scores, (double[]){3 * sqrt(2), -3 * sqrt(2), 0, 0}, 4, 1e-14);
    svdimg_pca_free(&pca);
}

static void four_points_in_space(void **state)
{
    (void)state;
    svdimg_pca pca =
        fit((double[]){1, 2, 1, 4, 2, 13, 7, 8, 1, 8, 4, 5}, 4, 3, (svdimg_pca_options){0});
    assert_all_near(pca.mean, (double[]){5, 4, 5}, 3, 0);
    assert_all_near(pca.covariance, (double[]){10, 6, 0, 6, 8, -8, 0, -8, 32}, 9, 1e-14);
    assert_all_near(pca.variances, (double[]){34.551, 13.843, 1.606}, 3, 0.0005);
    svdimg_pca_free(&pca);
}

/* The rows of a Cholesky factor and their negatives, scaled, have the published covariance. */
static void satellite_bands(void **state)
{
    (void)state;
    double rows[18] = {2382.78, 2611.84, 2136.20, 0, 3106.47, 2553.90, 0, 0, 2650.71};
    assert_int_equal(LAPACKE_dpotrf(LAPACK_ROW_MAJOR, 'U', 3, rows, 3), 0);
    for (int i = 0; i < 9; i++) {
        rows[i] *= sqrt(2.5);
        rows[9 + i] = -rows[i];
    }
    svdimg_pca pca = fit(rows, 6, 3, (svdimg_pca_options){0});
    assert_all_near(pca.variances, (double[]){7614.23, 427.63, 98.10}, 3, 0.005);
    assert_all_near(pca.explained, (double[]){0.935, 0.053, 0.012}, 3, 0.0005);
    assert_all_near(pca.model.directions, (double[]){0.54, 0.63, 0.56}, 3, 0.005);
    svdimg_pca_free(&pca);
}

static void normalise(double *values, size_t rows, size_t columns, svdimg_pca_options options)
{
    for (size_t j = 0; j < columns; j++) {
        long double sum = 0, squares = 0;
        for (size_t i = 0; i < rows; i++)
            sum += values[i * columns + j];
        for (size_t i = 0; i < rows; i++)
            squares += powl(values[i * columns + j] - sum / rows, 2);
        for (size_t i = 0; i < rows; i++)
            values[i * columns + j] =
                (values[i * columns + j] - (options.no_center ? 0 : sum / rows)) /
                (options.standardize ? sqrtl(squares / rows) : 1);
    }
}

/* X = U S V^T gives the singular values S, the directions V and the scores U S. Overwrites X. */
static void assert_equals_gesdd(const svdimg_pca *pca, double *values, svdimg_pca_options options)
{
    const svdimg_model *model = &pca->model;
    size_t rows = model->observations, columns = model->features, count = min_size(rows, columns);
    double *sigma = random_values(count * (1 + rows + columns), 0), *u = sigma + count,
           *v = u + count * rows;
    normalise(values, rows, columns, options);
    assert_int_equal(LAPACKE_dgesdd(LAPACK_ROW_MAJOR, 'S', rows, columns, values, columns, sigma, u,
                                    count, v, columns),
                     0);
    assert_int_equal(pca->count, count);
    assert_all_near(pca->singular_values, sigma, count, 1e-9 * sigma[0]);
    for (size_t k = 0; k < model->components && sigma[k] > 1e-6 * sigma[0]; k++) {
        const double *direction = model->directions + k * columns;
        double cosine = 0, largest = 0;
        for (size_t j = 0; j < columns; j++) {
            cosine += direction[j] * v[k * columns + j];
            largest = fabs(direction[j]) > fabs(largest) + 1e-9 ? direction[j] : largest;
        }
        assert_near(fabs(cosine), 1, 1e-9);
        assert_true(largest > 0);
        for (size_t i = 0; model->scores && i < rows; i++)
            assert_near(model->scores[i * model->components + k],
                        cosine * u[i * count + k] * sigma[k], 1e-6);
    }
    free(sigma);
}

static void tables_equal_gesdd(void **state)
{
    (void)state;
    static const size_t shapes[][2] = {{2, 1}, {3, 40}, {7, 7}, {1301, 5}, {300, 33}, {9, 1100}};
    for (size_t i = 0; i < 4 * COUNT_OF(shapes); i++) {
        size_t rows = shapes[i / 4][0], columns = shapes[i / 4][1];
        svdimg_pca_options options = {.standardize = i & 1, .no_center = i & 2};
        simd_set_ceiling((simd_level)(i % 3));
        double *values = random_values(rows * columns, i), *rebuilt = random_values(columns, 0);
        svdimg_pca pca = fit(values, rows, columns, options);
        svdimg_reconstruct(&pca.model, rows - 1, rebuilt);
        assert_all_near(rebuilt, values + (rows - 1) * columns, columns, 1e-9);
        assert_equals_gesdd(&pca, values, options);
        svdimg_pca_free(&pca);
        free(values);
        free(rebuilt);
    }
    simd_set_ceiling(SIMD_AVX512);
}

static void offsets_and_constants_do_no_harm(void **state)
{
    (void)state;
    double rows[] = {1e9 + 5, 4, 0.1, 1e9 - 1, -2, 0.1, 1e9 + 3, 0, 0.1, 1e9 + 1, 2, 0.1};
    svdimg_pca pca = fit(rows, 4, 3, (svdimg_pca_options){0});
    assert_all_near(pca.singular_values, (double[]){6, 2, 0}, 3, 1e-14);
    svdimg_pca_free(&pca);
    pca = fit(rows, 4, 3, (svdimg_pca_options){.standardize = true});
    assert_all_near(pca.explained, (double[]){0.9, 0.1, 0}, 3, 1e-14);
    assert_near(pca.covariance[8], 0, 0);
    svdimg_pca_free(&pca);
}

/* Two timestamps that differ by a little noise: no scaling of columns would save the Gram matrix.
 */
static void small_variances_survive_beside_timestamps(void **state)
{
    (void)state;
    static const size_t shapes[][2] = {{900, 4}, {70001, 4}, {5, 9}};
    for (size_t s = 0; s < COUNT_OF(shapes); s++) {
        size_t rows = shapes[s][0], columns = shapes[s][1];
        double *values = random_values(rows * columns, s), sigma[5];
        for (size_t i = 0; i < rows; i++)
            values[i * columns + 2] += values[i * columns + 1] = 1.7e9 + 7.7e7 * i / rows;
        svdimg_pca pca = fit(values, rows, columns, (svdimg_pca_options){0});
        normalise(values, rows, columns, (svdimg_pca_options){0});
        assert_int_equal(LAPACKE_dgesdd(LAPACK_ROW_MAJOR, 'N', rows, columns, values, columns,
                                        sigma, NULL, rows, NULL, columns),
                         0);
        assert_all_near(pca.singular_values, sigma, pca.count, 1e-13 * sigma[0]);
        assert_near(pca.singular_values[3] / sigma[3], 1, 1e-6);
        svdimg_pca_free(&pca);
        free(values);
    }
}

static void hopeless_data_is_refused(void **state)
{
    (void)state;
    static struct {
        double values[2];
        size_t rows;
        const char *cause;
    } cases[] = {{{1, 2}, 1, "at least 2"},  {{3, 3}, 2, "the same"},
                 {{1, NAN}, 2, "NaN"},       {{INFINITY, 1}, 2, "infinity"},
                 {{1, 1e200}, 2, "rescale"}, {{0, 1e-200}, 2, "rescale"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        svdimg_table table = table_of(cases[i].values, cases[i].rows, 1);
        svdimg_pca pca;
        assert_refused(svdimg_pca_table(context, &table, NULL, &pca), SVDIMG_BAD_ARGUMENT,
                       cases[i].cause);
        assert_null(pca.mean);
    }
}

static void bands_equal_gesdd(void **state)
{
    (void)state;
    enum { WIDTH = 101, HEIGHT = 53, PIXELS = WIDTH * HEIGHT, BANDS = 4 };
    svdimg_image images[2] = {make_scene(WIDTH, HEIGHT, 3, 8, true, 1),
                              make_scene(WIDTH, HEIGHT, 1, 16, false, 2)};
    double *values = random_values(PIXELS * BANDS, 0);
    for (size_t i = 0; i < PIXELS * BANDS; i++) {
        const svdimg_image *image = &images[i % BANDS / 3];
        values[i] = sample_at(image->planes[i % BANDS % 3], image->depth, i / BANDS) /
                    (double)sample_peak(image->depth);
    }
    svdimg_pca_options scaled = {.standardize = true, .no_center = true};
    svdimg_pca pca, by_rows = fit(values, PIXELS, BANDS, scaled);
    assert_ok(svdimg_pca_bands(context, images, 2, &scaled, &pca));
    assert_all_near(pca.covariance, by_rows.covariance, BANDS * BANDS, 1e-11);
    svdimg_pca_free(&pca);
    svdimg_pca_free(&by_rows);
    by_rows = fit(values, PIXELS, BANDS, (svdimg_pca_options){0});
    assert_ok(svdimg_pca_bands(context, images, 2, NULL, &pca));
    assert_equals_gesdd(&pca, values, (svdimg_pca_options){0});

    svdimg_image drawn[2];
    assert_ok(svdimg_draw_bands(context, &pca, images, 1, 2, drawn));
    const double *scores = by_rows.model.scores + 2;
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < PIXELS; i++) {
        low = fmin(low, scores[i * BANDS]);
        high = fmax(high, scores[i * BANDS]);
    }
    for (size_t i = 0; i < PIXELS; i++)
        assert_near(sample_at(drawn[1].planes[0], 16, i),
                    (scores[i * BANDS] - low) / (high - low) * 65535, 0.501);
    for (int i = 0; i < 2; i++) {
        svdimg_image_free(&drawn[i]);
        svdimg_image_free(&images[i]);
    }
    svdimg_pca_free(&pca);
    svdimg_pca_free(&by_rows);
    free(values);
}

enum { PICTURES = 5, SIDE = 12, AREA = SIDE * SIDE };

/* The first is grey, and the rest are colour. */
static void make_pictures(svdimg_image images[PICTURES])
{
    for (int i = 0; i < PICTURES; i++)
        images[i] = make_scene(SIDE, SIDE, i ? 3 : 1, 8, false, i + 1);
}

static void assert_pictures_equal_gesdd(svdimg_pca_options options)
{
    svdimg_image images[PICTURES];
    make_pictures(images);
    svdimg_image_free(&images[2]);
    images[2] = make_scene(SIDE, SIDE, 3, options.no_center ? 16 : 8, false, 9);
    double values[PICTURES][3][AREA];
    for (int i = 0; i < PICTURES * 3; i++)
        for (int j = 0; j < AREA; j++)
            values[i / 3][i % 3][j] =
                sample_at(images[i / 3].planes[i < 3 ? 0 : i % 3], images[i / 3].depth, j) /
                (double)sample_peak(images[i / 3].depth);
    svdimg_pca pca;
    assert_ok(svdimg_pca_images(context, images, NULL, PICTURES, &options, &pca));
    assert_equals_gesdd(&pca, (double *)values, options);
    for (int i = 0; i < PICTURES; i++) {
        svdimg_matches matches;
        assert_ok(svdimg_match_image(context, &pca.model, &images[i], &matches));
        assert_int_equal(matches.nearest[0], i);
        assert_near(matches.distances[0] + matches.residuals[0], 0, 1e-9);
        svdimg_matches_free(&matches);
        svdimg_image_free(&images[i]);
    }
    svdimg_pca_free(&pca);
}

static void pictures_equal_gesdd(void **state)
{
    (void)state;
    assert_pictures_equal_gesdd((svdimg_pca_options){.components = 4});
    assert_pictures_equal_gesdd((svdimg_pca_options){.components = 4, .standardize = true});
    assert_pictures_equal_gesdd((svdimg_pca_options){.components = PICTURES, .no_center = true});
}

/* Many colours have a luma halfway between two levels, which must round as it did in the fit. */
static void colour_matches_its_own_grey_exactly(void **state)
{
    (void)state;
    for (int depth = 8; depth <= 16; depth += 8) {
        svdimg_image greys[2], colour = make_scene(301, 200, 3, depth, false, 0);
        for (size_t i = 0; i < 2; i++) {
            greys[i] = make_scene(301, 200, 3, depth, false, i);
            svdimg_image_to_gray(&greys[i]);
        }
        svdimg_pca pca;
        assert_ok(svdimg_pca_images(context, greys, NULL, 2, NULL, &pca));
        svdimg_matches matches;
        assert_ok(svdimg_match_image(context, &pca.model, &colour, &matches));
        assert_near(matches.distances[0] + matches.residuals[0], 0, 1e-9);
        svdimg_matches_free(&matches);
        svdimg_pca_free(&pca);
        svdimg_image_free(&greys[0]);
        svdimg_image_free(&greys[1]);
        svdimg_image_free(&colour);
    }
}

/* |x - mean|^2 = |scores|^2 + residual^2, and no fitted row is nearer than the one found. */
static void matches_equal_a_full_search(void **state)
{
    (void)state;
    enum { ROWS = 500, NEW = 150, COLUMNS = 5 };
    double *values = random_values((ROWS + NEW) * COLUMNS, 5);
    svdimg_pca pca = fit(values, ROWS, COLUMNS, (svdimg_pca_options){.components = 2});
    svdimg_table table = table_of(values + ROWS * COLUMNS, NEW, COLUMNS);
    svdimg_matches matches;
    assert_ok(svdimg_match_table(context, &pca.model, &table, &matches));
    for (size_t i = 0; i < NEW; i++) {
        const double *scores = matches.scores + 2 * i, *fitted = pca.model.scores;
        double squares = 0;
        for (size_t j = 0; j < COLUMNS; j++)
            squares += pow(table.values[i * COLUMNS + j] - pca.mean[j], 2);
        assert_near(hypot(hypot(scores[0], scores[1]), matches.residuals[i]), sqrt(squares), 1e-12);
        for (size_t row = 0; row < ROWS; row++) {
            double distance = hypot(fitted[2 * row] - scores[0], fitted[2 * row + 1] - scores[1]);
            assert_true(row == matches.nearest[i] ? fabs(distance - matches.distances[i]) < 1e-12
                                                  : distance > matches.distances[i]);
        }
    }
    svdimg_matches_free(&matches);
    svdimg_pca_free(&pca);
    free(values);
}

/* Frees what the call made, and passes its status on. */
static svdimg_status discard(svdimg_status status, svdimg_bytes *file, svdimg_image *picture)
{
    svdimg_bytes_free(file);
    svdimg_image_free(picture);
    return status;
}

static svdimg_status fit_and_show(svdimg_context *own, void *images)
{
    static const char *const names[PICTURES] = {"a/1", "a/2", "b/1", "b/2", "c"};
    svdimg_pca faces, bands = {0};
    svdimg_bytes file = {0};
    svdimg_image picture = {0};
    svdimg_status status = svdimg_pca_images(own, images, names, PICTURES, NULL, &faces);
    if (status == SVDIMG_OK)
        status = discard(svdimg_draw_reconstruction_sheet(own, &faces, images, &picture), &file,
                         &picture);
    if (status == SVDIMG_OK)
        status = discard(svdimg_write_pca_csv(own, &faces, NULL, SVDIMG_CSV_SCORES, &file), &file,
                         &picture);
    if (status == SVDIMG_OK)
        status = discard(svdimg_write_scatter_plot(own, &faces, "t", &file), &file, &picture);
    if (status == SVDIMG_OK)
        status = svdimg_pca_bands(own, images, 2, NULL, &bands);
    if (status == SVDIMG_OK)
        status = discard(svdimg_write_scree_plot(own, &bands, "t", &file), &file, &picture);
    if (status == SVDIMG_OK)
        status = discard(svdimg_draw_bands(own, &bands, images, 0, 1, &picture), &file, &picture);
    if (status == SVDIMG_OK)
        status = discard(svdimg_draw_false_color(own, &bands, images, &picture), &file, &picture);
    svdimg_pca_free(&faces);
    svdimg_pca_free(&bands);
    return status;
}

static void failed_allocations_are_survived(void **state)
{
    (void)state;
    svdimg_image images[PICTURES];
    make_pictures(images);
    assert_survives_failed_allocations(fit_and_show, images);
    for (int i = 0; i < PICTURES; i++)
        svdimg_image_free(&images[i]);
}

static void assert_kept_agree(const svdimg_image *images, size_t count, svdimg_pca_options chosen)
{
    svdimg_options *options = svdimg_options_create();
    svdimg_options_set(options, SVDIMG_OPTION_KEPT_ONLY, 1);
    svdimg_pca all, few;
    assert_ok(svdimg_pca_images(context, images, NULL, count, &chosen, &all));
    assert_ok(svdimg_pca_images_with(context, images, NULL, count, &chosen, options, &few));
    size_t kept = all.model.components;
    assert_int_equal(all.count, count);
    assert_int_equal(few.count, kept);
    assert_int_equal(few.model.components, kept);
    assert_all_near(few.singular_values, all.singular_values, kept, 1e-6 * all.singular_values[0]);
    assert_all_near(few.explained, all.explained, kept, 1e-6);
    assert_all_near(few.model.directions, all.model.directions, kept * all.model.features, 1e-3);
    svdimg_pca_free(&all);
    svdimg_pca_free(&few);
    svdimg_options_free(options);
}

static void the_kept_components_alone_are_those_of_the_whole_fit(void **state)
{
    (void)state;
    enum { COUNT = 810, CROP = 29, SCENE = 300 };
    static uint8_t crops[COUNT][CROP][CROP];
    static svdimg_image images[COUNT];
    svdimg_image scene = make_scene(SCENE, SCENE, 1, 8, false, 1);
    uint64_t seed = 0;
    for (size_t i = 0; i < COUNT; i++) {
        size_t corner = random_bits(&seed) % ((size_t)(SCENE - CROP) * SCENE);
        for (size_t y = 0; y < CROP; y++)
            memcpy(crops[i][y], (uint8_t *)scene.planes[0] + corner + y * SCENE, CROP);
        images[i] = (svdimg_image){CROP, CROP, 1, 8, .planes = {crops[i]}};
    }
    assert_kept_agree(images, COUNT, (svdimg_pca_options){.components = 12});
    assert_kept_agree(images, COUNT, (svdimg_pca_options){.variance = 0.9, .standardize = true});
    svdimg_image_free(&scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(four_points_in_the_plane),
        cmocka_unit_test(four_points_in_space),
        cmocka_unit_test(satellite_bands),
        cmocka_unit_test(the_kept_components_alone_are_those_of_the_whole_fit),
        cmocka_unit_test(tables_equal_gesdd),
        cmocka_unit_test(offsets_and_constants_do_no_harm),
        cmocka_unit_test(small_variances_survive_beside_timestamps),
        cmocka_unit_test(hopeless_data_is_refused),
        cmocka_unit_test(bands_equal_gesdd),
        cmocka_unit_test(pictures_equal_gesdd),
        cmocka_unit_test(colour_matches_its_own_grey_exactly),
        cmocka_unit_test(matches_equal_a_full_search),
        cmocka_unit_test(failed_allocations_are_survived),
    };
    return RUN_TESTS(tests);
}
