/* The sums of products of a group's bands, over every pixel. */
#ifndef SVDIMG_STACK_COVARIANCE_H
#define SVDIMG_STACK_COVARIANCE_H

#include "stack/values.h"

/* Fills the upper triangle, by rows, for the bands less their origins. Single precision is twice as
 * fast, and resolves energies down to about a millionth of the largest. */
svdimg_status band_products(const stack_values *values, size_t first, size_t bands,
                            const float *origins, bool in_double, double *products);

#endif
