/* Principal components of a table's rows. */
#include "base/context.h"
#include "base/memory.h"
#include "pca/fit.h"
#include "pca/labels.h"

enum { WIDEST_COVARIANCE = 1024 };

typedef struct {
    const svdimg_table *table;
    const size_t *columns; /* the one for each feature; NULL for all in order */
    size_t features;
} row_source;

static void read_rows(const void *argument, size_t first, size_t count, double *strip)
{
    const row_source *source = argument;
    size_t width = source->table->columns;
    const double *row = source->table->values + first * width;
    if (!source->columns)
        memcpy(strip, row, count * width * sizeof *strip);
    for (size_t i = 0; source->columns && i < count; i++, row += width)
        for (size_t j = 0; j < source->features; j++)
            *strip++ = row[source->columns[j]];
}

/* The column that best sorts the rows into classes: a species, sooner than a serial number. */
static size_t class_column(const svdimg_table *table)
{
    size_t best = 0, fewest = SIZE_MAX;
    for (size_t column = 0; column < table->label_columns; column++) {
        category_list list = {0};
        bool full = false;
        for (size_t row = 0; row < table->rows && !full; row++) {
            const char *label = table->labels[row * table->label_columns + column];
            full = category_of(&list, label, strlen(label)) == MOST_CATEGORIES;
        }
        size_t count = list.count == 1 ? MOST_CATEGORIES + 2 : list.count + full;
        if (count < fewest) {
            best = column;
            fewest = count;
        }
    }
    return best;
}

static svdimg_status fit_rows(svdimg_context *context, const svdimg_table *table,
                              const svdimg_pca_options *options, svdimg_pca *pca)
{
    row_source source = {table, NULL, table->columns};
    pca_data data = {table->rows, table->columns, false, read_rows, &source, NULL};
    TRY(pca_fit(context, &data, options, table->columns <= WIDEST_COVARIANCE, pca));
    if (table->has_header)
        TRY(names_copy(context, table->names, 1, table->columns, &pca->model.feature_names));
    if (table->label_columns == 0 || options->no_scores)
        return SVDIMG_OK;
    return names_copy(context, table->labels + class_column(table), table->label_columns,
                      table->rows, &pca->model.names);
}

svdimg_status svdimg_pca_table(svdimg_context *context, const svdimg_table *table,
                               const svdimg_pca_options *options, svdimg_pca *pca)
{
    CALL(context);
    *pca = (svdimg_pca){.model.kind = SVDIMG_PCA_TABLE};
    svdimg_status status =
        fit_rows(context, table, options ? options : &(svdimg_pca_options){0}, pca);
    if (status != SVDIMG_OK)
        svdimg_pca_free(pca);
    return status;
}

/* A name that the fit has twice takes the table's columns of that name in their order. */
static svdimg_status find_columns(svdimg_context *context, const svdimg_model *model,
                                  const svdimg_table *table, size_t *columns, bool *taken)
{
    for (size_t j = 0, untaken = 0; j < model->features; j++) {
        const char *name = model->feature_names[j];
        while (untaken < table->columns && taken[untaken])
            untaken++;
        size_t i = untaken;
        while (i < table->columns && (taken[i] || strcmp(table->names[i], name) != 0))
            i++;
        if (i == table->columns)
            return FAIL(context, SVDIMG_BAD_ARGUMENT,
                        "the model was fitted with the column \"%.80s\", and this table has no "
                        "column of numbers by that name",
                        name);
        columns[j] = i;
        taken[i] = true;
    }
    return SVDIMG_OK;
}

svdimg_status svdimg_match_table(svdimg_context *context, const svdimg_model *model,
                                 const svdimg_table *table, svdimg_matches *matches)
{
    CALL(context);
    *matches = (svdimg_matches){0};
    if (model->kind != SVDIMG_PCA_TABLE)
        return FAIL(context, SVDIMG_BAD_ARGUMENT, "the model was fitted to pictures, not a table");
    bool by_name = model->feature_names && table->has_header;
    if (!by_name && table->columns != model->features)
        return FAIL(context, SVDIMG_BAD_ARGUMENT,
                    "the table has %zu columns of numbers, and the model was fitted with %zu",
                    table->columns, model->features);
    size_t *columns = allocate_zeroed(model->features * sizeof *columns + table->columns, 1);
    if (!columns)
        return FAIL_MEMORY(context);
    svdimg_status status = SVDIMG_OK;
    if (by_name)
        status = find_columns(context, model, table, columns, (bool *)(columns + model->features));
    row_source source = {table, by_name ? columns : NULL, model->features};
    pca_data data = {table->rows, model->features, false, read_rows, &source, NULL};
    if (status == SVDIMG_OK)
        status = pca_match(context, model, &data, matches);
    release(columns);
    return status;
}
