/* What a coder's last quantising comes to: its error, what would make it exact, and its file. */
#ifndef SVDIMG_CODEC_OUTCOME_H
#define SVDIMG_CODEC_OUTCOME_H

#include "codec/encode.h"

/* By the decoder's own arithmetic, without keeping the pixels. Only plain colour axes can give the
 * error before rounding. */
svdimg_status measure_error(const encode_request *request, plane_coder *coder, bool unrounded,
                            decoded_error *error);

/* Writes nothing if the decoded pixels are exact already. */
svdimg_status write_residual(const encode_request *request, plane_coder *coder,
                             byte_buffer *residual);

/* It borrows the bytes of both. */
container contents_of(const encode_request *request, const coded_planes *coded);

#endif
