#include "cli/files/signals.h"

#include "cli/print/progress.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

static atomic_int holders, waiting;

/* Dying of the signal itself tells a calling shell to stop its loop too. */
static void end_unless_held(void)
{
    if (holders > 0)
        return;
    progress_erase();
    signal(waiting, SIG_DFL);
    raise(waiting);
    _exit(128 + waiting);
}

static void on_signal(int number)
{
    waiting = number;
    end_unless_held();
}

void signals_install(void)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU};
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART | SA_NODEFER};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        struct sigaction before;
        sigaction(endings[i], &action, &before);
        if (before.sa_handler == SIG_IGN) /* as under nohup */
            signal(endings[i], SIG_IGN);
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

void signals_hold(void)
{
    holders++;
    if (waiting)
        signals_release();
}

void signals_release(void)
{
    holders--;
    if (!waiting)
        return;
    end_unless_held();
    for (;;)
        pause();
}

bool signal_is_waiting(void)
{
    return waiting;
}
