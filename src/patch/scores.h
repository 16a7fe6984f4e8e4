/* The patch layout's scores as a coded block, with a stream for each stripe. docs/format.md,
 * "Scores". */
#ifndef SVDIMG_PATCH_SCORES_H
#define SVDIMG_PATCH_SCORES_H

#include "patch/factors.h"

svdimg_status scores_write(svdimg_context *context, byte_buffer *body,
                           const patch_factors *factors);

/* The means must be decoded first. */
svdimg_status scores_read(svdimg_context *context, byte_reader *body, const size_t *ranks,
                          patch_factors *factors);

#endif
