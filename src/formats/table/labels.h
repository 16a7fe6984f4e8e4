/* The columns that the caller declares to be labels. */
#ifndef SVDIMG_FORMATS_TABLE_LABELS_H
#define SVDIMG_FORMATS_TABLE_LABELS_H

#include "formats/table/plan.h"

typedef struct {
    const char *const *columns; /* names, or places from "1" */
    size_t count;
} label_choice;

/* Changes a finished plan. Refuses a column that is not there, and a choice that leaves no numbers.
 */
svdimg_status plan_labels(svdimg_context *context, label_choice labels, table_plan *plan);

#endif
