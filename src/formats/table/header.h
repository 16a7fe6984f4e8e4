#ifndef SVDIMG_FORMATS_TABLE_HEADER_H
#define SVDIMG_FORMATS_TABLE_HEADER_H

#include "formats/table/layout.h"

/* Narrows the body to the rows, and names the columns. */
svdimg_status find_header(svdimg_context *context, table_layout *layout);

#endif
