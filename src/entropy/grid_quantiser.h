/* Quantising a grid that entropy/history.h will code. */
#ifndef SVDIMG_ENTROPY_GRID_QUANTISER_H
#define SVDIMG_ENTROPY_GRID_QUANTISER_H

#include "entropy/history.h"
#include "entropy/trellis.h"

size_t grid_scratch_bytes(size_t rows, size_t columns);

/* The exact values are laid out like the grid's. Returns the squared error, in steps. */
double quantise_grid(value_grid grid, const float *exact, const float *scales, float lambda,
                     void *scratch);

#endif
