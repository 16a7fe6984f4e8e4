/* Matrix products. Compiled twice: as it stands for doubles, and by product_floats.c. */
#include "base/sizes.h"
#include "web/blas/cblas.h"

#include <stdbool.h>
#include <string.h>

#ifndef REAL
#define REAL double
#define GEMM cblas_dgemm
#define SYRK cblas_dsyrk
#endif

typedef REAL real_vector __attribute__((vector_size(16)));

/* The sums of a tile live in registers. Blocks of both factors are copied in the order of use. */
enum { TILE_ROWS = 4, TILE_VECTORS = 2, TILE_COLUMNS = TILE_VECTORS * 16 / sizeof(REAL) };
enum { BLOCK_ROWS = 256, BLOCK_DEPTH = 256 };

/* A line is a row of the left factor, or a column of the right. */
typedef struct {
    const REAL *entries;
    size_t lines, line_step, depth_step;
} factor;

typedef enum { UPPER = CblasUpper, LOWER = CblasLower, ALL } wanted_part;

static factor factor_of(const REAL *entries, int lines, int stride, bool lines_are_rows)
{
    return (factor){entries, (size_t)lines, lines_are_rows ? (size_t)stride : 1,
                    lines_are_rows ? 1 : (size_t)stride};
}

static bool is_wanted(wanted_part part, size_t row, size_t column)
{
    return part == ALL || (part == UPPER ? row <= column : row >= column);
}

/* Interleaves `width` lines. Past the last line, that one is repeated. */
static void pack(factor from, size_t first, size_t width, size_t start, size_t depth, REAL *to)
{
    for (size_t i = 0; i < width; i++) {
        const REAL *line = from.entries + min_size(first + i, from.lines - 1) * from.line_step;
        for (size_t k = 0; k < depth; k++)
            to[k * width + i] = line[(start + k) * from.depth_step];
    }
}

/* A browser optimises a function only between calls, so the hot loop has one of its own. */
__attribute__((noinline)) static void
multiply_tile(const REAL *a, const real_vector *b, size_t depth, REAL tile[TILE_ROWS][TILE_COLUMNS])
{
    real_vector sums[TILE_ROWS][TILE_VECTORS] = {0};
    for (size_t k = 0; k < depth; k++, a += TILE_ROWS, b += TILE_VECTORS)
        for (size_t i = 0; i < TILE_ROWS; i++)
            for (size_t j = 0; j < TILE_VECTORS; j++)
                sums[i][j] += a[i] * b[j];
    memcpy(tile, sums, sizeof sums);
}

typedef struct {
    factor left, right;
    wanted_part part;
    REAL gain, *result;
    size_t stride;
} product_job;

static void add_tile(const product_job *job, size_t row, size_t column, const REAL *a,
                     const real_vector *b, size_t depth)
{
    size_t height = min_size(TILE_ROWS, job->left.lines - row);
    size_t width = min_size(TILE_COLUMNS, job->right.lines - column);
    if (!is_wanted(job->part, row, column + width - 1) &&
        !is_wanted(job->part, row + height - 1, column))
        return;
    REAL tile[TILE_ROWS][TILE_COLUMNS];
    multiply_tile(a, b, depth, tile);
    for (size_t i = 0; i < height; i++)
        for (size_t j = 0; j < width; j++)
            if (is_wanted(job->part, row + i, column + j))
                job->result[(row + i) * job->stride + column + j] += job->gain * tile[i][j];
}

static void add_block(const product_job *job, size_t top, size_t start, size_t depth)
{
    static REAL a[BLOCK_ROWS * BLOCK_DEPTH];
    static real_vector b[TILE_VECTORS * BLOCK_DEPTH];
    size_t rows = min_size(BLOCK_ROWS, job->left.lines - top);
    for (size_t i = 0; i < rows; i += TILE_ROWS)
        pack(job->left, top + i, TILE_ROWS, start, depth, a + i * depth);
    for (size_t column = 0; column < job->right.lines; column += TILE_COLUMNS) {
        pack(job->right, column, TILE_COLUMNS, start, depth, (REAL *)b);
        for (size_t i = 0; i < rows; i += TILE_ROWS)
            add_tile(job, top + i, column, a + i * depth, b, depth);
    }
}

static void multiply_into(REAL *result, REAL kept, product_job job, size_t depth)
{
    job.result = result;
    for (size_t i = 0; kept != 1 && i < job.left.lines; i++)
        for (size_t j = 0; j < job.right.lines; j++)
            if (is_wanted(job.part, i, j)) /* what is not kept may be unset */
                result[i * job.stride + j] = kept == 0 ? 0 : kept * result[i * job.stride + j];
    for (size_t start = 0; start < depth; start += BLOCK_DEPTH)
        for (size_t top = 0; top < job.left.lines; top += BLOCK_ROWS)
            add_block(&job, top, start, min_size(BLOCK_DEPTH, depth - start));
}

void GEMM GEMM_PARAMETERS(REAL)
{
    (void)order;
    product_job job = {factor_of(a, rows, a_stride, a_form == CblasNoTrans),
                       factor_of(b, columns, b_stride, b_form == CblasTrans), ALL, gain,
                       .stride = (size_t)c_stride};
    multiply_into(c, kept, job, (size_t)depth);
}

void SYRK SYRK_PARAMETERS(REAL)
{
    (void)order;
    factor both = factor_of(a, size, a_stride, a_form == CblasNoTrans);
    product_job job = {both, both, (wanted_part)triangle, gain, .stride = (size_t)c_stride};
    multiply_into(c, kept, job, (size_t)depth);
}
