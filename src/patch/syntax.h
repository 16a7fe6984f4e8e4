/* The patch layout's factors as bytes. docs/format.md, "The patch layout". */
#ifndef SVDIMG_PATCH_SYNTAX_H
#define SVDIMG_PATCH_SYNTAX_H

#include "patch/factors.h"

svdimg_status patch_factors_write(svdimg_context *context, byte_buffer *body,
                                  const patch_factors *factors);

/* No plane may pass its rank. The caller frees the factors even after a failure. */
svdimg_status patch_factors_read(svdimg_context *context, byte_reader body, plane_shape shape,
                                 size_t side, const size_t *ranks, patch_factors **factors);

#endif
