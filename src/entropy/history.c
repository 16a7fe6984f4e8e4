#include "entropy/history.h"

const history_rule LAYER_HISTORY = {.memory = 4, .above = 48, .diagonal = 28};
const history_rule MEAN_HISTORY = {.memory = 2, .above = 17, .diagonal = 9, .carry = {58, 6}};

/* The first row has only the values to its left to go by. */
static const carry_rule FIRST_CARRY = {80, 11};

size_t history_bytes(size_t columns)
{
    return 3 * (padded_stride(columns) + GROUP) * sizeof(int32_t);
}

row_history history_start(const value_grid *grid, void *scratch)
{
    size_t spacing =
        padded_stride(grid->columns) + GROUP; /* leaves a 0 on both sides of the mean */
    int32_t *expected = memset(scratch, 0, history_bytes(grid->columns));
    uint8_t *states = (uint8_t *)(expected + 2 * spacing);
    return (row_history){grid->rule, 0,      expected + spacing,
                         expected,   states, {grid->columns, expected, states, FIRST_CARRY}};
}

static void move_on(row_history *history, const int32_t *values)
{
    SIMD_CALL(advance_states)(history->states, values, history->model.count);
    SIMD_CALL(history_add)(history, values);
}

void write_grid(stream_writer *stream, value_grid grid, void *scratch)
{
    row_history history = history_start(&grid, scratch);
    for (size_t row = 0; row < grid.rows; row++) {
        const int32_t *values = grid.values + row * padded_stride(grid.columns);
        SIMD_CALL(write_row)(stream, &history.model, values);
        move_on(&history, values);
    }
}

void read_grid(stream_reader *stream, value_grid grid, void *scratch)
{
    row_history history = history_start(&grid, scratch);
    for (size_t row = 0; row < grid.rows && !stream_failed(stream); row++) {
        int32_t *values = grid.values + row * padded_stride(grid.columns);
        SIMD_CALL(read_row)(stream, &history.model, values);
        move_on(&history, values);
    }
}
