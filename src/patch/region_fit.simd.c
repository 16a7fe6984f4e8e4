#include "patch/region_fit.h"

#include "base/fitted.h"

/* Where coefficients stop being small, in squared steps, and the bits that a unit of the weighted
 * squares stands for. */
FITTED float REGION_RULE[] = {2.1f, 2, 0.9f};

typedef float gram_matrix[MAX_TURNED_PLANES][MAX_TURNED_PLANES];

/* Bits grow as the logarithm of a coefficient, so a strong edge must not decide alone. Fills the
 * upper triangle, with a row of sums for each entry. */
SIMD_INLINE void add_products(const patch_factors *factors, size_t planes, const float *layers,
                              float *sums)
{
    const patch_tiling *tiling = &factors->tiling;
    size_t stride = tiling->stride, apart = plane_floats(tiling);
    for (size_t layer = 1; layer < tiling->first_layer[tiling->side]; layer++) {
        float step =
            step_of(factors) * geometric_value(factors->planes[1].steps[layer].code, STEP_BITS);
        float small = REGION_RULE[0] * step * step;
        for (size_t x = 0; x < tiling->lanes; x += SIMD_LANES) {
            float_vector values[MAX_TURNED_PLANES], squares = (float_vector){0} + small;
#pragma GCC unroll 3
            for (size_t p = 0; p < planes; p++) {
                values[p] = load_floats(layers + p * apart + layer * stride + x);
                squares += p ? values[p] * values[p] : (float_vector){0};
            }
            float_vector weight = 1 / squares;
            float *sum = sums + x;
#pragma GCC unroll 3
            for (size_t p = 0; p < planes; p++)
#pragma GCC unroll 3
                for (size_t q = p; q < planes; q++, sum += stride)
                    store_floats(sum, load_floats(sum) + weight * values[p] * values[q]);
        }
    }
}

static void gather_region(const patch_factors *factors, const float *sums, size_t region,
                          gram_matrix gram)
{
    size_t patches = REGION_WIDTH / factors->tiling.side;
    sums += region * patches;
    for (size_t p = 0; p < factors->axes.planes; p++)
        for (size_t q = p; q < factors->axes.planes; q++, sums += factors->tiling.stride) {
            float sum = 0;
            for (size_t x = 0; x < patches; x++)
                sum += sums[x];
            gram[p][q] = gram[q][p] = sum;
        }
}

/* What a turn leaves in plane q, and what it takes to store, in bits. */
SIMD_INLINE float turn_cost(gram_matrix gram, size_t p, size_t q, int entry, int predicted)
{
    rotation turn = rotation_of(TANGENT_PER_ENTRY * entry);
    float left = turn.sine * (turn.sine * gram[p][p] - 2 * turn.cosine * gram[p][q]) +
                 turn.cosine * turn.cosine * gram[q][q];
    int change = entry > predicted ? entry - predicted : predicted - entry;
    return REGION_RULE[1] * left + (change ? REGION_RULE[2] + 0.7f * (float)change : 0);
}

/* One step of Jacobi's method, drawn toward what is cheap to store. */
static int choose_turn(gram_matrix gram, size_t p, size_t q, int predicted)
{
    int best = predicted;
    float least = turn_cost(gram, p, q, best, predicted);
    float half_angle = atan2f(2 * gram[p][q], gram[p][p] - gram[q][q]) / 4;
    int ideal = (int)lrintf(MAP_LIMIT * tanf(half_angle));
    for (int tries = 0; tries < 3 && ideal != predicted; tries++) {
        float cost = turn_cost(gram, p, q, ideal, predicted);
        if (cost < least) {
            least = cost;
            best = ideal;
        }
        ideal += ideal < predicted ? 1 : -1;
    }
    return best;
}

static void turn_gram(gram_matrix gram, size_t planes, size_t p, size_t q, rotation turn)
{
    for (size_t k = 0; k < planes; k++) {
        float a = gram[p][k], b = gram[q][k];
        gram[p][k] = turn.cosine * a + turn.sine * b;
        gram[q][k] = turn.cosine * b - turn.sine * a;
    }
    for (size_t k = 0; k < planes; k++) {
        float a = gram[k][p], b = gram[k][q];
        gram[k][p] = turn.cosine * a + turn.sine * b;
        gram[k][q] = turn.cosine * b - turn.sine * a;
    }
}

void SIMD_NAME(fit_region_axes)(const patch_factors *factors, size_t zone_row, bool has_above,
                                size_t rows, const float *layers, float *scratch)
{
    const region_axes *axes = &factors->axes;
    memset(scratch, 0, region_fit_floats(factors) * sizeof *scratch);
    for (; rows > 0; rows--, layers += factors->shape.count * plane_floats(&factors->tiling))
        if (axes->planes == 3)
            add_products(factors, 3, layers, scratch);
        else
            add_products(factors, axes->planes, layers, scratch);
    for (size_t region = 0; region < axes->first.columns; region++) {
        gram_matrix gram;
        gather_region(factors, scratch, region, gram);
        for (size_t p = 0, pair = 0; p < axes->planes; p++)
            for (size_t q = p + 1; q < axes->planes; q++, pair++) {
                patch_map map = pair_map(axes, pair);
                int entry =
                    choose_turn(gram, p, q, map_prediction(map, zone_row, region, has_above));
                map_row(map, zone_row)[region] = (int8_t)entry;
                turn_gram(gram, axes->planes, p, q, rotation_of(TANGENT_PER_ENTRY * entry));
            }
    }
}
