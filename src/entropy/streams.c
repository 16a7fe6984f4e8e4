#include "entropy/streams.h"

#include "base/context.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/sizes.h"

/* What coding a token takes. */
typedef struct {
    uint64_t reciprocal; /* 2^63 over the frequency, rounded up: exact for any state */
    uint16_t start, frequency;
} token_code;

typedef struct {
    stream_filler *fill;
    void *job;
    _Atomic uint64_t running_counts[CONTEXTS * SYMBOLS];
    symbol_counts counts;
    distribution distributions[CONTEXTS];
    token_code codes[CONTEXTS * SYMBOLS];
    struct written_stream {
        stream_writer notes;
        uint64_t state, other_state;
        size_t first_word; /* the words overwrite the tokens, from the end down to here */
    } streams[];
} block_writer;

static size_t token_count(const stream_writer *stream)
{
    return stream->tokens.size / sizeof(uint16_t);
}

static svdimg_status fill_stream(void *argument, size_t index, void *scratch)
{
    block_writer *block = argument;
    stream_writer notes = {.bits.bytes = &notes.plain}; /* on the stack, to share no cache line */
    svdimg_status status = block->fill(block->job, index, &notes, scratch);
    bits_flush(&notes.bits);
    block->streams[index].notes = (stream_writer){.tokens = notes.tokens, .plain = notes.plain};
    if (status != SVDIMG_OK || notes.tokens.failed || notes.plain.failed)
        return status != SVDIMG_OK ? status : SVDIMG_OUT_OF_MEMORY;
    uint32_t counts[CONTEXTS * SYMBOLS] = {0};
    const uint16_t *tokens = (const uint16_t *)notes.tokens.data;
    for (size_t i = 0; i < token_count(&notes); i++)
        counts[tokens[i]]++;
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        if (counts[i])
            block->running_counts[i] += counts[i];
    return SVDIMG_OK;
}

static svdimg_status code_stream(void *argument, size_t index, void *scratch)
{
    (void)scratch;
    block_writer *block = argument;
    struct written_stream *stream = &block->streams[index];
    uint16_t *tokens = (uint16_t *)stream->notes.tokens.data;
    size_t first_word = token_count(&stream->notes);
    uint64_t next_state = STATE_FLOOR, state = STATE_FLOOR;
    for (size_t i = first_word; i-- > 0;) {
        token_code code = block->codes[tokens[i]];
        /* The word is always stored and kept only if due, as a branch could not be predicted.
         * It overwrites a token that has already been coded. */
        bool full = state >= code.frequency * ((uint64_t)STATE_FLOOR >> PRECISION << 16);
        tokens[first_word - 1] = htole16((uint16_t)state);
        first_word -= full;
        state >>= 16 * full;
        uint64_t quotient =
            (uint64_t)(__extension__(unsigned __int128)(2 * state) * code.reciprocal >> 64);
        uint64_t coded = state + code.start + quotient * ((1u << PRECISION) - code.frequency);
        state = next_state;
        next_state = coded;
    }
    stream->state = next_state;
    stream->other_state = state;
    stream->first_word = first_word;
    return SVDIMG_OK;
}

static void set_codes(block_writer *block)
{
    for (size_t i = 0; i < COUNT_OF(block->codes); i++)
        if (block->counts[i / SYMBOLS][i % SYMBOLS]) {
            const uint16_t *starts = block->distributions[i / SYMBOLS].starts + i % SYMBOLS;
            uint16_t frequency = (uint16_t)(starts[1] - starts[0]);
            block->codes[i] =
                (token_code){(uint64_t)INT64_MAX / frequency + 1, starts[0], frequency};
        }
}

static svdimg_status write_streams(svdimg_context *context, byte_buffer *body, block_writer *block,
                                   size_t streams, size_t scratch_bytes)
{
    TRY(parallel_for(context, streams, scratch_bytes, fill_stream, block));
    for (size_t i = 0; i < COUNT_OF(block->running_counts); i++)
        block->counts[i / SYMBOLS][i % SYMBOLS] = block->running_counts[i];
    bit_writer bits = {.bytes = body};
    distributions_write(&bits, block->counts, block->distributions);
    bits_flush(&bits);
    set_codes(block);
    TRY(parallel_for(context, streams, 0, code_stream, block));
    for (size_t i = 0; i < streams; i++) {
        struct written_stream *stream = &block->streams[i];
        size_t words = token_count(&stream->notes) - stream->first_word;
        buffer_varint(body, words);
        buffer_varint(body, stream->notes.plain.size);
        buffer_integer(body, stream->state, STATE_BYTES);
        buffer_integer(body, stream->other_state, STATE_BYTES);
        if (words)
            buffer_append(body, stream->notes.tokens.data + 2 * stream->first_word, 2 * words);
        buffer_append(body, stream->notes.plain.data, stream->notes.plain.size);
        buffer_free(&stream->notes.tokens);
    }
    return body->failed ? FAIL_MEMORY(context) : SVDIMG_OK;
}

svdimg_status block_write(svdimg_context *context, byte_buffer *body, size_t streams,
                          size_t scratch_bytes, stream_filler *fill, void *job)
{
    block_writer *block = allocate_zeroed(1, sizeof *block + streams * sizeof *block->streams);
    if (!block)
        return FAIL_MEMORY(context);
    block->fill = fill;
    block->job = job;
    svdimg_status status = write_streams(context, body, block, streams, scratch_bytes);
    for (size_t i = 0; i < streams; i++) {
        buffer_free(&block->streams[i].notes.tokens);
        buffer_free(&block->streams[i].notes.plain);
    }
    release(block);
    return status;
}

typedef struct {
    stream_parser *parse;
    void *job;
    distribution distributions[CONTEXTS];
    stream_reader streams[];
} block_reader;

static svdimg_status parse_stream(void *argument, size_t index, void *scratch)
{
    const block_reader *block = argument;
    stream_reader stream = block->streams[index];
    TRY(block->parse(block->job, index, &stream, scratch));
    bool used_up = stream.state == STATE_FLOOR && stream.other_state == STATE_FLOOR &&
                   stream.words_read == stream.word_count &&
                   divide_up(stream.bits.position, 8) == stream.bits.size;
    return !stream_failed(&stream) && (used_up || stream.abandoned) ? SVDIMG_OK : SVDIMG_DAMAGED;
}

svdimg_status block_read(svdimg_context *context, byte_reader *body, size_t streams,
                         size_t scratch_bytes, stream_parser *parse, void *job)
{
    block_reader *block = allocate(1, sizeof *block + streams * sizeof *block->streams);
    if (!block)
        return FAIL_MEMORY(context);
    block->parse = parse;
    block->job = job;
    bit_reader bits = bits_of(*body);
    distributions_read(&bits, block->distributions);
    bits_finish(&bits, body);
    for (size_t i = 0; i < streams; i++) {
        size_t words = read_varint(body), plain_bytes = read_varint(body);
        stream_reader *stream = &block->streams[i];
        *stream = (stream_reader){.distributions = block->distributions};
        stream->state = read_little_endian(body, STATE_BYTES);
        stream->other_state = read_little_endian(body, STATE_BYTES);
        stream->words = read_bytes(body, 2 * words);
        stream->word_count = words;
        stream->bits = bits_of(read_part(body, plain_bytes));
    }
    svdimg_status status;
    if (body->failed)
        status = FAIL_DAMAGED(context);
    else
        status = parallel_for(context, streams, scratch_bytes, parse_stream, block);
    release(block);
    return status;
}
