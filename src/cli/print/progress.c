#include "cli/print/progress.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { TICKS_A_SECOND = 5 };

static const char BAR[] = "####################";

static atomic_bool on_screen;
static atomic_size_t steps_done;
/* The lock of standard error guards these. */
static const char *activity;
static size_t steps_in_all, ticks;

void progress_erase(void)
{
    if (atomic_exchange(&on_screen, false))
        (void)!write(STDERR_FILENO, "\r\033[K", 4);
}

static void paint(void)
{
    char line[160];
    size_t done = steps_done, columns = sizeof BAR - 1;
    size_t left = done ? ticks * (steps_in_all - done) / done / TICKS_A_SECOND : 0;
    int length = steps_in_all < 2
                     ? sprintf(line, "%c %zu s", "|/-\\"[ticks % 4], ticks / TICKS_A_SECOND)
                     : sprintf(line, "[%-*.*s] %zu of %zu", (int)columns,
                               (int)(columns * done / steps_in_all), BAR, done, steps_in_all);
    if (left)
        sprintf(line + length, ", about %zu:%02zu left", left / 60, left % 60);
    /* A line that wrapped could not be erased, so the terminal is told not to wrap this one. */
    on_screen = true;
    fprintf(stderr, "\r\033[?7l%s %s\033[K\033[?7h", activity, line);
    fflush(stderr);
}

static void *keep_painting(void *unused)
{
    for (;;) {
        usleep(1000000 / TICKS_A_SECOND);
        pid_t foreground = tcgetpgrp(STDERR_FILENO);
        flockfile(stderr);
        if (activity && ++ticks >= TICKS_A_SECOND && (foreground <= 0 || foreground == getpgrp()))
            paint();
        funlockfile(stderr);
    }
    return unused;
}

void progress_begin(const cli_options *options, const char *label, size_t steps)
{
    static bool painting;
    pthread_t painter;
    if (!painting && !options->given[OPTION_QUIET] && isatty(STDERR_FILENO))
        painting = !pthread_create(&painter, NULL, keep_painting, NULL) && !pthread_detach(painter);
    flockfile(stderr);
    activity = label;
    steps_in_all = steps;
    steps_done = ticks = 0;
    funlockfile(stderr);
}

void progress_step(void)
{
    steps_done++;
}

void progress_end(void)
{
    flockfile(stderr);
    progress_erase();
    activity = NULL;
    funlockfile(stderr);
}
