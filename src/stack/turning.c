#include "stack/turning.h"

#include "base/context.h"
#include "stack/estimate.h"

#include <cblas.h>

/* The bits are the sum over rings of log(water + variance). With the variances held, that is a
 * weighted sum of squares, and each pair of planes has an angle that makes it least. */

enum { ROUNDS = 20 };

/* In a round all pairs turn by the same sums, so each is held back. */
static const float WIDEST_ANGLE = 0.3f, DAMPING = 0.02f;

typedef struct {
    size_t count;
    float *slopes;     /* [p][q]: the sum of p q / (water + p's variance) */
    float *curvatures; /* [p][q]: the sum of q q / (water + p's variance) */
    double *bits;      /* of each plane, but for a constant */
} pair_sums;

static svdimg_status sum_pairs(probe_rows planes, float water, pair_sums sums)
{
    size_t patches = planes.patches, rings = RINGS * patches, columns = probe_columns(planes);
    SCOPED_BLOCK float *weighted = allocate(planes.rows * (columns + 2 * rings), sizeof(float));
    if (!weighted)
        return SVDIMG_OUT_OF_MEMORY;
    float *weights = weighted + planes.rows * columns, *squares = weights + planes.rows * rings;
    for (size_t p = 0; p < planes.rows; p++) {
        sums.bits[p] = 0;
        for (size_t ring = 0; ring < RINGS; ring++) {
            float *square = squares + p * rings + ring * patches;
            float *weight = weights + p * rings + ring * patches;
            float count = (float)(RING_STARTS[ring + 1] - RING_STARTS[ring]);
            ring_variances(planes, p, ring, square);
            for (size_t i = 0; i < patches; i++) {
                weight[i] = 1 / (water + square[i]);
                square[i] *= count;
                sums.bits[p] -= count * log2f(weight[i]);
            }
            for (size_t at = RING_STARTS[ring] * patches; at < RING_STARTS[ring + 1] * patches;
                 at += patches)
                for (size_t i = 0; i < patches; i++)
                    weighted[p * columns + at + i] = probe_row(planes, p)[at + i] * weight[i];
        }
    }
    int n = (int)planes.rows;
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, n, n, (int)columns, 1, weighted,
                (int)columns, planes.values, (int)columns, 0, sums.slopes, n);
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, n, n, (int)rings, 1, weights, (int)rings,
                squares, (int)rings, 0, sums.curvatures, n);
    return SVDIMG_OK;
}

static void turn_pairs(pair_sums sums, float *turn)
{
    size_t n = sums.count;
    const float *slopes = sums.slopes, *curvatures = sums.curvatures;
    for (size_t p = 0; p < n; p++)
        for (size_t q = p + 1; q < n; q++) {
            float own = curvatures[p * n + p] + curvatures[q * n + q];
            float curvature = curvatures[p * n + q] + curvatures[q * n + p] - own + DAMPING * own;
            float angle = atan2f(2 * (slopes[q * n + p] - slopes[p * n + q]), curvature) / 2;
            angle = fminf(fmaxf(angle, -WIDEST_ANGLE), WIDEST_ANGLE);
            float cosine = cosf(angle), sine = sinf(angle);
            for (size_t i = 0; i < n; i++) {
                float first = turn[p * n + i], second = turn[q * n + i];
                turn[p * n + i] = cosine * first + sine * second;
                turn[q * n + i] = cosine * second - sine * first;
            }
        }
}

static void sort_rows(pair_sums sums, float *turn)
{
    size_t n = sums.count;
    float *unsorted = memcpy(sums.slopes, turn, n * n * sizeof *turn);
    for (size_t p = 0; p < n; p++) {
        size_t place = 0;
        for (size_t q = 0; q < n; q++)
            place += sums.bits[q] > sums.bits[p] || (sums.bits[q] == sums.bits[p] && q < p);
        memcpy(turn + place * n, unsorted + p * n, n * sizeof *turn);
    }
}

svdimg_status find_turn(probe_rows planes, double step, float *turn)
{
    size_t n = planes.rows;
    SCOPED_BLOCK float *matrices = allocate(2 * n * n, sizeof *matrices);
    SCOPED_BLOCK double *bits = allocate(n, sizeof *bits);
    if (!matrices || !bits)
        return SVDIMG_OUT_OF_MEMORY;
    pair_sums sums = {n, matrices, matrices + n * n, bits};
    for (size_t i = 0; i < n * n; i++)
        turn[i] = i % (n + 1) ? 0 : 1;
    for (int round = 0; round < ROUNDS; round++) {
        SCOPED(probes_free) probe_rows turned = {0};
        TRY(probes_project(planes, turn, n, &turned));
        TRY(sum_pairs(turned, (float)(WATER_LEVEL * step * step), sums));
        turn_pairs(sums, turn);
    }
    sort_rows(sums, turn);
    return SVDIMG_OK;
}
