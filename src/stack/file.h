/* The chunks of a container that holds a stack. docs/format.md, "Stacks". */
#ifndef SVDIMG_STACK_FILE_H
#define SVDIMG_STACK_FILE_H

#include "container/container.h"
#include "stack/runs.h"

/* The chunks after the header, in the order that they are written. A file has groups or levels. */
typedef enum {
    STACK_GROUPS,
    STACK_LEVELS,
    STACK_MENDS,
    STACK_GAPS,
    STACK_ALPHA,
    STACK_METADATA,
    STACK_PARTS
} stack_part;

typedef struct {
    svdimg_stack shape; /* with no samples and no metadata */
    bool lossless;
    bool has_own_spans;             /* one for each frame, and not one for all */
    byte_reader spans;              /* as append_span() writes them */
    byte_reader parts[STACK_PARTS]; /* borrowed; an absent part has no bytes */
    byte_reader chunks;             /* of a file that was read: writing copies unknown ones */
} stack_file;

svdimg_status stack_file_write(svdimg_context *context, const stack_file *contents,
                               svdimg_bytes *file);

/* Checks the framing, the checksum and the header. */
svdimg_status stack_file_read(svdimg_context *context, const void *data, size_t size,
                              stack_file *contents);

void append_span(byte_buffer *spans, svdimg_entry_type type, span limits);
span span_of_frame(const stack_file *contents, size_t frame);

void append_double(byte_buffer *body, double number);
double read_double(byte_reader *body);

#endif
