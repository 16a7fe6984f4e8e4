/* Planes of integers, stored exactly. docs/format.md, "The exact layout". */
#ifndef SVDIMG_EXACT_EXACT_H
#define SVDIMG_EXACT_EXACT_H

#include "base/buffer.h"
#include "base/reader.h"
#include "image/planes.h"

/* No sample's magnitude is above this, even from a damaged file. */
enum { EXACT_LIMIT = 1 << 23, EXACT_MAX_CHANNELS = 4, EXACT_LONGEST_RUN = 256 };

/* A run of samples along a row. */
typedef struct {
    size_t plane, y, x, count;
} sample_run;

/* Gives the run's samples to the writer, or takes them from the reader. Several threads call it at
 * once, for different runs, and each run comes once. */
typedef void run_mover(void *argument, sample_run run, int32_t *samples);

typedef struct {
    plane_shape shape;
    size_t channels; /* so many planes in a row make a frame: 1 to EXACT_MAX_CHANNELS */
    run_mover *move;
    void *argument;
    size_t
        most_bytes; /* unless 0, the writer stops with SVDIMG_UNREACHABLE once it must pass this */
} exact_planes;

/* Appends to the body. Beside that, memory is bounded whatever the shape. */
svdimg_status exact_write(svdimg_context *context, byte_buffer *body, const exact_planes *planes);

/* Takes its bytes off the body, and moves only the planes from `first` up to `end`. */
svdimg_status exact_read(svdimg_context *context, byte_reader *body, const exact_planes *planes,
                         size_t first, size_t end);

#endif
