#ifndef SVDIMG_FORMATS_TABLE_BODY_H
#define SVDIMG_FORMATS_TABLE_BODY_H

#include "formats/table/layout.h"

/* Fills in a table whose columns are counted. The caller frees it, even after a failure. */
svdimg_status read_body(svdimg_context *context, const table_layout *layout, svdimg_table *table);

#endif
