/* A weighted sum of a pixel's neighbours, in its own plane and in earlier ones. One predicts the
 * sample, and another how far off that will be. */
#ifndef SVDIMG_EXACT_STENCIL_H
#define SVDIMG_EXACT_STENCIL_H

#include "entropy/bits.h"
#include "exact/tile.h"

enum { MAX_TAPS = 47, MAX_SHIFT = 20, WEIGHT_LIMIT = 1 << 22 };

/* How many planes each kind reads, its own included. */
enum { SAMPLE_PLANES = 15, MISS_PLANES = 3 };

typedef enum { STENCIL_SAMPLES, STENCIL_MISSES } stencil_kind;

typedef struct {
    size_t count;
    const float *taps[MAX_TAPS];   /* indexed by the cell of the pixel that they serve */
    int32_t weights[MAX_TAPS + 1]; /* the last is a constant */
    int shift;                     /* the bits that weights have after the point */
} stencil;

/* planes[i] is the plane i before this one. It has no weights yet. */
stencil stencil_over(stencil_kind kind, tile_area tile, float *const *planes, size_t count);

void stencil_write(bit_writer *bits, const stencil *sum);
void stencil_read(bit_reader *bits, stencil *sum);

/* Gives it the weights that best predict these cells, by least squares. */
SIMD_DECLARE(void, stencil_fit, (stencil * sum, tile_area tile, const float *cells));

#endif
