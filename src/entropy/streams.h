/* A coded block: distributions, and independent streams that share them. Each stream is static rANS
 * for the symbols, and plain bits for the rest. docs/format.md, "Coded blocks". */
#ifndef SVDIMG_ENTROPY_STREAMS_H
#define SVDIMG_ENTROPY_STREAMS_H

#include "entropy/distributions.h"

/* Each of the coder's two states stays from STATE_FLOOR up to 2^16 times that. */
enum { STATE_FLOOR = 1 << 24, STATE_BYTES = 5 };

/* rANS codes backwards, and the distributions depend on every symbol, so a writer first only
 * lists the symbols. */
typedef struct {
    byte_buffer tokens; /* a uint16_t for each symbol: its context times SYMBOLS, plus itself */
    byte_buffer plain;
    bit_writer bits; /* into `plain` */
} stream_writer;

typedef struct {
    const distribution *distributions;
    uint64_t state, other_state; /* symbols take turns, so that two can be under way at once */
    const uint8_t *words;
    size_t word_count, words_read; /* reading past the last gives zeros */
    bit_reader bits;
    bool abandoned; /* the parser needs no more of it */
} stream_reader;

/* Fills stream `index`. */
typedef svdimg_status stream_filler(void *job, size_t index, stream_writer *stream, void *scratch);

/* Takes stream `index` apart. Damage may simply be left in the reader. */
typedef svdimg_status stream_parser(void *job, size_t index, stream_reader *stream, void *scratch);

/* Both work on the streams in parallel. Reading refuses a stream that is neither abandoned nor used
 * up exactly. */
svdimg_status block_write(svdimg_context *context, byte_buffer *body, size_t streams,
                          size_t scratch_bytes, stream_filler *fill, void *job);
svdimg_status block_read(svdimg_context *context, byte_reader *body, size_t streams,
                         size_t scratch_bytes, stream_parser *parse, void *job);

static inline unsigned read_symbol(stream_reader *stream, size_t number)
{
    const distribution *chosen = &stream->distributions[number];
    uint32_t slot = stream->state & ((1 << PRECISION) - 1);
    unsigned symbol = chosen->lookup[slot >> (PRECISION - LOOKUP_BITS)];
    while (__builtin_expect(slot >= chosen->starts[symbol + 1], 0))
        symbol++;
    uint64_t start = chosen->starts[symbol];
    uint64_t state =
        (chosen->starts[symbol + 1] - start) * (stream->state >> PRECISION) + (slot - start);
    if (state < STATE_FLOOR) {
        uint16_t word = 0;
        if (stream->words_read < stream->word_count)
            memcpy(&word, stream->words + 2 * stream->words_read, sizeof word);
        state = state << 16 | le16toh(word);
        stream->words_read++;
    }
    stream->state = stream->other_state;
    stream->other_state = state;
    return symbol;
}

/* Lets a parser give up early on a stream that has run dry. */
static inline bool stream_failed(const stream_reader *stream)
{
    return stream->words_read > stream->word_count || bits_overran(&stream->bits);
}

#endif
