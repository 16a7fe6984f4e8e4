/* Errors and notices: each is one line on standard error, whatever bytes a name holds. */
#ifndef SVDIMG_CLI_PRINT_MESSAGE_H
#define SVDIMG_CLI_PRINT_MESSAGE_H

#include "svdimg.h"

#include <stdio.h>

enum { EXIT_DONE, EXIT_FAILED, EXIT_USAGE };

/* "svdimg: FILE: cause; what to do". The file may be NULL. A notice is something that the user
 * should know, though the work was done, and --quiet silences it. */
__attribute__((format(printf, 3, 4))) void print_message(bool is_notice, const char *file,
                                                         const char *format, ...);
#define print_error(...) print_message(false, __VA_ARGS__)
#define print_notice(...) print_message(true, __VA_ARGS__)

/* These print an error, and yield what their caller returns. */
#define FAILED(...) (print_error(__VA_ARGS__), false)
#define usage_error(...) (print_error(NULL, __VA_ARGS__), EXIT_USAGE)

/* For small allocations before anything is written: these end the run if memory has run out. */
__attribute__((returns_nonnull)) void *or_exit(void *memory);
__attribute__((format(printf, 1, 2))) char *new_text(const char *format, ...);

/* Whether a library call went well. If not, prints its message, and any option that would help.
 * With no context, the message is that memory ran out. */
bool succeeded(svdimg_context *context, const char *file, svdimg_status status);

/* A line for each SVDIMG_NOTICE_ bit. */
void print_notices(const char *file, unsigned notices);

/* How messages name a file: "-" is standard input, or standard output. */
const char *input_name(const char *path);
const char *output_name(const char *path);

/* Whether all that was printed on standard output got there. The first failure is reported. */
bool reports_flush(void);

void messages_set_quiet(bool quiet);

/* Sends the calling thread's messages to the stream, or with NULL to standard error again. */
void messages_divert(FILE *stream);

/* Whether the calling thread has met a limit, or run out of memory, since messages_divert(). */
bool messages_met_limit(void);

#endif
