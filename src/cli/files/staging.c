#include "cli/files/staging.h"

#include "cli/files/paths.h"
#include "cli/print/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct staged_file {
    struct staged_file *next;
    pthread_t owner;
    bool may_replace;
    char path[PATH_MAX], hidden[PATH_MAX];
} staged_file;

static staged_file *staged;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int editors, caught;

/* A signal that comes while the list is being edited is left to the last editor. Dying of the
 * signal itself tells a calling shell to stop its loop too. */
static void on_signal(int number)
{
    caught = number;
    if (editors > 0)
        return;
    for (const staged_file *file = staged; file; file = file->next)
        unlink(file->hidden);
    progress_erase();
    signal(number, SIG_DFL);
    raise(number);
    _exit(128 + number);
}

static void stop_editing(void)
{
    editors--;
    if (caught)
        on_signal(caught);
    while (caught)
        pause();
}

static void start_editing(void)
{
    editors++;
    if (caught)
        stop_editing();
}

void staging_handle_signals(void)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU};
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART | SA_NODEFER};
    struct sigaction before;
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
        if (sigaction(endings[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN) /* nohup */
            sigaction(endings[i], &action, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

int staging_open(const char *path, bool may_replace)
{
    staged_file *file = malloc(sizeof *file);
    if (!file)
        return -1;
    *file = (staged_file){.owner = pthread_self(), .may_replace = may_replace};
    snprintf(file->path, PATH_MAX, "%s", path);
    snprintf(file->hidden, PATH_MAX, "%.*s.svdimg-XXXXXX", (int)(path_name(path) - path), path);
    start_editing();
    pthread_mutex_lock(&lock);
    int descriptor = mkstemp(file->hidden);
    file->next = staged;
    if (descriptor >= 0)
        staged = file;
    else
        free(file);
    pthread_mutex_unlock(&lock);
    stop_editing();
    return descriptor;
}

static bool give_name(const staged_file *file)
{
    unsigned flags = file->may_replace ? 0 : RENAME_NOREPLACE;
    if (renameat2(AT_FDCWD, file->hidden, AT_FDCWD, file->path, flags) == 0)
        return true;
    if (errno != EINVAL)
        return false;
    /* NFS and many FUSE systems lack that flag. Claiming the name first is as exclusive. */
    if (link(file->hidden, file->path) == 0)
        return unlink(file->hidden) == 0;
    int claim = open(file->path, O_WRONLY | O_CREAT | O_EXCL, 0600);
    return claim >= 0 && close(claim) == 0 && rename(file->hidden, file->path) == 0;
}

/* With no place for a failure's name, it only removes. */
static int finish(char *failed)
{
    int error = 0;
    start_editing();
    pthread_mutex_lock(&lock);
    for (staged_file **at = &staged, *file; (file = *at);) {
        if (!pthread_equal(file->owner, pthread_self())) {
            at = &file->next;
            continue;
        }
        if (failed && !error && !give_name(file)) {
            error = errno;
            memcpy(failed, file->path, PATH_MAX);
        }
        if (!failed || error)
            unlink(file->hidden);
        *at = file->next;
        free(file);
    }
    pthread_mutex_unlock(&lock);
    stop_editing();
    return error;
}

int staging_commit(char failed[PATH_MAX])
{
    return finish(failed);
}

void staging_discard(void)
{
    finish(NULL);
}
