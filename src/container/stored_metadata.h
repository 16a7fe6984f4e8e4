/* A picture's metadata as one deflated list. docs/format.md, "Metadata". */
#ifndef SVDIMG_CONTAINER_STORED_METADATA_H
#define SVDIMG_CONTAINER_STORED_METADATA_H

#include "base/buffer.h"
#include "base/reader.h"

/* Writes nothing where there is none. */
svdimg_status metadata_write(svdimg_context *context, byte_buffer *body,
                             const svdimg_metadata *metadata);

/* Appends to the metadata, which the caller frees even after a failure. */
svdimg_status metadata_read(svdimg_context *context, byte_reader body, svdimg_metadata *metadata);

/* A stack's lists are deflated together, since they mostly repeat. The file has so many frames, and
 * the stack that is read takes those from `first` on. */
svdimg_status stack_metadata_write(svdimg_context *context, byte_buffer *body,
                                   const svdimg_stack *stack);
svdimg_status stack_metadata_read(svdimg_context *context, byte_reader body, size_t frames,
                                  size_t first, svdimg_stack *stack);

#endif
