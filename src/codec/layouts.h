/* The three ways to encode. Each leaves the factors written, and the header and errors set. */
#ifndef SVDIMG_CODEC_LAYOUTS_H
#define SVDIMG_CODEC_LAYOUTS_H

#include "codec/encoding.h"

/* The textbook method: one rank for grey or for R, G and B, from a rank, an error or an energy. */
svdimg_status encode_at_rank(encoding *job, const svdimg_compress_options *options);

/* The whole layout on the picture's own colour axes, with a rank for each plane. */
svdimg_status encode_rotated(encoding *job, const svdimg_compress_options *options);

svdimg_status encode_patches(encoding *job, const svdimg_compress_options *options);

#endif
