#include "stack/probes.h"

#include "base/context.h"
#include "base/random.h"

#include <cblas.h>

enum { SIDE = PROBE_SIDE, PATCH = FREQUENCIES };

/* A band gets as many patches as this budget of coefficients allows, but no fewer than this. */
enum { BUDGET = 1 << 20, FEWEST_PATCHES = 64 };

void probes_free(probe_rows *probes)
{
    release(probes->values);
    *probes = (probe_rows){0};
}

static void make_cosines(float *patterns)
{
    double waves[SIDE][SIDE];
    for (int x = 0; x < SIDE; x++)
        for (int k = 0; k < SIDE; k++)
            waves[x][k] = sqrt((k ? 2.0 : 1.0) / SIDE) * cos(M_PI * (x + 0.5) * k / SIDE);
    for (int diagonal = 0; diagonal < 2 * SIDE - 1; diagonal++)
        for (int down = 0; down < SIDE; down++) {
            int across = diagonal - down;
            if (across < 0 || across >= SIDE)
                continue;
            for (int pixel = 0; pixel < PATCH; pixel++)
                *patterns++ = (float)(waves[pixel / SIDE][down] * waves[pixel % SIDE][across]);
        }
}

/* A patch that would cross the edge moves inwards, and a frame smaller than one is mirrored. */
static void read_patch(const stack_values *values, size_t band, size_t place, float *pixels)
{
    const svdimg_stack *stack = values->stack;
    size_t across = divide_up(stack->width, SIDE);
    size_t width = min_size(stack->width, SIDE), height = min_size(stack->height, SIDE);
    size_t left = min_size(place % across * SIDE, stack->width - width);
    size_t top = min_size(place / across * SIDE, stack->height - height);
    for (size_t y = 0; y < SIDE; y++, pixels += SIDE) {
        band_run run = {band, top + mirrored((ptrdiff_t)y, height), left, width};
        read_values(values, run, values->bands[band].mean, pixels);
        for (size_t x = width; x < SIDE; x++)
            pixels[x] = pixels[mirrored((ptrdiff_t)x, width)];
    }
}

svdimg_status probes_take(const stack_values *values, size_t first, size_t bands,
                          probe_rows *probes)
{
    const svdimg_stack *stack = values->stack;
    size_t places = divide_up(stack->width, SIDE) * divide_up(stack->height, SIDE);
    size_t patches =
        min_size(min_size(max_size(BUDGET / PATCH / bands, FEWEST_PATCHES), MOST_PATCHES), places);
    size_t columns = patches * PATCH;
    *probes = (probe_rows){bands, patches, (double)frame_pixels(stack) / (double)columns,
                           allocate(bands * columns, sizeof(float))};
    SCOPED_BLOCK float *pixels = allocate(columns, sizeof *pixels);
    SCOPED_BLOCK float *patterns = allocate(PATCH, PATCH * sizeof *patterns);
    if (!probes->values || !pixels || !patterns)
        return SVDIMG_OUT_OF_MEMORY;
    make_cosines(patterns);
    for (size_t band = 0; band < bands; band++) {
        uint64_t seed = 0;
        for (size_t i = 0; i < patches; i++) {
            size_t start = i * places / patches, end = (i + 1) * places / patches;
            read_patch(values, first + band, start + random_bits(&seed) % (end - start),
                       pixels + i * PATCH);
        }
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, PATCH, (int)patches, PATCH, 1,
                    patterns, PATCH, pixels, PATCH, 0, probe_row(*probes, band), (int)patches);
    }
    return SVDIMG_OK;
}

svdimg_status probes_project(probe_rows probes, const float *axes, size_t count,
                             probe_rows *projected)
{
    *projected = (probe_rows){count, probes.patches, probes.weight,
                              allocate(count * probe_columns(probes), sizeof(float))};
    if (!projected->values)
        return SVDIMG_OUT_OF_MEMORY;
    int columns = (int)probe_columns(probes);
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)count, columns, (int)probes.rows, 1,
                axes, (int)probes.rows, probes.values, columns, 0, projected->values, columns);
    return SVDIMG_OK;
}

void ring_variances(probe_rows probes, size_t row, size_t ring, float *restrict variances)
{
    size_t first = RING_STARTS[ring], end = RING_STARTS[ring + 1];
    const float *restrict values = probe_row(probes, row) + first * probes.patches;
    float share = 1 / (float)(end - first);
    memset(variances, 0, probes.patches * sizeof *variances);
    for (size_t frequency = first; frequency < end; frequency++, values += probes.patches)
        for (size_t i = 0; i < probes.patches; i++)
            variances[i] += share * values[i] * values[i];
}
