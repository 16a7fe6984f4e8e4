/* A tile of one plane, held by diagonals. Diagonal t has the pixels with x + 2y = t, so those to
 * the left of a pixel and above it, even to the right, lie on earlier diagonals. A whole diagonal
 * can then be predicted at once, in vectors. */
#ifndef SVDIMG_EXACT_TILE_H
#define SVDIMG_EXACT_TILE_H

#include "base/simd.h"
#include "base/sizes.h"
#include "exact/exact.h"

enum {
    TILE_WIDTH = EXACT_LONGEST_RUN,
    TILE_HEIGHT = 128,
    MARGIN_CELLS = 3,     /* at either end of a diagonal */
    MARGIN_DIAGONALS = 6, /* of zeros, before the first and after the last */
};

typedef struct {
    size_t left, top, width, height;
} tile_area;

/* Its cells follow each other, from the top. */
typedef struct {
    size_t first, count;
} diagonal;

static inline size_t diagonal_count(tile_area tile)
{
    return tile.width + 2 * (tile.height - 1);
}

/* It leaves room for a whole vector at any cell. */
static inline size_t diagonal_stride(tile_area tile)
{
    return tile.height + 2 * MARGIN_CELLS + SIMD_MAX_LANES;
}

static inline size_t cell_count(tile_area tile)
{
    return (diagonal_count(tile) + 2 * MARGIN_DIAGONALS) * diagonal_stride(tile) + SIMD_MAX_LANES;
}

static inline size_t cell_at(tile_area tile, size_t x, size_t y)
{
    return (MARGIN_DIAGONALS + x + 2 * y) * diagonal_stride(tile) + MARGIN_CELLS + y;
}

/* In a tile one pixel wide, every other one is empty. */
static inline diagonal diagonal_at(tile_area tile, size_t t)
{
    size_t top = t < tile.width ? 0 : (t - tile.width) / 2 + 1;
    return (diagonal){cell_at(tile, t - 2 * top, top), min_size(t / 2 + 1, tile.height) - top};
}

/* Repeats the two ends, which gives every pixel neighbours on all sides. */
static inline void extend_diagonal(float *cells, diagonal line)
{
    for (size_t i = 0; line.count && i < MARGIN_CELLS; i++) {
        cells[line.first - 1 - i] = cells[line.first];
        cells[line.first + line.count + i] = cells[line.first + line.count - 1];
    }
}

#endif
