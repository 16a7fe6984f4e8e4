/* A TIFF's or an NPY file's one matrix as a table. */
#ifndef SVDIMG_FORMATS_TABLE_ARRAYS_H
#define SVDIMG_FORMATS_TABLE_ARRAYS_H

#include "svdimg.h"

bool is_array_file(const void *data, size_t size);

svdimg_status read_array_table(svdimg_context *context, const void *data, size_t size,
                               svdimg_table *table);

#endif
