/* Denoising on overlapping patches, region by region. */
#include "analysis/denoise/region.h"

#include "base/context.h"
#include "base/parallel.h"
#include "base/sizes.h"
#include "image/image.h"
#include "image/rows.h"
#include "linalg/eigen.h"

#include <cblas.h>
#include <math.h>

enum { REGION_COLUMNS = 2 * ACROSS + PATCH };

/* Noise alone gives layers a variance of 1, and by chance a little more. */
static const double NOISE_FLOOR = 1.1;

/* Single precision says nothing of layers this much weaker than the first. */
static const double RESOLVED = 1e-6;

/* A sample this many deviations from its estimate is no noise, but something too rare to have
 * earned a layer, such as a star. */
static const float OUTLIER = 5;

static const float LIFT_AT_BLACK = 0.4f, LIFT_REACH = 2.4f;

typedef struct {
    const svdimg_image *image;
    svdimg_image *result;
    float noise; /* in the picture's own steps */
    size_t across, down;
} filter_job;

typedef struct {
    size_t left, top, width, height; /* of the core, in the picture */
    float means[SVDIMG_MAX_CHANNELS];
} region_place;

/* Where a region's row or column lies in the picture, which is mirrored at its edges. */
static size_t source_index(size_t core_start, size_t offset, size_t size)
{
    return mirrored((ptrdiff_t)(core_start + offset) - MARGIN, size);
}

static void load_region(const filter_job *job, region_place *place, region *area)
{
    const svdimg_image *image = job->image;
    size_t rows = 2 * area->patch_rows + PATCH - 1, columns[REGION_COLUMNS];
    for (size_t x = 0; x < REGION_COLUMNS; x++)
        columns[x] = source_index(place->left, x, image->width);
    for (size_t c = 0; c < area->channels; c++) {
        uint64_t sum = 0;
        for (size_t y = 0; y < rows; y++) {
            void *row =
                plane_row(image, image->planes[c], source_index(place->top, y, image->height));
            for (size_t x = 0; x < REGION_COLUMNS; x++) {
                int sample = sample_at(row, image->depth, columns[x]);
                area->noisy[c][y][x % 2][x / 2] = (float)sample;
                sum += (uint64_t)sample;
            }
        }
        float mean = place->means[c] = (float)sum / (float)(rows * REGION_COLUMNS);
        for (size_t y = 0; y < 2 * rows; y++) {
            float *half = area->noisy[c][y / 2][y % 2];
            for (size_t x = 0; x < REGION_COLUMNS / 2; x++)
                half[x] = (half[x] - mean) / job->noise;
        }
    }
}

static svdimg_status solve_basis(region *area, eigen_problem *problem)
{
    size_t samples = problem->size;
    int n = (int)samples;
    float *sums = area->basis, share = 1 / (float)(2 * area->patch_rows * ACROSS);
    /* Both passes' patches count: in a picture of blocks, each has edges that the other lacks. */
    for (size_t row = 0; row < 2 * area->patch_rows; row++) {
        SIMD_CALL(gather_patches)(area, area->noisy, row, row % 2);
        cblas_ssyrk(CblasRowMajor, CblasUpper, CblasNoTrans, n, ACROSS, share, area->patches[0],
                    ACROSS, row ? 1 : 0, sums, n);
    }
    for (size_t i = 0; i < samples; i++)
        for (size_t j = i; j < samples; j++)
            problem->matrix[i * samples + j] = sums[i * samples + j];
    TRY(eigen_values(problem));
    double floor = NOISE_FLOOR - RESOLVED * problem->values[0];
    for (area->rank = 1; area->rank < samples && problem->values[area->rank] > floor;)
        area->rank++;
    TRY(eigen_vectors(problem, area->rank, area->vectors));
    for (size_t i = 0; i < area->rank * samples; i++) {
        area->basis[i] = (float)area->vectors[i];
        area->tapered[i] = area->basis[i] * WINDOW[i / PATCH % PATCH] * WINDOW[i % PATCH];
    }
    return SVDIMG_OK;
}

/* Noise that is clipped at black lifts the mean: a level t above it, in deviations, reads on
 * average as t + E[max(0, -t - noise)]. This takes that reading back to t, within 0.02. */
static float lift_at(float reading)
{
    float nearness = LIFT_REACH - reading;
    nearness = nearness > 0 ? nearness : 0;
    nearness = nearness < LIFT_REACH - LIFT_AT_BLACK ? nearness / (LIFT_REACH - LIFT_AT_BLACK) : 1;
    return LIFT_AT_BLACK * nearness * nearness * (0.2f + 0.8f * nearness * nearness * nearness);
}

static void store_core(const filter_job *job, const region_place *place, const region *area)
{
    svdimg_image *result = job->result;
    for (size_t c = 0; c < area->channels; c++)
        for (size_t y = MARGIN; y < MARGIN + place->height; y++) {
            float values[REGION_COLUMNS], black = -place->means[c] / job->noise;
            float white = black + (float)sample_peak(result->depth) / job->noise;
            for (size_t x = 0; x < REGION_COLUMNS / 2; x++)
                for (size_t half = 0; half < 2; half++) {
                    float fine = area->fine[c][y][half][x], noisy = area->noisy[c][y][half][x];
                    fine += lift_at(white - fine) - lift_at(fine - black);
                    values[2 * x + half] =
                        job->noise * (fabsf(noisy - fine) > OUTLIER ? noisy : fine);
                }
            char *row = plane_row(result, result->planes[c], place->top + y - MARGIN);
            SIMD_CALL(floats_to_samples)
            (values + MARGIN, place->width, result->depth, place->means[c],
             row + place->left * sample_bytes(result->depth));
        }
}

static svdimg_status filter_one_region(void *argument, size_t index, void *scratch)
{
    const filter_job *job = argument;
    const svdimg_image *image = job->image;
    size_t column = index % job->across, row = index / job->across;
    region_place place = {.left = column * image->width / job->across,
                          .top = row * image->height / job->down};
    place.width = (column + 1) * image->width / job->across - place.left;
    place.height = (row + 1) * image->height / job->down - place.top;
    region *area = scratch;
    area->channels = (size_t)image->channels;
    area->patch_rows = (place.height + MARGIN) / 2 + 1;
    load_region(job, &place, area);

    eigen_problem problem;
    TRY(eigen_create(&problem, area->channels * PATCH_AREA));
    svdimg_status status = solve_basis(area, &problem);
    eigen_free(&problem);
    TRY(status);
    SIMD_CALL(filter_region)(area);
    store_core(job, &place, area);
    return SVDIMG_OK;
}

svdimg_status filter_patches(svdimg_context *context, const svdimg_image *image, double noise,
                             svdimg_image *result)
{
    filter_job job = {image, result, (float)(noise * sample_peak(image->depth)),
                      divide_up(image->width, CORE), divide_up(image->height, CORE)};
    return parallel_for(context, job.across * job.down, sizeof(region), filter_one_region, &job);
}
