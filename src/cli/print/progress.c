#include "cli/print/progress.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum { TICKS_A_SECOND = 5, BAR_COLUMNS = 20, NANOSECONDS = 1000000000 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t ended = PTHREAD_COND_INITIALIZER;
static pthread_t painter;
static bool running;
static atomic_bool on_screen;
static const char *activity;
static size_t steps_in_all;
static atomic_size_t steps_done;

void progress_erase(void)
{
    if (atomic_exchange(&on_screen, false))
        (void)!write(STDERR_FILENO, "\r\033[K", 4);
}

static void describe(char *line, size_t size, size_t ticks)
{
    size_t seconds = ticks / TICKS_A_SECOND, done = steps_done;
    if (steps_in_all < 2) {
        snprintf(line, size, "%s %c %zu s", activity, "|/-\\"[ticks % 4], seconds);
        return;
    }
    char bar[BAR_COLUMNS + 1] = {0};
    memset(bar, '#', BAR_COLUMNS * done / steps_in_all);
    size_t left = done ? ticks * (steps_in_all - done) / done / TICKS_A_SECOND : 0;
    int length = snprintf(line, size, "%s [%-*s] %zu of %zu", activity, BAR_COLUMNS, bar, done,
                          steps_in_all);
    if (left)
        snprintf(line + length, size - (size_t)length, ", about %zu:%02zu left", left / 60,
                 left % 60);
}

static void paint(size_t ticks)
{
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    if (foreground > 0 && foreground != getpgrp())
        return;
    char line[160];
    describe(line, sizeof line, ticks);
    /* A line that wrapped could not be erased. */
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    on_screen = true;
    fprintf(stderr, "\r%.*s\033[K", window.ws_col ? window.ws_col - 1 : 79, line);
    fflush(stderr);
}

static void *keep_painting(void *unused)
{
    struct timespec next;
    clock_gettime(CLOCK_MONOTONIC, &next);
    pthread_mutex_lock(&lock);
    for (size_t ticks = 1; running; ticks++) {
        next.tv_nsec += NANOSECONDS / TICKS_A_SECOND;
        next.tv_sec += next.tv_nsec / NANOSECONDS;
        next.tv_nsec %= NANOSECONDS;
        while (running && pthread_cond_clockwait(&ended, &lock, CLOCK_MONOTONIC, &next) == 0)
            continue;
        if (running && ticks >= TICKS_A_SECOND)
            paint(ticks);
    }
    pthread_mutex_unlock(&lock);
    return unused;
}

void progress_begin(const cli_options *options, const char *label, size_t steps)
{
    progress_end();
    if (options->given[OPTION_QUIET] || !isatty(STDERR_FILENO))
        return;
    activity = label;
    steps_in_all = steps;
    steps_done = 0;
    pthread_mutex_lock(&lock);
    running = pthread_create(&painter, NULL, keep_painting, NULL) == 0;
    pthread_mutex_unlock(&lock);
}

void progress_step(void)
{
    steps_done++;
}

void progress_end(void)
{
    if (!running)
        return;
    progress_pause();
    running = false;
    pthread_cond_signal(&ended);
    progress_resume();
    pthread_join(painter, NULL);
}

void progress_pause(void)
{
    pthread_mutex_lock(&lock);
    progress_erase();
}

void progress_resume(void)
{
    pthread_mutex_unlock(&lock);
}
