#include "patch/neighbours.h"

SIMD_INLINE int_vector at(const int32_t *row, ptrdiff_t x)
{
    int_vector vector;
    memcpy(&vector, row + x, sizeof vector);
    return vector;
}

SIMD_INLINE void put(int32_t *row, ptrdiff_t x, int_vector vector)
{
    memcpy(row + x, &vector, sizeof vector);
}

SIMD_INLINE int_vector beside(const int32_t *row, ptrdiff_t x)
{
    return at(row, x - 1) + at(row, x + 1);
}

/* The layer with these frequencies, or zeros where there is none. The means are not a layer here.
 */
SIMD_INLINE const int32_t *row_of(const score_neighbours *around, magnitude_rows set, size_t across,
                                  size_t down)
{
    const patch_tiling *tiling = &around->factors->tiling;
    size_t layer =
        across < tiling->side && down < tiling->side ? tiling->layer_at[down][across] : 0;
    return layer > 0 && layer < set.count ? set.layers + layer * tiling->stride : around->zeros;
}

/* In a patch's own layers, the means count by how fast they change. */
SIMD_INLINE const int32_t *own_row(const score_neighbours *around, size_t across, size_t down,
                                   bool vertical)
{
    return across || down ? row_of(around, around->planes[around->plane].current, across, down)
                          : around->slopes[vertical];
}

SIMD_INLINE int32_t slope_between(float before, float after)
{
    float slope = __builtin_fabsf(after - before) * 0.25f;
    return (int32_t)(slope < MAGNITUDE_CAP ? slope : MAGNITUDE_CAP);
}

void SIMD_NAME(begin_plane)(score_neighbours *around, size_t row, size_t plane)
{
    const patch_factors *factors = around->factors;
    size_t columns = factors->tiling.columns, last = columns - 1;
    const float *means = mean_row(factors, plane, row),
                *up = mean_row(factors, plane, row - (row > 0));
    const float *down = mean_row(factors, plane, row + (row + 1 < factors->tiling.rows));
    int32_t *restrict horizontal = around->slopes[0], *restrict vertical = around->slopes[1];
    for (size_t x = 0; x < columns; x++)
        vertical[x] = slope_between(up[x], down[x]);
    for (size_t x = 1; x < last; x++)
        horizontal[x] = slope_between(means[x - 1], means[x + 1]);
    horizontal[0] = slope_between(means[0], means[last > 0]);
    horizontal[last] = slope_between(means[last - (last > 0)], means[last]);
    memset(around->recent, 0, factors->tiling.lanes * sizeof *around->recent);
    memset(around->states, 0, factors->tiling.lanes);
    around->plane = plane;
    around->weights = plane_weights(factors, plane);
    around->planes[plane].current.count = 0;
}

/* Two layers next to one, a step across and a step down. */
typedef struct {
    const int32_t *across, *down;
} row_pair;

SIMD_INLINE row_pair pair_of(const score_neighbours *around, magnitude_rows set, size_t u, size_t v,
                             ptrdiff_t step)
{
    return (row_pair){row_of(around, set, u + (size_t)step, v),
                      row_of(around, set, u, v + (size_t)step)};
}

SIMD_INLINE row_pair own_pair(const score_neighbours *around, size_t u, size_t v, size_t back)
{
    return (row_pair){own_row(around, u - back, v, false), own_row(around, u, v - back, true)};
}

SIMD_INLINE int_vector both(row_pair pair, ptrdiff_t x)
{
    return at(pair.across, x) + at(pair.down, x);
}

void SIMD_NAME(expect_layer)(score_neighbours *around, size_t layer)
{
    const patch_tiling *tiling = &around->factors->tiling;
    const struct plane_neighbours *own = &around->planes[around->plane];
    size_t u = tiling->frequencies[layer].across, v = tiling->frequencies[layer].down;
    const context_weights w = around->weights[v == 0 ? 0 : u == 0 ? 1 : 2];

    const int32_t *above = row_of(around, own->above, u, v),
                  *trend = row_of(around, own->trend, u, v);
    row_pair above_finer = pair_of(around, own->above, u, v, 1);
    row_pair trend_finer = pair_of(around, own->trend, u, v, 1),
             trend_parents = pair_of(around, own->trend, u, v, -1);
    row_pair parents = own_pair(around, u, v, 1), grandparents = own_pair(around, u, v, 2);
    const int32_t *corner = row_of(around, own->current, u - 1, v - 1),
                  *sibling = row_of(around, own->current, u + 1, v - 1);
    const int32_t *before =
        layer > 1 ? own->current.layers + (layer - 1) * tiling->stride : around->zeros;
    const struct plane_neighbours *earlier = own - min_size(around->plane, 2);
    const int32_t *first =
        around->plane > 0 ? row_of(around, earlier[0].current, u, v) : around->zeros;
    const int32_t *second =
        around->plane > 1 ? row_of(around, earlier[1].current, u, v) : around->zeros;
    int32_t *recent = around->recent, *expected = around->expected;
    const int32_t *inside = around->inside;
    bool first_row = around->first_row;

    for (ptrdiff_t x = 0, lanes = (ptrdiff_t)tiling->lanes; x < lanes; x += SIMD_LANES) {
        int_vector mean = at(recent, x);
        mean += 2 * at(before, x) - ((mean + 7) >> 3);
        put(recent, x, mean);
        int_vector sixteenths = w.trend * at(trend, x) + w.trend_parents * both(trend_parents, x) +
                                w.trend_finer * both(trend_finer, x) + w.recent * mean;
        int_vector sum = (sixteenths >> 4) + w.constant + w.above * at(above, x) +
                         w.above_beside * beside(above, x) + w.above_finer * both(above_finer, x) +
                         w.parent_across * at(parents.across, x) +
                         w.parent_down * at(parents.down, x) +
                         w.parents_beside * (beside(parents.across, x) + beside(parents.down, x)) +
                         w.grandparents * both(grandparents, x) + w.corner * at(corner, x) +
                         w.sibling * at(sibling, x) + w.first_plane * at(first, x) +
                         w.second_plane * at(second, x);
        sum &= (sum > 0) & at(inside, x);
        put(expected, x, first_row ? sum + (sum >> 1) : sum); /* makes up for the row not above */
    }
}

/* Its neighbours read a little past both ends of a row. */
SIMD_INLINE int32_t *bordered_row(const patch_tiling *tiling, magnitude_rows set, size_t layer)
{
    int32_t *row = set.layers + layer * tiling->stride;
    row[-1] = row[tiling->lanes] = 0;
    return row;
}

void SIMD_NAME(note_layer)(score_neighbours *around, size_t layer, const int32_t *restrict values)
{
    const patch_tiling *tiling = &around->factors->tiling;
    magnitude_rows *current = &around->planes[around->plane].current;
    int32_t *restrict magnitudes = bordered_row(tiling, *current, layer);
    for (size_t start = 0, lanes = tiling->lanes; start < lanes; start += SIMD_MAX_LANES)
#pragma omp simd
        for (size_t x = start; x < start + SIMD_MAX_LANES; x++)
            magnitudes[x] = capped_magnitude(values[x]);
    current->count = layer + 1;
}

void SIMD_NAME(end_row)(score_neighbours *around)
{
    const patch_tiling *tiling = &around->factors->tiling;
    for (size_t p = 0; p < around->factors->shape.count; p++) {
        struct plane_neighbours *plane = &around->planes[p];
        magnitude_rows newest = plane->current;
        for (size_t layer = 1; layer < max_size(newest.count, plane->trend.count); layer++) {
            int32_t *trend = plane->trend.layers + layer * tiling->stride;
            const int32_t *old = layer < plane->trend.count ? trend : around->zeros;
            const int32_t *row =
                layer < newest.count ? newest.layers + layer * tiling->stride : around->zeros;
            for (ptrdiff_t x = 0; x < (ptrdiff_t)tiling->lanes; x += SIMD_LANES)
                put(trend, x, (at(old, x) * 3 >> 2) + 2 * at(row, x) + beside(row, x));
        }
        plane->trend.count = max_size(newest.count, plane->trend.count);
        plane->current = plane->above;
        plane->above = newest;
    }
    around->first_row = false;
}
