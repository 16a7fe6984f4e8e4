/* From a stack and a target to its groups. Squared errors here are in the samples' own units. */
#ifndef SVDIMG_CODEC_STACK_REQUEST_H
#define SVDIMG_CODEC_STACK_REQUEST_H

#include "stack/figures.h"
#include "stack/file.h"

/* What is asked for. The steps only read it. */
typedef struct {
    svdimg_context *context;
    const svdimg_stack *stack;
    svdimg_target target;
    double value;
    /* The most that may be: the squared error; for a size, the groups' bytes; for a quality, each
     * frame's own_range_error(), over the square of its detail's share. */
    double limit;
    const tally *tallies; /* of each band */
    tally all;
    const double *detail_shares; /* for a quality: of each frame's range */
    stack_file contents;         /* the file, but for its samples */
} stack_request;

/* The caller gives room for each frame's misfit, and frees the body even after a failure. */
typedef struct {
    byte_buffer body;
    misfit *misfits;
    bool is_met; /* if not, this is the nearest that groups come to the target */
} coded_stack;

svdimg_status encode_groups(const stack_request *request, coded_stack *coded);

#endif
