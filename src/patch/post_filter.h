/* The filter that the patch layout ends with. It moves each pixel by a weighted sum of its
 * differences from its neighbours, once as they are and once damped where the first plane shows an
 * edge. So it can smooth ringing, and keep colour from bleeding, without blurring the edge.
 * docs/format.md, "The post-filter". */
#ifndef SVDIMG_PATCH_POST_FILTER_H
#define SVDIMG_PATCH_POST_FILTER_H

#include "base/simd.h"

#include <stdbool.h>
#include <stddef.h>

enum { FILTER_REACH = 2, FILTER_TAPS = 8, WEIGHT_UNIT = 256, WEIGHT_LIMIT = 4 * WEIGHT_UNIT };

/* The first plane has no use for the third kind. */
enum { TERM_PLAIN, TERM_DAMPED, TERM_FIRST_PLANE, TERM_KINDS };
enum { FILTER_TERMS = TERM_KINDS * FILTER_TAPS };

/* In 8ths of a step. A difference of this size is an edge, unless the file says otherwise. */
enum { PLAIN_EDGE = 12, EDGE_LIMIT = 256 };

typedef struct {
    int32_t weights[FILTER_TERMS]; /* by kind, then tap */
} plane_filter;

static inline size_t filter_terms(size_t plane)
{
    return plane ? FILTER_TERMS : TERM_FIRST_PLANE * FILTER_TAPS;
}

typedef struct {
    size_t first, end;
} term_range;

/* A lean filter has only damped terms, and of those only the far ones after the first plane. It
 * takes half the time, and does nearly as much for the eye. */
static inline term_range terms_of(size_t plane, bool lean)
{
    size_t damped = TERM_DAMPED * FILTER_TAPS;
    return lean ? (term_range){damped + (plane ? FILTER_TAPS / 2 : 0), damped + FILTER_TAPS}
                : (term_range){0, filter_terms(plane)};
}

/* One row of every plane, with FILTER_REACH pixels around it, up to a whole vector past its end. */
typedef struct {
    size_t planes, width;
    size_t stride, apart; /* from row to row, and from plane to plane */
    const float *first;
    const float *sharpness; /* for each zone along the row: 1 over the height of an edge */
    const float *limits;    /* for each zone: the most that a pixel may move */
} filter_input;

SIMD_DECLARE(void, post_filter_row,
             (const plane_filter *filters, const filter_input *input, float *const *filtered));

/* What those weights of a plane multiply, in rows that are `stride` apart. */
SIMD_DECLARE(void, post_filter_terms,
             (const filter_input *input, size_t plane, term_range range, float *terms,
              size_t stride));

#endif
