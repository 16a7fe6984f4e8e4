/* The chunk EXAC: a picture's samples, or what its factors miss of them, in whole steps. */
#ifndef SVDIMG_CONTAINER_EXACT_SAMPLES_H
#define SVDIMG_CONTAINER_EXACT_SAMPLES_H

#include "base/buffer.h"
#include "base/reader.h"

typedef struct {
    const svdimg_image *source;
    const svdimg_image *guess; /* what the factors give; NULL where there are none */
    int tolerance;             /* unless it is 0, what transparency hides is not kept */
    size_t most_bytes;         /* as for exact_planes */
} samples_request;

/* With no guess, alpha goes in too. *squares gets each channel's squared error, in levels. */
svdimg_status samples_write(svdimg_context *context, byte_buffer *body, samples_request request,
                            double squares[SVDIMG_MAX_CHANNELS]);

bool samples_have_alpha(byte_reader body);

/* Adds to the picture's samples if it holds a guess, and otherwise sets them. */
svdimg_status samples_read(svdimg_context *context, byte_reader body, bool guessed,
                           svdimg_image *image);

#endif
