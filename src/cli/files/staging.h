/* Files written under hidden names, which no failure or signal leaves behind. */
#ifndef SVDIMG_CLI_FILES_STAGING_H
#define SVDIMG_CLI_FILES_STAGING_H

#include <limits.h>
#include <stdbool.h>

/* Also makes a closed pipe and a file-size limit fail the write, rather than end the process. */
void staging_handle_signals(void);

/* Opens a private, hidden file beside `path`, to take that name later. Returns -1 and sets errno on
 * failure. */
int staging_open(const char *path, bool may_replace);

/* Names all the calling thread's hidden files, with no signal between them, or else removes them.
 * Returns 0, or the error's number and the name that it was for. */
int staging_commit(char failed[PATH_MAX]);
void staging_discard(void);

#endif
