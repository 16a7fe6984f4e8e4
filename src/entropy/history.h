/* Grids of values whose rows are each expected to look like the rows before: one side of the whole
 * layout's layers, or the patch means. docs/format.md, "Grids". */
#ifndef SVDIMG_ENTROPY_HISTORY_H
#define SVDIMG_ENTROPY_HISTORY_H

#include "base/carver.h"
#include "entropy/values.h"
#include "kernels/product.h"

typedef struct {
    int32_t memory;          /* the rows that the running mean spans, at most */
    int32_t above, diagonal; /* its weights, in 64ths */
    carry_rule carry;
} history_rule;

extern const history_rule LAYER_HISTORY, MEAN_HISTORY;

typedef struct {
    int32_t *values; /* rows padded_stride(columns) apart, padded with zeros */
    size_t rows, columns;
    const history_rule *rule;
} value_grid;

/* A walk down a grid. */
typedef struct {
    const history_rule *rule;
    int32_t rows_seen;
    int32_t *mean, *expected;
    uint8_t *states;
    row_model model; /* for the next row */
} row_history;

row_history history_start(carver *block, const history_rule *rule, size_t columns);

/* The scratch for writing or reading a grid. */
size_t history_bytes(size_t columns);

/* Takes in a row, and updates the expectations but not the states. */
SIMD_DECLARE(void, history_add, (row_history * history, const int32_t *values));

void write_grid(stream_writer *stream, value_grid grid, void *scratch);
void read_grid(stream_reader *stream, value_grid grid, void *scratch);

#endif
