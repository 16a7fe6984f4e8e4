/* Ending on a signal without leaving a temporary file behind. */
#ifndef SVDIMG_CLI_FILES_SIGNALS_H
#define SVDIMG_CLI_FILES_SIGNALS_H

#include <stdbool.h>

/* Also makes a closed pipe and a file-size limit fail the write, rather than end the process. */
void signals_install(void);

/* While any thread is between these two, a signal that would end the process waits. The last
 * thread to leave then ends it. */
void signals_hold(void);
void signals_release(void);

/* Whether a signal is waiting, so that a holder should tidy up and leave. */
bool signal_is_waiting(void);

#endif
