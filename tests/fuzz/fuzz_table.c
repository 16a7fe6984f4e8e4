/* Tables. What is read must be whole, and must survive a fit and the writing of its results. */
#include "fuzz.h"

#include <math.h>
#include <string.h>

static void fit_and_write(svdimg_context *context, const svdimg_table *table)
{
    svdimg_pca pca;
    svdimg_pca_options options = {.standardize = table->rows % 2};
    if (svdimg_pca_table(context, table, &options, &pca) != SVDIMG_OK)
        return;
    for (size_t k = 0; k < pca.count; k++)
        REQUIRE(pca.explained[k] >= 0 && pca.explained[k] <= 1);
    svdimg_bytes file;
    REQUIRE(svdimg_write_pca_csv(context, &pca, table, SVDIMG_CSV_RECONSTRUCTED, &file) ==
            SVDIMG_OK);
    svdimg_bytes_free(&file);
    REQUIRE(svdimg_write_scatter_plot(context, &pca, NULL, &file) == SVDIMG_OK);
    svdimg_bytes_free(&file);
    svdimg_pca_free(&pca);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { MOST_CELLS_TO_FIT = 64 };
    svdimg_context *context = fuzz_context();
    svdimg_table table;
    svdimg_options *options = svdimg_options_create();
    if (size % 8 < 2)
        svdimg_options_set(options, SVDIMG_OPTION_HEADER, (double)(size % 2));
    if (size % 7 < 2)
        svdimg_options_set(options, SVDIMG_OPTION_DECIMAL, size % 7 ? '.' : ',');
    svdimg_status status =
        svdimg_read_table_with(context, data, size, options, NULL, 0, NULL, &table);
    svdimg_options_free(options);
    if (status != SVDIMG_OK) {
        REQUIRE(svdimg_message(context)[0] && !strchr(svdimg_message(context), '\n'));
        REQUIRE(!table.values);
    } else {
        REQUIRE(table.rows && table.columns);
        for (size_t i = 0; i < table.rows * table.columns; i++)
            REQUIRE(isfinite(table.values[i]));
        for (size_t i = 0; i < table.rows * table.label_columns; i++)
            REQUIRE(strlen(table.labels[i]) <= 2 * size);
        if (table.rows * table.columns <= MOST_CELLS_TO_FIT)
            fit_and_write(context, &table);
    }
    svdimg_table_free(&table);
    svdimg_context_free(context);
    return 0;
}
