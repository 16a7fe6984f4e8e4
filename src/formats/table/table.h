#ifndef SVDIMG_FORMATS_TABLE_TABLE_H
#define SVDIMG_FORMATS_TABLE_TABLE_H

#include "svdimg.h"

typedef struct {
    size_t rows, columns;
    double label_bytes; /* with their pointers */
    double peak_bytes;  /* while it is read, with its text */
} table_size;

/* An estimate, from the first rows and a count of the lines. */
svdimg_status table_measure(svdimg_context *context, const void *data, size_t size,
                            const svdimg_options *options, table_size *found);

#endif
