/* Rows that are the sum or the mean of those above, and so no data. The first ends the table. */
#include "formats/table/layout.h"

#include "base/context.h"

#include <math.h>
#include <string.h>

static const char TOTALS[] =
    "total|totals|subtotal|grand total|sum|mean|average|all|gesamt|summe|totale|totaal";

/* Nothing checks these by arithmetic, so they are dropped only below a total. */
static const char STATISTICS[] =
    "sd|std|stdev|stddev|std dev|standard deviation|variance|median|min|minimum|max|maximum|count";

/* Totals are often of numbers that the file shows rounded. */
static const double TOLERANCE = 0.005;

/* The row's label that is one of the words, or NULL. */
static const char *called(const char *words, const svdimg_table *table, size_t row)
{
    const char **labels = table->labels + row * table->label_columns;
    for (size_t i = 0; i < table->label_columns; i++)
        if (is_listed(words, labels[i], strcspn(labels[i], ":")))
            return labels[i];
    return NULL;
}

/* The less its name says, the more columns must bear a total out: one for "Total", most for
 * "North total" or a last row with no name, and all, as sums, for another last or nameless row. */
static bool is_total(const svdimg_table *table, size_t row, const double *above)
{
    const char **labels = table->labels + row * table->label_columns;
    bool last = row + 1 == table->rows, hinted = !**labels && last && row > 1;
    for (size_t i = 0; i < table->label_columns; i++)
        hinted |= strcasestr(labels[i], "total") != NULL;
    size_t columns = table->columns, sums = 0, agreeing = 0;
    for (size_t j = 0; j < columns; j++) {
        double value = table->values[row * columns + j], slack = TOLERANCE * fabs(above[j]);
        sums += fabs(value - above[j]) < slack;
        agreeing += fmin(fabs(value - above[j]), fabs(value * (double)row - above[j])) < slack;
    }
    if (sums == columns && columns > 1 && (**labels ? last && row > 2 : row > 1))
        return true;
    return (hinted && 2 * agreeing > columns) || (agreeing && called(TOTALS, table, row));
}

svdimg_status drop_totals(svdimg_context *context, bool may_be_data, svdimg_table *table)
{
    SCOPED_BLOCK double *above = allocate_zeroed(table->columns, sizeof *above);
    if (!above)
        return FAIL_MEMORY(context);
    size_t rows = 0;
    for (; rows < table->rows && !is_total(table, rows, above); rows++) {
        const char *name = may_be_data ? NULL : called(TOTALS, table, rows);
        if (name)
            return FAIL(context, SVDIMG_DAMAGED,
                        "the row \"%.*s\" is not the sum or mean of those above; delete it or, "
                        "if it is data, name its column with --label",
                        (int)strcspn(name, ":"), name);
        for (size_t j = 0; j < table->columns; j++)
            above[j] += table->values[rows * table->columns + j];
    }
    for (size_t row = rows + 1; row < table->rows; row++)
        if (!called(TOTALS, table, row) && !called(STATISTICS, table, row))
            return FAIL(context, SVDIMG_DAMAGED,
                        "the row after the first %zu is their total, but more rows follow; delete "
                        "the subtotals",
                        rows);
    table->summary_rows = table->rows - rows;
    table->rows = rows;
    return SVDIMG_OK;
}
