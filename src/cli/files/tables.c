#include "cli/files/tables.h"

#include "cli/print/message.h"
#include "cli/print/text.h"
#include "cli/values.h"

#include <strings.h>

enum { LEAST_SERIAL_ROWS = 5 };

static const double NEARLY_ALL = 0.95;

bool table_parse(svdimg_context *context, const cli_options *options, const input_file *input,
                 const char *otherwise, const svdimg_model *model, svdimg_table *table)
{
    svdimg_status status =
        svdimg_read_table_with(context, input->data, input->size, options->library, options->labels,
                               options->label_count, model, table);
    if (status == SVDIMG_UNRECOGNISED && otherwise)
        return FAILED(input->path, "%s", otherwise);
    double name;
    if (table->has_header && !options->given[OPTION_HEADER] &&
        value_parse(&count_type, table->names[table->columns - 1], &name))
        print_notice(input->path, "its first line of numbers is taken as a header; if it is a row, "
                                  "add --no-header");
    if (table->summary_rows)
        print_notice(input->path, "leaving out %s of totals",
                     count_phrase(table->summary_rows, "row").text);
    return succeeded(context, input->path, status);
}

bool table_read(svdimg_context *context, const cli_options *options, const char *path,
                const svdimg_model *model, svdimg_table *table)
{
    SCOPED(input_free) input_file input = {0};
    return input_read(context, options, path, INPUT_TABLE, &input) &&
           table_parse(context, options, &input, NULL, model, table);
}

static bool counts_rows(const svdimg_table *table, size_t column)
{
    const double *values = table->values + column;
    for (size_t row = 1; row < table->rows; row++)
        if (values[row * table->columns] != values[0] + (double)row)
            return false;
    return table->rows >= LEAST_SERIAL_ROWS;
}

void table_notice_ids(const char *path, const svdimg_table *table, const svdimg_pca *pca)
{
    for (size_t column = 0; column < table->columns; column++) {
        const char *name = table->names[column];
        /* The first component alone accounts for this much of the column's share. */
        double loading = pca && table->columns > 1 ? pca->model.directions[column] : 0;
        double share = pca ? pca->explained[0] * loading * loading : 0;
        if (share >= NEARLY_ALL)
            print_notice(path,
                         "'%s' holds %.1f%% of the variance; if it is an id or a date, add --label "
                         "'%s', and if the columns differ in units, add --standardize",
                         name, 100 * share, name);
        else if (counts_rows(table, column))
            print_notice(path, "'%s' is used as data; if it only names the rows, add --label '%s'",
                         name, name);
        else if (strcasecmp(name, "total") == 0)
            print_notice(path, "'%s' is used as data; if it only sums the others, add --label '%s'",
                         name, name);
    }
}
