#include "stack/probes.h"

#include "base/context.h"
#include "base/random.h"
#include "kernels/product.h"
#include "linalg/eigen.h"

#include <cblas.h>

enum { SIDE = 8, PATCH = SIDE * SIDE };

/* The patches of one band: as many as the budget of coefficients allows, within these. */
enum { FEWEST_PATCHES = 64, MOST_PATCHES = 512, BUDGET = 1 << 20 };

enum { STRIP = 512 };

void probes_free(probe_rows *probes)
{
    release(probes->values);
    *probes = (probe_rows){0};
}

static void make_cosines(float patterns[PATCH][PATCH])
{
    double waves[SIDE][SIDE];
    for (int x = 0; x < SIDE; x++)
        for (int k = 0; k < SIDE; k++)
            waves[x][k] = sqrt((k ? 2.0 : 1.0) / SIDE) * cos(M_PI * (x + 0.5) * k / SIDE);
    for (int pixel = 0; pixel < PATCH; pixel++)
        for (int k = 0; k < PATCH; k++)
            patterns[pixel][k] =
                (float)(waves[pixel / SIDE][k / SIDE] * waves[pixel % SIDE][k % SIDE]);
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
    *probes = (probe_rows){bands, columns, (double)frame_pixels(stack) / (double)columns,
                           allocate(bands * columns, sizeof(float))};
    SCOPED_BLOCK float *pixels = allocate(columns, sizeof *pixels);
    SCOPED_BLOCK float(*patterns)[PATCH] = allocate(PATCH, sizeof *patterns);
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
        SIMD_CALL(multiply_fused)
        (&(product){patches, PATCH, PATCH, pixels, PATCH, 1, patterns[0], PATCH,
                    probes->values + band * columns, PATCH, false});
    }
    return SVDIMG_OK;
}

/* Bits grow only with the logarithm of a coefficient, so large ones must not set the axes alone. */
static void temper_strip(probe_rows probes, size_t start, size_t count, double step, float *strip)
{
    float sizes[STRIP] = {0};
    for (size_t row = 0; row < probes.rows; row++) {
        const float *from = probes.values + row * probes.columns + start;
        for (size_t i = 0; i < count; i++)
            sizes[i] += from[i] * from[i];
    }
    float power = (float)-0.5, knee = (float)(16 * step * step);
    for (size_t i = 0; i < count; i++)
        sizes[i] = powf(1 + sizes[i] / knee, power);
    for (size_t row = 0; row < probes.rows; row++)
        for (size_t i = 0; i < count; i++)
            strip[row * STRIP + i] = probes.values[row * probes.columns + start + i] * sizes[i];
}

svdimg_status probes_axes(probe_rows probes, double step, size_t count, float *axes)
{
    size_t n = probes.rows;
    SCOPED(eigen_free) eigen_problem problem = {0};
    TRY(eigen_create(&problem, n));
    SCOPED_BLOCK float *strip = allocate(n * STRIP, sizeof *strip);
    SCOPED_BLOCK float *gram = allocate_zeroed(n * n, sizeof *gram);
    SCOPED_BLOCK double *vectors = allocate(count * n, sizeof *vectors);
    if (!strip || !gram || !vectors)
        return SVDIMG_OUT_OF_MEMORY;
    for (size_t start = 0; start < probes.columns; start += STRIP) {
        size_t columns = min_size(STRIP, probes.columns - start);
        temper_strip(probes, start, columns, step, strip);
        cblas_ssyrk(CblasRowMajor, CblasUpper, CblasNoTrans, (int)n, (int)columns, 1, strip, STRIP,
                    1, gram, (int)n);
    }
    for (size_t i = 0; i < n * n; i++)
        problem.matrix[i] = gram[i];
    TRY(eigen_values(&problem));
    TRY(eigen_vectors(&problem, count, vectors));
    for (size_t i = 0; i < count * n; i++)
        axes[i] = (float)vectors[i];
    return SVDIMG_OK;
}

svdimg_status probes_project(probe_rows probes, const float *axes, size_t count,
                             probe_rows *projected)
{
    *projected = (probe_rows){count, probes.columns, probes.weight,
                              allocate(count * probes.columns, sizeof(float))};
    if (!projected->values)
        return SVDIMG_OUT_OF_MEMORY;
    int columns = (int)probes.columns;
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)count, columns, (int)probes.rows, 1,
                axes, (int)probes.rows, probes.values, columns, 0, projected->values, columns);
    return SVDIMG_OK;
}

double weights_cost(double energy, size_t bands, double step)
{
    double each = log2(1 + energy / ((double)bands * step * step)) / 2;
    return BIT_WORTH * (60 + 1 * (double)bands * each);
}
