/* From a picture and a target to coded planes. Squared errors here are in levels. */
#ifndef SVDIMG_CODEC_ENCODE_H
#define SVDIMG_CODEC_ENCODE_H

#include "codec/range.h"
#include "container/container.h"
#include "image/planes.h"

/* Shares of the work. Solving takes half of it in the whole layout, and little in the other. */
static const double PROGRESS_PREPARED = 0.05, PROGRESS_SURVEYED = 0.2, PROGRESS_SOLVED = 0.55,
                    PROGRESS_QUANTISED = 0.85;

/* In squared levels for each sample: what rounding to levels adds. */
static const double ROUNDING_NOISE = 1.0 / 12;

/* What is asked for. The steps only read it. */
typedef struct {
    svdimg_context *context;
    svdimg_target target;
    double value;
    picture_planes
        picture;         /* it has alpha only if hidden pixels were filled, and count for nothing */
    plane_source planes; /* of that picture */
    bool grey_as_colour; /* the picture is grey, and stands for three equal channels */
    sample_range range;
    float eye_unit;     /* of patch/eye.h; 0 where the least squared error is wanted */
    double samples;     /* that count in the error */
    double error_limit; /* what the squared error must stay under; may be infinite */
    double energy;      /* the sum of the squared samples */
    container frame;    /* the file, but for what coded_planes holds */
} encode_request;

typedef struct {
    double channels[SVDIMG_MAX_CHANNELS], total;
    double unrounded; /* the total before rounding to levels, where that was asked for */
} decoded_error;

/* The caller frees the buffers even after a failure. */
typedef struct {
    kept_layers kept;
    byte_buffer factors, residual;
    decoded_error error;
    unsigned notices;
} coded_planes;

/* The textbook method: one rank for grey or for R, G and B, from a rank, an error or an energy. */
svdimg_status encode_at_rank(const encode_request *request, coded_planes *coded);

/* Either layout, at the quantiser step that meets a quality, a PSNR, an error or a size. */
svdimg_status encode_at_step(const encode_request *request, coded_planes *coded);

#endif
