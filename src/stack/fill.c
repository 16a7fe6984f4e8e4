#include "stack/fill.h"

#include "base/memory.h"
#include "base/scoped.h"

/* The side of the square that an entry of a sketch stands for. */
enum { CELL = 8 };

/* What is left, a pixel into a hole, of its edge's difference from the sketch. */
static const float FADE = 0.75f;

typedef struct {
    size_t columns, rows;
} extent;

static extent sketch_extent(const svdimg_stack *stack)
{
    return (extent){divide_up(stack->width, CELL), divide_up(stack->height, CELL)};
}

size_t sketch_floats(const svdimg_stack *stack)
{
    return sketch_extent(stack).columns * sketch_extent(stack).rows;
}

/* Between the entries of a grid that is `shrink` times coarser than x and y. */
static float interpolated(const float *grid, extent size, size_t shrink, size_t x, size_t y)
{
    float across = ((float)x + 0.5f) / (float)shrink - 0.5f;
    float down = ((float)y + 0.5f) / (float)shrink - 0.5f;
    across = across > 0 ? across : 0;
    down = down > 0 ? down : 0;
    size_t left = (size_t)across, right = min_size(left + 1, size.columns - 1), top = (size_t)down;
    const float *above = grid + top * size.columns;
    const float *below = grid + min_size(top + 1, size.rows - 1) * size.columns;
    across -= (float)left;
    float upper = above[left] + across * (above[right] - above[left]);
    float lower = below[left] + across * (below[right] - below[left]);
    return upper + (down - (float)top) * (lower - upper);
}

/* Turns sums into means. An entry with nothing in it takes its mean from a grid of half the size.
 */
/* NOLINTNEXTLINE(misc-no-recursion): each level is half the size */
static svdimg_status close_holes(float *sums, const float *counts, extent size)
{
    extent half = {divide_up(size.columns, 2), divide_up(size.rows, 2)};
    size_t entries = size.columns * size.rows, half_entries = half.columns * half.rows;
    SCOPED_BLOCK float *coarse = allocate_zeroed(2 * half_entries, sizeof *coarse);
    if (!coarse)
        return SVDIMG_OUT_OF_MEMORY;
    for (size_t i = 0; entries > 1 && i < entries; i++) {
        size_t parent = i / size.columns / 2 * half.columns + i % size.columns / 2;
        coarse[parent] += sums[i];
        coarse[half_entries + parent] += counts[i];
    }
    svdimg_status status =
        entries > 1 ? close_holes(coarse, coarse + half_entries, half) : SVDIMG_OK;
    for (size_t i = 0; i < entries; i++)
        sums[i] = counts[i] > 0 ? sums[i] / counts[i]
                                : interpolated(coarse, half, 2, i % size.columns, i / size.columns);
    return status;
}

svdimg_status sketch_band(const svdimg_stack *stack, size_t band, double low, double scale,
                          float *sketch)
{
    extent size = sketch_extent(stack);
    SCOPED_BLOCK float *counts = allocate_zeroed(sketch_floats(stack), sizeof *counts);
    SCOPED_BLOCK double *row = allocate(stack->width, sizeof *row);
    if (!counts || !row)
        return SVDIMG_OUT_OF_MEMORY;
    memset(sketch, 0, sketch_floats(stack) * sizeof *sketch);
    double mark = missing_mark(stack);
    for (size_t y = 0; y < stack->height; y++) {
        read_band_row(stack, band, y, row);
        for (size_t x = 0, start = y / CELL * size.columns; x < stack->width; x++)
            if (!is_missing(row[x], mark)) {
                sketch[start + x / CELL] += (float)((row[x] - low) * scale);
                counts[start + x / CELL]++;
            }
    }
    return close_holes(sketch, counts, size);
}

/* The hole from `start` up to `end`. */
static void fill_hole(const float *sketch, extent size, band_run run, size_t start, size_t end,
                      float offset, float *values)
{
    for (size_t i = start; i < end; i++)
        values[i] = interpolated(sketch, size, CELL, run.x + i, run.y) - offset;
    for (int side = 0; side < 2; side++) {
        if (side ? end == run.count : start == 0)
            continue;
        size_t edge = side ? end : start - 1, length = end - start;
        float rest = values[edge] + offset - interpolated(sketch, size, CELL, run.x + edge, run.y);
        for (size_t i = 0; i < min_size(length, 2 * (size_t)CELL); i++) {
            values[side ? end - 1 - i : start + i] +=
                rest * (float)(length - i) / (float)(length + 1);
            rest *= FADE;
        }
    }
}

void fill_run(const svdimg_stack *stack, const float *sketch, band_run run, const double *samples,
              float offset, float *values)
{
    double mark = missing_mark(stack);
    for (size_t start = 0; start < run.count; start++) {
        size_t end = start;
        while (end < run.count && is_missing(samples[end], mark))
            end++;
        if (end > start)
            fill_hole(sketch, sketch_extent(stack), run, start, end, offset, values);
        start = end;
    }
}
