/* A line on the terminal that shows, once work has lasted a second, that it is going on. */
#ifndef SVDIMG_CLI_PRINT_PROGRESS_H
#define SVDIMG_CLI_PRINT_PROGRESS_H

#include "cli/options.h"

/* A bar for several steps, or a spinner for one. The label, such as "compressing", must outlive
 * the line. Does nothing under --quiet, or unless standard error is a terminal. */
void progress_begin(const cli_options *options, const char *label, size_t steps);
void progress_step(void);

/* Erases the line. Call it before printing a report; errors and notices need no care. */
void progress_end(void);

/* Takes the line off the screen, which it stays off while standard error is locked. Safe in a
 * signal handler. */
void progress_erase(void);

#endif
