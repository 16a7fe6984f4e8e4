/* The quantised layers of the whole layout. docs/format.md, "The whole layout". */
#ifndef SVDIMG_WHOLE_SYNTAX_H
#define SVDIMG_WHOLE_SYNTAX_H

#include "container/container.h"
#include "entropy/values.h"
#include "image/planes.h"
#include "kernels/layers.h"

enum { GAIN_BITS = 4, GAIN_LIMIT = 60 << GAIN_BITS };

/* Layer k is gain times left times right^T, where each vector is stored as wavelet coefficients. */
typedef struct {
    size_t rank; /* the layers stored; the rest of the header's rank are zero */
    size_t lengths[SIDES];
    bool cut_short;         /* the file holds more than were read */
    int32_t *gains;         /* geometric codes */
    int32_t *values[SIDES]; /* padded with zeros to padded_stride() */
} quantised_layers;

typedef struct {
    size_t count;
    quantised_layers planes[SVDIMG_MAX_CHANNELS];
} whole_factors;

static inline int32_t *quantised_vector(const quantised_layers *layers, layer_side side, size_t k)
{
    return layers->values[side] + k * padded_stride(layers->lengths[side]);
}

/* Leaves the values unset. Here and on reading, the caller frees them even after a failure. */
svdimg_status whole_factors_create(svdimg_context *context, plane_shape shape, const size_t *ranks,
                                   whole_factors *factors);
void whole_factors_free(whole_factors *factors);

svdimg_status whole_factors_write(svdimg_context *context, byte_buffer *body,
                                  const whole_factors *factors);

/* At most `most` layers of each plane. Refuses more work than the settings allow, before it does
 * any. */
svdimg_status whole_factors_read(svdimg_context *context, const container *contents, size_t most,
                                 whole_factors *factors);

#endif
