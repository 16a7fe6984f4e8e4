#include "patch/unfold.h"

unfolder unfolder_start(carver *block, const plane_source *source, const patch_tiling *tiling)
{
    unfolder walk = {.source = source, .tiling = tiling};
    walk.transform_scratch = carve_zeroed(block, lapped_scratch_floats(tiling), sizeof(float));
    walk.lines = carve_zeroed(block, line_floats(tiling), sizeof(float));
    for (size_t i = 0; i < COUNT_OF(walk.cells); i++)
        walk.cells[i] = carve(block, source->shape.count * line_floats(tiling), sizeof(float));
    return walk;
}

/* A plane's last pixel is repeated up to a whole patch, and beyond that all is mirrored. */
static void read_cells(const unfolder *walk, size_t cell_row)
{
    plane_shape shape = walk->source->shape;
    const patch_tiling *tiling = walk->tiling;
    size_t half = tiling->side / 2, whole = tiling->columns * tiling->side;
    for (size_t i = 0; i < tiling->side; i++) {
        size_t y =
            mirrored((ptrdiff_t)(cell_row * tiling->side + i - half), tiling->rows * tiling->side);
        float *rows[MAX_PLANES];
        for (size_t p = 0; p < shape.count; p++)
            rows[p] = walk->cells[cell_row % 2] + p * line_floats(tiling) +
                      i * tiling->pixel_stride + half;
        walk->source->read_row(walk->source->self, min_size(y, shape.height - 1), rows);
        for (size_t p = 0; p < shape.count; p++) {
            float *row = rows[p];
            for (size_t x = shape.width; x < whole; x++)
                row[x] = row[shape.width - 1];
            for (size_t x = 0; x < half; x++) {
                *(row - 1 - x) = row[x];
                row[whole + x] = row[whole - 1 - x];
            }
            memset(row + whole + half, 0, SIMD_MAX_LANES * sizeof *row);
        }
    }
}

void unfold_row(unfolder *walk, size_t row, size_t plane, size_t count, float *layers)
{
    if (!walk->has_row || walk->row != row) {
        if (!walk->has_row || walk->row + 1 != row)
            read_cells(walk, row);
        read_cells(walk, row + 1);
        walk->row = row;
        walk->has_row = true;
    }
    size_t offset = plane * line_floats(walk->tiling);
    SIMD_CALL(analyse_down)
    (walk->tiling, walk->cells[row % 2] + offset, walk->cells[(row + 1) % 2] + offset, count,
     walk->lines);
    SIMD_CALL(analyse_across)
    (walk->tiling, walk->lines, count, layers, walk->transform_scratch);
}

const float *unfolded_pixels(const unfolder *walk, size_t i)
{
    size_t side = walk->tiling->side, in_cells = i + side / 2;
    return walk->cells[(walk->row + in_cells / side) % 2] +
           in_cells % side * walk->tiling->pixel_stride + side / 2;
}
