/* Reading a table, with the columns that --label names. Errors and notices are printed here. */
#ifndef SVDIMG_CLI_FILES_TABLES_H
#define SVDIMG_CLI_FILES_TABLES_H

#include "cli/files/input.h"

/* For the options of a command that reads tables. */
#define TABLE_OPTIONS                                                                              \
    {OPTION_HEADER, NULL}, {OPTION_NO_HEADER, NULL},                                               \
    {                                                                                              \
        OPTION_DECIMAL, NULL                                                                       \
    }

/* `otherwise` is the error for what is no table at all, or NULL for the library's own. The model,
 * which may be NULL, is the one that the rows are to be matched with. */
bool table_parse(svdimg_context *context, const cli_options *options, const input_file *input,
                 const char *otherwise, const svdimg_model *model, svdimg_table *table);

/* From a file that can be nothing else. */
bool table_read(svdimg_context *context, const cli_options *options, const char *path,
                const svdimg_model *model, svdimg_table *table);

/* Points out each column that counts the rows or, unless the fit is NULL, dominates it. */
void table_notice_ids(const char *path, const svdimg_table *table, const svdimg_pca *pca);

#endif
