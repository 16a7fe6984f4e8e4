/* The targets that a quantiser step meets, in either layout. */
#ifndef SVDIMG_CODEC_TARGETS_H
#define SVDIMG_CODEC_TARGETS_H

#include "codec/encoding.h"

/* The step of a quality, or a guess at the step of another target. */
double first_step(const encoding *job, const svdimg_compress_options *options);

/* The most that the decoded squares may add up to, for a PSNR or an error target. */
double allowed_squares(const encoding *job, const svdimg_compress_options *options);

/* Searches from this step on. Leaves the factors written and the decoded squares measured. */
svdimg_status meet_target(encoding *job, const layout_coder *coder,
                          const svdimg_compress_options *options, double step);

#endif
