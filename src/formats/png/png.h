/* The parts of the PNG reader and writer. */
#ifndef SVDIMG_FORMATS_PNG_PNG_H
#define SVDIMG_FORMATS_PNG_PNG_H

#include "base/simd.h"
#include "formats/common/job.h"

#define PNG_SIGNATURE "\x89PNG\r\n\x1a\n"

/* The bits of a colour type. */
enum { PNG_INDEXED = 1, PNG_COLOUR = 2, PNG_ALPHA = 4 };

typedef struct {
    size_t width, height;
    int bits, colour_type;
    bool interlaced;
} png_header;

typedef struct {
    char type[5];
    byte_reader body;
    bool intact; /* the checksum agrees */
} png_chunk;

/* Whether its type is one of these, which spaces keep apart. */
static inline bool png_is(const png_chunk *chunk, const char *types)
{
    return strstr(types, chunk->type) != NULL;
}

/* False where the file ends first. */
bool png_next_chunk(byte_reader *file, png_chunk *chunk);

/* What is appended between these two is the chunk's body. */
size_t png_begin_chunk(byte_buffer *file, const char *type);
void png_end_chunk(byte_buffer *file, size_t begun);

void png_append_chunk(byte_buffer *file, const char *type, const void *body, size_t size);

/* The signature and IHDR. */
void png_append_header(byte_buffer *file, png_header header);

/* For any chunk that the pixels don't depend on. */
void png_read_metadata(picture_job *job, const png_chunk *chunk);
void png_write_metadata(picture_job *job, byte_buffer *file);

/* Subtracts Paeth's prediction from `size` bytes, with `step` bytes from one pixel to the next. */
SIMD_DECLARE(void, filter_row,
             (const uint8_t *row, const uint8_t *above, size_t size, size_t step,
              uint8_t *filtered));

#endif
