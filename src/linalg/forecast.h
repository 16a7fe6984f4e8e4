/* A guess at how far Lanczos has come, from no more than the energy that each vector of its basis
 * captures. It only says when to look at the evidence, which costs as much as several steps. */
#ifndef SVDIMG_LINALG_FORECAST_H
#define SVDIMG_LINALG_FORECAST_H

#include <stddef.h>

typedef struct {
    const float *captured; /* by each vector */
    size_t size;
    double uncaptured; /* by all of them */
} basis_energies;

/* The share of the tail by which the layers still fall short: the first `rank` or, if that is 0,
 * those that leave this tail. */
double forecast_shortfall(basis_energies basis, size_t rank, double tail);

#endif
