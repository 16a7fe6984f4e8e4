/* The patch layout's factors as bytes. docs/format.md, "The patch layout". */
#ifndef SVDIMG_PATCH_SYNTAX_H
#define SVDIMG_PATCH_SYNTAX_H

#include "patch/factors.h"

svdimg_status patch_factors_write(svdimg_context *context, byte_buffer *body,
                                  const patch_factors *factors);

/* What a file says of its patches outside their body. */
typedef struct {
    int version; /* of the format */
    plane_shape shape;
    size_t side;
    const size_t *ranks; /* that no plane may pass; NULL to read the means alone */
} patch_header;

/* The caller frees the factors even after a failure. */
svdimg_status patch_factors_read(svdimg_context *context, byte_reader body, patch_header header,
                                 patch_factors **factors);

#endif
