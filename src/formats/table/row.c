#include "formats/table/row.h"

#include "base/sizes.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { SHOWN_BYTES = 40 };

static const char *const SUMMARIES[] = {"total",  "totals",  "grand total", "sum",
                                        "mean",   "average", "gesamt",      "summe",
                                        "totale", "totaal",  NULL};

/* These count only below one of the above, since nothing checks them. */
static const char *const STATISTICS[] = {
    "sd",       "std",    "stdev", "stddev",  "std dev", "standard deviation",
    "variance", "median", "min",   "minimum", "max",     "maximum",
    "count",    NULL};

/* Totals are often of numbers that the file shows rounded. */
static const double SUMMARY_TOLERANCE = 0.005;

static bool refuse_cell(const table_plan *plan, const record_reader *record, size_t column,
                        const char *cause, row_output *out)
{
    text_span cell = record_cell(record, column);
    char name[SHOWN_BYTES + 4] = "", value[SHOWN_BYTES + 8] = "the cell";
    if (plan->header.data && column < plan->width)
        snprintf(name, sizeof name, " (%.*s)", SHOWN_BYTES, plan_name(plan, column));
    if (cell.size)
        snprintf(value, sizeof value, "\"%.*s%s\"", (int)min_size(cell.size, SHOWN_BYTES),
                 cell.data, cell.size > SHOWN_BYTES ? "..." : "");
    snprintf(out->fault, sizeof out->fault, "row %zu, column %zu%s: %s %s", record->line,
             column + 1, name, value, cause);
    for (char *c = out->fault; *c; c++)
        *c = (char)((unsigned char)*c < ' ' ? ' ' : *c);
    return false;
}

/* For a cell that is not a number under its column's mark, or whose column's mark is a guess.
 * Returns what is wrong with it, or NULL. */
static const char *read_doubtful(const table_column *column, text_span cell, double *value)
{
    switch (cell_classify(cell, value)) {
    case CELL_EMPTY:
        return "is empty; fill it in, or delete the row";
    case CELL_MISSING:
        return "is not a finite number; fill one in, or delete the row";
    case CELL_TEXT:
        return "is not a number, though most of its column is; correct it, or delete the row";
    case CELL_AMBIGUOUS:
        if (memchr(cell.data, column->mark, cell.size) && cell_number(cell, column->mark, value))
            return NULL;
        return "is ambiguous: its mark may part thousands or decimals; save the table without "
               "thousands separators, or with another number of decimals";
    default:
        return column->sure ? "has another decimal mark than the rest; use one throughout" : NULL;
    }
}

static bool refuse_ragged(const table_plan *plan, const record_reader *record, row_output *out)
{
    bool is_short = record->count < plan->least;
    char cause[160];
    snprintf(cause, sizeof cause, "is %s: the row has %zu cell%s, and others have %zu%s",
             is_short ? "missing" : "one too many", record->count, record->count == 1 ? "" : "s",
             plan->width, is_short ? "" : "; quote any cell that holds the delimiter");
    return refuse_cell(plan, record, is_short ? record->count : record_filled(record) - 1, cause,
                       out);
}

bool read_row(const table_plan *plan, const record_reader *record, double *row, row_output *out)
{
    if (record->open_quote) {
        out->open_quote = true;
        return refuse_cell(plan, record, min_size(record->count, plan->width) - 1,
                           "follows a quote that is never closed", out);
    }
    if (!plan_fits(plan, record))
        return refuse_ragged(plan, record, out);
    for (size_t i = 0; i < min_size(record->count, plan->width); i++) {
        const table_column *column = &plan->columns[i];
        text_span cell = record->cells[i];
        const char *cause = NULL;
        if (column->role == COLUMN_NUMBERS) {
            bool trusted = column->sure || !memchr(cell.data, ',' + '.' - column->mark, cell.size);
            if (!trusted || !cell_number(cell, column->mark, row))
                cause = read_doubtful(column, cell, row);
            row++;
        } else if (column->role == COLUMN_LABELS) {
            buffer_append(&out->labels, cell.data, strnlen(cell.data, cell.size));
            buffer_append(&out->labels, "", 1);
        } else if (is_number(cell_classify(cell, NULL))) {
            cause = "stands in a column whose first cells are empty; fill them in, or delete it";
        }
        if (cause)
            return refuse_cell(plan, record, i, cause, out);
    }
    return true;
}

static bool is_called(const char *const *words, const svdimg_table *table, size_t row)
{
    for (size_t i = 0; i < table->label_columns; i++) {
        const char *label = table->labels[row * table->label_columns + i];
        size_t size = strcspn(label, ":");
        for (const char *const *word = words; *word; word++)
            if (size == strlen(*word) && strncasecmp(label, *word, size) == 0)
                return true;
    }
    return false;
}

void drop_summaries(svdimg_table *table)
{
    size_t rows = table->rows;
    while (rows > 2 &&
           (is_called(SUMMARIES, table, rows - 1) || is_called(STATISTICS, table, rows - 1)))
        rows--;
    while (rows < table->rows && !is_called(SUMMARIES, table, rows))
        rows++;
    for (size_t j = 0; rows < table->rows && j < table->columns; j++) {
        double sum = 0, stated = table->values[rows * table->columns + j];
        for (size_t i = 0; i < rows; i++)
            sum += table->values[i * table->columns + j];
        double gap = fmin(fabs(stated - sum), fabs(stated * (double)rows - sum));
        if (gap < SUMMARY_TOLERANCE * fabs(sum)) {
            table->summary_rows = table->rows - rows;
            table->rows = rows;
        }
    }
}
