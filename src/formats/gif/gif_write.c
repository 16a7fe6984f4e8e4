#include "formats/gif/gif_write.h"

#include "base/memory.h"
#include "formats/common/bytes.h"
#include "formats/gif/palette.h"

enum { INDEX_BITS = 8, CLEAR = 256, END = 257, CODES = 4096, BLOCK_BYTES = 255, SLOT_BITS = 14 };

/* LZW. A string is an earlier one and an index more; each slot holds those two above its code. */
typedef struct {
    byte_buffer *file;
    uint32_t slots[1 << SLOT_BITS], last_code, pending;
    int pending_bits;
    uint8_t block[1 + BLOCK_BYTES]; /* its length, then its bytes */
} string_coder;

static void end_block(string_coder *coder)
{
    buffer_append(coder->file, coder->block, 1 + (size_t)coder->block[0]);
    coder->block[0] = 0;
}

static void put_bits(string_coder *coder, uint32_t value, int bits)
{
    coder->pending |= value << coder->pending_bits;
    for (coder->pending_bits += bits; coder->pending_bits >= 8; coder->pending_bits -= 8) {
        if (coder->block[0] == BLOCK_BYTES)
            end_block(coder);
        coder->block[++coder->block[0]] = (uint8_t)coder->pending;
        coder->pending >>= 8;
    }
}

/* With as many bits as the highest code so far needs. */
static void put_code(string_coder *coder, uint32_t code)
{
    put_bits(coder, code, 32 - __builtin_clz(coder->last_code));
}

static void forget_strings(string_coder *coder)
{
    put_code(coder, CLEAR);
    memset(coder->slots, 0, sizeof coder->slots);
    coder->last_code = END;
}

static void code_indices(string_coder *coder, const uint8_t *indices, size_t count)
{
    coder->last_code = END;
    forget_strings(coder);
    uint32_t string = indices[0];
    for (size_t i = 1; i < count; i++) {
        uint32_t key = string << INDEX_BITS | indices[i];
        uint32_t slot = key * 2654435761u >> (32 - SLOT_BITS);
        while (coder->slots[slot] && coder->slots[slot] / CODES != key)
            slot = (slot + 1) % (1 << SLOT_BITS);
        if (coder->slots[slot]) {
            string = coder->slots[slot] % CODES;
            continue;
        }
        put_code(coder, string);
        coder->slots[slot] = key * CODES + ++coder->last_code;
        if (coder->last_code == CODES - 1)
            forget_strings(coder);
        string = indices[i];
    }
    put_code(coder, string);
    coder->last_code++; /* the reader expects one more string here too */
    put_code(coder, END);
    put_bits(coder, 0, 7);
    end_block(coder);
    end_block(coder);
}

void gif_begin(byte_buffer *file, size_t width, size_t height)
{
    buffer_text(file, "GIF89a");
    buffer_integer(file, width, 2);
    buffer_integer(file, height, 2);
    buffer_append(file, LITERAL("\x70\0\0")); /* 8 bits a channel, and no shared palette */
    buffer_append(file, LITERAL("!\xff\x0bNETSCAPE2.0\3\1\0\0\0"));
}

void gif_append_frame(byte_buffer *file, const svdimg_image *picture, unsigned hundredths)
{
    size_t pixels = picture->width * picture->height;
    string_coder *coder = allocate_zeroed(1, sizeof *coder);
    uint8_t *indices = allocate(pixels, 1);
    palette chosen;
    if (coder && indices && choose_palette(picture, &chosen, indices)) {
        buffer_append(file, LITERAL("!\xf9\4\4")); /* the frame stays until the next covers it */
        buffer_integer(file, hundredths, 2);
        buffer_append(file, LITERAL("\0\0,\0\0\0\0")); /* no transparency; at the top left */
        buffer_integer(file, picture->width, 2);
        buffer_integer(file, picture->height, 2);
        buffer_text(file, "\x87"); /* a palette of 256 follows */
        buffer_append(file, chosen.colours, sizeof chosen.colours);
        buffer_integer(file, INDEX_BITS, 1);
        coder->file = file;
        code_indices(coder, indices, pixels);
    } else {
        file->failed = true;
    }
    release(coder);
    release(indices);
}

void gif_end(byte_buffer *file)
{
    buffer_text(file, ";");
}
