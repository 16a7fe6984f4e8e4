#ifndef SVDIMG_FORMATS_TABLE_TOTALS_H
#define SVDIMG_FORMATS_TABLE_TOTALS_H

#include "svdimg.h"

/* For a table with labels. A row that is called a total but isn't is refused, unless it may be
 * data. */
svdimg_status drop_totals(svdimg_context *context, bool may_be_data, svdimg_table *table);

#endif
