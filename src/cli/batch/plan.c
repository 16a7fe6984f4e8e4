#include "cli/batch/plan.h"

#include "cli/files/input.h"
#include "cli/files/paths.h"
#include "cli/print/message.h"

#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

bool plan_has_output_folder(const cli_options *options)
{
    const char *output = options->output;
    if (!output)
        return false;
    return options->operand_count > 1 || !*path_name(output) ||
           (!path_is_dash(output) && path_is_folder(output)) ||
           (options->given[OPTION_RECURSIVE] && path_is_folder(options->operands[0]));
}

static char *name_output(const batch_plan *plan, const char *input, const char *place)
{
    const char *folder = plan->options->output;
    if (folder ? !place : path_is_dash(input))
        return new_text("%s", folder ? folder : input);
    const char *stem = folder ? place : input;
    return new_text("%s%s%.*s%s", folder ? folder : "", folder && *path_name(folder) ? "/" : "",
                    (int)(path_ending(stem) - stem), stem, plan->ending);
}

/* `place` is the input's path within the tree that is mirrored under -o, if -o is a folder. */
static void add_task(batch_plan *plan, const char *input, const char *place, task_kind kind)
{
    batch_task task = {kind, .input = new_text("%s", input)};
    if (plan->ending && kind != TASK_OTHER)
        task.output = name_output(plan, input, place);
    if (task.output && (plan->options->output ? place != NULL : !path_is_dash(input)))
        task.stem_length = strlen(task.output) - strlen(plan->ending);
    if (plan->options->given[OPTION_COPY_REST] && path_is_file(input))
        task.copy = new_text("%s", path_join(plan->options->output, place).text);
    plan->others += kind == TASK_OTHER;
    for (const char *at = plan->options->output ? place : NULL; at; at = strchr(at + 1, '/'))
        task.folder_levels++;
    if (plan->count == plan->capacity) {
        plan->capacity = 2 * plan->capacity + 1;
        plan->tasks = or_exit(reallocarray(plan->tasks, plan->capacity, sizeof task));
    }
    plan->tasks[plan->count++] = task;
}

static bool is_named_like_input(const char *name, unsigned kinds)
{
    /* macOS keeps a picture's attributes in "._" and its name. */
    if (strncmp(name, "._", 2) == 0)
        return false;
    return kinds & INPUT_PICTURE ? path_names_picture(name)
                                 : strcasecmp(path_ending(name), ".svdz") == 0;
}

/* So that a second run does not make photo.denoised.denoised.png. */
static bool is_earlier_result(const batch_plan *plan, const char *name)
{
    if (!plan->ending || plan->options->output)
        return false;
    /* The format may follow the input's, so only the mark before it counts, if there is one. */
    size_t mark = (size_t)(strrchr(plan->ending, '.') - plan->ending),
           stem = (size_t)(path_ending(name) - name);
    if (!mark)
        return strcmp(name + stem, plan->ending) == 0;
    return stem > mark && strncmp(name + stem - mark, plan->ending, mark) == 0 &&
           path_names_picture(name);
}

/* The content decides. But a file that only its name calls a picture is a damaged one, which the
 * user must hear of. */
static void add_entry(batch_plan *plan, const char *path, const char *place)
{
    struct stat target;
    bool special = stat(path, &target) == 0 && !S_ISREG(target.st_mode);
    if (special && S_ISDIR(target.st_mode))
        print_notice(path, "this link to a folder was not followed");
    svdimg_status status =
        special ? SVDIMG_UNRECOGNISED : input_probe_file(plan->options, path, plan->kinds);
    bool other =
        special || is_earlier_result(plan, path_name(path)) ||
        (status == SVDIMG_UNSUPPORTED && plan->options->given[OPTION_COPY_REST]) ||
        (status == SVDIMG_UNRECOGNISED && !is_named_like_input(path_name(path), plan->kinds));
    add_task(plan, path, place,
             other                 ? TASK_OTHER
             : status == SVDIMG_OK ? TASK_INPUT
                                   : TASK_UNREADABLE);
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strverscmp((*a)->fts_name, (*b)->fts_name);
}

static void add_tree(batch_plan *plan, char *root)
{
    size_t length = strlen(root);
    while (length > 1 && root[length - 1] == '/')
        root[--length] = '\0';
    /* Among several operands, a tree keeps its own name under -o. */
    char resolved[PATH_MAX];
    const char *name = path_name(root), *output = plan->options->output;
    if (!name[strspn(name, ".")] && realpath(root, resolved))
        name = path_name(resolved);
    name = plan->options->operand_count > 1 ? name : "";

    struct stat outputs;
    bool has_outputs = output && stat(output, &outputs) == 0;
    FTS *tree = or_exit(
        fts_open((char *[]){root, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name));
    for (FTSENT *entry; (entry = fts_read(tree));) {
        int type = entry->fts_info;
        if (type == FTS_DNR || type == FTS_ERR || type == FTS_NS) {
            print_error(entry->fts_path, "can't read it: %s", strerror(entry->fts_errno));
            plan->failed++;
        } else if (type != FTS_D && type != FTS_DP) {
            const char *below = entry->fts_path + length;
            char *place = new_text("%s%s%s", name, *name ? "/" : "", below + (*below == '/'));
            add_entry(plan, entry->fts_path, place);
            free(place);
        } else if (entry->fts_level > 0 && has_outputs && same_file(entry->fts_statp, &outputs)) {
            fts_set(tree, entry, FTS_SKIP);
        }
    }
    if (errno) {
        print_error(root, "can't walk it: %s", strerror(errno));
        plan->failed++;
    }
    fts_close(tree);
    plan->walked = true;
}

static void add_operand(batch_plan *plan, char *operand, bool into_folder)
{
    struct stat status;
    bool standard = path_is_dash(operand), found = !standard && stat(operand, &status) == 0;
    if (found && S_ISREG(status.st_mode) && plan->options->given[OPTION_COPY_REST]) {
        add_entry(plan, operand, path_name(operand));
    } else if (!found || !S_ISDIR(status.st_mode)) {
        add_task(plan, operand, into_folder ? path_name(operand) : NULL,
                 standard || found ? TASK_INPUT : TASK_UNREADABLE);
        plan->has_streams |= standard || (found && !S_ISREG(status.st_mode));
    } else if (plan->options->given[OPTION_RECURSIVE]) {
        add_tree(plan, operand);
    } else {
        bool compresses = plan->kinds == INPUT_PICTURE && strcmp(plan->ending, ".svdz") == 0;
        print_error(operand, "this is a folder; use -r for the files in it%s",
                    compresses ? ", or --stack to make them one" : "");
        plan->failed++;
    }
}

int plan_make(batch_plan *plan)
{
    const cli_options *options = plan->options;
    const char *output = options->output;
    bool into_folder = plan_has_output_folder(options);
    if (options->given[OPTION_FORCE] && options->given[OPTION_SKIP_EXISTING])
        return usage_error("-f and --skip-existing contradict each other; choose one");
    if (options->given[OPTION_COPY_REST] && !into_folder)
        return usage_error("--copy-rest needs a folder to copy to; name one with -o");
    for (size_t i = 0; i < options->operand_count; i++)
        if (path_is_dash(options->operands[i]) && (into_folder || options->operand_count > 1))
            return usage_error("- has no name to give an output; use it alone, with -o FILE");
    if (into_folder && (path_is_dash(output) || (!access(output, F_OK) && !path_is_folder(output))))
        return usage_error("several outputs need a folder, and -o %s is none", output);
    for (size_t i = 0; i < options->operand_count; i++)
        add_operand(plan, options->operands[i], into_folder);
    return EXIT_DONE;
}

void plan_free(batch_plan *plan)
{
    for (size_t i = 0; i < plan->count; i++) {
        free(plan->tasks[i].input);
        free(plan->tasks[i].output);
        free(plan->tasks[i].copy);
    }
    free(plan->tasks);
}
