#include "exact/listed.h"

#include "base/memory.h"
#include "exact/exact.h"
#include "exact/tile.h"

#include <libdeflate.h>

enum {
    MOST_PIXELS = TILE_WIDTH * TILE_HEIGHT,
    MOST_COLOURS = MOST_PIXELS / 4,
    BYTE_COLOURS = 256,
    SLOT_BITS = 15,
    MOST_SAMPLE_BYTES = 4,
    MOST_BYTES = 2 * MOST_PIXELS + MOST_COLOURS * EXACT_MAX_CHANNELS * MOST_SAMPLE_BYTES + 4,
    QUICK_LEVEL = 1,
    QUICK_SLACK = 1000,
    THOROUGH_LEVEL = 9,
};

typedef struct {
    size_t count;
    uint16_t slots[1 << SLOT_BITS]; /* a hash table of places, from 1 */
    uint16_t first_pixel[MOST_COLOURS + 1];
    uint16_t places[MOST_PIXELS]; /* 0 where a colour first appears */
} colour_list;

static bool same_colour(tile_samples tile, size_t a, size_t b)
{
    int32_t differences = 0;
    for (size_t c = 0; c < tile.channels; c++)
        differences |= tile.samples[c * tile.pixels + a] ^ tile.samples[c * tile.pixels + b];
    return !differences;
}

/* A list of many colours pays only where they come in runs. This lets a photo fail early. */
static size_t most_colours(tile_samples tile)
{
    size_t repeats = 0, looked_at = 0;
    for (size_t i = 1; i < tile.pixels; i += 7, looked_at++)
        repeats += same_colour(tile, i, i - 1);
    return 4 * repeats > looked_at ? MOST_COLOURS : BYTE_COLOURS;
}

/* False if there are too many. */
static bool list_colours(tile_samples tile, colour_list *list)
{
    size_t most = most_colours(tile);
    for (size_t i = 0; i < tile.pixels; i++) {
        uint32_t hash = 0;
        for (size_t c = 0; c < tile.channels; c++)
            hash = (hash + (uint32_t)tile.samples[c * tile.pixels + i]) * 2654435761u;
        size_t slot = hash >> (32 - SLOT_BITS);
        while (list->slots[slot] && !same_colour(tile, i, list->first_pixel[list->slots[slot]]))
            slot = (slot + 1) % COUNT_OF(list->slots);
        list->places[i] = list->slots[slot];
        if (list->places[i])
            continue;
        if (list->count == most)
            return false;
        list->slots[slot] = (uint16_t)++list->count;
        list->first_pixel[list->count] = (uint16_t)i;
    }
    return true;
}

static size_t place_bytes(size_t colours)
{
    return colours > BYTE_COLOURS ? 2 : 1;
}

/* Each channel is stored as its step from the one before, which in greys is 0. */
static void spell_out(byte_buffer *text, tile_samples tile, const colour_list *list)
{
    buffer_varint(text, list->count);
    for (size_t colour = 1; colour <= list->count; colour++)
        for (size_t c = 0; c < tile.channels; c++) {
            const int32_t *sample = tile.samples + c * tile.pixels + list->first_pixel[colour];
            int32_t step = *sample - (c ? *(sample - tile.pixels) : 0);
            buffer_varint(text, (uint64_t)(step > 0 ? 2 * step - 1 : -2 * step));
        }
    size_t bytes = place_bytes(list->count);
    uint8_t *next = buffer_extend(text, tile.pixels * bytes);
    for (size_t i = 0; next && i < tile.pixels; i++)
        for (size_t byte = 0; byte < bytes; byte++) /* a byte's place 256 becomes 0 */
            *next++ = (uint8_t)(list->places[i] >> 8 * byte);
}

static void deflate_within(byte_buffer *out, const byte_buffer *text, int level, size_t limit)
{
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(level);
    out->size = 0;
    out->failed |= text->failed || !compressor;
    if (buffer_extend(out, limit))
        out->size =
            libdeflate_deflate_compress(compressor, text->data, text->size, out->data, limit);
    libdeflate_free_compressor(compressor);
}

void listed_write(byte_buffer *out, tile_samples tile, size_t limit)
{
    colour_list *list = allocate_zeroed(1, sizeof *list);
    byte_buffer text = {0};
    out->failed |= !list;
    if (list && list_colours(tile, list)) {
        spell_out(&text, tile, list);
        /* A quick try shows whether a thorough one has a chance. */
        deflate_within(out, &text, QUICK_LEVEL, limit + limit / 4 + QUICK_SLACK);
        if (out->size)
            deflate_within(out, &text, THOROUGH_LEVEL, limit);
    }
    buffer_free(&text);
    release(list);
}

typedef struct {
    uint8_t text[MOST_BYTES];
    int32_t colours[MOST_COLOURS][EXACT_MAX_CHANNELS];
} list_reader;

static bool read_text(byte_reader text, list_reader *list, tile_samples tile)
{
    size_t count = read_varint(&text), seen = 0, bytes = place_bytes(count);
    if (count > MOST_COLOURS)
        return false;
    for (size_t colour = 0; colour < count; colour++) {
        int64_t sample = 0;
        for (size_t c = 0; c < tile.channels; c++) {
            int64_t code = (int64_t)read_varint(&text);
            sample += code % 2 ? code / 2 + 1 : -code / 2;
            if (sample < -EXACT_LIMIT || sample > EXACT_LIMIT)
                return false;
            list->colours[colour][c] = (int32_t)sample;
        }
    }
    if (text.left != tile.pixels * bytes)
        return false;
    for (size_t i = 0; i < tile.pixels; i++) {
        size_t place = bytes == 1 ? text.data[i] : text.data[2 * i] + 256u * text.data[2 * i + 1];
        if (!place)
            place = seen < count ? ++seen : count;
        if (!place || place > seen)
            return false;
        for (size_t c = 0; c < tile.channels; c++)
            tile.samples[c * tile.pixels + i] = list->colours[place - 1][c];
    }
    return true;
}

svdimg_status listed_read(byte_reader bytes, tile_samples tile)
{
    list_reader *list = allocate(1, sizeof *list);
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    svdimg_status status = SVDIMG_OUT_OF_MEMORY;
    size_t size;
    if (list && inflater)
        status =
            !bytes.failed &&
                    libdeflate_deflate_decompress(inflater, bytes.data, bytes.left, list->text,
                                                  sizeof list->text, &size) == LIBDEFLATE_SUCCESS &&
                    read_text(reader_of(list->text, size), list, tile)
                ? SVDIMG_OK
                : SVDIMG_DAMAGED;
    libdeflate_free_decompressor(inflater);
    release(list);
    return status;
}
