#include "cli/batch/clashes.h"

#include "cli/files/paths.h"
#include "cli/print/message.h"

#include <stdlib.h>
#include <string.h>

/* A file, whatever the spelling of its path: its own inode if it exists, or else its folder's and
 * its name, or else just the path. */
typedef struct {
    dev_t device;
    ino_t inode;
    const char *name;
    bool written;
    const batch_task *task;
} file_use;

static const char *destination(const batch_task *task)
{
    return task->kind == TASK_OTHER ? task->copy : task->kind == TASK_INPUT ? task->output : NULL;
}

static file_use use_of(const batch_task *task, bool written)
{
    const char *path = written ? destination(task) : task->input;
    struct stat status;
    if (stat(path, &status) == 0)
        return (file_use){status.st_dev, status.st_ino, "", written, task};
    char parent[PATH_MAX];
    path_parent(path, parent);
    if (stat(parent, &status) == 0)
        return (file_use){status.st_dev, status.st_ino, path_name(path), written, task};
    return (file_use){0, 0, path, written, task};
}

static int compare_files(const file_use *a, const file_use *b)
{
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    if (a->inode != b->inode)
        return a->inode < b->inode ? -1 : 1;
    return strcmp(a->name, b->name);
}

/* For each file, its readers and then its writers, in the batch's order. */
static int compare_uses(const void *first, const void *second)
{
    const file_use *a = first, *b = second;
    int order = compare_files(a, b);
    if (order || a->written != b->written)
        return order ? order : a->written - b->written;
    return (a->task > b->task) - (a->task < b->task);
}

static bool report_clash(const file_use *earlier, const file_use *use, bool never_replacing)
{
    if (!use->written || compare_files(earlier, use) != 0 || (!earlier->written && never_replacing))
        return false;
    if (earlier->written)
        print_error(NULL,
                    "%s and %s would both become %s, so nothing was done; rename one, or leave it "
                    "out",
                    earlier->task->input, use->task->input, destination(use->task));
    else
        print_error(NULL,
                    "the output of %s would replace the input %s, so nothing was done; choose "
                    "another folder with -o",
                    use->task->input, earlier->task->input);
    return true;
}

int refuse_clashes(const batch_plan *plan)
{
    file_use *uses = or_exit(calloc(2 * plan->count, sizeof *uses));
    size_t count = 0;
    for (size_t i = 0; i < plan->count; i++) {
        if (plan->tasks[i].kind != TASK_OTHER || plan->tasks[i].copy)
            uses[count++] = use_of(&plan->tasks[i], false);
        if (destination(&plan->tasks[i]))
            uses[count++] = use_of(&plan->tasks[i], true);
    }
    qsort(uses, count, sizeof *uses, compare_uses);
    bool clashed = false;
    for (size_t i = 1; i < count; i++)
        clashed |= report_clash(&uses[i - 1], &uses[i], plan->options->given[OPTION_SKIP_EXISTING]);
    free(uses);
    return clashed ? EXIT_USAGE : EXIT_DONE;
}
