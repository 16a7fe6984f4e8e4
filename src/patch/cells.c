#include "patch/cells.h"

#include "kernels/geometric.h"

/* The filter looks this far back from the newest row of cells. */
enum { KEPT_ROWS = 2 * FILTER_REACH };

cell_walk cell_walk_start(carver *block, const patch_factors *factors)
{
    const patch_tiling *tiling = &factors->tiling;
    size_t row_bytes = tiling->pixel_stride * sizeof(float);
    cell_walk walk = {.factors = factors, .step = geometric_value(factors->step_code, STEP_BITS)};
    walk.transform_scratch = carve_zeroed(block, lapped_scratch_floats(tiling), sizeof(float));
    walk.layers = carve(block, layer_count(tiling) * tiling->stride, sizeof(float));
    for (size_t p = 0; p < factors->shape.count; p++) {
        walk.planes[p].lines[0] = carve(block, tiling->side, row_bytes);
        walk.planes[p].lines[1] = carve(block, tiling->side, row_bytes);
        /* Zeroed, since the filter's last vector runs past the cells. */
        walk.planes[p].pixels = carve_zeroed(block, KEPT_ROWS + tiling->side, row_bytes);
    }
    return walk;
}

static patch_lines decode_lines(const cell_walk *walk, size_t plane, size_t row)
{
    const patch_factors *factors = walk->factors;
    const patch_tiling *tiling = &factors->tiling;
    const float *means = mean_row(factors, plane, row);
    for (size_t x = 0; x < tiling->columns; x++)
        walk->layers[x] = means[x] * walk->step;
    size_t reach = factors->score_rows[row][plane].reach;
    const uint8_t *stored = stored_scores(factors, plane, row);
    for (size_t layer = 1; layer < tiling->first_layer[reach]; layer++)
        stored = SIMD_CALL(load_scaled_layer)(stored, tiling->lanes, walk->step,
                                              walk->layers + layer * tiling->stride);
    reach = SIMD_CALL(scores_to_coefficients)(&factors->bases[plane], tiling, walk->layers, reach);
    float *lines = walk->planes[plane].lines[row % 2];
    SIMD_CALL(synthesise_across)(tiling, walk->layers, reach, lines, walk->transform_scratch);
    return (patch_lines){lines, min_size(reach, tiling->side), false};
}

/* Cell row r lies between patch rows r - 1 and r. */
static void decode_cells(cell_walk *walk, size_t cell_row, bool continued)
{
    const patch_tiling *tiling = &walk->factors->tiling;
    size_t kept = KEPT_ROWS * tiling->pixel_stride;
    for (size_t p = 0; p < walk->factors->shape.count; p++) {
        struct plane_walk *plane = &walk->planes[p];
        if (continued)
            memcpy(plane->pixels, plane->pixels + tiling->side * tiling->pixel_stride,
                   kept * sizeof(float));
        else if (cell_row > 0)
            plane->newest = decode_lines(walk, p, cell_row - 1);
        patch_lines above = plane->newest;
        if (cell_row < tiling->rows)
            plane->newest = decode_lines(walk, p, cell_row);
        patch_lines below = plane->newest;
        if (cell_row == 0)
            above = (patch_lines){below.lines, below.count, true};
        below.mirrored = cell_row == tiling->rows;
        SIMD_CALL(synthesise_down)(tiling, above, below, plane->pixels + kept);
    }
}

void walk_cells(cell_walk *walk, size_t first, size_t end, row_visitor *visit, void *visitor)
{
    const patch_factors *factors = walk->factors;
    const patch_tiling *tiling = &factors->tiling;
    filter_input input = {.planes = factors->shape.count,
                          .width = factors->shape.width,
                          .stride = tiling->pixel_stride,
                          .step = walk->step};
    size_t lag = tiling->side / 2 + FILTER_REACH;
    if (first > 0)
        decode_cells(walk, first - 1, false);
    for (size_t cell_row = first; cell_row < end; cell_row++) {
        decode_cells(walk, cell_row, cell_row > 0);
        for (size_t i = cell_row ? 0 : lag;
             i < tiling->side && cell_row * tiling->side + i - lag < factors->shape.height; i++) {
            for (size_t p = 0; p < factors->shape.count; p++)
                input.rows[p] = walk->planes[p].pixels + (FILTER_REACH + i) * tiling->pixel_stride +
                                tiling->side / 2;
            visit(visitor, cell_row * tiling->side + i - lag, &input);
        }
    }
}
