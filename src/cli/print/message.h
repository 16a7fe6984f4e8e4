/* Errors and notices: each is one line on standard error, whatever bytes a name holds. */
#ifndef SVDIMG_CLI_PRINT_MESSAGE_H
#define SVDIMG_CLI_PRINT_MESSAGE_H

#include "svdimg.h"

#include <stdio.h>

enum { EXIT_DONE, EXIT_FAILED, EXIT_USAGE };

/* "svdimg: FILE: cause; what to do". The file may be NULL. */
__attribute__((format(printf, 2, 3))) void print_error(const char *file, const char *format, ...);

/* Yields false after the error, so that a function can `return FAILED(...)`. */
#define FAILED(...) (print_error(__VA_ARGS__), false)

/* Returns EXIT_USAGE. */
__attribute__((format(printf, 1, 2))) int usage_error(const char *format, ...);

/* Whether a library call went well. If not, prints its message, and any option that would help.
 * With no context, the message is that memory ran out. */
bool succeeded(svdimg_context *context, const char *file, svdimg_status status);

/* Something that the user should know, though the work was done. --quiet silences these. */
__attribute__((format(printf, 2, 3))) void print_notice(const char *file, const char *format, ...);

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
void messages_note_limit(void);

#endif
