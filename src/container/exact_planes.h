/* Planes of samples, stored exactly: alpha, and the residual that makes a file lossless.
 * docs/format.md, "Exact planes". */
#ifndef SVDIMG_CONTAINER_EXACT_PLANES_H
#define SVDIMG_CONTAINER_EXACT_PLANES_H

#include "base/buffer.h"
#include "base/reader.h"

svdimg_status alpha_write(svdimg_context *context, byte_buffer *body, const svdimg_image *image);
svdimg_status alpha_read(svdimg_context *context, byte_reader body, svdimg_image *image);

/* What turns the decoded picture into the source. Reading applies it. */
svdimg_status residual_write(svdimg_context *context, byte_buffer *body, const svdimg_image *source,
                             const svdimg_image *decoded);
svdimg_status residual_read(svdimg_context *context, byte_reader body, svdimg_image *image);

#endif
