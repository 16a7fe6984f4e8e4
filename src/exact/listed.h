/* A tile as a list of its colours and, deflated, each pixel's place in the list. Text and drawings
 * repeat themselves exactly, which no prediction from neighbours can use. */
#ifndef SVDIMG_EXACT_LISTED_H
#define SVDIMG_EXACT_LISTED_H

#include "base/buffer.h"
#include "base/reader.h"

/* One plane after another. */
typedef struct {
    int32_t *samples;
    size_t pixels, channels;
} tile_samples;

/* Leaves the buffer empty unless the tile takes under `limit` bytes. */
void listed_write(byte_buffer *out, tile_samples tile, size_t limit);

svdimg_status listed_read(byte_reader bytes, tile_samples tile);

#endif
