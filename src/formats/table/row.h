/* One record of a table as a row of numbers and labels, or what is wrong with it. */
#ifndef SVDIMG_FORMATS_TABLE_ROW_H
#define SVDIMG_FORMATS_TABLE_ROW_H

#include "formats/table/plan.h"

typedef struct {
    byte_buffer labels; /* each ends in a zero byte */
    bool open_quote;
    char fault[320];
} row_output;

/* Fills the row and appends its labels, or sets the fault and returns false. */
bool read_row(const table_plan *plan, const record_reader *record, double *row, row_output *out);

/* Leaves out last rows that are called a total or a mean, if a column bears that out. */
void drop_summaries(svdimg_table *table);

#endif
