#include "base/context.h"

#include "base/limits.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_THREADS = 64 }; /* what Debian's OpenBLAS is built for */

const char *svdimg_version(void)
{
    return SVDIMG_VERSION;
}

svdimg_settings svdimg_default_settings(void)
{
    int cores = usable_cores();
    return (svdimg_settings){
        .threads = cores < MAX_THREADS ? cores : MAX_THREADS,
        .max_memory = usable_memory(),
        .max_work = UINT64_C(1) << 36,
    };
}

svdimg_context *svdimg_context_create(const svdimg_settings *settings)
{
    svdimg_context *context = calloc(1, sizeof *context);
    if (!context)
        return NULL;
    svdimg_settings own = settings ? *settings : (svdimg_settings){0}, usual = own;
    if (!own.threads || !own.max_memory || !own.max_work)
        usual = svdimg_default_settings();
    int threads = own.threads ? own.threads : usual.threads;
    context->settings = (svdimg_settings){
        .threads = (int)fmin(fmax(threads, 1), MAX_THREADS),
        .max_memory = own.max_memory ? own.max_memory : usual.max_memory,
        .max_work = own.max_work ? own.max_work : usual.max_work,
    };
    return context;
}

void svdimg_context_free(svdimg_context *context)
{
    if (context)
        workers_stop(context->pool);
    free(context);
}

const char *svdimg_message(const svdimg_context *context)
{
    return context->message;
}

void svdimg_set_progress(svdimg_context *context, svdimg_progress *progress, void *argument)
{
    context->progress = progress;
    context->progress_argument = argument;
}

void svdimg_cancel(svdimg_context *context)
{
    context->cancelled = true;
}

open_call call_begin(svdimg_context *context)
{
    if (context->open_calls++ == 0) {
        context->ledger = (memory_ledger){.limit = context->settings.max_memory};
        context->cancelled = false;
        context->done = 0;
        context->mark = 1;
    }
    return (open_call){context, ledger_use(&context->ledger)};
}

void call_end(const open_call *call)
{
    call->context->open_calls--;
    ledger_use(call->before);
}

void progress_until(svdimg_context *context, double mark)
{
    if (context->mark < 1)
        context->done = context->mark;
    context->mark = fmax(mark, context->done);
}

void progress_report(svdimg_context *context, double share_of_loop)
{
    double done = context->done + (context->mark - context->done) / 2 * share_of_loop;
    if (context->progress && !context->progress(context->progress_argument, done))
        svdimg_cancel(context);
}

void progress_end_loop(svdimg_context *context)
{
    context->done += (context->mark - context->done) / 2;
}

void context_say(svdimg_context *context, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context->message, sizeof context->message, format, arguments);
    va_end(arguments);
}

void context_say_memory(svdimg_context *context)
{
    if (context->ledger.refused)
        context_say(context, "this needs over %.0f MB of memory, and the limit is %.0f MB",
                    floor((double)context->ledger.refused / 1e6),
                    (double)context->ledger.limit / 1e6);
    else
        context_say(context, "out of memory");
}

svdimg_status context_admit(svdimg_context *context, double bytes)
{
    double limit = (double)context->settings.max_memory;
    if (bytes <= limit)
        return SVDIMG_OK;
    return FAIL(context, SVDIMG_OVER_LIMIT,
                "this needs about %.0f MB of memory, and the limit is %.0f MB", ceil(bytes / 1e6),
                limit / 1e6);
}
