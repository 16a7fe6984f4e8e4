/* Small numbers that change slowly over a picture. docs/format.md, "Maps". */
#ifndef SVDIMG_PATCH_MAPS_H
#define SVDIMG_PATCH_MAPS_H

#include "entropy/history.h"

/* A zone is a square of this side, whatever that of a patch. A map has a row for each row of zones.
 */
enum { ZONE = 16, MAP_LIMIT = 32 };

typedef struct {
    int8_t *values; /* within +-MAP_LIMIT */
    size_t rows, columns;
} patch_map;

static inline int8_t *map_row(patch_map map, size_t row)
{
    return map.values + row * map.columns;
}

/* From the entries to the left and, unless the row has none, above. */
static inline int32_t map_prediction(patch_map map, size_t row, size_t x, bool has_above)
{
    const int8_t *own = map_row(map, row);
    if (!has_above)
        return x ? own[x - 1] : 0;
    const int8_t *above = own - map.columns;
    return (3 * (x ? own[x - 1] : above[x]) + 3 * above[x] + 2 * above[x + (x + 1 < map.columns)] +
            4) >>
           3;
}

/* The scratch holds map_scratch_bytes(). */
void write_map(stream_writer *stream, patch_map map, void *scratch);
void read_map(stream_reader *stream, patch_map map, void *scratch);
size_t map_scratch_bytes(size_t columns);

#endif
