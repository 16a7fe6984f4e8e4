/* A *group* is a run of frames that share eigenpictures. Each of its bands is an offset, plus each
 * eigenpicture times a weight. docs/format.md, "Groups". */
#ifndef SVDIMG_STACK_GROUP_H
#define SVDIMG_STACK_GROUP_H

#include "entropy/history.h"
#include "image/planes.h"
#include "stack/file.h"

enum { MAX_GROUP_BANDS = 4096 };
enum { WEIGHT_STEP_BITS = 1, WEIGHT_STEP_LIMIT = 40 << WEIGHT_STEP_BITS };

typedef struct {
    size_t first, frames;
    size_t rank;       /* the eigenpictures that have weights */
    size_t planes;     /* those that are stored: truncating can't part planes that turn together */
    size_t patch_size; /* 8 or 16 */
    bool is_smooth;    /* the weights are stored as wavelet coefficients */
    int32_t step_codes[1 + MAX_PLANES]; /* of the offsets, then of each eigenpicture's weights */
} group_header;

/* Row 0 has the offsets, and row 1 + k the weights of eigenpicture k. Within a row, the bands go
 * channel after channel, so that neighbours are alike. */
typedef struct {
    value_grid grid;
    float *decoded; /* laid out like the grid, but with the bands in their own order */
} group_weights;

static inline size_t stored_column(size_t band, size_t frames, size_t bands)
{
    return band % (bands / frames) * frames + band / (bands / frames);
}

/* The caller frees them even after a failure. */
svdimg_status weights_create(svdimg_context *context, size_t bands, size_t rank,
                             group_weights *weights);
void weights_free(group_weights *weights);

/* From the grid. */
svdimg_status weights_decode(svdimg_context *context, const group_header *header,
                             group_weights *weights);

/* Appends a group, with the eigenpictures' patch body. Of the weights, it takes the header's rank.
 */
svdimg_status group_write(svdimg_context *context, byte_buffer *groups, const group_header *header,
                          const group_weights *weights, const byte_buffer *patches);

/* A walk along a file's groups. */
typedef struct {
    const stack_file *contents;
    byte_reader rest;
    group_header header;
    byte_reader body; /* of that group: its weights, then its eigenpictures */
} group_walk;

static inline group_walk group_walk_start(const stack_file *contents)
{
    return (group_walk){contents, .rest = contents->parts[STACK_GROUPS]};
}

/* False after the last group, and at damage. */
bool group_next(group_walk *walk);

/* Whether a walk that ended found every frame, and no damage. */
svdimg_status group_walk_check(svdimg_context *context, const group_walk *walk);

/* Takes the weights off the group's body. The caller frees them even after a failure. */
svdimg_status weights_read(svdimg_context *context, group_walk *walk, group_weights *weights);

#endif
