/* Rows of quantised values, each coded by how large it is expected to be. docs/format.md, "Rows".
 *
 * The quantiser is trellis-coded. Each column has a state, which its values move on. In an even
 * state a value is even, and in an odd state it is odd or 0. */
#ifndef SVDIMG_ENTROPY_VALUES_H
#define SVDIMG_ENTROPY_VALUES_H

#include "base/simd.h"

#include "entropy/streams.h"

enum {
    TRELLIS_STATES = 8,
    GROUP = 16,                    /* values that one symbol can declare 0 */
    EXPECTED_UNIT = 256,           /* an expected magnitude of 1 */
    MAGNITUDE_CAP = (1 << 14) - 1, /* for what goes into an expectation */
};

/* A shift register with feedback: Ungerboeck's code of eight states. */
static inline int next_state(int state, int parity)
{
    return (state >> 1) ^ (state & 1 ? 5 : 0) ^ (parity ? 2 : 0);
}

static inline int32_t capped_magnitude(int32_t value)
{
    int32_t magnitude = value < 0 ? -value : value;
    return magnitude < MAGNITUDE_CAP ? magnitude : MAGNITUDE_CAP;
}

/* What the values to the left add to an expectation: after each, the carry becomes
 * carry * decay / 16 + magnitude * weight. A weight of 0 spares each symbol the wait for the one
 * before. */
typedef struct {
    int32_t weight, decay;
} carry_rule;

/* Every array is padded to a whole group. */
typedef struct {
    size_t count;
    const int32_t *expected; /* from everything but the values to the left; 0 in the padding */
    const uint8_t *states;
    carry_rule carry;
} row_model;

/* The padding of the values is 0: the writer needs it so, and the reader makes it so. */
SIMD_DECLARE(void, write_row,
             (stream_writer * stream, const row_model *model, const int32_t *values));
SIMD_DECLARE(void, read_row, (stream_reader * stream, const row_model *model, int32_t *values));

SIMD_DECLARE(void, advance_states, (uint8_t * states, const int32_t *values, size_t count));

#endif
