#include "patch/unfold.h"

static size_t line_floats(const patch_grid *grid)
{
    return grid->side * grid->pixel_stride;
}

size_t unfolder_bytes(const patch_grid *grid, size_t planes)
{
    return sizeof(float) * (lapped_scratch_floats(grid) + (2 * planes + 1) * line_floats(grid) +
                            layer_count(grid) * grid->stride);
}

unfolder unfolder_start(const encoding *job, const patch_grid *grid, void *scratch)
{
    unfolder walk = {.job = job, .grid = grid, .transform_scratch = scratch};
    size_t cell_floats = (size_t)job->image->channels * line_floats(grid);
    walk.lines = walk.transform_scratch + lapped_scratch_floats(grid);
    walk.cells[0] = walk.lines + line_floats(grid);
    walk.cells[1] = walk.cells[0] + cell_floats;
    walk.layers = walk.cells[1] + cell_floats;
    memset(scratch, 0, (lapped_scratch_floats(grid) + line_floats(grid)) * sizeof(float));
    return walk;
}

/* The picture's last pixel is repeated up to a whole patch, and beyond that all is mirrored. */
static void read_cells(const unfolder *walk, size_t cell_row)
{
    const svdimg_image *image = walk->job->image;
    const patch_grid *grid = walk->grid;
    size_t half = grid->side / 2, whole = grid->columns * grid->side;
    for (size_t i = 0; i < grid->side; i++) {
        size_t y = mirrored((ptrdiff_t)(cell_row * grid->side + i - half), grid->rows * grid->side);
        float *rows[SVDIMG_MAX_CHANNELS];
        for (size_t p = 0; p < (size_t)image->channels; p++)
            rows[p] =
                walk->cells[cell_row % 2] + p * line_floats(grid) + i * grid->pixel_stride + half;
        SIMD_CALL(pixels_to_planes)
        (image, min_size(y, image->height - 1), &walk->job->header.colour, 1, rows);
        for (int p = 0; p < image->channels; p++) {
            float *row = rows[p];
            for (size_t x = image->width; x < whole; x++)
                row[x] = row[image->width - 1];
            for (size_t x = 0; x < half; x++) {
                *(row - 1 - x) = row[x];
                row[whole + x] = row[whole - 1 - x];
            }
            memset(row + whole + half, 0, SIMD_MAX_LANES * sizeof *row);
        }
    }
}

void unfold_row(unfolder *walk, size_t row, size_t plane, size_t count)
{
    if (!walk->has_row || walk->row != row) {
        if (!walk->has_row || walk->row + 1 != row)
            read_cells(walk, row);
        read_cells(walk, row + 1);
        walk->row = row;
        walk->has_row = true;
    }
    size_t offset = plane * line_floats(walk->grid);
    SIMD_CALL(analyse_down)
    (walk->grid, walk->cells[row % 2] + offset, walk->cells[(row + 1) % 2] + offset, count,
     walk->lines);
    SIMD_CALL(analyse_across)
    (walk->grid, walk->lines, count, walk->layers, walk->transform_scratch);
}
