/* The steps of reading a table. Its first rows, the sample, give the layout of all of it.
 * docs/tables.md has the rules. */
#ifndef SVDIMG_FORMATS_TABLE_LAYOUT_H
#define SVDIMG_FORMATS_TABLE_LAYOUT_H

#include "formats/table/cells.h"
#include "formats/table/records.h"

typedef enum { COLUMN_UNUSED, COLUMN_NUMBERS, COLUMN_LABELS } column_role;

typedef struct {
    column_role role;
    char mark, unit;
    const char *unsure_marks; /* those that leave a cell such as 1,234 in doubt */
    size_t name;              /* where it starts in the layout's names */
    size_t seen[CELL_KINDS];  /* cells of each kind in the sample */
    double least, greatest;   /* magnitudes there, below the first line of numbers */
} table_column;

typedef enum { HEADER_UNKNOWN = -1, HEADER_ABSENT, HEADER_PRESENT } header_choice;

typedef struct {
    header_choice header_given;
    char mark_given;      /* or 0 */
    char *copy;           /* of text that had to be rewritten */
    record_reader reader; /* for the sample; it has the delimiter and the newline */
    text_span body;       /* all the text, until it is narrowed to the rows */
    const char *sample_end;
    size_t width, used; /* cells in a row: all, and those up to the last column in use */
    table_column *columns;
    size_t sampled_rows;
    text_span header;  /* or nothing */
    byte_buffer names; /* each ends in a zero byte */
} table_layout;

/* Sets the sample, the delimiter and the width, which is 0 where no row holds a number. */
svdimg_status find_delimiter(svdimg_context *context, table_layout *layout);

/* Sets all but the columns' names, going by the sample from that place on. */
void find_columns(table_layout *layout, const char *from);

/* Narrows the body to the rows, and names the columns. */
svdimg_status find_header(svdimg_context *context, table_layout *layout);

/* Fills in a table whose columns are counted. The caller frees it, even after a failure. */
svdimg_status read_body(svdimg_context *context, const table_layout *layout, svdimg_table *table);

/* For a table with labels. A row called a total that is none is refused, unless it may be data. */
svdimg_status drop_totals(svdimg_context *context, bool may_be_data, svdimg_table *table);

/* Starts the layout's reader at that place in the sample. */
static inline record_reader *read_sample(table_layout *layout, const char *from, size_t line)
{
    layout->reader.rest = (text_span){from, layout->sample_end, line};
    return &layout->reader;
}

static inline bool record_fits(const table_layout *layout, const record_reader *record)
{
    return record->count >= layout->used && record->filled <= layout->width;
}

size_t count_columns(const table_layout *layout, column_role role);
size_t record_numbers(const record_reader *record);

/* Whether it is a comment such as "#note", and not a row that starts with #3 or #N/A. */
bool record_is_comment(const table_layout *layout, const record_reader *record);

#endif
