#include "entropy/history.h"

const history_rule LAYER_HISTORY = {.memory = 4, .above = 48, .diagonal = 28};
const history_rule MEAN_HISTORY = {.memory = 2, .above = 17, .diagonal = 9, .carry = {58, 6}};

/* The first row has only the values to its left to go by. */
static const carry_rule FIRST_CARRY = {80, 11};

row_history history_start(carver *block, const history_rule *rule, size_t columns)
{
    size_t entries = padded_stride(columns) + GROUP; /* leaves a 0 on both sides of the mean */
    int32_t *expected = carve_zeroed(block, entries, sizeof *expected);
    int32_t *mean = carve_zeroed(block, entries, sizeof *mean);
    uint8_t *states = carve_zeroed(block, entries, sizeof *states);
    return (row_history){rule, 0, mean, expected, states, {columns, expected, states, FIRST_CARRY}};
}

size_t history_bytes(size_t columns)
{
    return CARVED_BYTES(history_start, NULL, columns);
}

static void move_on(row_history *history, const int32_t *values)
{
    SIMD_CALL(advance_states)(history->states, values, history->model.count);
    SIMD_CALL(history_add)(history, values);
}

void write_grid(stream_writer *stream, value_grid grid, void *scratch)
{
    row_history history = history_start(CARVER(scratch), grid.rule, grid.columns);
    for (size_t row = 0; row < grid.rows; row++) {
        const int32_t *values = grid.values + row * padded_stride(grid.columns);
        SIMD_CALL(write_row)(stream, &history.model, values);
        move_on(&history, values);
    }
}

void read_grid(stream_reader *stream, value_grid grid, void *scratch)
{
    row_history history = history_start(CARVER(scratch), grid.rule, grid.columns);
    for (size_t row = 0; row < grid.rows && !stream_failed(stream); row++) {
        int32_t *values = grid.values + row * padded_stride(grid.columns);
        SIMD_CALL(read_row)(stream, &history.model, values);
        move_on(&history, values);
    }
}
