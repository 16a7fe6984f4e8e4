/* The context as the library sees it: settings, workers, and how a failure is reported. */
#ifndef SVDIMG_BASE_CONTEXT_H
#define SVDIMG_BASE_CONTEXT_H

#include "base/memory.h"
#include "base/workers.h"
#include "svdimg.h"

struct svdimg_context {
    svdimg_settings settings;
    worker_pool *pool; /* started by the first loop that needs it */
    int open_calls;
    void (*ready_thread)(void); /* if set, each thread runs it before the tasks of a loop */
    memory_ledger ledger;
    bool counts_outputs;
    double held_before; /* the bytes of earlier calls' outputs, where those count */
    svdimg_shortage first_picture;
    _Atomic bool cancelled;
    svdimg_progress *progress;
    void *progress_argument;
    double done, mark; /* shares of the call's work: see progress_until() */
    char message[512];
};

typedef struct {
    svdimg_context *context;
    memory_ledger *before;
} open_call;

open_call call_begin(svdimg_context *context);
void call_end(const open_call *call);

/* The first line of every public function that takes a context. From there to the function's end,
 * allocations count against the limit. One public function may call another. */
#define CALL(context)                                                                              \
    SCOPED(call_end) __attribute__((unused)) const open_call this_call = call_begin(context)

/* Says that the steps before are done, and that those which follow bring the call to this share of
 * its work. Their number is seldom known, so each parallel loop covers half of the way left. */
void progress_until(svdimg_context *context, double mark);

/* For parallel_for(). */
void progress_report(svdimg_context *context, double share_of_loop);
void progress_end_loop(svdimg_context *context);

/* Sets the message: lower case, no file name, no full stop. Only the calling thread may do this,
 * never a task of a parallel loop. */
__attribute__((format(printf, 2, 3))) void context_say(svdimg_context *context, const char *format,
                                                       ...);

/* Sets the message and yields the status. A macro, so that analysers see which status it is. */
#define FAIL(context, status, ...) (context_say((context), __VA_ARGS__), (status))

/* For an allocation that failed, whether the system or the limit refused it. */
void context_say_memory(svdimg_context *context);
#define FAIL_MEMORY(context)                                                                       \
    (context_say_memory(context),                                                                  \
     (context)->ledger.refused ? SVDIMG_OVER_LIMIT : SVDIMG_OUT_OF_MEMORY)

#define FAIL_DAMAGED(context) FAIL((context), SVDIMG_DAMAGED, "the coded data is damaged")

/* Returns from the caller on failure. For functions that hold nothing to release. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        svdimg_status tried = (call);                                                              \
        if (tried != SVDIMG_OK)                                                                    \
            return tried;                                                                          \
    } while (0)

/* Refuses work before it starts if it would need more than the memory limit in all. The ledger
 * would stop it too, but late, and could name only the bytes up to there. */
svdimg_status context_admit(svdimg_context *context, double bytes);

#endif
