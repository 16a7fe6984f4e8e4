/* Where reconstructed rows go: into a picture, or into a measure of their distance from one. The
 * encoder judges a file by the decoder's own arithmetic, without keeping the pixels. */
#ifndef SVDIMG_CONTAINER_SINK_H
#define SVDIMG_CONTAINER_SINK_H

#include "container/container.h"

typedef struct {
    const container_header *header;
    svdimg_image *picture;                         /* gets the rows; or NULL, and then: */
    const svdimg_image *source;                    /* what they are compared with */
    _Atomic uint64_t squares[SVDIMG_MAX_CHANNELS]; /* in levels */
    /* Unless NULL, gets each row's squared error before rounding. For plain colour axes only. */
    double *unrounded;
} row_sink;

size_t sink_scratch_bytes(const row_sink *sink);

/* Takes row y of every plane. Rows may come in any order, from several threads. */
void sink_row(row_sink *sink, size_t y, float *const *planes, void *scratch);

#endif
