/* What the first rows of a table say about all of it. The functions set no message, and fail only
 * for lack of memory. */
#ifndef SVDIMG_FORMATS_TABLE_PLAN_H
#define SVDIMG_FORMATS_TABLE_PLAN_H

#include "formats/table/records.h"

typedef enum { COLUMN_UNUSED, COLUMN_NUMBERS, COLUMN_LABELS } column_role;

typedef struct {
    column_role role;
    char mark;                       /* the decimal mark */
    bool sure;                       /* of the mark: otherwise 1,234 is refused */
    size_t seen[CELL_AMBIGUOUS + 1]; /* cells of each kind in the sample */
    size_t name;                     /* where it starts in the plan's names */
} table_column;

typedef struct {
    table_dialect dialect;
    text_span body;    /* the rows, once the header has been found; all the text until then */
    size_t first_line; /* of the body */
    text_span sample;  /* the start of the text */
    size_t width;      /* cells in a row; 0 where no row holds a number */
    size_t least;      /* of them, those up to the last column in use */
    table_column *columns;
    size_t number_columns, label_columns;
    bool rows_only;    /* there is no title or header to look for */
    text_span header;  /* its line, or nothing */
    byte_buffer names; /* each ends in a zero byte */
} table_plan;

/* Starts a plan with the dialect, the sample and the width. */
svdimg_status plan_dialect(text_span text, table_plan *plan);

/* Gives each column its role and decimal mark, going by the rows of the body in the sample. */
svdimg_status plan_columns(table_plan *plan);

/* Takes the title, the header and closing notes off the body, and names the columns. */
svdimg_status plan_header(table_plan *plan);

/* A column's name, once plan_header() has given it. */
static inline const char *plan_name(const table_plan *plan, size_t column)
{
    return (const char *)plan->names.data + plan->columns[column].name;
}

/* Takes a column of numbers as labels, and leaves any other as it is. */
void plan_make_label(table_plan *plan, size_t column);

/* Whether the record has a cell for every column in use, and nothing past the last column. */
bool plan_fits(const table_plan *plan, const record_reader *record);

/* Whether the record is a comment, and not a row that starts with a cell such as #3 or #N/A. */
bool plan_is_comment(const table_plan *plan, const record_reader *record);

/* Reads the body, as far as the sample goes. */
record_reader plan_sample(const table_plan *plan);

/* How many of the record's cells are numbers. */
size_t record_numbers(const record_reader *record);

#endif
