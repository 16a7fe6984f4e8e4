/* The framing that containers and models share: a magic number, a version, chunks, and an end
 * chunk with the checksum. docs/format.md, "Chunks". */
#ifndef SVDIMG_CONTAINER_CHUNKS_H
#define SVDIMG_CONTAINER_CHUNKS_H

#include "base/buffer.h"
#include "base/reader.h"

enum { MAGIC_BYTES = 4, TAG_BYTES = 4 };

typedef struct {
    const char *name; /* for messages: "svdimg container" */
    uint8_t magic[MAGIC_BYTES];
    uint8_t version; /* the newest that is read, and the one that is written */
} file_kind;

typedef struct {
    char tag[TAG_BYTES + 1];
    byte_reader body;
} chunk;

void chunks_write_start(byte_buffer *file, const file_kind *kind);

/* A reader that does not know a tag refuses the file, unless the tag starts in lower case. Takes
 * the body's failure over, if it has one. */
void chunk_write(byte_buffer *file, const char *tag, const byte_buffer *body);

void chunks_write_end(byte_buffer *file);

bool chunks_have_magic(const void *data, size_t size, const file_kind *kind);

/* Checks the magic number, the version, every checksum and the end. The reader then yields the
 * chunks before the end. */
svdimg_status chunks_open(svdimg_context *context, const void *data, size_t size,
                          const file_kind *kind, byte_reader *chunks);

/* False when none is left. */
bool chunk_next(byte_reader *chunks, chunk *next);

bool chunk_is(const chunk *part, const char *tag);

/* The tags of a file's *parts*: chunks that come once at most, and are never empty. */
typedef struct {
    const char *const *tags;
    size_t count;
} chunk_list;

/* Sets the bodies of the parts that are there, and skips what may be skipped. */
svdimg_status chunks_read_parts(svdimg_context *context, byte_reader chunks, chunk_list list,
                                byte_reader *parts);

/* Writes the parts that have bytes, and then those of the `others` that are no parts. */
void chunks_write_parts(byte_buffer *file, chunk_list list, const byte_reader *parts,
                        byte_reader others);

#endif
