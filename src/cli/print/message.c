#include "cli/print/message.h"

#include "cli/files/paths.h"
#include "cli/need.h"
#include "cli/print/progress.h"
#include "cli/print/text.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static bool notices_silenced;
static _Thread_local FILE *diverted;
static _Thread_local bool met_limit;

void messages_set_quiet(bool quiet)
{
    notices_silenced = quiet;
}

void messages_divert(FILE *stream)
{
    diverted = stream;
    met_limit = false;
}

bool messages_met_limit(void)
{
    return met_limit;
}

bool reports_flush(void)
{
    static bool failed;
    if (!failed && (fflush(stdout) != 0 || ferror(stdout))) {
        failed = true;
        fprintf(stderr, "svdimg: standard output: can't write the report: %s\n", strerror(errno));
    }
    return !failed;
}

const char *output_name(const char *path)
{
    return path_is_dash(path) ? "standard output" : path;
}

const char *input_name(const char *path)
{
    return path_is_dash(path) ? "standard input" : path;
}

void print_message(bool is_notice, const char *file, const char *format, ...)
{
    if (is_notice && notices_silenced)
        return;
    char cause[2 * PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    flockfile(stderr);
    progress_erase();
    print_line(diverted ? diverted : stderr, "svdimg: %s%s%s%s", file ? input_name(file) : "",
               file ? ": " : "", is_notice ? "note: " : "", cause);
    funlockfile(stderr);
}

void *or_exit(void *memory)
{
    if (!memory && !succeeded(NULL, NULL, SVDIMG_OUT_OF_MEMORY))
        exit(EXIT_FAILED);
    return memory;
}

char *new_text(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return or_exit(length < 0 ? NULL : text);
}

/* One status serves the fixed limits and --max-work, so the message has to tell which. */
static const char *hint_for(svdimg_status status, const char *message)
{
    if (status == SVDIMG_OUT_OF_MEMORY)
        return "; free some, or raise the process's limit";
    if (status == SVDIMG_OVER_LIMIT && strstr(message, "multiplications"))
        return "; if you trust the file, raise the limit with --max-work";
    return "";
}

bool succeeded(svdimg_context *context, const char *file, svdimg_status status)
{
    if (status == SVDIMG_OK)
        return true;
    met_limit |= status == SVDIMG_OVER_LIMIT || status == SVDIMG_OUT_OF_MEMORY;
    if (status == SVDIMG_OVER_LIMIT && svdimg_last_shortage(context).wanted)
        return FAILED(file, "this needs %s of memory, and the limit is %s; --max-memory sets it",
                      need_phrase(context, file).text, limit_phrase().text);
    const char *message = context ? svdimg_message(context) : "out of memory";
    return FAILED(file, "%s%s", message, hint_for(status, message));
}

void print_notices(const char *file, unsigned notices)
{
    static const struct {
        unsigned bit;
        const char *text;
    } texts[] = {
        {SVDIMG_NOTICE_EXTRA_PICTURES, "a video, sound, gain map, second picture, preview or other "
                                       "data behind the picture was left out"},
        {SVDIMG_NOTICE_FROM_CMYK, "CMYK was converted to sRGB"},
        {SVDIMG_NOTICE_FLATTENED, "transparency was composited on white; PNG would keep it"},
        {SVDIMG_NOTICE_DEPTH_REDUCED, "16 bits were rounded to 8; PNG would keep them"},
        {SVDIMG_NOTICE_METADATA_DROPPED,
         "some metadata was left out: it was unreadable, or the format has no place for it"},
        {SVDIMG_NOTICE_RANK_LOWERED, "the rank was lowered to the picture's shorter side"},
        {SVDIMG_NOTICE_RANK_RAISED,
         "the rank was raised, as rounding to pixel levels would have missed the target"},
        {SVDIMG_NOTICE_STRETCHED,
         "each frame's numbers were stretched from black to white; TIFF and NPY would keep them"},
    };
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        if (notices & texts[i].bit)
            print_notice(file, "%s", texts[i].text);
}
