/* Rows that are the sum or the mean of others, and so no data. */
#include "formats/table/layout.h"

#include "base/context.h"

#include <math.h>
#include <string.h>

static const char *const TOTALS[] = {"total",  "totals",  "subtotal", "grand total", "sum",
                                     "mean",   "average", "all",      "gesamt",      "summe",
                                     "totale", "totaal",  NULL};

/* Nothing checks these by arithmetic, so they are dropped only below a table's closing total. */
static const char *const STATISTICS[] = {
    "sd",       "std",    "stdev", "stddev",  "std dev", "standard deviation",
    "variance", "median", "min",   "minimum", "max",     "maximum",
    "count",    NULL};

/* Totals are often of numbers that the file shows rounded. */
static const double TOLERANCE = 0.005;

/* The row's label that is one of the words, or NULL. */
static const char *called(const char *const *words, const svdimg_table *table, size_t row)
{
    for (size_t i = 0; i < table->label_columns; i++) {
        const char *label = table->labels[row * table->label_columns + i];
        size_t size = strcspn(label, ":");
        for (const char *const *word = words; *word; word++)
            if ((*label | ' ') == **word && strncasecmp(label, *word, size) == 0 && !(*word)[size])
                return label;
    }
    return NULL;
}

/* In how many columns the values are the sum or the mean of `count` rows. */
static size_t agreeing(const double *values, const double *sums, size_t columns, size_t count)
{
    size_t agreed = 0;
    for (size_t j = 0; j < columns; j++)
        agreed += fmin(fabs(values[j] - sums[j]), fabs(values[j] * (double)count - sums[j])) <
                  TOLERANCE * fabs(sums[j]);
    return agreed;
}

static bool mentions_total(const svdimg_table *table, size_t row)
{
    for (size_t i = 0; i < table->label_columns; i++)
        if (strcasestr(table->labels[row * table->label_columns + i], "total"))
            return true;
    return false;
}

svdimg_status drop_totals(svdimg_context *context, bool may_be_data, svdimg_table *table)
{
    size_t columns = table->columns, labels = table->label_columns, closing = table->rows;
    while (closing &&
           (called(TOTALS, table, closing - 1) || called(STATISTICS, table, closing - 1)))
        closing--;
    /* Of all the rows so far, and of the group since the last total. */
    SCOPED_BLOCK double *sums = allocate_zeroed(2 * columns, sizeof *sums);
    if (!sums)
        return FAIL_MEMORY(context);
    double *group_sums = sums + columns;
    size_t kept = 0, group = 0;
    for (size_t row = 0; row < table->rows; row++) {
        const double *values = table->values + row * columns;
        const char *name = called(TOTALS, table, row), *first = table->labels[row * labels];
        /* The less its name says, the more columns must bear a total out: one for "Total", most for
         * "North total" or a last row with no name, and all, as sums, for any other. */
        bool last = row + 1 == table->rows;
        size_t needed = name ? 1 : columns / 2 + 1;
        bool hinted = name || mentions_total(table, row) || (!*first && last && kept > 1);
        bool unnamed = columns > 1 && group >= (*first ? 3 : 2) && (last || !*first) &&
                       (agreeing(values, sums, columns, 1) == columns ||
                        agreeing(values, group_sums, columns, 1) == columns);
        if (unnamed || (hinted && (agreeing(values, sums, columns, kept) >= needed ||
                                   agreeing(values, group_sums, columns, group) >= needed))) {
            memset(group_sums, 0, columns * sizeof *sums);
            group = 0;
            if (row >= closing)
                break;
        } else if (name && !may_be_data) {
            return FAIL(context, SVDIMG_DAMAGED,
                        "the row \"%.*s\" is not the sum or mean of those above; delete it or, "
                        "if it is data, name its column with --label",
                        (int)strcspn(name, ":"), name);
        } else {
            for (size_t j = 0; j < columns; j++) {
                sums[j] += values[j];
                group_sums[j] += values[j];
            }
            memmove(table->values + kept * columns, values, columns * sizeof *values);
            memmove((void *)(table->labels + kept++ * labels),
                    (void *)(table->labels + row * labels), labels * sizeof *table->labels);
            group++;
        }
    }

    table->summary_rows = table->rows - kept;
    table->rows = kept;
    return SVDIMG_OK;
}
