#include "base/parallel.h"

#include "base/context.h"
#include "base/sizes.h"

#include <sched.h>
#include <stdatomic.h>

typedef struct {
    svdimg_context *context;
    parallel_task *task;
    void *job;
    size_t count;
    char *scratch;
    size_t scratch_bytes;
    atomic_size_t next_index, next_scratch;
    atomic_int status;
} parallel_loop;

static void run_tasks(void *argument)
{
    parallel_loop *loop = argument;
    svdimg_context *context = loop->context;
    size_t index = loop->next_index++;
    if (index >= loop->count)
        return;
    char *scratch = loop->scratch + loop->scratch_bytes * loop->next_scratch++;
    if (context->ready_thread)
        context->ready_thread();
    memory_ledger *before = ledger_use(&context->ledger);
    bool is_caller = before == &context->ledger;
    /* An index once taken is run, since a later task may be waiting for it. */
    do {
        svdimg_status status = loop->task(loop->job, index, scratch);
        if (is_caller)
            progress_report(context, (double)(index + 1) / (double)loop->count);
        if (status != SVDIMG_OK || context->cancelled)
            loop->status = (int)(status != SVDIMG_OK ? status : SVDIMG_CANCELLED);
    } while (loop->status == SVDIMG_OK && (index = loop->next_index++) < loop->count);
    ledger_use(before);
}

svdimg_status parallel_for(svdimg_context *context, size_t count, size_t scratch_bytes,
                           parallel_task *task, void *job)
{
    CALL(context);
    parallel_loop loop = {context, task, job, count, .scratch_bytes = round_up(scratch_bytes, 64)};
    size_t threads = min_size((size_t)context->settings.threads, count);
    if (!(loop.scratch = allocate(threads, loop.scratch_bytes)))
        return FAIL_MEMORY(context);
    if (threads > 1)
        workers_run(&context->pool, context->settings.threads - 1, run_tasks, &loop);
    else
        run_tasks(&loop);
    release(loop.scratch);
    progress_end_loop(context);

    switch ((svdimg_status)loop.status) {
    case SVDIMG_OK:
        return SVDIMG_OK;
    case SVDIMG_OUT_OF_MEMORY:
        return FAIL_MEMORY(context);
    case SVDIMG_NO_CONVERGENCE:
        return FAIL(context, SVDIMG_NO_CONVERGENCE, "LAPACK did not converge");
    case SVDIMG_DAMAGED:
        return FAIL_DAMAGED(context);
    case SVDIMG_CANCELLED:
        return FAIL(context, SVDIMG_CANCELLED, "the call was cancelled");
    default:
        return FAIL(context, (svdimg_status)loop.status, "a step of the work failed");
    }
}

bool chain_await(task_chains *chains, size_t chain, size_t stage)
{
    while (chains->stages_done[chain] < stage && !chains->failed)
        sched_yield();
    return !chains->failed;
}

svdimg_status chain_advance(task_chains *chains, size_t chain, svdimg_status status)
{
    if (status == SVDIMG_OK)
        chains->stages_done[chain]++;
    else
        chains->failed = true;
    return status;
}
