/* A caller's array as a matrix. */
#ifndef SVDIMG_LINALG_ARRAY_H
#define SVDIMG_LINALG_ARRAY_H

#include "linalg/matrix.h"

/* Row by row with no gaps. */
svdimg_array array_of_doubles(const double *entries, size_t rows, size_t columns);

/* Checks all but the entries. */
svdimg_status matrix_of_array(svdimg_context *context, const svdimg_array *array,
                              matrix_view *matrix);

/* Fails, naming the first entry that is not finite. */
svdimg_status matrix_refuse_infinite(svdimg_context *context, const matrix_view *matrix);

#endif
