/* Planes of floats, a row at a time: all that a layout knows of what it codes. */
#ifndef SVDIMG_IMAGE_PLANES_H
#define SVDIMG_IMAGE_PLANES_H

#include "base/buffer.h"

/* The whole layout takes no more than a picture has channels. */
enum { MAX_PLANES = 256 };

typedef struct {
    size_t width, height, count;
} plane_shape;

/* Rows of a source or a visitor may come in any order, and from several threads at once. The
 * planes' rows are evenly spaced, and each has room for whole vectors. */
typedef struct {
    plane_shape shape;
    void (*read_row)(const void *self, size_t y, float *const *rows); /* fills one for each plane */
    const void *self;
    double peak;       /* no value is further from 0 than twice this */
    double held_bytes; /* memory in use beside the coder's own, for stating the whole need */
} plane_source;

typedef struct {
    void (*take_row)(void *self, size_t y, float *const *rows);
    void *self;
} plane_visitor;

static inline size_t row_spacing(float *const *rows, size_t planes)
{
    return planes > 1 ? (size_t)(rows[1] - rows[0]) : 0;
}

/* The layers that quantising kept. */
typedef struct {
    size_t patch_size; /* 0 in the whole layout */
    size_t ranks[MAX_PLANES];
    double dropped[MAX_PLANES]; /* the sum of squares of the others */
} kept_layers;

/* A layout's encoder, at work on one source. Rendering and writing use the last quantising. */
typedef struct plane_coder plane_coder;
struct plane_coder {
    /* With its choices held (ranks, or a fitted filter), the result follows the step smoothly. */
    svdimg_status (*quantise)(plane_coder *self, double step, bool choices_held, kept_layers *kept);
    svdimg_status (*render)(plane_coder *self, plane_visitor visitor); /* as the decoder will */
    svdimg_status (*write)(plane_coder *self, byte_buffer *body);
    void (*destroy)(plane_coder *self);
};

#endif
