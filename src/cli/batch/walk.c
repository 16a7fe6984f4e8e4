#include "cli/batch/walk.h"

#include "cli/files/input.h"
#include "cli/files/paths.h"
#include "cli/print/message.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { SIGNATURE_BYTES = 64 };

typedef struct {
    batch_plan *plan;
    svdimg_context *context;
    size_t root_length;
    char prefix[NAME_MAX + 2]; /* the root's name and a slash, or nothing */
    bool has_output;
    struct stat output;
} tree_walk;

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
    size_t length = strlen(name), ending = strlen(plan->ending);
    return length > ending && strcmp(name + length - ending, plan->ending) == 0;
}

static svdimg_status probe_file(const tree_walk *walk, const char *path)
{
    char head[SIGNATURE_BYTES];
    int descriptor = open(path, O_RDONLY | O_NONBLOCK);
    /* What can't be read may be a picture, so it is not passed over in silence. */
    if (descriptor < 0)
        return errno == ENOENT || errno == ELOOP ? SVDIMG_UNRECOGNISED : SVDIMG_DAMAGED;
    ssize_t size = read(descriptor, head, sizeof head);
    close(descriptor);
    return size < 0 ? SVDIMG_DAMAGED
                    : input_probe(walk->context, head, (size_t)size, walk->plan->kinds);
}

/* The content decides. But a file that only its name calls a picture is a damaged
 * one, which the user must hear of. */
static bool visit_file(tree_walk *walk, const FTSENT *entry)
{
    batch_plan *plan = walk->plan;
    svdimg_status status = probe_file(walk, entry->fts_path);
    if ((status == SVDIMG_UNRECOGNISED && !is_named_like_input(entry->fts_name, plan->kinds)) ||
        is_earlier_result(plan, entry->fts_name)) {
        plan->passed_over++;
        return true;
    }
    const char *below = entry->fts_path + walk->root_length;
    char *place;
    if (asprintf(&place, "%s%s", walk->prefix, below + (*below == '/')) < 0)
        return succeeded(NULL, NULL, SVDIMG_OUT_OF_MEMORY);
    batch_task *task = plan_add(plan, entry->fts_path, place);
    free(place);
    if (task && status != SVDIMG_OK) {
        task->hopeless = true;
        task->skipped = false; /* an output of that name is another picture's */
    }
    return task;
}

static bool visit_link(tree_walk *walk, const FTSENT *entry)
{
    struct stat target;
    if (stat(entry->fts_path, &target) != 0 || S_ISREG(target.st_mode))
        return visit_file(walk, entry);
    if (S_ISDIR(target.st_mode))
        print_notice(entry->fts_path, "this link to a folder was not followed");
    walk->plan->passed_over++;
    return true;
}

static bool visit(tree_walk *walk, FTS *tree, FTSENT *entry)
{
    switch (entry->fts_info) {
    case FTS_F:
        return visit_file(walk, entry);
    case FTS_SL:
        return visit_link(walk, entry);
    case FTS_D:
        if (entry->fts_level > 0 && walk->has_output && same_file(entry->fts_statp, &walk->output))
            fts_set(tree, entry, FTS_SKIP);
        return true;
    case FTS_DP:
        return true;
    case FTS_DNR:
    case FTS_ERR:
    case FTS_NS:
        print_error(entry->fts_path, "can't read it: %s", strerror(entry->fts_errno));
        walk->plan->failed++;
        return true;
    default:
        walk->plan->passed_over++;
        return true;
    }
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strverscmp((*a)->fts_name, (*b)->fts_name);
}

/* Among several operands, a tree keeps its own name under -o. */
static void set_prefix(tree_walk *walk, const char *folder)
{
    char resolved[PATH_MAX];
    const char *name = path_name(folder);
    if (!name[strspn(name, ".")] && realpath(folder, resolved))
        name = path_name(resolved);
    if (walk->plan->options->operand_count > 1 && *name)
        snprintf(walk->prefix, sizeof walk->prefix, "%.*s/", NAME_MAX, name);
}

bool walk_folder(batch_plan *plan, char *folder)
{
    size_t length = strlen(folder);
    while (length > 1 && folder[length - 1] == '/')
        folder[--length] = '\0';
    const cli_options *options = plan->options;
    tree_walk walk = {plan, svdimg_context_create(&options->settings), .root_length = length};
    walk.has_output = options->output && stat(options->output, &walk.output) == 0;
    set_prefix(&walk, folder);
    plan->walked = true;

    FTS *tree =
        fts_open((char *[]){folder, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name);
    bool going = (tree && walk.context) || succeeded(NULL, folder, SVDIMG_OUT_OF_MEMORY);
    for (FTSENT *entry; going && (entry = fts_read(tree));)
        going = visit(&walk, tree, entry);
    if (going && errno)
        going = FAILED(folder, "can't walk it: %s", strerror(errno));
    if (tree)
        fts_close(tree);
    svdimg_context_free(walk.context);
    return going;
}
