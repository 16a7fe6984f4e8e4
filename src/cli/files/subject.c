#include "cli/files/subject.h"

#include "cli/files/tables.h"
#include "cli/print/message.h"

static bool read_table(svdimg_context *context, const cli_options *options, const input_file *input,
                       svdimg_table *table)
{
    if (!table_parse(context, options, input,
                     "not a picture that svdimg reads, nor a table of numbers", NULL, table))
        return false;
    for (size_t i = 0; i < table->label_columns; i++)
        print_notice(input->path, "'%s' holds labels, so it is left out of the matrix",
                     table->label_names[i]);
    if (table->has_header)
        table_notice_ids(input->path, table, NULL);
    return true;
}

static bool fit_picture(svdimg_context *context, size_t pixels, subject *analyzed)
{
    if (analyzed->table.rows)
        return FAILED(analyzed->path, "it is a table, and --fit is for pictures");
    svdimg_image full = analyzed->image;
    svdimg_status status = svdimg_image_fit(context, &full, pixels, &analyzed->image);
    svdimg_image_free(&full);
    return succeeded(context, analyzed->path, status);
}

bool subject_analyze(svdimg_context *context, const cli_options *options, input_file *input,
                     subject *analyzed)
{
    *analyzed = (subject){.path = input->path};
    bool read = input_is_table(context, input)
                    ? read_table(context, options, input, &analyzed->table)
                    : input_decode(context, options, input, &analyzed->image);
    input_free(input);
    if (!read)
        return false;
    const svdimg_table *table = &analyzed->table;
    if (options->label_count && !table->rows)
        return FAILED(input->path, "it is a picture, and --label is for tables");
    if (options->given[OPTION_FIT] &&
        !fit_picture(context, (size_t)options->value[OPTION_FIT], analyzed))
        return false;
    svdimg_status status =
        table->rows ? svdimg_analyze_matrix(context, table->values, table->rows, table->columns,
                                            &analyzed->analysis)
                    : svdimg_analyze_image(context, &analyzed->image, &analyzed->analysis);
    if (!succeeded(context, input->path, status))
        return false;
    analyzed->spectrum = svdimg_analysis_spectrum(analyzed->analysis);
    return true;
}

void subject_free(subject *analyzed)
{
    svdimg_analysis_free(analyzed->analysis);
    svdimg_table_free(&analyzed->table);
    svdimg_image_free(&analyzed->image);
    *analyzed = (subject){0};
}
