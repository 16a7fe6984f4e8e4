#include "cli/print/pca_report.h"

#include "base/sizes.h"
#include "cli/print/message.h"
#include "cli/print/report.h"
#include "cli/print/text.h"

enum { SHOWN_COMPONENTS = 20, SHOWN_DIRECTIONS = 6, SHOWN_FEATURES = 24, SHOWN_BANDS = 6 };

static void json_strings(reporter *json, const char *key, const char *const *texts, size_t count)
{
    json_open(json, key, '[');
    for (size_t i = 0; i < count; i++)
        json_string(json, NULL, texts[i]);
    json_close(json, ']');
}

static void json_matrix(reporter *json, const char *key, const double *values, size_t rows,
                        size_t columns)
{
    if (!values) {
        json_string(json, key, NULL);
        return;
    }
    json_open(json, key, '[');
    for (size_t i = 0; i < rows; i++)
        json_numbers(json, NULL, values + i * columns, columns);
    json_close(json, ']');
}

void pca_report_json(const cli_options *options, const svdimg_pca *pca, const svdimg_table *table)
{
    const svdimg_model *model = &pca->model;
    reporter json = report_begin(stdout);
    json_integer(&json, "observations", model->observations);
    json_integer(&json, "features", model->features);
    json_integer(&json, "components", model->components);
    json_bool(&json, "centered", !options->given[OPTION_NO_CENTER]);
    json_bool(&json, "standardized", options->given[OPTION_STANDARDIZE]);
    if (model->kind == SVDIMG_PCA_TABLE) {
        json_strings(&json, "columns", table->names, table->columns);
        json_strings(&json, "labels", table->label_names, table->label_columns);
    }
    json_numbers(&json, "mean", pca->mean, model->features);
    if (options->given[OPTION_STANDARDIZE])
        json_numbers(&json, "scale", model->scale, model->features);
    json_numbers(&json, "singular_values", pca->singular_values, pca->count);
    json_numbers(&json, "variances", pca->variances, pca->count);
    json_numbers(&json, "explained", pca->explained, pca->count);
    if (model->kind != SVDIMG_PCA_IMAGES) {
        json_matrix(&json, "directions", model->directions, model->components, model->features);
        json_matrix(&json, "covariance", pca->covariance, model->features, model->features);
    }
    report_end(&json);
}

static void print_names(const char *heading, const char *const *names, size_t count)
{
    printf("  %-9s %s", heading, count ? "" : "none");
    for (size_t i = 0; i < min_size(count, SHOWN_FEATURES); i++) {
        fputs(i ? ", " : "", stdout);
        print_text(stdout, names[i]);
    }
    if (count > SHOWN_FEATURES)
        printf(", and %zu more", count - SHOWN_FEATURES);
    putchar('\n');
}

static void print_data(const cli_options *options, const svdimg_model *model,
                       const svdimg_table *table)
{
    const char *center = options->given[OPTION_NO_CENTER] ? "not centred" : "centred";
    const char *scale = options->given[OPTION_STANDARDIZE] ? ", standardised" : "";
    if (model->kind == SVDIMG_PCA_TABLE) {
        print_line(stdout, "%s: %zu rows of %s, %s%s", input_name(options->operands[1]),
                   table->rows, count_phrase(table->columns, "number").text, center, scale);
        printf("  %-9s from line %zu, %s\n", "rows", table->first_line,
               table->has_header ? "under a header" : "with no header");
        print_names("columns", table->names, table->columns);
        print_names("labels", table->label_names, table->label_columns);
    } else if (model->kind == SVDIMG_PCA_BANDS) {
        printf("%zu x %zu pixels in %s, %s%s\n", model->width, model->height,
               count_phrase(model->features, "band").text, center, scale);
        size_t missing = model->width * model->height - model->observations;
        if (missing)
            printf("  leaving out %s with missing data\n", count_phrase(missing, "pixel").text);
    } else {
        printf("%zu %s pictures of %zu x %zu, %s%s\n", model->observations,
               model->features == model->width * model->height ? "grey" : "colour", model->width,
               model->height, center, scale);
    }
}

static void print_spectrum(const svdimg_pca *pca)
{
    size_t kept = pca->model.components;
    double together = 0, kept_share = 0;
    puts("\n  component  singular value      variance  explained   together");
    for (size_t k = 0; k < pca->count; k++) {
        together += pca->explained[k];
        kept_share = k < kept ? together : kept_share;
        if (k < SHOWN_COMPONENTS || k + 1 == kept)
            printf("  %9zu  %14.6g  %12.6g  %8.2f%%  %8.2f%%\n", k + 1, pca->singular_values[k],
                   pca->variances[k], 100 * pca->explained[k], 100 * together);
        else if (k == SHOWN_COMPONENTS)
            printf("  %9s\n", "...");
    }
    printf("\nKept %zu of %s, with %.2f%% of the variance.\n", kept,
           count_phrase(min_size(pca->model.observations, pca->model.features), "component").text,
           100 * kept_share);
}

static void print_directions(const svdimg_model *model, const svdimg_table *table)
{
    size_t shown = min_size(model->components, SHOWN_DIRECTIONS);
    putchar('\n');
    for (size_t k = 0; k < shown; k++)
        printf("      PC%zu", k + 1);
    putchar('\n');
    for (size_t j = 0; j < model->features; j++) {
        for (size_t k = 0; k < shown; k++)
            printf("%9.3f", model->directions[k * model->features + j] + 0.0);
        if (table->rows)
            print_line(stdout, "  %s", table->names[j]);
        else
            printf("  band %zu\n", j + 1);
    }
}

static void print_covariance(const svdimg_pca *pca)
{
    size_t bands = pca->model.features;
    puts("\nCovariance:");
    for (size_t i = 0; i < bands * bands; i++)
        printf("%13.6g%s", pca->covariance[i], (i + 1) % bands ? "" : "\n");
}

void pca_report_text(const cli_options *options, const svdimg_pca *pca, const svdimg_table *table)
{
    const svdimg_model *model = &pca->model;
    print_data(options, model, table);
    print_spectrum(pca);
    if (model->kind != SVDIMG_PCA_IMAGES && model->features <= SHOWN_FEATURES)
        print_directions(model, table);
    if (model->kind == SVDIMG_PCA_BANDS && model->features <= SHOWN_BANDS)
        print_covariance(pca);
    if (options->output) {
        putchar('\n');
        print_line(stdout, "The results are in %s", options->output);
    }
}
