#include "patch/maps.h"

#include "base/fitted.h"

FITTED history_rule MAP_HISTORY = {.memory = 4, .above = 20, .diagonal = 12, .carry = {40, 8}};

/* The states of its history never advance, so what it codes is even: twice each difference. */
typedef struct {
    row_history history;
    int32_t *doubled;
} map_walk;

static map_walk start_map(carver *block, size_t columns)
{
    int32_t *doubled = carve_zeroed(block, padded_stride(columns), sizeof *doubled);
    return (map_walk){history_start(block, &MAP_HISTORY, columns), doubled};
}

size_t map_scratch_bytes(size_t columns)
{
    return CARVED_BYTES(start_map, columns);
}

void write_map(stream_writer *stream, patch_map map, void *scratch)
{
    map_walk walk = start_map(CARVER(scratch), map.columns);
    for (size_t row = 0; row < map.rows; row++) {
        for (size_t x = 0; x < map.columns; x++)
            walk.doubled[x] = 2 * (map_row(map, row)[x] - map_prediction(map, row, x, row > 0));
        SIMD_CALL(write_row)(stream, &walk.history.model, walk.doubled);
        SIMD_CALL(history_add)(&walk.history, walk.doubled);
    }
}

void read_map(stream_reader *stream, patch_map map, void *scratch)
{
    map_walk walk = start_map(CARVER(scratch), map.columns);
    for (size_t row = 0; row < map.rows && !stream_failed(stream); row++) {
        SIMD_CALL(read_row)(stream, &walk.history.model, walk.doubled);
        SIMD_CALL(history_add)(&walk.history, walk.doubled);
        for (size_t x = 0; x < map.columns; x++) {
            int32_t value = map_prediction(map, row, x, row > 0) + walk.doubled[x] / 2;
            bool fits = value >= -MAP_LIMIT && value <= MAP_LIMIT;
            map_row(map, row)[x] = (int8_t)(fits ? value : 0);
            stream->bits.failed |= !fits;
        }
    }
}
