#include "patch/masking.h"

#include "base/fitted.h"

#include <math.h>

enum { SPOTS_IN_ZONE = ZONE / SPOT, WINDOW_REACH = 2, WINDOW = 2 * WINDOW_REACH + 1 };

/* For the variance within spots and then between them: in octaves, the variance that hides nothing;
 * and the powers of its harmonic mean, which a zone's flattest part sets, and of its mean. */
FITTED float MASKING[2][3] = {{3.8f, 0.014f, 0.027f}, {5.3f, 0.077f, 0.132f}};

/* In octaves: a constant, and terms in the brightness from -1 to 1 and in its square. */
FITTED float BRIGHTNESS_TERMS[3] = {-1.75f, 0.03f, 0.19f};

/* A zone keeps the coarseness that its neighbours predict while it is this near. */
FITTED float HYSTERESIS = 0.77f;

/* A regression of the step at which photos score alike, on the share of their spots that are calm
 * and on their brightness. The cap keeps a large plain ground from costing the subject its detail.
 */
static const float CALM_VARIANCE = 18;
static const double CALM_OCTAVES = 1.13, USUAL_CALM = 0.55, LIGHT_OCTAVES = 0.31,
                    MOST_OCTAVES = 0.25;

void SIMD_NAME(measure_spots)(const float *const pixels[SPOT], float unit, spot_grid spots,
                              size_t row)
{
    float *restrict means = spots.means + row * spots.columns;
    float *restrict variances = spots.variances + row * spots.columns;
    const float *rows[SPOT] = {pixels[0], pixels[1], pixels[2], pixels[3]};
    float scale = 1 / (unit * SPOT * SPOT), square_scale = scale / unit, most = 128 * unit;
#pragma omp simd
    for (size_t x = 0; x < spots.columns; x++) {
        float sum = 0, squares = 0;
#pragma GCC unroll 16
        for (size_t i = 0; i < SPOT * SPOT; i++) {
            /* A hot pixel hides no more than a white one. */
            float value = rows[i / SPOT][x * SPOT + i % SPOT];
            value = value < most ? value : most;
            value = value > -most ? value : -most;
            sum += value;
            squares += value * value;
        }
        means[x] = sum * scale;
        variances[x] = squares * square_scale - sum * scale * (sum * scale);
    }
}

/* Of the spots' means, in a window around each spot of a row. */
SIMD_INLINE void window_variances(spot_grid spots, size_t row, float *restrict variances,
                                  float *restrict sums, float *restrict squares)
{
    size_t columns = spots.columns;
    memset(sums, 0, (columns + WINDOW) * sizeof *sums);
    memset(squares, 0, (columns + WINDOW) * sizeof *squares);
    for (ptrdiff_t down = -WINDOW_REACH; down <= WINDOW_REACH; down++) {
        const float *means = spots.means + mirrored((ptrdiff_t)row + down, spots.rows) * columns;
        for (size_t x = 0; x < columns; x++) {
            sums[WINDOW_REACH + x] += means[x];
            squares[WINDOW_REACH + x] += means[x] * means[x];
        }
    }
    for (size_t i = 0, first = WINDOW_REACH, last = first + columns - 1; i < WINDOW_REACH; i++) {
        sums[i] = sums[first];
        squares[i] = squares[first];
        sums[last + 1 + i] = sums[last];
        squares[last + 1 + i] = squares[last];
    }
    for (size_t x = 0; x < columns; x++) {
        float mean = 0, square = 0;
#pragma GCC unroll 5
        for (size_t i = 0; i < WINDOW; i++) {
            mean += sums[x + i] * (1.0f / (WINDOW * WINDOW));
            square += squares[x + i] * (1.0f / (WINDOW * WINDOW));
        }
        variances[x] = square - mean * mean;
    }
}

SIMD_INLINE void add_variances(const float *variances, size_t count, float least,
                               float *restrict inverses, float *restrict sums)
{
    for (size_t x = 0; x < count; x++) {
        float variance = __builtin_fabsf(variances[x]) + least;
        inverses[x] += 1 / variance;
        sums[x] += variance;
    }
}

static float zone_mean(const float *sums, size_t first, size_t end, size_t rows)
{
    float sum = 0;
    for (size_t x = first; x < end; x++)
        sum += sums[x];
    return sum / (float)((end - first) * rows);
}

void SIMD_NAME(weigh_zone_row)(spot_grid spots, size_t zone_row, float *coarseness, float *scratch)
{
    size_t columns = spots.columns, stride = columns + 2 * SPOT;
    size_t rows = min_size(SPOTS_IN_ZONE, spots.rows - zone_row * SPOTS_IN_ZONE);
    memset(scratch, 0, masking_scratch_bytes(spots));
    float *inverses[2] = {scratch, scratch + stride};
    float *sums[2] = {scratch + 2 * stride, scratch + 3 * stride};
    float *means = scratch + 4 * stride, *between = scratch + 5 * stride;
    for (size_t row = zone_row * SPOTS_IN_ZONE; row < zone_row * SPOTS_IN_ZONE + rows; row++) {
        window_variances(spots, row, between, between + stride, between + 2 * stride);
        const float *variances[2] = {spots.variances + row * columns, between};
        for (size_t i = 0; i < 2; i++)
            add_variances(variances[i], columns, exp2f(MASKING[i][0]), inverses[i], sums[i]);
        for (size_t x = 0; x < columns; x++)
            means[x] += spots.means[row * columns + x];
    }
    for (size_t first = 0; first < columns; first += SPOTS_IN_ZONE) {
        size_t end = min_size(first + SPOTS_IN_ZONE, columns);
        float light = zone_mean(means, first, end, rows) / 128;
        float octaves =
            BRIGHTNESS_TERMS[0] + light * (BRIGHTNESS_TERMS[1] + light * BRIGHTNESS_TERMS[2]);
        for (size_t i = 0; i < 2; i++)
            octaves += MASKING[i][2] * log2f(zone_mean(sums[i], first, end, rows)) -
                       MASKING[i][1] * log2f(zone_mean(inverses[i], first, end, rows));
        *coarseness++ = octaves * (1 << STEP_BITS) / COARSENESS_CODE;
    }
}

float SIMD_NAME(picture_allowance)(spot_grid spots)
{
    double calm = 0, light = 0, count = (double)(spots.rows * spots.columns);
    for (size_t row = 0; row < spots.rows; row++) {
        float row_calm = 0, row_light = 0;
#pragma omp simd reduction(+ : row_calm, row_light)
        for (size_t at = row * spots.columns; at < (row + 1) * spots.columns; at++) {
            row_calm += CALM_VARIANCE / (CALM_VARIANCE + __builtin_fabsf(spots.variances[at]));
            row_light += spots.means[at] / 128;
        }
        calm += row_calm / count;
        light += row_light / count;
    }
    double octaves = CALM_OCTAVES * (calm - USUAL_CALM) + LIGHT_OCTAVES * light;
    return (float)exp2(fmin(octaves, MOST_OCTAVES));
}

void SIMD_NAME(round_coarseness)(const float *exact, patch_map map)
{
    for (size_t row = 0; row < map.rows; row++)
        for (size_t x = 0; x < map.columns; x++, exact++) {
            float predicted = (float)map_prediction(map, row, x, row > 0);
            float wanted = *exact;
            map_row(map, row)[x] =
                (int8_t)lrintf(fabsf(wanted - predicted) < HYSTERESIS ? predicted : wanted);
        }
}
