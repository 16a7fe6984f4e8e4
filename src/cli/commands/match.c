#include "cli/command.h"
#include "cli/engine.h"
#include "cli/files/input.h"
#include "cli/files/tables.h"
#include "cli/print/message.h"
#include "cli/print/report.h"
#include "cli/print/text.h"

typedef struct {
    svdimg_context *context;
    const cli_options *options;
    svdimg_model model;
} match_job;

/* Rows count from 1, among the rows of numbers. */
static void report_json(const svdimg_model *model, const char *path, const svdimg_matches *matches,
                        size_t index)
{
    size_t nearest = matches->nearest[index];
    const char *name = model->names ? model->names[nearest] : NULL;
    bool is_table = model->kind == SVDIMG_PCA_TABLE;
    reporter json = report_begin(stdout);
    json_string(&json, "input", path);
    if (is_table)
        json_integer(&json, "row", index + 1);
    json_numbers(&json, "scores", matches->scores + index * model->components, model->components);
    if (is_table || !name)
        json_integer(&json, "nearest", nearest + 1);
    if (name)
        json_string(&json, is_table ? "label" : "nearest", name);
    json_number(&json, "distance", matches->distances[index]);
    json_number(&json, "residual", matches->residuals[index]);
    report_end(&json);
}

static void report_text(const svdimg_model *model, const char *path, const svdimg_matches *matches,
                        size_t index)
{
    size_t nearest = matches->nearest[index];
    const char *name = model->names ? model->names[nearest] : "";
    print_text(stdout, input_name(path));
    if (model->kind == SVDIMG_PCA_TABLE)
        printf(", row %zu: nearest row %zu%s", index + 1, nearest + 1, *name ? ", " : "");
    else if (*name)
        fputs(": nearest ", stdout);
    else
        printf(": nearest picture %zu", nearest + 1);
    print_line(stdout, "%s, distance %.4g, residual %.4g", name, matches->distances[index],
               matches->residuals[index]);
}

static bool match_picture(const match_job *job, const char *path, svdimg_matches *matches)
{
    SCOPED(svdimg_image_free) svdimg_image image = {0};
    return input_read_picture(job->context, job->options, path, INPUT_PICTURE | INPUT_CONTAINER,
                              NULL, &image) &&
           succeeded(job->context, path,
                     svdimg_match_image(job->context, &job->model, &image, matches));
}

static bool match_rows(const match_job *job, const char *path, svdimg_matches *matches)
{
    SCOPED(svdimg_table_free) svdimg_table table = {0};
    return table_read(job->context, job->options, path, &job->model, &table) &&
           succeeded(job->context, path,
                     svdimg_match_table(job->context, &job->model, &table, matches));
}

static bool match_input(const match_job *job, const char *path)
{
    svdimg_matches matches = {0};
    bool done = job->model.kind == SVDIMG_PCA_TABLE ? match_rows(job, path, &matches)
                                                    : match_picture(job, path, &matches);
    for (size_t i = 0; i < matches.count; i++)
        if (job->options->given[OPTION_JSON])
            report_json(&job->model, path, &matches, i);
        else if (!job->options->given[OPTION_QUIET])
            report_text(&job->model, path, &matches, i);
    svdimg_matches_free(&matches);
    return done;
}

static bool read_model(match_job *job, const char *path)
{
    input_file input;
    if (!input_read(job->context, job->options, path, INPUT_MODEL, &input))
        return false;
    svdimg_status status = svdimg_read_model(job->context, input.data, input.size, &job->model);
    input_free(&input);
    if (status == SVDIMG_UNRECOGNISED)
        return FAILED(path, "not a model; first name the model.svdm that svdimg pca -o wrote");
    if (status == SVDIMG_OK && job->model.kind != SVDIMG_PCA_TABLE && job->options->label_count)
        return FAILED(path, "it was fitted to pictures, and --label is for tables");
    return succeeded(job->context, path, status);
}

static int run(const cli_options *options)
{
    match_job job = {.context = engine_start(options, true), .options = options};
    bool ready = job.context && read_model(&job, options->operands[0]), done = ready;
    for (size_t i = 1; ready && i < options->operand_count; i++)
        done = match_input(&job, options->operands[i]) && done;
    svdimg_model_free(&job.model);
    svdimg_context_free(job.context);
    return done ? EXIT_DONE : EXIT_FAILED;
}

const cli_command match_command = {
    .name = "match",
    .summary = "find the nearest fitted picture or row, with a model from pca",
    .operands = "MODEL INPUT...",
    .least = 2,
    .description =
        "Projects new pictures, or the rows of new tables, with the model that svdimg pca\n"
        "wrote. For each it gives the nearest fitted one, the distance between their\n"
        "scores, and the residual: its distance from the space of the components, which\n"
        "is large for something unlike all that was fitted. --json adds the scores.\n",
    .examples = "  svdimg match eigenfaces/model.svdm visitor.png\n"
                "  svdimg match iris/model.svdm new-flowers.csv --json\n",
    .options = (const option_use[]){{OPTION_LABEL, NULL}, TABLE_OPTIONS, {OPTION_NONE, NULL}},
    .run = run,
};
