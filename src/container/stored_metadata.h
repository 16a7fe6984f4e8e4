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

#endif
