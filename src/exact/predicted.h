/* A tile's planes, each predicted from its neighbours and from the planes before it. */
#ifndef SVDIMG_EXACT_PREDICTED_H
#define SVDIMG_EXACT_PREDICTED_H

#include "base/carver.h"
#include "entropy/streams.h"
#include "exact/stencil.h"

/* The last planes coded, the latest first. */
typedef struct {
    tile_area tile;
    size_t count;
    float *samples[SAMPLE_PLANES]; /* less the plane's first sample */
    float *misses[MISS_PLANES];    /* the magnitudes of the coded values */
    int32_t *values;
} plane_history;

/* With room for that many planes in a row. */
static inline plane_history history_open(carver *block, tile_area tile, size_t planes)
{
    plane_history history = {tile,
                             .values = carve_zeroed(block, cell_count(tile), sizeof(int32_t))};
    for (size_t i = 0; i < min_size(planes, SAMPLE_PLANES); i++)
        history.samples[i] = carve_zeroed(block, cell_count(tile), sizeof(float));
    for (size_t i = 0; i < min_size(planes, MISS_PLANES); i++)
        history.misses[i] = carve_zeroed(block, cell_count(tile), sizeof(float));
    return history;
}

/* The samples are the tile's, row by row. */
SIMD_DECLARE(void, write_predicted,
             (stream_writer * stream, plane_history *history, const int32_t *samples));
SIMD_DECLARE(void, read_predicted,
             (stream_reader * stream, plane_history *history, int32_t *samples));

#endif
