/* Quantising a grid that entropy/history.h will code. */
#ifndef SVDIMG_ENTROPY_GRID_QUANTISER_H
#define SVDIMG_ENTROPY_GRID_QUANTISER_H

#include "entropy/history.h"
#include "entropy/trellis.h"

typedef struct {
    value_grid grid;
    float *scales; /* for the caller to fill: what turns each row's exact values into steps */
    row_history history;
    int32_t *magnitudes;
    void *trellis_scratch;
    double bits; /* roughly what the quantised values will take */
} grid_quantiser;

grid_quantiser grid_quantiser_start(carver *block, value_grid grid);

/* The exact values are laid out like the grid's. Returns the squared error, in steps. */
double quantise_grid(grid_quantiser *work, const float *exact, float lambda);

#endif
