/* The filter that the patch layout ends with. It moves each pixel by a weighted sum of its
 * differences from its neighbours, once as they are and once damped where the first plane shows an
 * edge. So it can smooth ringing, and keep colour from bleeding, without blurring the edge.
 * docs/format.md, "The post-filter". */
#ifndef SVDIMG_PATCH_POST_FILTER_H
#define SVDIMG_PATCH_POST_FILTER_H

#include "base/simd.h"
#include "image/planes.h"

enum { FILTER_REACH = 2, FILTER_TAPS = 8, WEIGHT_UNIT = 256, WEIGHT_LIMIT = 4 * WEIGHT_UNIT };

/* The first plane has no use for the third kind. */
enum { TERM_PLAIN, TERM_DAMPED, TERM_FIRST_PLANE, TERM_KINDS };
enum { FILTER_TERMS = TERM_KINDS * FILTER_TAPS };

typedef struct {
    int32_t weights[MAX_PLANES][FILTER_TERMS]; /* by kind, then tap */
} post_filter;

static inline size_t filter_terms(size_t plane)
{
    return plane ? FILTER_TERMS : TERM_FIRST_PLANE * FILTER_TAPS;
}

/* One row of every plane, with FILTER_REACH pixels around it, up to a whole vector past its end. */
typedef struct {
    size_t planes, width, stride;
    const float *rows[MAX_PLANES];
    float step;
} filter_input;

SIMD_DECLARE(void, post_filter_row,
             (const post_filter *filter, const filter_input *input, float *const *filtered));

/* What each weight multiplies: term t of plane p goes to terms[p] + t * stride. */
SIMD_DECLARE(void, post_filter_terms,
             (const filter_input *input, float *const *terms, size_t stride));

#endif
