#include "patch/neighbours.h"

enum { SINGLE_ROWS = 8, SETS_PER_PLANE = 3 };

size_t neighbours_bytes(const patch_factors *factors)
{
    size_t rows = SINGLE_ROWS + SETS_PER_PLANE * factors->planes * layer_count(&factors->grid);
    return rows * factors->grid.stride * sizeof(int32_t);
}

score_neighbours neighbours_start(const patch_factors *factors, void *scratch)
{
    size_t stride = factors->grid.stride, set = layer_count(&factors->grid) * stride;
    int32_t *rows = memset(scratch, 0, SINGLE_ROWS * stride * sizeof *rows);
    score_neighbours around = {.factors = factors,
                               .first_row = true,
                               .zeros = rows + stride,
                               .slopes = {rows + 2 * stride, rows + 3 * stride},
                               .recent = rows + 4 * stride,
                               .expected = rows + 5 * stride,
                               .inside = rows + 6 * stride,
                               .states = (uint8_t *)(rows + 7 * stride)};
    memset(around.inside, 0xff, factors->grid.columns * sizeof *rows);
    rows += SINGLE_ROWS * stride;
    for (size_t p = 0; p < factors->planes; p++, rows += SETS_PER_PLANE * set)
        around.planes[p] =
            (struct plane_neighbours){{rows, 0}, {rows + set, 0}, {rows + 2 * set, 0}};
    around.model = (row_model){
        .count = factors->grid.columns, .expected = around.expected, .states = around.states};
    return around;
}
