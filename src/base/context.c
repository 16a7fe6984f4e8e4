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
    process_limits usable = usable_resources();
    return (svdimg_settings){
        .threads = usable.cores < MAX_THREADS ? usable.cores : MAX_THREADS,
        .max_memory = usable.memory,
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
    if (context && context->counts_outputs)
        ledger_use(NULL);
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

void svdimg_count_outputs(svdimg_context *context)
{
    context->counts_outputs = true;
    context->ledger = (memory_ledger){.limit = context->settings.max_memory};
    ledger_use(&context->ledger);
}

svdimg_shortage svdimg_last_shortage(const svdimg_context *context)
{
    svdimg_shortage shortage = context->first_picture;
    shortage.wanted = context->ledger.refused;
    return shortage;
}

svdimg_status svdimg_bytes_create(svdimg_context *context, size_t size, svdimg_bytes *bytes)
{
    CALL(context);
    uint8_t *data = allocate(size, 1);
    *bytes = (svdimg_bytes){data, data ? size : 0};
    return data ? SVDIMG_OK : FAIL_MEMORY(context);
}

open_call call_begin(svdimg_context *context)
{
    if (context->open_calls++ == 0) {
        int64_t held = context->counts_outputs ? context->ledger.held : 0;
        context->held_before = (double)held;
        context->ledger = (memory_ledger){.limit = context->settings.max_memory, .held = held};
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
    bytes += context->held_before;
    if (bytes <= limit)
        return SVDIMG_OK;
    context->ledger.refused = (uint64_t)fmin(bytes, 1e18);
    return FAIL(context, SVDIMG_OVER_LIMIT,
                "this needs about %.0f MB of memory, and the limit is %.0f MB", ceil(bytes / 1e6),
                limit / 1e6);
}
