#include "cli/batch/plan.h"

#include "cli/batch/clashes.h"
#include "cli/batch/walk.h"
#include "cli/files/output.h"
#include "cli/files/paths.h"
#include "cli/print/message.h"

#include <stdlib.h>
#include <string.h>

bool plan_has_output_folder(const cli_options *options)
{
    const char *output = options->output;
    if (!output)
        return false;
    return options->operand_count > 1 || !*path_name(output) ||
           (strcmp(output, "-") != 0 && path_is_folder(output)) ||
           (options->given[OPTION_RECURSIVE] && path_is_folder(options->operands[0]));
}

static char *name_output(const batch_plan *plan, const char *input, const char *place)
{
    const char *folder = plan->options->output;
    if (folder && !place)
        return strdup(folder);
    if (strcmp(input, "-") == 0)
        return strdup(input);
    const char *stem = folder ? place : input;
    char *output;
    int length = asprintf(&output, "%s%s%.*s%s", folder ? folder : "",
                          folder && *path_name(folder) ? "/" : "", (int)(path_ending(stem) - stem),
                          stem, plan->ending);
    return length < 0 ? NULL : output;
}

static batch_task *append_task(batch_plan *plan)
{
    if (plan->count == plan->capacity) {
        size_t capacity = 2 * plan->capacity + 1;
        batch_task *grown = reallocarray(plan->tasks, capacity, sizeof *grown);
        if (!grown)
            return NULL;
        plan->tasks = grown;
        plan->capacity = capacity;
    }
    return &plan->tasks[plan->count++];
}

static bool output_exists(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && !output_is_standard(path);
}

batch_task *plan_add(batch_plan *plan, const char *input, const char *place)
{
    batch_task *task = append_task(plan);
    if (task)
        *task = (batch_task){.input = strdup(input),
                             .output = plan->ending ? name_output(plan, input, place) : NULL};
    if (!task || !task->input || (plan->ending && !task->output)) {
        succeeded(NULL, NULL, SVDIMG_OUT_OF_MEMORY);
        return NULL;
    }
    for (const char *at = plan->options->output ? place : NULL; at; at = strchr(at + 1, '/'))
        task->folder_levels++;
    task->skipped =
        task->output && plan->options->given[OPTION_SKIP_EXISTING] && output_exists(task->output);
    return task;
}

static bool add_operand(batch_plan *plan, char *operand, bool into_folder)
{
    struct stat status;
    bool standard = strcmp(operand, "-") == 0, found = !standard && stat(operand, &status) == 0;
    if (found && S_ISDIR(status.st_mode)) {
        if (plan->options->given[OPTION_RECURSIVE])
            return walk_folder(plan, operand);
        print_error(operand, "this is a folder; use -r for the files in it");
        plan->failed++;
        return true;
    }
    batch_task *task = plan_add(plan, operand, into_folder ? path_name(operand) : NULL);
    if (!task)
        return false;
    task->hopeless = !standard && !found;
    task->skipped &= !task->hopeless;
    plan->has_streams |= standard || (found && !S_ISREG(status.st_mode));
    return true;
}

static int check_usage(const batch_plan *plan, bool into_folder)
{
    const cli_options *options = plan->options;
    if (options->given[OPTION_FORCE] && options->given[OPTION_SKIP_EXISTING])
        return usage_error("-f and --skip-existing contradict each other; choose one");
    for (size_t i = 0; i < options->operand_count; i++)
        if (strcmp(options->operands[i], "-") == 0 && (into_folder || options->operand_count > 1))
            return usage_error("- has no name to give an output; use it alone, with -o FILE");
    struct stat status;
    if (into_folder && (strcmp(options->output, "-") == 0 ||
                        (stat(options->output, &status) == 0 && !S_ISDIR(status.st_mode))))
        return usage_error("several outputs need a folder, and -o %s is none", options->output);
    return EXIT_DONE;
}

int plan_make(batch_plan *plan)
{
    bool into_folder = plan_has_output_folder(plan->options);
    int status = check_usage(plan, into_folder);
    if (status != EXIT_DONE)
        return status;
    for (size_t i = 0; i < plan->options->operand_count; i++)
        if (!add_operand(plan, plan->options->operands[i], into_folder))
            return EXIT_FAILED;
    return plan->ending && plan->count > 1 ? refuse_clashes(plan) : EXIT_DONE;
}

void plan_free(batch_plan *plan)
{
    for (size_t i = 0; i < plan->count; i++) {
        free(plan->tasks[i].input);
        free(plan->tasks[i].output);
    }
    free(plan->tasks);
}
