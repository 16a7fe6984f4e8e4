#include "patch/cells.h"

/* The filter looks this far back from the newest row of cells. */
enum { KEPT_ROWS = 2 * FILTER_REACH };

static size_t pixel_floats(const patch_tiling *tiling)
{
    return (KEPT_ROWS + tiling->side) * tiling->pixel_stride;
}

cell_walk cell_walk_start(carver *block, const patch_factors *factors)
{
    const patch_tiling *tiling = &factors->tiling;
    size_t planes = factors->shape.count;
    cell_walk walk = {.factors = factors};
    walk.transform_scratch = carve_zeroed(block, lapped_scratch_floats(tiling), sizeof(float));
    walk.turning_scratch =
        carve(block, turning_scratch_floats(&factors->axes, tiling), sizeof(float));
    walk.layers =
        carve(block, max_size(factors->axes.planes, 1) * plane_floats(tiling), sizeof(float));
    walk.sharpness = carve(block, factors->coarseness.columns, sizeof(float));
    walk.limits = carve(block, factors->coarseness.columns, sizeof(float));
    walk.coarseness = carve(block, tiling->lanes, sizeof(int32_t));
    for (size_t i = 0; i < 2; i++) {
        walk.lines[i] = carve(block, planes * line_floats(tiling), sizeof(float));
        walk.line_counts[i] = carve(block, planes, sizeof(size_t));
    }
    /* Zeroed, since the filter's last vector runs past the cells. */
    walk.pixels = carve_zeroed(block, planes * pixel_floats(tiling), sizeof(float));
    return walk;
}

/* Sets the layers up to `reach`, which is at least the plane's own. */
static void load_scores(const cell_walk *walk, size_t plane, size_t row, size_t reach,
                        float *layers)
{
    const patch_factors *factors = walk->factors;
    const patch_tiling *tiling = &factors->tiling;
    const patch_plane *own = &factors->planes[plane];
    score_scale scale = {step_of(factors), .coarseness = walk->coarseness};
    const float *means = mean_row(factors, plane, row);
    for (size_t x = 0; x < tiling->columns; x++)
        layers[x] = means[x] * scale.step;
    const uint8_t *stored = stored_scores(factors, plane, row);
    size_t count = tiling->first_layer[own->score_rows[row].reach];
    for (size_t layer = 1; layer < count; layer++) {
        scale.factor = own->steps[layer];
        stored = SIMD_CALL(load_scaled_layer)(stored, tiling->lanes, &scale,
                                              layers + layer * tiling->stride);
    }
    memset(layers + count * tiling->stride, 0,
           (tiling->first_layer[reach] - count) * tiling->stride * sizeof *layers);
}

/* The planes from `first` up to `end` turn together, or are only one. */
static void decode_lines(const cell_walk *walk, size_t first, size_t end, size_t row)
{
    const patch_factors *factors = walk->factors;
    const patch_tiling *tiling = &factors->tiling;
    size_t reach = 1;
    for (size_t p = first; p < end; p++)
        reach = max_size(reach, factors->planes[p].score_rows[row].reach);
    for (size_t p = first; p < end; p++)
        load_scores(walk, p, row, reach, walk->layers + (p - first) * plane_floats(tiling));
    if (end - first > 1)
        SIMD_CALL(turn_planes)
    (&factors->axes, tiling, row, true, tiling->first_layer[reach], walk->layers,
     walk->turning_scratch);
    for (size_t p = first; p < end; p++) {
        float *layers = walk->layers + (p - first) * plane_floats(tiling);
        reach = SIMD_CALL(scores_to_coefficients)(&factors->planes[p].basis, tiling, layers, reach);
        SIMD_CALL(synthesise_across)
        (tiling, layers, reach, walk->lines[row % 2] + p * line_floats(tiling),
         walk->transform_scratch);
        walk->line_counts[row % 2][p] = min_size(reach, tiling->side);
    }
}

static void decode_row(const cell_walk *walk, size_t row)
{
    const patch_factors *factors = walk->factors;
    spread_coarseness(factors, row, walk->coarseness);
    for (size_t p = 0, end = max_size(factors->axes.planes, 1); p < factors->shape.count; p = end++)
        decode_lines(walk, p, end, row);
}

static patch_lines lines_of(const cell_walk *walk, size_t plane, size_t row, bool mirrored)
{
    return (patch_lines){walk->lines[row % 2] + plane * line_floats(&walk->factors->tiling),
                         walk->line_counts[row % 2][plane], mirrored};
}

/* Cell row r lies between patch rows r - 1 and r. */
static void decode_cells(const cell_walk *walk, size_t cell_row, bool continued)
{
    const patch_tiling *tiling = &walk->factors->tiling;
    size_t kept = KEPT_ROWS * tiling->pixel_stride;
    bool is_first = cell_row == 0, is_last = cell_row == tiling->rows;
    if (!continued && !is_first)
        decode_row(walk, cell_row - 1);
    if (!is_last)
        decode_row(walk, cell_row);
    for (size_t p = 0; p < walk->factors->shape.count; p++) {
        float *pixels = walk->pixels + p * pixel_floats(tiling);
        if (continued)
            memcpy(pixels, pixels + line_floats(tiling), kept * sizeof *pixels);
        SIMD_CALL(synthesise_down)
        (tiling, lines_of(walk, p, cell_row - !is_first, is_first),
         lines_of(walk, p, cell_row - is_last, is_last), pixels + kept);
    }
}

static void set_edges(const cell_walk *walk, size_t zone_row)
{
    const patch_factors *factors = walk->factors;
    const int8_t *coarseness = map_row(factors->coarseness, zone_row);
    float edge = edge_height(factors);
    for (size_t x = 0; x < factors->coarseness.columns; x++) {
        float height = edge * geometric_value(COARSENESS_CODE * coarseness[x], STEP_BITS);
        walk->sharpness[x] = 1 / height;
        /* The weights come from a sample, which may have held no strong edge. */
        walk->limits[x] = factors->version > 1 ? height : INFINITY;
    }
}

void walk_cells(cell_walk *walk, size_t first, size_t end, row_visitor *visit, void *visitor)
{
    const patch_factors *factors = walk->factors;
    const patch_tiling *tiling = &factors->tiling;
    filter_input input = {factors->shape.count,         factors->shape.width,
                          tiling->pixel_stride,         pixel_floats(tiling),
                          .sharpness = walk->sharpness, .limits = walk->limits};
    size_t lag = tiling->side / 2 + FILTER_REACH, zone_row = SIZE_MAX;
    if (first > 0)
        decode_cells(walk, first - 1, false);
    for (size_t cell_row = first; cell_row < end; cell_row++) {
        decode_cells(walk, cell_row, cell_row > 0);
        for (size_t i = cell_row ? 0 : lag, y = cell_row * tiling->side + i - lag;
             i < tiling->side && y < factors->shape.height; i++, y++) {
            if (zone_row != y / ZONE)
                set_edges(walk, zone_row = y / ZONE);
            input.first =
                walk->pixels + (FILTER_REACH + i) * tiling->pixel_stride + tiling->side / 2;
            visit(visitor, y, &input);
        }
    }
}
