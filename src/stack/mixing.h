/* From a group's eigenpictures to its samples, for the decoder and for the encoder's measures. */
#ifndef SVDIMG_STACK_MIXING_H
#define SVDIMG_STACK_MIXING_H

#include "stack/group.h"

/* Takes a run of decoded samples. A row's runs come from one thread, in a fixed order. */
typedef void run_taker(void *self, band_run run, const double *samples);

typedef struct {
    const stack_file *contents;
    const group_header *header;
    const group_weights *weights;
    size_t rank;       /* of the eigenpictures, those to use */
    size_t first, end; /* the frames to make, counted in the whole stack */
    run_taker *take;
    void *self;
} mixer;

/* Gives the planes' rows to a visitor, as a plane_coder or patches_render() does. */
typedef svdimg_status plane_renderer(void *planes, plane_visitor visitor);

/* A rank of 0 needs no renderer. */
svdimg_status mix_group(svdimg_context *context, const mixer *job, plane_renderer *render,
                        void *planes);

#endif
