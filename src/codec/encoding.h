/* One picture on its way into a container. */
#ifndef SVDIMG_CODEC_ENCODING_H
#define SVDIMG_CODEC_ENCODING_H

#include "container/sink.h"

/* What the steps that both layouts share need of either. */
typedef struct {
    void *self;
    /* Quantises with this step, in sample levels, and sets the header's ranks. */
    svdimg_status (*quantise)(void *self, double step);
    svdimg_status (*render)(void *self, row_sink *sink);
    svdimg_status (*write)(void *self, byte_buffer *body);
} layout_coder;

/* Squared errors are for each channel, on the scale of 0 to 1. */
typedef struct {
    svdimg_context *context;
    const svdimg_image *image;
    container_header header;
    byte_buffer parts[PARTS];
    double energies[SVDIMG_MAX_CHANNELS];
    double truncation_squares[SVDIMG_MAX_CHANNELS], decoded_squares[SVDIMG_MAX_CHANNELS];
    unsigned notices;
    bool choices_held; /* a new step changes neither the whole layout's ranks nor the post-filter */
} encoding;

static inline double channel_total(const double squares[SVDIMG_MAX_CHANNELS])
{
    return squares[0] + squares[1] + squares[2];
}

static inline double sample_count(const encoding *job)
{
    return (double)(job->image->width * job->image->height) * job->image->channels;
}

/* One 8-bit level, in this picture's levels. */
static inline double level_unit(const svdimg_image *image)
{
    return image->depth == 16 ? 257 : 1;
}

/* Refuses the job if these bytes don't fit beside the picture and the usual working memory. */
svdimg_status encoding_admit(const encoding *job, double bytes);

/* Spreads what each plane's truncation leaves out, in squared levels, over the channels. */
void encoding_set_truncation(encoding *job, const double *plane_squares);

/* Sets the decoded squares. Unless NULL, *unrounded gets their total before rounding, in levels. */
svdimg_status encoding_measure(encoding *job, const layout_coder *coder, double *unrounded);

/* Adds the residual, if the file needs one to decode to the very same pixels. */
svdimg_status encoding_make_lossless(encoding *job, const layout_coder *coder);

svdimg_status encoding_write_factors(encoding *job, const layout_coder *coder);

/* The file, from the header and the parts as they stand. */
svdimg_status encoding_assemble(encoding *job, svdimg_bytes *file);

#endif
