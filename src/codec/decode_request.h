/* What a caller asks to decode. */
#ifndef SVDIMG_CODEC_DECODE_REQUEST_H
#define SVDIMG_CODEC_DECODE_REQUEST_H

#include "svdimg.h"

/* Zero in a field means all. */
typedef struct {
    size_t rank, fit, frame;
} decode_request;

svdimg_status decode_request_from(svdimg_context *context, const svdimg_options *options,
                                  decode_request *asked);

#endif
