#include "cli/batch/clashes.h"

#include "cli/files/paths.h"
#include "cli/print/message.h"
#include "cli/print/text.h"

#include <search.h>
#include <stdlib.h>

typedef struct {
    const batch_task *task;
    char file[]; /* the same for every spelling of its path */
} file_use;

static int compare_uses(const void *a, const void *b)
{
    return strcmp(((const file_use *)a)->file, ((const file_use *)b)->file);
}

/* Returns the first task that used the file. A file is known by its inode if it exists, or else by
 * its folder's and its name, or else just by its path. */
static const batch_task *first_user(void **uses, const char *path, const batch_task *task)
{
    char parent[PATH_MAX];
    path_parent(path, parent);
    struct stat status = {0};
    const char *name = stat(path, &status) == 0     ? ""
                       : stat(parent, &status) == 0 ? path_name(path)
                                                    : path;
    phrase inode = phrase_of("%jx %jx ", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    file_use *use = or_exit(malloc(sizeof *use + sizeof inode + strlen(name)));
    use->task = task;
    stpcpy(stpcpy(use->file, inode.text), name);
    file_use *first = *(file_use **)or_exit(tsearch(use, uses, compare_uses));
    if (first != use)
        free(use);
    return first->task;
}

int refuse_clashes(const batch_plan *plan)
{
    void *readers = NULL, *writers = NULL;
    const batch_task *end = plan->tasks + plan->count;
    for (const batch_task *task = plan->tasks; task < end; task++)
        if ((task->kind != TASK_OTHER || task->copy) && !plan->options->given[OPTION_SKIP_EXISTING])
            first_user(&readers, task->input, task);
    int status = EXIT_DONE;
    for (const batch_task *task = plan->tasks; task < end; task++) {
        const char *path = task->kind == TASK_OTHER ? task->copy : task->output;
        if (!path || task->kind == TASK_UNREADABLE)
            continue;
        const batch_task *writer = first_user(&writers, path, task),
                         *reader = first_user(&readers, path, NULL);
        if (writer != task)
            status = usage_error(
                "%s and %s would both become %s, so nothing was done; rename one, or leave it out",
                writer->input, task->input, path);
        else if (reader)
            status = usage_error("the output of %s would replace the input %s, so nothing was "
                                 "done; choose another folder with -o",
                                 task->input, reader->input);
    }
    tdestroy(readers, free);
    tdestroy(writers, free);
    return status;
}
