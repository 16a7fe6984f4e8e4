/* Denoising region by region, each on the principal components of its own overlapping patches.
 *
 * The patches of one pass stand two pixels apart. With the even and the odd columns stored apart,
 * the same sample of neighbouring patches lies side by side, and a row of patches is a matrix with
 * one patch to a column. */
#include "analysis/denoise/denoise.h"

#include "base/context.h"
#include "base/parallel.h"
#include "image/image.h"
#include "image/rows.h"
#include "kernels/product.h"
#include "linalg/eigen.h"

#include <cblas.h>
#include <math.h>

enum {
    ACROSS = 80,               /* patches in a row */
    CORE = 2 * ACROSS - PATCH, /* the most pixels that a region gives back, along either axis */
    MARGIN = PATCH - 1,        /* pixels round the core, which fewer patches cover */
    REGION_ROWS = CORE + 2 * MARGIN + 1,
    REGION_COLUMNS = 2 * ACROSS + PATCH,
    HALF_ROW = ACROSS + SIMD_MAX_LANES,
};

/* Noise alone gives layers a variance of 1, and by chance a little more. */
static const double NOISE_FLOOR = 1.1;

/* Single precision says nothing of layers this much weaker than the first. */
static const double RESOLVED = 1e-6;

/* A score under this many deviations of the noise is taken for noise. */
static const float THRESHOLD = 2.3f;

/* The first pass leaves scores too small, so the second counts the noise's variance short. */
static const float WIENER_NOISE = 0.7f;

/* A sample this many deviations from its estimate is no noise, but something too rare to have
 * earned a layer, such as a star. */
static const float OUTLIER = 5;

/* In deviations: what clipped noise adds to black, and the reading from which it adds nothing. */
static const float LIFT_AT_BLACK = 0.4f, LIFT_END = 2.4f;

/* The weight of each of a patch's samples in the average, along either axis. */
static const float WINDOW[PATCH] = {0.43f, 0.78f, 1, 1, 0.78f, 0.43f};

typedef struct {
    const svdimg_image *image;
    svdimg_image *result;
    float noise;         /* in the picture's own steps */
    size_t across, down; /* regions */
} filter_job;

typedef float region_plane[REGION_ROWS][2][HALF_ROW];
typedef float patch_row[MOST_PATCH_SAMPLES][ACROSS];

typedef struct {
    /* Samples less their channel's mean, in units of the noise: as given, and after each pass. */
    region_plane noisy[SVDIMG_MAX_CHANNELS], rough[SVDIMG_MAX_CHANNELS], fine[SVDIMG_MAX_CHANNELS];
    region_plane weights;
    patch_row patches, scores, rough_scores;
    float basis[MOST_PATCH_SAMPLES * MOST_PATCH_SAMPLES];    /* one vector after another */
    double vectors[MOST_PATCH_SAMPLES * MOST_PATCH_SAMPLES]; /* the same, as solved */
    float means[SVDIMG_MAX_CHANNELS];
    size_t left, top, width, height; /* of the core, in the picture */
    size_t patch_rows;               /* of both passes, which take turns */
    size_t channels, samples, rank;  /* of a patch */
} region;

/* Sample x of row y, which samples x + 2, x + 4 and so on follow. */
SIMD_INLINE float *run_at(region_plane plane, size_t y, size_t x)
{
    return &plane[y][x % 2][x / 2];
}

/* The picture is mirrored at its edges. */
static void load_channel(const filter_job *job, region *area, size_t c)
{
    const svdimg_image *image = job->image;
    size_t rows = area->patch_rows + MARGIN;
    uint64_t sum = 0;
    for (size_t y = 0; y < rows; y++) {
        size_t start = mirrored((ptrdiff_t)(area->top + y) - MARGIN, image->height) * image->width;
        for (size_t x = 0; x < REGION_COLUMNS; x++) {
            size_t column = mirrored((ptrdiff_t)(area->left + x) - MARGIN, image->width);
            int sample = sample_at(image->planes[c], image->depth, start + column);
            *run_at(area->noisy[c], y, x) = (float)sample;
            sum += (uint64_t)sample;
        }
    }
    float mean = area->means[c] = (float)sum / (float)(rows * REGION_COLUMNS);
    for (size_t y = 0; y < 2 * rows; y++) {
        float *half = area->noisy[c][y / 2][y % 2];
        for (size_t x = 0; x < REGION_COLUMNS / 2; x++)
            half[x] = (half[x] - mean) / job->noise;
    }
}

/* The patches whose top row is y. Their left columns are even or odd as y is. */
static void gather_patches(region *area, region_plane *planes, size_t y)
{
    for (size_t c = 0; c < area->channels; c++)
        for (size_t i = 0; i < PATCH; i++)
            for (size_t j = 0; j < PATCH; j++) {
                float *to = area->patches[c * PATCH_AREA + i * PATCH + j];
                const float *from = run_at(planes[c], y + i, y % 2 + j);
                for (size_t p = 0; p < ACROSS; p += SIMD_LANES)
                    store_floats(to + p, load_floats(from + p));
            }
}

/* Fits the basis to patches at both even and odd places, since in a picture of blocks each kind
 * has edges that the other lacks. To save time, rows give their left and right halves by turns. */
static svdimg_status solve_basis(region *area, eigen_problem *problem)
{
    size_t samples = area->samples;
    int n = (int)samples;
    float *moments = area->basis, share = 2 / (float)(area->patch_rows * ACROSS);
    for (size_t y = 0; y < area->patch_rows; y++) {
        gather_patches(area, area->noisy, y);
        cblas_ssyrk(CblasRowMajor, CblasUpper, CblasNoTrans, n, ACROSS / 2, share,
                    area->patches[0] + y / 2 % 2 * ACROSS / 2, ACROSS, y ? 1 : 0, moments, n);
    }
    for (size_t i = 0; i < samples; i++)
        for (size_t j = i; j < samples; j++)
            problem->matrix[i * samples + j] = moments[i * samples + j];
    TRY(eigen_values(problem));
    double floor = NOISE_FLOOR - RESOLVED * problem->values[0];
    for (area->rank = 1; area->rank < samples && problem->values[area->rank] > floor;)
        area->rank++;
    TRY(eigen_vectors(problem, area->rank, area->vectors));
    for (size_t i = 0; i < area->rank * samples; i++)
        area->basis[i] = (float)area->vectors[i];
    return SVDIMG_OK;
}

static void take_scores(region *area, region_plane *planes, size_t y, patch_row scores)
{
    gather_patches(area, planes, y);
    SIMD_NAME(multiply_fused)
    (&(product){area->rank, area->samples, ACROSS, area->basis, area->samples, 1, area->patches[0],
                ACROSS, scores[0], ACROSS, false});
}

/* Scales each score by its gain. A patch that lets less noise through gets a greater weight. */
static void shrink_scores(region *area, bool guided, float *restrict weights)
{
    for (size_t p = 0; p < ACROSS; p++)
        weights[p] = 1;
    for (size_t k = 0; k < area->rank; k++) {
        float *restrict scores = area->scores[k];
        const float *restrict guide = guided ? area->rough_scores[k] : NULL;
        for (size_t p = 0; p < ACROSS; p++) {
            float gain = guide ? guide[p] * guide[p] / (guide[p] * guide[p] + WIENER_NOISE)
                               : (float)(fabsf(scores[p]) > THRESHOLD);
            scores[p] *= gain;
            weights[p] += gain * gain;
        }
    }
    for (size_t p = 0; p < ACROSS; p++)
        weights[p] = 1 / weights[p];
    for (size_t k = 0; k < area->rank; k++)
        for (size_t p = 0; p < ACROSS; p++)
            area->scores[k][p] *= weights[p];
}

SIMD_INLINE void add_run(float *to, const float *from, float factor)
{
    for (size_t p = 0; p < ACROSS; p += SIMD_LANES)
        store_floats(to + p, load_floats(to + p) + factor * load_floats(from + p));
}

static void add_patches(region *area, region_plane *sums, size_t y, const float *weights)
{
    SIMD_NAME(multiply_fused)
    (&(product){area->samples, area->rank, ACROSS, area->basis, 1, area->samples, area->scores[0],
                ACROSS, area->patches[0], ACROSS, false});
    /* In this order no run overlaps the one just stored, which would stall the processor. */
    for (size_t j = 0; j < PATCH; j++)
        for (size_t i = 0; i < PATCH; i++) {
            for (size_t c = 0; c < area->channels; c++)
                add_run(run_at(sums[c], y + i, y % 2 + j),
                        area->patches[c * PATCH_AREA + i * PATCH + j], WINDOW[i] * WINDOW[j]);
            add_run(run_at(area->weights, y + i, y % 2 + j), weights, WINDOW[i] * WINDOW[j]);
        }
}

/* The first pass thresholds the even rows of patches. Its result guides a Wiener filter of the odd.
 */
static void filter_pass(region *area, bool guided, region_plane *result)
{
    memset(area->weights, 0, sizeof(region_plane));
    memset(result, 0, area->channels * sizeof(region_plane));
    for (size_t y = guided; y < area->patch_rows; y += 2) {
        float weights[ACROSS];
        take_scores(area, area->noisy, y, area->scores);
        if (guided)
            take_scores(area, area->rough, y, area->rough_scores);
        shrink_scores(area, guided, weights);
        add_patches(area, result, y, weights);
    }
    for (size_t c = 0; c < area->channels; c++)
        for (size_t y = 0; y < area->patch_rows + MARGIN; y++)
            for (size_t half = 0; half < 2; half++)
                for (size_t p = 0; p < HALF_ROW; p++)
                    result[c][y][half][p] /= area->weights[y][half][p] + 1e-20f;
}

/* Noise that is clipped at black lifts the mean: a level t above it, in deviations, reads on
 * average as t + E[max(0, -t - noise)]. This takes that reading back to t, within 0.02. */
static float lift_at(float reading)
{
    float nearness = LIFT_END - reading;
    nearness = nearness > 0 ? nearness : 0;
    nearness = nearness < LIFT_END - LIFT_AT_BLACK ? nearness / (LIFT_END - LIFT_AT_BLACK) : 1;
    return LIFT_AT_BLACK * nearness * nearness * (0.2f + 0.8f * nearness * nearness * nearness);
}

static void store_channel(const filter_job *job, const region *area, size_t c)
{
    svdimg_image *result = job->result;
    float values[REGION_COLUMNS], black = -area->means[c] / job->noise;
    float white = black + (float)sample_peak(result->depth) / job->noise;
    for (size_t y = MARGIN; y < MARGIN + area->height; y++) {
        for (size_t x = 0; x < REGION_COLUMNS / 2; x++)
            for (size_t half = 0; half < 2; half++) {
                float fine = area->fine[c][y][half][x], noisy = area->noisy[c][y][half][x];
                fine += lift_at(white - fine) - lift_at(fine - black);
                values[2 * x + half] = job->noise * (fabsf(noisy - fine) > OUTLIER ? noisy : fine);
            }
        char *row = plane_row(result, result->planes[c], area->top + y - MARGIN);
        SIMD_NAME(floats_to_samples)
        (values + MARGIN, area->width, result->depth, area->means[c],
         row + area->left * sample_bytes(result->depth));
    }
}

static svdimg_status filter_region(void *argument, size_t index, void *scratch)
{
    const filter_job *job = argument;
    const svdimg_image *image = job->image;
    size_t column = index % job->across, row = index / job->across;
    region *area = scratch;
    area->left = column * image->width / job->across;
    area->top = row * image->height / job->down;
    area->width = (column + 1) * image->width / job->across - area->left;
    area->height = (row + 1) * image->height / job->down - area->top;
    area->patch_rows = round_up(area->height + PATCH, 2);
    area->channels = (size_t)image->channels;
    area->samples = area->channels * PATCH_AREA;
    for (size_t c = 0; c < area->channels; c++)
        load_channel(job, area, c);

    eigen_problem problem;
    TRY(eigen_create(&problem, area->samples));
    svdimg_status status = solve_basis(area, &problem);
    eigen_free(&problem);
    TRY(status);
    filter_pass(area, false, area->rough);
    filter_pass(area, true, area->fine);
    for (size_t c = 0; c < area->channels; c++)
        store_channel(job, area, c);
    return SVDIMG_OK;
}

svdimg_status SIMD_NAME(filter_patches)(svdimg_context *context, const svdimg_image *image,
                                        double noise, svdimg_image *result)
{
    filter_job job = {image, result, (float)(noise * sample_peak(image->depth)),
                      divide_up(image->width, CORE), divide_up(image->height, CORE)};
    return parallel_for(context, job.across * job.down, sizeof(region), filter_region, &job);
}
