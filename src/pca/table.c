/* Principal components of a table's rows. */
#include "linalg/blas.h"
#include "linalg/gram.h"
#include "pca/fit.h"
#include "pca/match.h"
#include "pca/names.h"

#include <cblas.h>

enum { WIDEST_COVARIANCE = 1024 };

/* X^T X, which for a wide matrix is not the Gram matrix of its short side. */
static svdimg_status multiply_columns(svdimg_context *context, const matrix_view *data,
                                      double *products)
{
    USE_BLAS(context);
    if (!is_wide(data))
        return gram_matrices(context, data, &(double){1}, 1, &products);
    SCOPED_BLOCK double *rows = allocate(data->rows, data->columns * sizeof *rows);
    if (!rows)
        return FAIL_MEMORY(context);
    int size = (int)data->columns;
    SIMD_CALL(read_doubles)
    (data, (matrix_block){0, 0, data->rows, data->columns}, 1, rows, data->columns);
    cblas_dsyrk(CblasRowMajor, CblasUpper, CblasTrans, size, (int)data->rows, 1, rows, size, 0,
                products, size);
    return SVDIMG_OK;
}

static svdimg_status find_covariance(svdimg_context *context, matrix_view data, svdimg_pca *pca)
{
    size_t n = data.columns;
    double *products = pca->covariance = allocate(n, n * sizeof *products);
    if (!products)
        return FAIL_MEMORY(context);
    data.means = pca->model.center;
    data.divisors = pca->model.scale;
    TRY(multiply_columns(context, &data, products));
    for (size_t i = 0; i < n; i++)
        for (size_t j = i; j < n; j++)
            products[j * n + i] = products[i * n + j] /= (double)(data.rows - 1);
    return SVDIMG_OK;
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

svdimg_status svdimg_pca_table(svdimg_context *context, const svdimg_table *table,
                               const svdimg_pca_options *options, svdimg_pca *pca)
{
    CALL(context);
    *pca = (svdimg_pca){0};
    SCOPED(svdimg_pca_free) svdimg_pca fit = {.model.kind = SVDIMG_PCA_TABLE};
    matrix_view data = matrix_of(table->values, SVDIMG_ENTRIES_DOUBLE, table->rows, table->columns);
    TRY(pca_fit(context, data, options ? options : &(svdimg_pca_options){0}, false, &fit));
    if (!is_wide(&data) || data.columns <= WIDEST_COVARIANCE)
        TRY(find_covariance(context, data, &fit));
    if (table->has_header)
        TRY(names_copy(context, table->names, 1, table->columns, &fit.model.feature_names));
    if (table->label_columns && fit.model.scores)
        TRY(names_copy(context, table->labels + class_column(table), table->label_columns,
                       table->rows, &fit.model.names));
    *pca = TAKE(fit);
    return SVDIMG_OK;
}

/* Copies the model's columns into `rows`. A name that the model has twice takes the table's columns
 * of that name in their order. */
static svdimg_status gather_columns(svdimg_context *context, const svdimg_model *model,
                                    const svdimg_table *table, double *rows, bool *taken)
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
        for (size_t row = 0; row < table->rows; row++)
            rows[row * model->features + j] = table->values[row * table->columns + i];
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
    if (!by_name)
        return pca_match(context, model, table->values, table->rows, matches);
    size_t cells = table->rows * model->features;
    SCOPED_BLOCK double *rows = allocate_zeroed(cells * sizeof *rows + table->columns, 1);
    if (!rows)
        return FAIL_MEMORY(context);
    TRY(gather_columns(context, model, table, rows, (bool *)(rows + cells)));
    return pca_match(context, model, rows, table->rows, matches);
}
