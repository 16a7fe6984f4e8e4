#include "patch/neighbours.h"

score_neighbours neighbours_start(carver *block, const patch_factors *factors)
{
    const patch_tiling *tiling = &factors->tiling;
    score_neighbours around = {.factors = factors, .first_row = true};
    carve_zeroed(block, 1, sizeof(int32_t[SIMD_MAX_LANES])); /* left of the first row */
    int32_t **rows[] = {&around.zeros,  &around.slopes[0], &around.slopes[1],
                        &around.recent, &around.expected,  &around.inside};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        *rows[i] = carve_zeroed(block, tiling->stride, sizeof(int32_t));
    if (around.inside)
        memset(around.inside, 0xff, tiling->columns * sizeof(int32_t));
    around.states = carve_zeroed(block, tiling->stride, sizeof(int32_t));
    around.planes = carve(block, factors->shape.count, sizeof *around.planes);
    for (size_t p = 0; p < factors->shape.count; p++) {
        struct plane_neighbours plane = {0};
        plane.current.layers = carve(block, plane_floats(tiling), sizeof(int32_t));
        plane.above.layers = carve(block, plane_floats(tiling), sizeof(int32_t));
        plane.trend.layers = carve(block, plane_floats(tiling), sizeof(int32_t));
        if (around.planes)
            around.planes[p] = plane;
    }
    around.spare = carve(block, tiling->stride, sizeof(int32_t));
    around.model =
        (row_model){.count = tiling->columns, .expected = around.expected, .states = around.states};
    return around;
}
