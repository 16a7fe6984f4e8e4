/* From a group's axes to the weights that its file stores. */
#ifndef SVDIMG_STACK_WEIGHTS_QUANTISER_H
#define SVDIMG_STACK_WEIGHTS_QUANTISER_H

#include "stack/axes.h"
#include "stack/group.h"

/* Takes the header's rank, and sets what it says of the weights. The caller frees them even after a
 * failure. */
svdimg_status quantise_weights(const stack_values *values, const group_axes *group, double step,
                               group_header *header, group_weights *weights);

/* Fills a row for each eigenpicture, laid out like the weights: how much of each band it takes to
 * leave the least error. This undoes all of the weights' error that the eigenpictures can reach. */
svdimg_status invert_weights(svdimg_context *context, const group_weights *weights, float *shares);

#endif
