#include "patch/cells.h"

#include "kernels/geometric.h"
#include "patch/lapped.h"

/* The filter looks this far back from the newest row of cells. */
enum { KEPT_ROWS = 2 * FILTER_REACH };

typedef struct {
    const patch_factors *factors;
    float step;
    float *layers, *transform_scratch;
    struct plane_walk {
        float *lines[2]; /* by parity of the patch row */
        patch_lines newest;
        float *pixels; /* KEPT_ROWS, then the newest row of cells */
    } planes[SVDIMG_MAX_CHANNELS];
} cell_walk;

static size_t plane_floats(const patch_grid *grid)
{
    return (3 * grid->side + KEPT_ROWS) * grid->pixel_stride;
}

size_t cells_scratch_bytes(const patch_factors *factors)
{
    const patch_grid *grid = &factors->grid;
    return sizeof(float) * (lapped_scratch_floats(grid) + layer_count(grid) * grid->stride +
                            factors->planes * plane_floats(grid));
}

static cell_walk start_walk(const patch_factors *factors, float *memory)
{
    const patch_grid *grid = &factors->grid;
    cell_walk walk = {.factors = factors,
                      .step = geometric_value(factors->step_code, STEP_BITS),
                      .transform_scratch =
                          memset(memory, 0, lapped_scratch_floats(grid) * sizeof *memory),
                      .layers = memory + lapped_scratch_floats(grid)};
    float *next = walk.layers + layer_count(grid) * grid->stride;
    size_t lines = grid->side * grid->pixel_stride;
    for (size_t p = 0; p < factors->planes; p++, next += plane_floats(grid)) {
        walk.planes[p] =
            (struct plane_walk){.lines = {next, next + lines}, .pixels = next + 2 * lines};
        /* The filter's last vector runs past the cells. */
        size_t written = round_up((grid->columns + 1) * grid->side, SIMD_MAX_LANES);
        for (size_t i = 0; i < grid->side + KEPT_ROWS; i++)
            memset(walk.planes[p].pixels + i * grid->pixel_stride + written, 0,
                   SIMD_MAX_LANES * sizeof *next);
    }
    return walk;
}

static patch_lines decode_lines(const cell_walk *walk, size_t plane, size_t row)
{
    const patch_factors *factors = walk->factors;
    const patch_grid *grid = &factors->grid;
    const float *means = mean_row(factors, plane, row);
    for (size_t x = 0; x < grid->columns; x++)
        walk->layers[x] = means[x] * walk->step;
    size_t reach = factors->score_rows[row][plane].reach;
    const uint8_t *stored = stored_scores(factors, plane, row);
    for (size_t layer = 1; layer < grid->first_layer[reach]; layer++)
        stored = SIMD_CALL(load_scaled_layer)(stored, grid->lanes, walk->step,
                                              walk->layers + layer * grid->stride);
    reach = SIMD_CALL(scores_to_coefficients)(&factors->bases[plane], grid, walk->layers, reach);
    float *lines = walk->planes[plane].lines[row % 2];
    SIMD_CALL(synthesise_across)(grid, walk->layers, reach, lines, walk->transform_scratch);
    return (patch_lines){lines, min_size(reach, grid->side), false};
}

/* Cell row r lies between patch rows r - 1 and r. */
static void decode_cells(cell_walk *walk, size_t cell_row, bool continued)
{
    const patch_grid *grid = &walk->factors->grid;
    size_t kept = KEPT_ROWS * grid->pixel_stride;
    for (size_t p = 0; p < walk->factors->planes; p++) {
        struct plane_walk *plane = &walk->planes[p];
        if (continued)
            memcpy(plane->pixels, plane->pixels + grid->side * grid->pixel_stride,
                   kept * sizeof(float));
        else if (cell_row > 0)
            plane->newest = decode_lines(walk, p, cell_row - 1);
        patch_lines above = plane->newest;
        if (cell_row < grid->rows)
            plane->newest = decode_lines(walk, p, cell_row);
        patch_lines below = plane->newest;
        if (cell_row == 0)
            above = (patch_lines){below.lines, below.count, true};
        below.mirrored = cell_row == grid->rows;
        SIMD_CALL(synthesise_down)(grid, above, below, plane->pixels + kept);
    }
}

void walk_cells(const patch_factors *factors, const svdimg_image *shape, size_t first, size_t end,
                void *scratch, row_visitor *visit, void *visitor)
{
    const patch_grid *grid = &factors->grid;
    cell_walk walk = start_walk(factors, scratch);
    filter_input input = {.planes = factors->planes,
                          .width = shape->width,
                          .stride = grid->pixel_stride,
                          .step = walk.step};
    size_t lag = grid->side / 2 + FILTER_REACH;
    if (first > 0)
        decode_cells(&walk, first - 1, false);
    for (size_t cell_row = first; cell_row < end; cell_row++) {
        decode_cells(&walk, cell_row, cell_row > 0);
        for (size_t i = cell_row ? 0 : lag;
             i < grid->side && cell_row * grid->side + i - lag < shape->height; i++) {
            for (size_t p = 0; p < factors->planes; p++)
                input.rows[p] = walk.planes[p].pixels + (FILTER_REACH + i) * grid->pixel_stride +
                                grid->side / 2;
            visit(visitor, cell_row * grid->side + i - lag, &input);
        }
    }
}
